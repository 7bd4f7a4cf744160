#pragma once

#include "core/commands/progress.hpp"
#include "core/messages/filter.hpp"
#include "core/queues/long_jobs.hpp"
#include "core/routing/retained_publications.hpp"
#include "core/security/authorizer.hpp"
#include "core/topics/subscriptions.hpp"

namespace orchard::core {

/// The messages that a command means.
struct Selection {
    std::string selector;
    wire::Id messageId;
    wire::Id correlationId;
    /// Unless it is empty, only the entries with these keys.
    std::set<EntryKey> keys;

    /// Throws Refusal.
    Filter filter() const { return {compileSelector(selector), {messageId, correlationId}}; }
};

/// How far a move or a replay has come.
struct Transfer : Progress {
    std::size_t sent = 0;
    /// In a replay, those that match but cannot go back now, and the cause for the first of them.
    std::size_t left = 0;
    std::string obstacle;
};

struct Cleared : Progress {
    std::size_t count = 0;
};

/// What administrators do to the messages of a queue. Methods throw Refusal, also while a move or a replay uses the
/// queue.
class MessageCommands {
public:
    MessageCommands(Environment& env, Queues& queues, const Resolver& resolver, const Subscriptions& subscriptions,
                    const Authorizer& authorizer, TopicTree& topics, RetainedPublications& retained)
        : env_(env), queues_(queues), resolver_(resolver), subscriptions_(subscriptions), authorizer_(authorizer),
          topics_(topics), retained_(retained) {}

    /// CLEAR QLOCAL. Refused while consumers hold messages or puts are uncommitted. Returns how many went.
    std::size_t clear(const Principal& principal, std::string_view queue);
    /// The same for those that match and that no consumer holds, one by one.
    std::shared_ptr<const Cleared> clear(const Principal& principal, std::string_view queue, const Selection& selection,
                                         Pace pace);
    /// CLEAR TOPICSTR: the retained publications of the topics that match, all or none.
    std::shared_ptr<const Cleared> clearRetained(const Principal& principal, std::string pattern, Pace pace);
    /// Moves the ready and resting messages that match, unchanged and all or none.
    std::shared_ptr<const Transfer> move(const Principal& principal, std::string_view from, std::string_view to,
                                         const Selection& selection, Pace pace);
    /// The same at once. Returns their number.
    std::size_t move(const Principal& principal, std::string_view from, std::string_view to,
                     const Selection& selection);
    /// Sends the set-aside messages that match back to where each came from.
    std::shared_ptr<const Transfer> replay(const Principal& principal, std::string_view queue,
                                           const Selection& selection, Pace pace);
    /// Takes up the moves and clearings that the last run did not finish.
    void restore();
    bool hasRestored() const { return !restored_.empty(); }
    /// Finishes those at once.
    void finishRestored();

private:
    class Move;
    class Replay;
    class RetainedClearing;
    class SelectiveClearing;

    std::shared_ptr<Queue> requireIdle(std::string_view name) const;
    std::shared_ptr<Queue> requireSource(std::string_view name, Pace pace) const;
    /// Keeps other commands from the queue, until the result is destroyed.
    std::shared_ptr<void> claim(const Queue& queue);
    void run(std::unique_ptr<LongJob> job, Pace pace);

    Environment& env_;
    Queues& queues_;
    const Resolver& resolver_;
    const Subscriptions& subscriptions_;
    const Authorizer& authorizer_;
    TopicTree& topics_;
    RetainedPublications& retained_;
    std::set<const Queue*> claimed_;
    LongJobs jobs_{queues_.services()};
    LongJobs restored_{queues_.services()};
};

} // namespace orchard::core
