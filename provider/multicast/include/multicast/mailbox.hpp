#pragma once

#include "multicast/datagram.hpp"

#include <api/guarded.hpp>

#include <atomic>
#include <deque>
#include <memory>

namespace orchard::multicast {

struct Arrival {
    std::string batch;
    /// The topic at the top of the zone whose key it came under. Its messages for topics outside that zone are dropped.
    std::shared_ptr<const std::string> top;
    Time begunAt;
    Time arrivedAt;
};

struct Loss {
    std::uint64_t inTransit = 0;
    std::uint64_t overflowed = 0;
};

/// What a subscriber has received and its application has not yet taken, with the losses in their places.
/// Safe from any thread.
class Mailbox {
public:
    static constexpr std::size_t capacity = 32 << 20;
    using Item = std::variant<Arrival, Loss>;

    /// False if it is full. The messages are then noted as lost by the next call of lose().
    bool put(Arrival arrival);
    void lose(std::uint64_t messages);
    /// Whether publishers should wait: much is queued, but the application is not far behind. An application that is
    /// far behind must not slow the other subscribers.
    bool wantsBackPressure(Time now) const;
    /// Whether something has come since the application last found it empty. True once each time.
    bool takeNews() { return hasNews_.exchange(false); }

    std::optional<Item> take();

private:
    struct Contents {
        std::deque<Item> items;
        std::size_t bytes = 0;
        bool hasRefused = false;
    };

    void add(Contents& contents, Item item);

    api::Guarded<Contents> contents_;
    std::atomic<bool> isEmpty_ = true;
    std::atomic<bool> hasNews_ = false;
};

} // namespace orchard::multicast
