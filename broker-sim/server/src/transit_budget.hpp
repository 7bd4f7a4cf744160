#pragma once

#include "core/context.hpp"
#include "runtime/event_loop.hpp"

#include <array>
#include <vector>

namespace orchard::server {

/// Bounds the memory of the large messages that sockets are reading, or writing, at one time, by making them take
/// turns. A turn lapses after two seconds, so a peer that has stopped holds nobody up for longer.
class TransitBudget {
public:
    enum Way { In, Out };

    /// One socket's part in it, for one way.
    class Turn {
    public:
        /// `onChance` is called, once and from an alarm, when a request that was refused is worth making again.
        Turn(TransitBudget& budget, Way way, std::function<void()> onChance);
        ~Turn();

        /// Asks to hold this much in all. A message that is larger than the whole budget goes alone.
        bool request(std::size_t bytes);
        bool isHeld() const { return held_ > 0; }
        void end();

    private:
        bool mustWait(std::size_t bytes) const;

        TransitBudget& budget_;
        Way way_;
        core::Alarm lapse_;
        /// Having woken others, it lets them ask first.
        std::optional<core::Millis> yieldedAt_;
        core::Alarm retry_;
        std::size_t held_ = 0;
        bool waiting_ = false;
    };

    TransitBudget(core::Context& context, EventLoop& loop) : context_(context), loop_(loop) {}

private:
    std::size_t limitOfOneWay() const { return context_.memory.total() / 32; }
    /// Above this, messages do not fit beside the cached bodies, or beside those that go the other way.
    std::size_t huge() const { return context_.memory.total() / 8; }
    /// False while bodies are still on their way to the disk.
    bool emptyCache();

    core::Context& context_;
    EventLoop& loop_;
    std::array<std::size_t, 2> held_{};
    std::vector<Turn*> waiting_;
};

} // namespace orchard::server
