#pragma once

#include "core/routing/router.hpp"

namespace orchard::core {

/// A publication for so many subscriptions that its copies are staged over several turns. It is for those that match
/// when its turn comes. Nothing of it is seen or binding before the commit, which is that of any large unit of work.
class Fanout {
public:
    /// Without a transaction it has a unit of work of its own. That and the sender must last until it is over for them.
    Fanout(Router& router, UnitOfWork* transaction, std::string topic, const Put& put);

    const std::string& topic() const { return topic_; }
    /// Without its data.
    const Put& put() const { return put_; }
    /// Whether finish() must wait.
    bool isPending() const { return phase_ < Phase::Ready; }
    bool isOver() const { return phase_ == Phase::Over; }
    std::size_t matched() const { return matched_; }

    /// Throws the Refusal that it has met, if any. Outside a transaction, it has its copies committed.
    BatchNumber finish(const std::function<BatchNumber(UnitOfWork&)>& commit);
    /// For a transaction that had nothing before it, and is committed in the turn of finish(). Those who have
    /// subscribed meanwhile then get a retained publication, as they do outside a transaction.
    void noteCommitted();
    /// Its publisher has gone. A transaction must then be rolled back.
    void abandon();

private:
    friend class Router;

    enum class Phase {
        Waiting,
        Staging,
        Joining, ///< nothing can refuse it now, so its parts go to the unit of work
        Ready,
        Over,
    };
    /// Copies that can still be taken back.
    struct Part {
        explicit Part(Environment& env) : work(env) {}

        UnitOfWork work;
        Router::Misses misses;
    };

    /// False once nothing is left to do, its commit included.
    bool goOn(Effort& effort);
    void begin();
    /// The router has chosen, and has staged all but the copies for these.
    void takeOver(const std::vector<Subscription*>& chosen, const Entry& published, const TopicSettings& settings,
                  bool retains);
    /// False if the subscription has missed it.
    bool stageNext();
    void refuse(const Refusal& refusal);

    Router& router_;
    std::string topic_;
    wire::Descriptor descriptor_;
    std::string provenance_;
    std::string excludedIdentity_;
    std::string command_;
    Put put_;
    std::optional<Principal> channelUser_;
    /// The pool keeps its data while it waits, so that the budget has them.
    MessageRef waiting_;
    UnitOfWork own_;
    UnitOfWork* transaction_;
    Phase phase_ = Phase::Waiting;
    Entry published_;
    TopicSettings settings_;
    std::size_t size_;
    std::size_t matched_ = 0;
    std::deque<std::shared_ptr<Subscription>> left_;
    std::deque<Part> parts_;
    std::optional<Refusal> refusal_;
    /// Made too late for a copy, and too early to find it retained.
    std::set<std::shared_ptr<Subscription>> latecomers_;
    Connection followingLatecomers_;
    Connection followingRetirements_;
};

} // namespace orchard::core
