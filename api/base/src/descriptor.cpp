#include <api/descriptor.hpp>
#include <api/fork.hpp>

#include <mutex>
#include <set>

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

namespace orchard::api {
namespace {

/// The descriptors that a child must not keep. fork() holds the lock, so none is half opened or half closed.
struct Uninherited {
    std::mutex mutex;
    std::set<int> numbers;
};

Uninherited& uninherited();

/// Puts an unconnected socket in each one's place. Closing them would free numbers that their owners will close later.
void disconnectInChild() {
    int blank = -1;
    for (const int number : uninherited().numbers) {
        if (blank < 0) {
            ::close(number); // Makes room, should the process be at its limit.
            blank = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        }
        ::dup3(blank, number, O_CLOEXEC);
    }
    if (blank >= 0 && !uninherited().numbers.contains(blank)) {
        ::close(blank);
    }
    uninherited().numbers.clear();
    uninherited().mutex.unlock();
}

/// Never destroyed: a connection may outlive main().
Uninherited& uninherited() {
    static auto* const all = [] {
        pthread_atfork([] { uninherited().mutex.lock(); }, [] { uninherited().mutex.unlock(); }, disconnectInChild);
        return new Uninherited;
    }();
    return *all;
}

} // namespace

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        const std::lock_guard lock(uninherited().mutex);
        uninherited().numbers.erase(number_);
        ::close(number_);
    }
}

Descriptor openUninherited(const std::function<int()>& open) {
    const std::lock_guard lock(uninherited().mutex);
    const int number = open();
    if (number >= 0) {
        uninherited().numbers.insert(number);
    }
    return Descriptor(number);
}

} // namespace orchard::api
