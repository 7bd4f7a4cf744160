#include <api/quiet_thread.hpp>

#include <csignal>

#include <pthread.h>

namespace orchard::api {
namespace {

/// A new thread inherits the mask, so there is no moment at which it could take a signal.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t blocked;
        sigfillset(&blocked);
        // A listener's own fault must still reach the application's crash handler.
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
            sigdelset(&blocked, fault);
        }
        pthread_sigmask(SIG_BLOCK, &blocked, &before_);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

} // namespace

std::thread startQuietThread(const char* name, std::function<void()> work) {
    const SignalsBlocked blocked;
    return std::thread([name, work = std::move(work)] {
        pthread_setname_np(pthread_self(), name);
        work();
    });
}

} // namespace orchard::api
