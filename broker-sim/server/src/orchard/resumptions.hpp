#pragma once

#include "orchard/ledgers.hpp"
#include "orchard/timeline.hpp"

namespace orchard::server {

class Conversation;

/// What the queue manager keeps for clients that reconnect: who holds each token, and each session's ledger.
class Resumptions {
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

        /// Null while it is being read from the store.
        const wire::extension::Ledger* ledger();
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
        /// The connection's own conversation has none.
        std::optional<Ledgers::Open> open_;
    };

    explicit Resumptions(core::QueueManager& manager)
        : env_(manager.env()), journal_(manager.journal()), timeline_(manager), ledgers_(manager) {}

    const Timeline& timeline() const { return timeline_; }
    /// Called just before the journal's batch is taken.
    void markTimeline();
    /// At an orderly stop, after the last call.
    void saveAsComplete() { ledgers_.saveAsComplete(); }

private:
    void takeOver(const Claim& claim);

    core::Environment& env_;
    core::Journal& journal_;
    Timeline timeline_;
    Ledgers ledgers_;
    std::multimap<std::string, Claim*> claims_;
};

} // namespace orchard::server
