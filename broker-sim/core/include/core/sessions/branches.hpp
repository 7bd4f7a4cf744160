#pragma once

#include "core/security/authorizer.hpp"
#include "core/sessions/prepared_work.hpp"
#include "wire/xa.hpp"

#include <list>

namespace orchard::core {

/// The queue manager's branches of XA transactions. A session works in its own unit of work, and hands that to the
/// branch when it ends its part. A branch that is not prepared is rolled back when one of its sessions goes.
class Branches {
public:
    using Xid = wire::xa::Xid;

    /// The numbers are stored.
    enum class State : std::int32_t { Open, Failed, Prepared, CommittedByHand, RolledBackByHand };
    struct Branch {
        Xid xid;
        State state = State::Open;
        /// These two are of whoever started it.
        std::string user;
        std::string application;
        /// By the wall clock.
        Millis preparedAt = 0;
        std::size_t storedParts = 0;
        std::list<UnitOfWork> work;
        /// The sessions that have worked in it, until it is prepared.
        std::set<const Peer*> members;

        bool isInDoubt() const { return state >= State::Prepared; }
    };
    struct Outcome {
        wire::xa::Code code = wire::xa::Code::Ok;
        BatchNumber batch = nothingToSync;
    };

    Branches(Queues& queues, RetainedPublications& retained, const Authorizer& authorizer)
        : env_(queues.services().env), journal_(queues.services().journal), authorizer_(authorizer),
          stored_(queues, retained) {}

    /// Takes up the prepared branches, before anything else can touch their messages.
    void restore();
    /// At a stop, once the journal is closed.
    void drop() { branches_.clear(); }
    /// By Xid::text().
    const std::map<std::string, Branch, std::less<>>& all() const { return branches_; }
    bool isActive(const Peer& peer) const { return !active_.empty() && active_.contains(&peer); }
    /// A branch is its user's, and that of whoever may control the queue manager.
    bool mayEnd(const Principal& principal, const Branch& branch) const;

    /// These two take wire::xa::flag bits.
    Outcome start(const Peer& peer, UnitOfWork& work, const Xid& xid, std::int32_t flags);
    Outcome end(const Peer& peer, UnitOfWork& work, const Xid& xid, std::int32_t flags);
    Outcome prepare(const Peer& peer, const Xid& xid);
    Outcome commit(const Peer& peer, const Xid& xid, bool isOnePhase);
    Outcome rollBack(const Peer& peer, const Xid& xid);
    Outcome forget(const Peer& peer, const Xid& xid);
    /// The session has ended.
    void leave(const Peer& peer);

    /// For an administrator. The outcome is remembered until the transaction manager, or forgetByHand(), has it
    /// forgotten. Both throw Refusal.
    void resolveByHand(std::string_view xid, bool commits);
    void forgetByHand(std::string_view xid);

private:
    /// Null unless it exists and the user may end it.
    Branch* find(const Peer& peer, const Xid& xid);
    Branch& require(std::string_view xid);
    bool hasActiveMember(const Branch& branch) const;
    /// What every call about an ended branch answers first, if anything.
    std::optional<Outcome> objectionTo(Branch* branch);
    BatchNumber save(const Branch& branch);
    BatchNumber finishWork(Branch& branch, bool commits);
    BatchNumber erase(Branch& branch);
    void dismissMembers(Branch& branch);
    void countMemory();

    Environment& env_;
    Journal& journal_;
    const Authorizer& authorizer_;
    PreparedWork stored_;
    std::map<std::string, Branch, std::less<>> branches_;
    std::map<const Peer*, Branch*> active_;
    std::set<std::pair<const Peer*, Branch*>> memberships_;
    MemoryShare memory_{env_.memory};
};

} // namespace orchard::core
