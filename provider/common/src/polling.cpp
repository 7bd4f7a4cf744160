#include <common/polling.hpp>

#include <system_error>

#include <sys/eventfd.h>

namespace orchard::common {

WakeUpEvent::WakeUpEvent() : event_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
    if (!event_) {
        const std::string cause = std::generic_category().message(errno);
        throw jms::ResourceAllocationException("cannot make a connection: " + cause);
    }
}

void WakeUpEvent::signal() {
    if (!std::exchange(signalled_, true)) {
        eventfd_write(event_.get(), 1);
    }
}

void WakeUpEvent::reset() {
    if (std::exchange(signalled_, false)) {
        eventfd_t count = 0;
        eventfd_read(event_.get(), &count);
    }
}

} // namespace orchard::common
