#pragma once

#include "multicast/datagram.hpp"

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

namespace orchard::multicast {

struct Arrival {
    std::string parcel;
    /// The topic at the top of the zone whose key it came under. It may speak for no topic outside.
    std::shared_ptr<const std::string> top;
    Time begunAt;
    Time arrivedAt;
};

struct Loss {
    std::uint64_t onTheWay = 0;
    std::uint64_t forWantOfRoom = 0;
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
    /// Whether publishers should wait: much is here, but the application is not far behind. One that is must not slow
    /// the others.
    bool wantsRespite(Time now) const;
    /// Whether something has come since the application last found it empty. It says so once.
    bool takeNews() { return hasNews_.exchange(false); }

    std::optional<Item> take();

private:
    void add(Item item);

    mutable std::mutex mutex_;
    std::deque<Item> items_;
    std::size_t bytes_ = 0;
    bool hasRefused_ = false;
    std::atomic<bool> isEmpty_ = true;
    std::atomic<bool> hasNews_ = false;
};

} // namespace orchard::multicast
