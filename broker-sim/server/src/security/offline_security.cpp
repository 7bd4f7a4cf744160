#include "server/offline_security.hpp"

#include "admin/administrator.hpp"
#include "network/no_carrier.hpp"

#include <store/sqlite_store.hpp>

#include <chrono>

namespace orchard::server {
namespace {

/// Lets only the security records in and out, so that a stand-in queue manager can work on them and harm nothing else.
class SecurityRecords final : public core::Store {
public:
    explicit SecurityRecords(const std::string& folder) : whole_(store::openStore(folder)) {}

    void recover(const std::function<void(core::Record)>& onRecord,
                 const std::function<void(core::StoredEntry)>&) override {
        whole_->recover(
            [&](core::Record record) {
                if (record.kind == core::Security::recordKind) {
                    onRecord(std::move(record));
                }
            },
            [](const core::StoredEntry&) {});
    }

    void commit(const core::Batch& batch) override {
        core::Batch kept;
        std::ranges::copy_if(batch, std::back_inserter(kept), [](const core::Change& change) {
            return concerns<core::Record>(change) || concerns<core::change::EraseRecord>(change);
        });
        whole_->commit(kept);
    }

    bool tidy() override { return false; }
    core::SharedBytes readBody(core::BodyId id) override { return whole_->readBody(id); }
    bool isNearlyFull() const override { return whole_->isNearlyFull(); }

private:
    template <class Kind>
    static bool concerns(const core::Change& change) {
        return std::holds_alternative<Kind>(change) && std::get<Kind>(change).kind == core::Security::recordKind;
    }

    std::unique_ptr<core::Store> whole_;
};

class NoSockets final : public admin::Host {
    void startListener(const core::Definition&) override {}
    void stopListener(std::string_view) override {}
    std::optional<std::uint16_t> listenerPort(std::string_view) const override { return std::nullopt; }
    void stopChannel(std::string_view) override {}
    void startChannel(std::string_view) override {}
    bool isChannelStopped(std::string_view) const override { return false; }
};

} // namespace

admin::Reply runSecurityCommand(const std::string& dataFolder, std::string_view command) {
    using namespace std::chrono;
    SecurityRecords store(dataFolder);
    core::QueueManager manager(store,
                               {.name = "OFFLINE",
                                .now = duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count(),
                                .log = [](core::Severity, const std::string&) {}});
    NoSockets host;
    network::NoCarrier carrier;
    network::Network network(manager, carrier);
    admin::Reply reply = admin::Administrator(manager, host, network).execute({.isSystem = true}, command);
    store.commit(manager.context().journal.take());
    return reply;
}

} // namespace orchard::server
