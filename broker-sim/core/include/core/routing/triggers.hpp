#pragma once

#include "core/routing/direct_puts.hpp"

namespace orchard::core {

/// Puts trigger messages on initiation queues, at the dispatch after their cause. It starts no program.
class Triggers {
public:
    Triggers(Queues& queues, Router& router, DeadLetters& deadLetters);

    bool isWaiting() const { return !due_.empty() || !toCheck_.empty(); }
    void dispatch();

private:
    /// A queue with TRIGGER.
    struct Triggered {
        std::string initiationQueue;
        /// The attributes whose change is a cause.
        std::string conditions;
        Millis lastAt = 0;
    };

    void follow(const Definition& object, bool removed);
    void noteMessage(Queue& queue, EntryKey key);
    void noteAttendance(Queue& queue);
    void checkAllOf(const std::string& initiationQueue);
    /// Null unless a trigger monitor waits there, and everything else allows a trigger message for the queue.
    std::shared_ptr<Queue> initiationQueueOf(const Queue& queue) const;
    void trigger(Queue& queue, Queue& initiationQueue);

    Environment& env_;
    Objects& objects_;
    Queues& queues_;
    Router& router_;
    DeadLetters& deadLetters_;
    std::map<std::string, Triggered, std::less<>> triggered_;
    std::set<std::pair<std::string, std::string>> byInitiationQueue_;
    /// The queues that get a trigger message, and those that get one if they hold enough messages.
    std::vector<std::string> due_;
    std::set<std::string> toCheck_;
    std::array<Connection, 3> following_;
};

} // namespace orchard::core
