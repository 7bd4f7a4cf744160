#pragma once

#include "core/queue_manager.hpp"
#include "runtime/event_loop.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace orchard::server {

/// Keeps the buffers of all sockets within the memory budget. Each socket may buffer its share. Larger messages take
/// turns, and a turn that has had its time is recalled when another waits for it.
class BufferBudget {
public:
    /// Only messages of one lane wait for each other, unless one is huge.
    enum Lane { FromClients, ToClients, FromChannels, ToChannels };

    /// One socket's reservation for large messages in one lane.
    class Turn {
    public:
        /// Both are called from an alarm: `onRoom` when a refused request is worth making again, and `onRecall` to have
        /// the memory freed, after which the turn ends.
        Turn(BufferBudget& budget, Lane lane, std::function<void()> onRoom, std::function<void()> onRecall = {});
        ~Turn();

        /// Asks to hold this much in all. A message that is larger than the whole budget goes alone.
        bool request(std::size_t bytes);
        /// Until this has been called and the time has passed, the turn is not recalled.
        void keepFor(core::Millis time);
        bool isHeld() const { return held_ > 0; }
        void end();

    private:
        bool clashesWithOtherLanes() const;
        bool mustWait() const;
        bool blocks(const Turn& waiter) const;
        bool isWanted() const;
        void recallIfWanted();

        BufferBudget& budget_;
        Lane lane_;
        std::function<void()> onRecall_;
        core::Alarm due_;
        /// When it last woke the waiting sockets. It asks for nothing in that millisecond, so that they come first.
        std::optional<core::Millis> yieldedAt_;
        core::Alarm retry_;
        std::size_t wanted_ = 0;
        std::size_t held_ = 0;
        bool waiting_ = false;
    };

    /// Counts one socket in the budget, for as long as it lives.
    class Seat {
    public:
        explicit Seat(BufferBudget& budget);
        ~Seat() { --budget_.sockets_; }

        std::size_t share() const { return budget_.share(); }

    private:
        BufferBudget& budget_;
        core::MemoryShare memory_;
    };

    /// The seat and the turns of a message channel's socket. It keeps its message in memory when its turn is recalled.
    class Account {
    public:
        Account(BufferBudget& budget, std::function<void()> onInputRoom, std::function<void()> onOutputRoom);

        std::size_t share() const { return seat_.share(); }
        /// Whether a message of this size may be read only after requestInput().
        bool needsInputTurn(std::size_t size) const { return size > std::max(inputGranted_, share()); }
        bool requestInput(std::size_t size);
        void endInput();
        /// `bytes` is all the output that the socket would then hold.
        bool requestOutput(std::size_t bytes);
        void endOutput() { output_.end(); }

    private:
        Seat seat_;
        Turn input_;
        Turn output_;
        /// Stays when the turn is recalled, so that a message that was begun is read to its end.
        std::size_t inputGranted_ = 0;
    };

    /// For a turn whose recall frees no memory.
    static constexpr core::Millis longestTurn = 2000;

    BufferBudget(core::QueueManager& manager, EventLoop& loop) : manager_(manager), env_(manager.env()), loop_(loop) {}

    std::size_t sockets() const { return sockets_; }
    std::size_t mostSockets() const { return env_.memory.total() / (32 << 10); }
    /// What one socket may buffer without taking a turn. It shrinks as sockets are added.
    std::size_t share() const {
        return std::clamp<std::size_t>(limitOfOneLane() / (sockets_ + 1), 16 << 10, 512 << 10);
    }
    /// How many turns have been recalled.
    std::uint64_t recalls(Lane lane) const { return recalls_[lane]; }

private:
    std::size_t limitOfOneLane() const { return env_.memory.total() / 32; }
    /// Above this, messages do not fit beside the cached bodies, or beside those of the other lanes.
    std::size_t huge() const { return env_.memory.total() / 8; }
    /// False while bodies are still on their way to the disk.
    bool emptyCache();

    core::QueueManager& manager_;
    core::Environment& env_;
    EventLoop& loop_;
    std::size_t sockets_ = 0;
    std::array<std::size_t, 4> held_{};
    std::array<std::uint64_t, 4> recalls_{};
    std::vector<Turn*> waiting_;
    /// They have had their time, but nobody has waited for them since.
    std::vector<Turn*> overdue_;
};

} // namespace orchard::server
