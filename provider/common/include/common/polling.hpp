#pragma once

#include <api/provider.hpp>
#include <net/socket.hpp>

#include <mutex>

namespace orchard::common {

using api::Clock;
using api::Deadline;
using api::never;
using net::pollUntil;

/// The held lock of a connection, whose one mutex guards all that belongs to it. A function that takes `const Lock&`
/// needs it held. One that takes `Lock&` may also release it while it waits.
using Lock = std::unique_lock<std::mutex>;

/// Releases a lock, and sees that it is held again at the end of the scope.
class Unlocked {
public:
    explicit Unlocked(Lock& lock) : lock_{lock} { lock_.unlock(); }
    Unlocked(const Unlocked&) = delete;
    ~Unlocked() { lock_.owns_lock() ? void() : lock_.lock(); }

private:
    Lock& lock_;
};

/// An eventfd that wakes another thread from poll(). Used under the connection's lock.
class WakeUpEvent {
public:
    /// Throws ResourceAllocationException.
    WakeUpEvent();

    pollfd wanted() const { return {event_.get(), POLLIN, 0}; }
    void signal();
    void reset();

private:
    net::Descriptor event_;
    bool signalled_ = false;
};

} // namespace orchard::common
