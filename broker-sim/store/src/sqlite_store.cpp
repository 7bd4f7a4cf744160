#include <store/sqlite_store.hpp>

#include "overlay.hpp"
#include "reader.hpp"
#include "wal_scan.hpp"
#include "writer.hpp"

#include <api/guarded.hpp>

#include <algorithm>

namespace orchard::store {
namespace {

class SqliteStore final : public core::Store {
public:
    SqliteStore(std::unique_ptr<FolderLock> lock, const Folder& folder)
        : lock_(std::move(lock)), writer_(folder), reader_(std::make_unique<Reader>(folder)) {}

    void recover(const std::function<void(core::Record)>& onRecord) override {
        scanRecords(settled(), onRecord, refusingDamage(writer_.database()));
    }

    std::vector<core::QueueId> queuesWithEntries() override { return EntryReader(settled()).queues(); }

    core::BodyId lastBody() override {
        return std::max(settled().queryInteger("SELECT max(id) FROM bodies"),
                        settled().queryInteger("SELECT max(body) FROM entries"));
    }

    void commit(const core::Batch& batch) override { writer_.commit(batch); }
    bool tidy() override { return writer_.tidy(); }
    std::int64_t room() const override { return writer_.disk().room(); }

    core::SharedBytes readBody(core::BodyId id) override {
        const auto latest = writer_.lookAtLog([&](const NetChanges& logged) {
            const auto found = logged.bodies.find(id);
            return found != logged.bodies.end() ? std::optional(found->second) : std::nullopt;
        });
        if (latest && !*latest) {
            throw core::DamagedBody("message body " + std::to_string(id) + " has been erased");
        }
        return latest ? *latest : std::make_shared<const std::string>((*reader_.lock())->bodies.read(id));
    }

    core::StoredEntries readEntries(const core::EntryRange& range, std::size_t most) override {
        using Key = std::pair<core::QueueId, std::int64_t>;
        const auto isInRange = [&](const Key& key) { return key <= Key{range.queue, range.last}; };
        auto overlay = writer_.lookAtLog([&](const NetChanges& logged) {
            return Overlay<Key, core::StoredEntry>(logged.entries, {range.queue, range.first}, isInRange, most);
        });
        core::StoredEntries found = (*reader_.lock())->entries.read(range, overlay.rowsNeeded());
        if (!overlay.isEmpty()) {
            for (core::StoredEntry& entry : found.entries) {
                const Key key{entry.queue, entry.sequence};
                overlay.addRow(key, std::move(entry));
            }
            found.entries.clear();
            overlay.forEach([&](const Key&, core::StoredEntry entry) { found.entries.push_back(std::move(entry)); });
        }
        return found;
    }

    std::vector<core::Record> readRecords(std::string_view kind, std::string_view firstKey, std::size_t most) override {
        using Key = std::pair<std::string, std::string>;
        const auto isInRange = [&](const Key& key) { return key.first == kind; };
        auto overlay = writer_.lookAtLog([&](const NetChanges& logged) {
            return Overlay<Key, std::string>(logged.records, Key(kind, firstKey), isInRange, most);
        });
        for (core::Record& record : (*reader_.lock())->records.read(kind, firstKey, overlay.rowsNeeded())) {
            overlay.addRow({std::move(record.kind), std::move(record.key)}, std::move(record.value));
        }
        std::vector<core::Record> records;
        overlay.forEach(
            [&](const Key& key, std::string value) { records.push_back({key.first, key.second, std::move(value)}); });
        return records;
    }

    core::LooseBodies readLooseBodies(core::BodyId after, std::size_t count) override {
        return (*reader_.lock())->index.findLoose(after, count);
    }

private:
    const Database& settled() {
        writer_.settle();
        return writer_.database();
    }

    std::unique_ptr<FolderLock> lock_;
    Writer writer_;
    /// Closed first, so that the writer's close can fold the WAL in and remove it.
    api::Guarded<std::unique_ptr<Reader>> reader_;
};

} // namespace

std::unique_ptr<core::Store> openStore(const std::string& path) {
    const Folder folder{path};
    folder.create();
    if (fileSize(folder.database())) {
        requireKnownHeader(folder); // Before the lock, which may add a file.
    }
    auto lock = std::make_unique<FolderLock>(folder);
    if (!fileSize(folder.database())) {
        createDatabase(folder);
    }
    requireIntactWal(folder);
    return std::make_unique<SqliteStore>(std::move(lock), folder);
}

} // namespace orchard::store
