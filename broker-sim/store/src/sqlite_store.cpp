#include <store/sqlite_store.hpp>

#include "log_scan.hpp"
#include "writer.hpp"

#include <api/guarded.hpp>

#include <algorithm>
#include <deque>

namespace orchard::store {
namespace {

/// Bounds the log that one commit needs, since the disk may be nearly full.
constexpr std::size_t orphansPerCommit = 1000;

class SqliteStore final : public core::Store {
public:
    SqliteStore(std::unique_ptr<FolderLock> lock, const Folder& folder)
        : lock_(std::move(lock)), writer_(folder), readConnection_(folder.database(), Database::Access::Read),
          reader_(std::make_unique<BodyReader>(readConnection_)) {
        readConnection_.execute("PRAGMA cache_size = -1024");
    }

    void recover(const std::function<void(core::Record)>& onRecord,
                 const std::function<void(core::StoredEntry)>& onEntry) override {
        const auto stop = [this](const std::string& damage) {
            throw Corruption(damage + remedyFor(writer_.database().path()));
        };
        readRecords(writer_.database(), onRecord, stop);
        std::deque<core::BodyId> named;
        const auto noteBody = [&](core::StoredEntry entry) {
            named.push_back(entry.body);
            onEntry(std::move(entry));
        };
        readEntries(writer_.database(), noteBody, stop);
        eraseBodiesExcept(std::move(named));
        writer_.settle();
    }

    void commit(const core::Batch& batch) override { writer_.commit(batch); }
    bool tidy() override { return writer_.tidy(); }
    bool isNearlyFull() const override { return writer_.disk().isNearlyFull(); }

    core::SharedBytes readBody(core::BodyId id) override {
        const std::optional<core::SharedBytes> recent = writer_.recentBody(id);
        if (recent && !*recent) {
            throw core::DamagedBody("message body " + std::to_string(id) + " has been erased");
        }
        return recent ? *recent : std::make_shared<const std::string>((*reader_.lock())->read(id));
    }

private:
    void eraseBodiesExcept(std::deque<core::BodyId> named) {
        std::ranges::sort(named);
        Statement select(writer_.database(), "SELECT id FROM bodies WHERE id > ? ORDER BY id");
        auto next = named.begin();
        for (core::BodyId last = 0;;) {
            core::Batch orphans;
            for (Rows rows = select.query(last); orphans.size() < orphansPerCommit && rows.next();) {
                last = rows.integer(0);
                next = std::find_if(next, named.end(), [&](core::BodyId id) { return id >= last; });
                if (next == named.end() || *next != last) {
                    orphans.emplace_back(core::change::EraseBody{last});
                }
            }
            if (orphans.empty()) {
                return;
            }
            writer_.commit(orphans);
        }
    }

    std::unique_ptr<FolderLock> lock_;
    Writer writer_;
    Database readConnection_; ///< Closed first, so that the writer's close can fold the log in and remove it
    api::Guarded<std::unique_ptr<BodyReader>> reader_;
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
    requireIntactLog(folder);
    return std::make_unique<SqliteStore>(std::move(lock), folder);
}

} // namespace orchard::store
