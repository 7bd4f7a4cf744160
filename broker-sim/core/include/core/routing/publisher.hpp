#pragma once

#include "core/routing/fanout.hpp"

namespace orchard::core {

/// One source of publications: a session, a channel or a queue of commands. It keeps their turns short.
class Publisher {
public:
    Publisher(Router& router, const Clock& clock) : router_(router), clock_(clock) {}
    Publisher(const Publisher&) = delete;
    Publisher& operator=(const Publisher&) = delete;
    ~Publisher() { abandon(); }

    /// Stages the copies in `work`, and returns how many subscriptions matched. If they are too many for one turn it
    /// returns nothing, and goes on in slices: for `work` if that is a transaction, and otherwise for a unit of work of
    /// its own. Nothing else may then be published before Fanout::finish() or abandon().
    std::optional<std::size_t> publish(UnitOfWork& work, bool isTransaction, TopicNode& node, const std::string& topic,
                                       const Put& put);

    /// Whether the latest publication has yet to be finished, and whether that must still wait.
    bool isUnfinished() const;
    bool isPending() const;
    /// The latest one that has gone in slices. Null once that has been carried out.
    std::shared_ptr<Fanout> fanout() const { return fanout_.lock(); }
    /// A transaction must then be rolled back.
    void abandon();

    void noteCopies(std::size_t copies);
    /// Whether it has made so many copies that the next publication should wait for another turn.
    bool mustYield() const { return copies_ >= Router::mostCopies && copiedAt_ == clock_.now; }

private:
    Router& router_;
    const Clock& clock_;
    std::weak_ptr<Fanout> fanout_;
    /// What its publications have made in one turn, and when that was.
    std::size_t copies_ = 0;
    Millis copiedAt_ = 0;
};

} // namespace orchard::core
