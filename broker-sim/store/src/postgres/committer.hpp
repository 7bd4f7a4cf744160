#pragma once

#include "changes.hpp"
#include "link.hpp"

namespace orchard::store::postgres {

/// Commits each batch exactly once, in one round trip, and only while this process is the owner. It goes to the log,
/// or else to the tables behind all that the log holds.
class Committer {
public:
    /// `logged` is what the former owner's log comes to.
    Committer(Tenure& tenure, core::BodyId lastBody, NetChanges logged);

    void commit(const core::Batch& batch);
    /// Empties the log into the tables.
    void settle();
    /// Whether that would delete a body from them.
    bool hasSpaceToFree() const { return logged_.lock()->freesSpace; }
    /// The highest id that was ever written or named. Looking for one that is left could pass millions of dead rows.
    core::BodyId lastBody() const { return lastBody_; }
    /// Shows `look` what the log holds beyond the tables. Safe from any thread, which must look here first.
    auto lookAtLog(const auto& look) const { return look(*logged_.lock()); }

private:
    void commitToTables(const core::Batch& batch);
    /// Runs what `send` sends in one transaction, behind the fence. `appended` is 1 if that adds to the log.
    void transact(core::BodyId lastBody, std::int64_t appended,
                  const std::function<void(Connection&, std::int64_t number)>& send);
    bool hasTakenEffect(Connection& connection, std::int64_t number) const;

    Tenure& tenure_;
    Link link_;
    core::BodyId lastBody_;
    /// No body in the tables has a higher id.
    core::BodyId lastStoredBody_;
    std::size_t logBytes_ = 0;
    BacklogTrend trend_;
    api::Guarded<NetChanges> logged_;
};

} // namespace orchard::store::postgres
