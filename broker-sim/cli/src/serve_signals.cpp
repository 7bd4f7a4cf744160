#include "serve_signals.hpp"

#include <api/quiet_thread.hpp>

#include <csignal>

namespace orchard::cli {

ServeSignals::ServeSignals(std::function<void()> reload, std::function<void()> stop) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
    waiter_ =
        api::startQuietThread("orchard-signals", [this, awaited, reload = std::move(reload), stop = std::move(stop)] {
            int signal = 0;
            while (sigwait(&awaited, &signal) == 0 && signal == SIGHUP) {
                reload();
            }
            if (!isLeaving_) {
                stop();
            }
        });
}

ServeSignals::~ServeSignals() {
    isLeaving_ = true;
    pthread_kill(waiter_.native_handle(), SIGTERM);
    waiter_.join();
}

} // namespace orchard::cli
