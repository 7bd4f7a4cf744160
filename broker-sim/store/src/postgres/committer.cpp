#include "committer.hpp"

#include "commit_log.hpp"
#include "net_batch.hpp"

namespace orchard::store::postgres {

Committer::Committer(Tenure& tenure, core::BodyId lastBody, NetChanges logged)
    : tenure_(tenure), link_(tenure, Link::Job::Committing), lastBody_(lastBody), lastStoredBody_(lastBody),
      logged_(std::move(logged)) {}

void Committer::commit(const core::Batch& batch) {
    // A takeover reads this much.
    constexpr std::size_t mostLogBytes = 16 << 20;
    const std::size_t weight = weightOf(batch);
    if (!trend_.isBulk(weight) && logBytes_ + weight <= mostLogBytes && logged_.lock()->canTake(batch, weight)) {
        std::size_t bytes = 0;
        transact(lastBodyOf(batch), batch.empty() ? 0 : 1,
                 [&](Connection& connection, std::int64_t number) { bytes = appendToLog(connection, number, batch); });
        logBytes_ += bytes;
        logged_.lock()->add(batch);
    } else {
        commitToTables(batch);
    }
    trend_.add(batch, weight);
}

void Committer::settle() {
    if (logged_.lock()->size() > 0) {
        commitToTables({});
    }
}

void Committer::commitToTables(const core::Batch& batch) {
    const NetBatch changes(batch);
    const NetChanges logged = *logged_.lock(); // A copy, so that readers need not wait for the database.
    transact(lastBodyOf(batch), 0, [&](Connection& connection, std::int64_t) {
        if (logged.size() > 0) {
            settleLog(connection, logged, lastStoredBody_);
        }
        changes.send(connection, lastBody_);
    });
    lastStoredBody_ = lastBody_;
    logBytes_ = 0;
    *logged_.lock() = {};
}

// advance() is the fence. It fails unless the head has this owner and the commit before, and its row lock keeps out a
// takeover until the transaction ends. So of two attempts at one commit, only one can succeed.
void Committer::transact(core::BodyId lastBody, std::int64_t appended,
                         const std::function<void(Connection&, std::int64_t)>& send) {
    const std::int64_t number = tenure_.confirmed() + 1;
    bool isInDoubt = false;
    link_.run([&](Connection& connection) {
        if (std::exchange(isInDoubt, true) && hasTakenEffect(connection, number)) {
            return;
        }
        connection.send("SELECT advance($1, $2, $3, $4)", {tenure_.token(), number, lastBody, appended});
        send(connection, number);
        connection.sync();
    });
    tenure_.confirm(number);
    lastBody_ = std::max(lastBody_, lastBody);
}

/// A commit can be visible before the synchronous replica has it. So this writes: it waits for an attempt that is still
/// under way, and its own confirmation vouches for all that is before it in the WAL.
bool Committer::hasTakenEffect(Connection& connection, std::int64_t number) const {
    const Result head =
        connection.query("UPDATE head SET owner = owner WHERE number >= $2 AND owner = $1 RETURNING number",
                         {tenure_.token(), number - 1});
    return head.integer(0, 0) == number;
}

} // namespace orchard::store::postgres
