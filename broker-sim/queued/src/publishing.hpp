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

    /// These two throw Refusal. The first stages the copies, and is to be called again in later turns until it returns
    /// true. `begun` counts the topics, from 0.
    bool publish(UnitOfWork& work, const Request& request, const Order& order, std::size_t& begun);
    void deletePublications(const Request& request, const Order& order);

    /// What publish() has staged for an order with one topic has been committed.
    void noteCommitted();
    /// Whether the next command, or the next call for this one, should wait for another turn.
    bool mustYield() const { return publisher_.isPending() || publisher_.mustYield(); }

    /// The command has failed, and will be tried again.
    void noteResting(const Request& request);
    /// No command rests any more.
    void forgetResting() { deletions_.clear(); }

private:
    /// Whether the command is being tried again, and the topic's retained publication has changed since it was put.
    bool isOvertaken(const Request& request, const std::string& topic) const;

    QueueManager& manager_;
    Publisher publisher_{manager_.router(), manager_.env().clock};
    /// For each topic that a resting command would retain on, the last command to delete there, or 0.
    std::map<std::string, BodyId> deletions_;
};

} // namespace orchard::queued
