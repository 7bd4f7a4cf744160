#include "handles/ready_watch.hpp"

#include "handles/consumer_core.hpp"

#include <system_error>

#include <sys/eventfd.h>

namespace orchard::api {

ReadyWatch::ReadyWatch(ConsumerCore& consumer) : consumer_{consumer}, event_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
    if (!event_) {
        const std::string cause = std::generic_category().message(errno);
        throw jms::ResourceAllocationException("cannot make a consumer's descriptor: " + cause);
    }
}

void ReadyWatch::setReadable(bool isReadable) {
    if (std::exchange(isReadable_, isReadable) != isReadable) {
        eventfd_t count = 0;
        isReadable ? eventfd_write(event_.get(), 1) : eventfd_read(event_.get(), &count);
    }
}

void ReadyWatch::refresh(const SessionLock& lock, Deadline& retry) noexcept {
    // A receive or a handler that is under way does this when it ends.
    if (!consumer_.isInReceive(lock) && !consumer_.session().isHandling(lock)) {
        setReadable(consumer_.wouldReceive(lock, retry));
    }
}

void ReadyWatch::refreshAfterCall(const SessionLock& lock) noexcept {
    SessionCore& session = consumer_.session();
    Deadline retry = never;
    refresh(lock, retry);
    if (retry != never) {
        session.wakeWaiters(); // The session's thread keeps the time.
    } else if (!isReadable_) {
        session.provider().awaitActivity(session.provider().activity(), Deadline{}); // Only sends the request.
        session.endRest();
    }
}

void ReadyWatch::refreshAfterReceive(SessionLock& lock) noexcept {
    SessionCore& session = consumer_.session();
    if (!isReadable_ || session.isHandling(lock)) {
        return refreshAfterCall(lock);
    }
    Deadline retry = never;
    std::uint64_t mark = session.provider().activity();
    if (consumer_.wouldReceive(lock, retry)) {
        return;
    }
    if (const std::chrono::microseconds length = linger_.nextLength(); length.count() > 0) {
        const Deadline deadline = Clock::now() + length;
        bool isReady = false;
        while (!isReady && Clock::now() < deadline) {
            consumer_.awaitActivity(lock, mark, deadline);
            mark = session.provider().activity();
            isReady = consumer_.wouldReceive(lock, retry);
        }
        linger_.noteOutcome(isReady);
    }
    refreshAfterCall(lock);
}

} // namespace orchard::api
