#include "contents.hpp"
#include "snapshot.hpp"
#include "tables.hpp"

#include <core/objects/definition.hpp>
#include <core/storage/record_kind.hpp>
#include <store/maintenance.hpp>

namespace orchard::store {
namespace {

/// A backup has no lock file, and must not be given one.
std::unique_ptr<FolderLock> lockToRead(const Folder& folder) {
    return fileSize(folder.lock()) ? std::make_unique<FolderLock>(folder, FolderLock::Holder::Reader) : nullptr;
}

class FolderContents final : public Contents {
public:
    explicit FolderContents(const Folder& folder) : lock_(lockToRead(folder)), snapshot_(folder, defaultMaxLogGrowth) {}

    std::string queueManager() override {
        std::string name;
        forEachRecord([&](const core::Record& record) {
            if (record.kind == core::record::object.name) {
                const auto definition = core::Definition::decode(record.value);
                name = definition.kind == core::ObjectKind::QueueManager ? definition.name : name;
            }
        });
        return name;
    }

    std::int64_t countEntriesAndBodies() override {
        return database().queryInteger("SELECT (SELECT count(*) FROM entries) + (SELECT count(*) FROM bodies)") +
               std::ssize(logged().entries) + std::ssize(logged().bodies);
    }

    void forEach(const std::function<void(core::Change)>& take) override {
        forEachRecord(take);
        forEachBody(take);
        forEachEntry(take);
        snapshot_.requireUndisturbed();
    }

private:
    const Database& database() const { return snapshot_.database(); }
    const NetChanges& logged() const { return snapshot_.logged(); }

    void forEachRecord(const std::function<void(core::Record)>& take) const {
        const auto unlessReplaced = [&](core::Record record) {
            if (!logged().records.contains({record.kind, record.key})) {
                take(std::move(record));
            }
        };
        scanRecords(database(), unlessReplaced, refusingDamage(database()));
        for (const auto& [name, value] : logged().records) {
            if (value) {
                take({name.first, name.second, *value});
            }
        }
    }

    void forEachBody(const std::function<void(core::Change)>& take) const {
        BodyReader reader(database());
        Statement select(database(), "SELECT id FROM bodies ORDER BY id");
        for (Rows rows = select.query(); rows.next();) {
            if (const core::BodyId id = rows.integer(0); !logged().bodies.contains(id)) {
                take(core::change::WriteBody{id, std::make_shared<const std::string>(reader.read(id))});
            }
        }
        for (const auto& [id, bytes] : logged().bodies) {
            if (bytes) {
                take(core::change::WriteBody{id, bytes});
            }
        }
    }

    void forEachEntry(const std::function<void(core::Change)>& take) const {
        const auto unlessReplaced = [&](core::StoredEntry entry) {
            if (!logged().entries.contains({entry.queue, entry.sequence})) {
                take(std::move(entry));
            }
        };
        scanEntries(database(), unlessReplaced, refusingDamage(database()));
        for (const auto& [place, entry] : logged().entries) {
            if (entry) {
                take(*entry);
            }
        }
    }

    std::unique_ptr<FolderLock> lock_;
    Snapshot snapshot_;
};

} // namespace

std::unique_ptr<Contents> contentsOfFolder(const std::string& path) {
    return std::make_unique<FolderContents>(Folder{path});
}

void buildInFolder(const std::string& path, const Filler& fill) {
    const Folder folder{path};
    const File claim = folder.createForCopy();
    try {
        buildDatabase(folder, [&](const Database& draft) {
            const Disk disk(draft);
            Tables tables(draft);
            draft.execute("BEGIN");
            fill([&](const core::Batch& batch) {
                if (disk.measureRoom() < static_cast<std::int64_t>(weightOf(batch))) {
                    throw core::StoreError("there is no room for " + path + "; free some space or choose another disk");
                }
                tables.apply(batch);
            });
            tables.bodies().finish();
            draft.execute("COMMIT");
        });
    } catch (...) {
        std::error_code ignored;
        std::filesystem::remove(folder.draft(), ignored);
        throw;
    }
}

} // namespace orchard::store
