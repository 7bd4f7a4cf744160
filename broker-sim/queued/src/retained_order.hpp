#pragma once

#include "command.hpp"
#include "core/queue_manager.hpp"

namespace orchard::queued {

/// Later commands pass one that waits for a retry. The retry must not undo what they, or other publishers, have done to
/// retained publications meanwhile. Body ids give the order, since they rise with each put, across restarts too.
class RetainedOrder {
public:
    explicit RetainedOrder(QueueManager& manager) : manager_(manager) {}

    /// Whether the command is being tried again, and the topic's retained publication has changed since it was put.
    bool isOvertaken(const Request& request, const std::string& topic) const;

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

} // namespace orchard::queued
