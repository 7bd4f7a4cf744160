#include <api/quiet_thread.hpp>
#include <api/signals_blocked.hpp>

#include <pthread.h>

namespace orchard::api {

std::thread startQuietThread(const char* name, std::function<void()> work) {
    const SignalsBlocked blocked;
    return std::thread([name, work = std::move(work)] {
        pthread_setname_np(pthread_self(), name);
        work();
    });
}

} // namespace orchard::api
