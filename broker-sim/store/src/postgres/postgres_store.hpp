#pragma once

#include "committer.hpp"
#include "reads.hpp"
#include "renewer.hpp"

namespace orchard::store::postgres {

/// The store of one tenure. It has three sessions: for the lease, for commits and for reads.
class PostgresStore final : public core::Store {
public:
    /// From a takeover: its connection, and after it the lease's count of renewals, the head's last body and the log.
    PostgresStore(std::shared_ptr<Tenure> tenure, std::unique_ptr<Connection> connection, std::int64_t renewals,
                  core::BodyId lastBody, NetChanges logged);

    void recover(const std::function<void(core::Record)>& onRecord) override;
    std::vector<core::QueueId> queuesWithEntries() override;
    core::BodyId lastBody() override { return committer_.lastBody(); }
    void commit(const core::Batch& batch) override { committer_.commit(batch); }
    bool tidy() override;

    core::SharedBytes readBody(core::BodyId id) override;
    std::vector<core::SharedBytes> readBodies(const std::vector<core::BodyId>& ids) override;
    core::StoredEntries readEntries(const core::EntryRange& range, std::size_t most) override;
    std::vector<core::Record> readRecords(std::string_view kind, std::string_view firstKey, std::size_t most) override;
    core::LooseBodies readLooseBodies(core::BodyId after, std::size_t count) override;

    void checkOwnership() const override { tenure_->requireSure(); }
    std::optional<std::int64_t> sharedTime() const override { return tenure_->serverTime(); }
    /// PostgreSQL does not tell its clients how much of its disk is free.
    std::int64_t room() const override { return std::numeric_limits<std::int64_t>::max(); }

private:
    template <class Read>
    std::invoke_result_t<Read, Reads> read(const Read& read);
    std::vector<core::Record> readRecordRows(std::string_view kind, std::string_view firstKey, std::size_t most);
    Reads::Records readIntactRecords(std::string_view kind, std::string_view key, std::size_t most);

    std::shared_ptr<Tenure> tenure_;
    Renewer renewer_;
    Committer committer_;
    api::Guarded<std::unique_ptr<Link>> reading_;
};

} // namespace orchard::store::postgres
