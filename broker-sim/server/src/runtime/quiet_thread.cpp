#include "server/quiet_thread.hpp"

#include <QScopeGuard>

#include <csignal>

namespace orchard::server {

std::thread startQuietThread(const char* name, std::function<void()> work) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const auto restore = qScopeGuard([&before] { pthread_sigmask(SIG_SETMASK, &before, nullptr); });
    std::thread thread(std::move(work));
    pthread_setname_np(thread.native_handle(), name);
    return thread;
}

} // namespace orchard::server
