#pragma once

#include "wire/extension.hpp"

#include <deque>
#include <utility>

/// The private verbs of a client that reconnects.
namespace orchard::wire::extension {

/// Notice: the last batch that the queue manager has synced. It goes back only if an older copy of the data is
/// restored.
struct Checkpoint {
    static constexpr Verb verb = Verb::Checkpoint;
    /// Counts the queue manager's starts from 1. 0 stands for no checkpoint.
    std::int64_t run = 0;
    /// Random, because a restored copy repeats the numbers of runs.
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
    /// Counts the client's connections. A later attempt ends the conversations of an earlier one.
    std::int64_t attempt = 0;
    /// Tells its sessions apart. 0 is the connection's own conversation, which has no ledger.
    std::int64_t session = 0;
    /// The client's latest checkpoint. A queue manager whose data is older than that refuses with 2547.
    Checkpoint known;
    void fields(auto f) { f(token, attempt, session, known.run, known.runId, known.batch); }
};

/// The most counted calls that a client leaves unanswered, besides one commit.
constexpr std::size_t mostUnansweredCalls = 1024;

/// The outcome of a session's counted calls, which are its MQCMITs and the MQPUTs that get a reply, numbered from 1.
struct Ledger {
    static constexpr Verb verb = Verb::Resume;

    struct Failures {
        std::int64_t first;
        std::int64_t last;
        Reason reason;
    };

    /// Identifies the ledger, so that a client notices when it has been replaced.
    std::int64_t origin = 0;
    /// After a crash, calls beyond `calls` may have been carried out, but left nothing on disk.
    std::int64_t crashes = 0;
    std::int64_t calls = 0;
    /// The ranges of calls that failed, among those that may still be unanswered.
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
