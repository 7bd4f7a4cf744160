#pragma once

#include "runtime/event_loop.hpp"

#include <vector>

namespace orchard::server {

/// Bounds the memory of the large messages that sockets are reading, or writing, at one time, by making them take
/// turns. A turn lapses after two seconds, so a peer that has stopped holds nobody up for longer.
class TransitBudget {
public:
    /// One socket's part in it.
    class Turn {
    public:
        /// `onChance` is called, once, when a request that was refused is worth making again.
        Turn(TransitBudget& budget, EventLoop& loop, std::function<void()> onChance);
        ~Turn();

        /// Asks to hold this much in all. A message that is larger than the whole budget goes alone.
        bool request(std::size_t bytes);
        bool isHeld() const { return held_ > 0; }
        void end();

    private:
        TransitBudget& budget_;
        EventLoop& loop_;
        std::function<void()> onChance_;
        core::Alarm lapse_;
        /// Having woken others, it lets them ask first.
        std::optional<core::Millis> yieldedAt_;
        core::Alarm retry_;
        std::size_t held_ = 0;
        bool waiting_ = false;
    };

    explicit TransitBudget(std::size_t limit) : limit_(limit) {}

private:
    std::size_t limit_;
    std::size_t held_ = 0;
    std::vector<Turn*> waiting_;
};

} // namespace orchard::server
