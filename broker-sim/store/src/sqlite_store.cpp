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
        const std::optional<core::SharedBytes> latest = loggedBody(writer_, id);
        if (latest && !*latest) {
            throw core::DamagedBody("message body " + std::to_string(id) + " has been erased");
        }
        return latest ? *latest : std::make_shared<const std::string>((*reader_.lock())->bodies.read(id));
    }

    core::StoredEntries readEntries(const core::EntryRange& range, std::size_t most) override {
        return overlaidEntries(writer_, range, most,
                               [&](std::size_t rows) { return (*reader_.lock())->entries.read(range, rows); });
    }

    std::vector<core::Record> readRecords(std::string_view kind, std::string_view firstKey, std::size_t most) override {
        return overlaidRecords(writer_, kind, firstKey, most,
                               [&](std::size_t rows) { return (*reader_.lock())->records.read(kind, firstKey, rows); });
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
