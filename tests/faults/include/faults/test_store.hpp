#pragma once

#include <store/sqlite_store.hpp>
#include <support/temporary_folder.hpp>

#include <map>
#include <set>

/// What tests of the store share. A message here is a body and one entry, both numbered by its id.
namespace orchard::faults {

constexpr std::int64_t mebibyte = 1 << 20;
using Ids = std::set<core::BodyId>;

/// Differs from id to id and from place to place.
std::string bodyOf(core::BodyId id, std::int64_t size = 2048);
Ids range(core::BodyId first, core::BodyId last);
core::Batch putting(const Ids& ids, std::int64_t size = 2048);
core::Batch erasing(const Ids& ids);
/// The batch, with a change that does nothing but take it straight to the tables, after all that the log holds.
core::Batch bypassingLog(core::Batch batch = {});

/// The text of the core::StoreError that the action throws, or nothing.
std::string errorOf(const std::function<void()>& action);
inline bool mentions(const std::string& text, const std::string& words) {
    return text.find(words) != std::string::npos;
}
std::string readFile(const std::string& path);
void flipBit(const std::string& path, std::size_t offset);

/// Every entry, by queue and sequence. Throws core::StoreError if one is damaged.
std::vector<core::StoredEntry> allEntries(core::Store& store);
/// Takes from a closed store all that format 2 has added. No entry may have a rank or a message key.
/// `recent` is what a crash has left in that table. It may only put and erase messages.
void turnIntoFormat1(const std::string& folder, const core::Batch& recent = {});
/// By the database's header, so a store must be closed or a backup.
int formatOf(const std::string& folder);

/// A data folder in a temporary place, and its store.
class TestStore {
public:
    using Opener = std::function<std::unique_ptr<core::Store>()>;

    /// With an opener, the store is of another kind, and has no folder.
    explicit TestStore(Opener opener = {}) : opener_(std::move(opener)) { reopen(); }

    core::Store* operator->() const { return store_.get(); }
    void close() { store_.reset(); }
    /// Closes, opens and recovers.
    void reopen();
    /// Reopens, and reads every message. Throws core::StoreError if one is not as it was put.
    Ids survivors();
    void tidyFully() const;
    /// Releases the loose bodies as a queue manager does, and returns them.
    Ids sweep() const;

    std::string beside(const std::string& name) const { return root_.path(name); }
    std::string folder() const { return beside("data/QM1"); }
    std::string database() const { return folder() + "/store.db"; }
    std::string log() const { return folder() + "/store.log"; }
    std::string wal() const { return database() + "-wal"; }
    /// The name and content of each file in the folder.
    std::map<std::string, std::string> files() const;
    std::int64_t bytesOnDisk() const;

    /// What the latest recovery gave.
    std::vector<core::Record> records;
    std::vector<core::StoredEntry> entries;

private:
    Opener opener_;
    test::TemporaryFolder root_;
    std::unique_ptr<core::Store> store_;
};

} // namespace orchard::faults
