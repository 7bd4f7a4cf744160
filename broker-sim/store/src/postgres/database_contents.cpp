#include "changes.hpp"
#include "contents.hpp"
#include "database_snapshot.hpp"
#include "net_batch.hpp"
#include "settings.hpp"

namespace orchard::store {
namespace {

class DatabaseContents final : public Contents {
public:
    DatabaseContents(const std::string& url, const std::string& queueManager)
        : snapshot_(url, queueManager, postgres::Address::Use::Writing) {}

    std::string queueManager() override { return snapshot_.queueManager(); }
    std::int64_t countEntriesAndBodies() override { return snapshot_.countEntriesAndBodies(); }

    void forEach(const std::function<void(core::Change)>& take) override {
        const auto refuse = [](const std::string& damage) { throw core::StoreError(damage); };
        snapshot_.forEachRecord(take, refuse);
        snapshot_.forEachBody(take, refuse);
        snapshot_.forEachEntry([&](core::StoredEntry entry, bool) { take(std::move(entry)); }, refuse);
    }

private:
    postgres::DatabaseSnapshot snapshot_;
};

} // namespace

std::unique_ptr<Contents> contentsOfDatabase(const std::string& url, const std::string& queueManager) {
    return std::make_unique<DatabaseContents>(url, queueManager);
}

void buildInDatabase(const std::string& url, const std::string& queueManager, const Filler& fill) {
    if (queueManager.empty()) {
        throw core::StoreError("the data folder does not say whose it is; name the queue manager with --qmgr");
    }
    const postgres::Schema schema({url, postgres::Address::Use::Writing}, queueManager);
    const auto connection = schema.connect(postgres::commandPatience);
    postgres::requireDurability(*connection, schema.address().description());
    if (schema.exists(*connection)) {
        throw core::StoreError(schema.description() + " exists already; choose another database, or destroy it there " +
                               "with DROP SCHEMA " + schema.name() + " CASCADE");
    }
    schema.beginCreating(*connection);
    core::BodyId lastBody = 0;
    fill([&](const core::Batch& batch) {
        const postgres::NetBatch changes(batch);
        changes.send(*connection, 0); // No body comes twice.
        connection->sync();
        lastBody = std::max(lastBody, lastBodyOf(batch));
    });
    connection->send("UPDATE head SET last_body = $1", {lastBody});
    connection->query("COMMIT");
}

} // namespace orchard::store
