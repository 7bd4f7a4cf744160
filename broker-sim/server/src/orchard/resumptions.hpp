#pragma once

#include "orchard/timeline.hpp"

#include <list>
#include <set>

namespace orchard::server {

class Conversation;

/// What the queue manager keeps for clients that reconnect: who holds each token, and each session's ledger.
class Resumptions {
    struct Kept;

public:
    /// A conversation's hold on its token and ledger. When it ends, the ledger waits for the client's return.
    class Claim {
    public:
        /// Ends the conversations of the client's earlier attempts. Throws core::Refusal if this is one of those,
        /// or if the queue manager has gone back in time.
        Claim(Resumptions& all, Conversation& conversation, const wire::extension::Resume& resume);
        Claim(const Claim&) = delete;
        Claim& operator=(const Claim&) = delete;
        ~Claim();

        const wire::extension::Ledger& ledger() const;
        /// With `durable`, the outcome goes to disk in the batch that holds what the call changed.
        void count(wire::Reason failure, bool durable);
        /// The client has closed the session, and will ask no more.
        core::BatchNumber forgetLedger();
        /// Has the ledger written with the open batch, as it is by then, and returns that batch.
        core::BatchNumber saveLater();

    private:
        friend class Resumptions;

        Resumptions& all_;
        Conversation& conversation_;
        const std::string token_;
        const std::int64_t attempt_;
        Kept* kept_ = nullptr;
    };

    explicit Resumptions(core::QueueManager& manager);

    const Timeline& timeline() const { return timeline_; }
    /// Called just before the journal's batch is taken.
    void markTimeline();
    /// At an orderly stop, after the last call.
    void saveAsComplete();

private:
    struct Kept {
        /// The map's own.
        const std::string* key = nullptr;
        /// Set while a conversation has it.
        std::unique_ptr<wire::extension::Ledger> ledger;
        /// Otherwise it is encoded, which takes far less memory, and has a place in `waiting_` and a time to go.
        std::string encoded;
        std::list<Kept*>::iterator place;
        core::Millis expiry = 0;

        std::size_t waitingCost() const;
    };

    void takeOver(const Claim& claim);
    Kept& claimLedger(const std::string& key);
    void save(const Kept& kept, bool complete);
    void saveChanged();
    void keepWaiting(Kept& kept);
    void endWait(Kept& kept);
    void erase(Kept& kept);
    void expire();

    core::Environment& env_;
    core::Journal& journal_;
    Timeline timeline_;
    std::multimap<std::string, Claim*> claims_;
    std::map<std::string, Kept> ledgers_;
    std::set<Kept*> changed_;
    /// The oldest first.
    std::list<Kept*> waiting_;
    std::size_t waitingBytes_ = 0;
    core::MemoryShare memory_{env_.memory};
    core::Alarm expiring_{env_.clock.alarms, [this] { expire(); }};
};

} // namespace orchard::server
