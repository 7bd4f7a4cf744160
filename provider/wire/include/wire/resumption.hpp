#pragma once

#include "wire/extension.hpp"

#include <deque>
#include <utility>

/// The private verbs of a client that reconnects.
namespace orchard::wire::extension {

/// Notice: how far the queue manager's disk has come. It only moves on, unless an older copy of the data is restored.
struct Checkpoint {
    static constexpr Verb verb = Verb::Checkpoint;
    /// Counts the queue manager's starts from 1. 0 stands for no checkpoint.
    std::int64_t run = 0;
    /// Random, since a restored copy counts the same numbers again.
    std::int64_t runId = 0;
    /// Counts the syncs of that run.
    std::int64_t batch = 0;
    void fields(auto f) { f(run, runId, batch); }
};

/// Follows each MQCONN of such a client, the first too. Answered by a Ledger, once that is on disk.
struct Resume {
    static constexpr Verb verb = Verb::Resume;
    /// Secret, and the same in all conversations of one JMS connection.
    std::string token;
    /// Counts the times that it has connected. A higher one ends the conversations of the lower.
    std::int64_t attempt = 0;
    /// Tells its sessions apart. 0 is the connection's own conversation, which has no ledger.
    std::int64_t session = 0;
    /// The latest that it has had from this queue manager, which refuses with 2547 if it has not come so far.
    Checkpoint known;
    void fields(auto f) { f(token, attempt, session, known.run, known.runId, known.batch); }
};

/// A client has no more counted calls unanswered than this, and one commit.
constexpr std::size_t mostUnansweredCalls = 1024;

/// What became of a session's counted calls: the MQPUTs that get a reply, and the MQCMITs. They are numbered from 1.
struct Ledger {
    static constexpr Verb verb = Verb::Resume;

    struct Failures {
        std::int64_t first;
        std::int64_t last;
        Reason reason;
    };

    /// Differs if this is not the ledger that the client knew.
    std::int64_t origin = 0;
    /// After a crash, calls beyond `calls` may have been carried out, but left nothing on disk.
    std::int64_t crashes = 0;
    std::int64_t calls = 0;
    /// Among the calls that can still be unanswered.
    std::deque<Failures> failures;

    void count(Reason failure);
    Reason failureOf(std::int64_t call) const;
};
void write(Writer& writer, const Ledger& ledger);
/// After readVerb().
Ledger readLedger(Reader& reader);

/// Names a delivered message across connections and restarts.
struct Receipt {
    Octets<16> token;
    Id messageId;
    void integers(auto) {}
};

/// Repeats automatic acknowledgements of the handle in the call header: those of its messages that are back on
/// the queue are removed. Not answered.
struct Acknowledged {
    static constexpr Verb verb = Verb::Acknowledged;
    /// Receipts, end to end.
    std::string receipts;
    void fields(auto f) { f(receipts); }
};

} // namespace orchard::wire::extension
