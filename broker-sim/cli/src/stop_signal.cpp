#include "stop_signal.hpp"

#include <csignal>
#include <future>
#include <unistd.h>

namespace orchard::cli {
namespace {

sigset_t stopSignals() {
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGINT);
    sigaddset(&caught, SIGTERM);
    return caught;
}

} // namespace

StopSignal::StopSignal(std::function<void()> wake) {
    const sigset_t caught = stopSignals();
    pthread_sigmask(SIG_BLOCK, &caught, nullptr);
    watcher_ = std::thread{[this, caught, wake = std::move(wake)] {
        int number = 0;
        sigwait(&caught, &number);
        if (leaving_) {
            return;
        }
        requested_ = true;
        // If `wake` throws, the connection has failed, and the command's own thread reports that.
        const std::future<void> waking = wake ? std::async(std::launch::async, wake) : std::future<void>{};
        const timespec grace{.tv_sec = 5};
        sigtimedwait(&caught, nullptr, &grace);
        if (!leaving_) {
            ::_exit(128 + number);
        }
    }};
}

StopSignal::~StopSignal() {
    leaving_ = true;
    pthread_kill(watcher_.native_handle(), SIGTERM);
    watcher_.join();
    const sigset_t caught = stopSignals();
    pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
}

} // namespace orchard::cli
