#pragma once

#include <api/provider.hpp>
#include <net/poll.hpp>

#include <mutex>

namespace orchard::common {

using api::Clock;
using api::Deadline;
using api::never;
using net::pollUntil;
/// Of the one mutex that guards a connection and all that belongs to it.
using Lock = std::unique_lock<std::mutex>;

/// Ends another thread's poll. Used under the connection's lock.
class Bell {
public:
    /// Throws ResourceAllocationException.
    Bell();

    pollfd wanted() const { return {event_.get(), POLLIN, 0}; }
    void ring();
    void silence();

private:
    net::Descriptor event_;
    bool ringing_ = false;
};

} // namespace orchard::common
