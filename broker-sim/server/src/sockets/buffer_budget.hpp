#pragma once

#include "core/queue_manager.hpp"
#include "runtime/event_loop.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace orchard::server {

/// Keeps the buffers of all sockets within the memory budget. Each socket may buffer its share. Larger messages take
/// turns, and a turn lapses after two seconds, so that a peer that has stopped holds nobody up for longer.
class BufferBudget {
    enum Direction { In, Out };

    /// One socket's reservation for large messages in one direction.
    class Turn {
    public:
        Turn(BufferBudget& budget, Direction direction, std::function<void()> onRoom);
        ~Turn();

        /// Asks to hold this much in all. A message that is larger than the whole budget goes alone.
        bool request(std::size_t bytes);
        bool isHeld() const { return held_ > 0; }
        void end();

    private:
        bool mustWait(std::size_t bytes) const;

        BufferBudget& budget_;
        Direction direction_;
        core::Alarm lapse_;
        /// When it last woke the waiting sockets. It asks for nothing in that millisecond, so that they come first.
        std::optional<core::Millis> yieldedAt_;
        core::Alarm retry_;
        std::size_t held_ = 0;
        bool waiting_ = false;
    };

public:
    /// Counts one socket and its buffers in the budget, for as long as it lives.
    class Account {
    public:
        /// Each callback is called once, from an alarm, when a refused request is worth making again.
        Account(BufferBudget& budget, std::function<void()> onInputRoom, std::function<void()> onOutputRoom);
        ~Account() { --budget_.sockets_; }

        std::size_t share() const { return budget_.share(); }
        /// Whether a message of this size may be read only after requestInput().
        bool needsInputTurn(std::size_t size) const { return size > std::max(inputGranted_, share()); }
        bool requestInput(std::size_t size);
        bool hasInputTurn() const { return inputGranted_ > 0; }
        void endInput();
        /// `bytes` is all the output that the socket would then hold.
        bool requestOutput(std::size_t bytes) { return output_.request(bytes); }
        bool hasOutputTurn() const { return output_.isHeld(); }
        void endOutput() { output_.end(); }

    private:
        /// With one conversation or channel agent.
        static constexpr std::size_t idleSocketCost = 8 << 10;

        BufferBudget& budget_;
        core::MemoryShare memory_;
        Turn input_;
        Turn output_;
        /// Stays when the turn lapses, so that a message that was begun is read to its end.
        std::size_t inputGranted_ = 0;
    };

    BufferBudget(core::QueueManager& manager, EventLoop& loop) : manager_(manager), env_(manager.env()), loop_(loop) {}

    std::size_t sockets() const { return sockets_; }
    std::size_t mostSockets() const { return env_.memory.total() / (32 << 10); }
    /// What one socket may buffer without taking a turn. It shrinks as sockets are added.
    std::size_t share() const {
        return std::clamp<std::size_t>(limitOfOneDirection() / (sockets_ + 1), 16 << 10, 512 << 10);
    }

private:
    std::size_t limitOfOneDirection() const { return env_.memory.total() / 32; }
    /// Above this, messages do not fit beside the cached bodies, or beside those that go the other way.
    std::size_t huge() const { return env_.memory.total() / 8; }
    /// False while bodies are still on their way to the disk.
    bool emptyCache();

    core::QueueManager& manager_;
    core::Environment& env_;
    EventLoop& loop_;
    std::size_t sockets_ = 0;
    std::array<std::size_t, 2> held_{};
    std::vector<Turn*> waiting_;
};

} // namespace orchard::server
