#pragma once

#include "streams.hpp"

namespace orchard::queued {

/// The commands of one stream.
///
/// Later commands pass one that waits for a retry. The retry must not undo what they, or other publishers, have done to
/// retained publications meanwhile. Body ids give the order, since they rise with each put, across restarts too.
class Publishing {
public:
    explicit Publishing(QueueManager& manager) : manager_(manager) {}

    /// These two throw Refusal.
    void publish(UnitOfWork& work, const Request& request, const Order& order);
    void deletePublications(const Request& request, const Order& order);

    /// The command has failed, and will be tried again.
    void noteResting(const Request& request);
    /// No command rests any more.
    void forgetResting() { deletions_.clear(); }

private:
    /// Whether the command is being tried again, and the topic's retained publication has changed since it was put.
    bool isOvertaken(const Request& request, const std::string& topic) const;

    QueueManager& manager_;
    /// For each topic that a resting command would retain on, the last command to delete there, or 0.
    std::map<std::string, BodyId> deletions_;
};

} // namespace orchard::queued
