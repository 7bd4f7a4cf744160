#include "server/offline_security.hpp"

#include "admin/no_host.hpp"
#include "network/no_carrier.hpp"
#include "runtime/steady_clock.hpp"

#include <store/sqlite_store.hpp>

namespace orchard::server {
namespace {

/// Lets only the security records in and out, so that a stand-in queue manager can work on them and harm nothing else.
class SecurityRecords final : public core::Store {
public:
    explicit SecurityRecords(const std::string& folder) : whole_(store::openStore(folder)) {}

    void recover(const std::function<void(core::Record)>& onRecord) override {
        whole_->recover([&](core::Record record) {
            if (record.kind == core::record::security.name) {
                onRecord(std::move(record));
            }
        });
    }
    std::vector<core::QueueId> queuesWithEntries() override { return {}; }
    core::BodyId lastBody() override { return 0; }

    void commit(const core::Batch& batch) override {
        core::Batch kept;
        std::ranges::copy_if(batch, std::back_inserter(kept), [](const core::Change& change) {
            return concerns<core::Record>(change) || concerns<core::change::EraseRecord>(change);
        });
        whole_->commit(kept);
    }

    bool tidy() override { return false; }
    core::SharedBytes readBody(core::BodyId id) override { return whole_->readBody(id); }
    core::StoredEntries readEntries(const core::EntryRange&, std::size_t) override { return {}; }
    std::vector<core::Record> readRecords(std::string_view kind, std::string_view firstKey, std::size_t most) override {
        return kind == core::record::security.name ? whole_->readRecords(kind, firstKey, most)
                                                   : std::vector<core::Record>();
    }
    core::LooseBodies readLooseBodies(core::BodyId, std::size_t) override { return {}; }
    std::int64_t room() const override { return whole_->room(); }

private:
    template <class Kind>
    static bool concerns(const core::Change& change) {
        return std::holds_alternative<Kind>(change) && std::get<Kind>(change).kind == core::record::security.name;
    }

    std::unique_ptr<core::Store> whole_;
};

} // namespace

admin::Reply runSecurityCommand(const std::string& dataFolder, std::string_view command) {
    SecurityRecords store(dataFolder);
    core::QueueManager manager(
        store, {.name = "OFFLINE", .now = wallClock(), .log = [](core::Severity, const std::string&) {}});
    admin::NoHost host;
    network::NoCarrier carrier;
    network::Network network(manager, carrier);
    admin::Reply reply = admin::Administrator(manager, host, network).execute({.isSystem = true}, command);
    store.commit(manager.journal().take());
    return reply;
}

} // namespace orchard::server
