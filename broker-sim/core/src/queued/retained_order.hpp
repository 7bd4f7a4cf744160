#pragma once

#include "core/queue_manager.hpp"
#include "queued/command.hpp"

namespace orchard::core::queued {

/// Commands go past one that rests. When that is tried again, it must not undo what they, or other publishers, have
/// done to retained publications meanwhile. Body ids tell the order, since they rise with each put, across restarts
/// too.
class RetainedOrder {
public:
    explicit RetainedOrder(QueueManager& manager) : manager_(manager) {}

    /// Whether the command is being tried again, and the topic's retained publication has changed since it was put.
    bool isOvertaken(const Request& request, const std::string& topic) const;
    /// Marks the retained publications in the unit of work as this command's.
    static void sign(UnitOfWork& work, const Request& request);
    /// The command has failed, and will be tried again.
    void noteResting(const Request& request);
    /// The command has deleted what was retained on the topics that match.
    void noteDeletion(const Request& request, const SubscriptionSettings& topics);
    /// No command rests any more.
    void forgetResting() { deletions_.clear(); }

private:
    QueueManager& manager_;
    /// For each topic that a resting command would retain on, the last command to delete there, or 0.
    std::map<std::string, BodyId> deletions_;
};

} // namespace orchard::core::queued
