#include "committer.hpp"

#include "net_batch.hpp"

namespace orchard::store::postgres {

// advance() is the fence. It fails unless the head has this owner and the commit before, and its row lock keeps out a
// takeover until the transaction ends. So of two attempts at one commit, only one can succeed.
void Committer::commit(const core::Batch& batch) {
    const NetBatch changes(batch);
    const std::int64_t number = tenure_.confirmed() + 1;
    bool isInDoubt = false;
    link_.run([&](Connection& connection) {
        if (std::exchange(isInDoubt, true) && hasTakenEffect(connection, number)) {
            return;
        }
        connection.send("SELECT advance($1, $2, $3)", {tenure_.token(), number, changes.lastBody()});
        changes.send(connection, lastBody_);
        connection.sync();
    });
    tenure_.confirm(number);
    lastBody_ = std::max(lastBody_, changes.lastBody());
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
