#include <store/salvage.hpp>

#include "bodies.hpp"
#include "damaged_bodies.hpp"
#include "damaged_log.hpp"
#include "definitions.hpp"
#include "disk.hpp"
#include "unfinished_work.hpp"

#include <core/messages/message.hpp>

#include <fmt/core.h>

#include <filesystem>

#include <fcntl.h>

namespace orchard::store {
namespace {

namespace fs = std::filesystem;

/// A damaged store's schema is not needed, because every store has its tables at the same pages as the new one.
PageNumber rootOf(const Database& fresh, std::string_view table) {
    const std::string sql = fmt::format("SELECT rootpage FROM sqlite_schema WHERE name = '{}'", table);
    return static_cast<PageNumber>(fresh.queryInteger(sql.c_str()));
}

/// Fills a new database, within the caller's transaction.
class Salvage {
public:
    Salvage(const Folder& source, const Pages& pages, const Database& target)
        : pages_(pages), target_(target), disk_(target), rows_(target),
          log_(readDamagedLog(source, pages, rootOf(target, "checkpoint"))),
          bodies_(pages, rootOf(target, "bodies"), rootOf(target, "chunks"), rootOf(target, "shared_chunks"), target) {}

    SalvageReport run() {
        copyRecords();
        work_.emplace(target_);
        copyEntries();
        Definitions definitions(target_, report_);
        addDoubtfulChanges(definitions);
        dropEntriesBeingErased(definitions);
        const auto inUse = countEntries();
        const core::QueueId lastQueue = std::max(definitions.lastQueueId(), inUse.empty() ? 0 : inUse.rbegin()->first);
        if (copyBodies(lastQueue + 1)) {
            const std::string name =
                definitions.defineHoldingQueue(lastQueue + 1, "SALVAGED.UNKNOWN", "Messages whose queue is unknown");
            note("messages that no entry names are on queue {}; some may have been consumed or cleared, or never "
                 "committed",
                 name);
        }
        dropEntriesWithoutBody();
        if (areRecordsLost_ || areChangesLost()) {
            note("definitions may be missing or out of date; check them, and above all users, authority records and "
                 "channel rules");
            adoptUndefinedQueues(definitions);
            definitions.reconcile();
        }
        if (areChangesLost()) {
            note("some of the latest commits are lost: messages of any queue may be missing, and consumed ones may be "
                 "back");
        }
        if (mayRedeliver()) {
            note("any message may have been delivered before, so all are flagged as redelivered");
        }
        listQueues(definitions);
        report_.records = target_.queryInteger("SELECT count(*) FROM records");
        return std::move(report_);
    }

private:
    template <class... Arguments>
    void note(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
        report_.notes.push_back(fmt::format(text, std::forward<Arguments>(arguments)...));
        report_.isWhole = false;
    }

    bool areChangesLost() const { return log_.hasGap || pages_.mayBeOutOfDate(); }
    /// After a crash, a lost record may be the watermark of a queue's deliveries.
    bool mayRedeliver() const { return areChangesLost() || (areRecordsLost_ && pages_.hasWal()); }

    bool areEntriesLost() const {
        return !gaps_.empty() || areChangesLost() || mayPartsBeLost_ || (areRecordsLost_ && work_->wasFound());
    }

    void requireRoom() const {
        if (disk_.isNearlyFull()) {
            throw core::StoreError("there is no room for " + target_.path() +
                                   "; free some space or choose another disk");
        }
    }

    /// Records of kind `page` are left out, since they may describe entries that are lost. A start makes them anew.
    void copyRecords() {
        // Records are in the order of their kinds, so what is lost is of its neighbours' kinds or one between.
        std::string lastKind;
        bool isInGap = false;
        std::vector<std::string> unreadable;
        const auto reach = [&](const std::string& kind) {
            const auto [low, high] = std::minmax(lastKind, kind);
            if (isInGap && (low != core::record::page.name || high != low)) {
                areRecordsLost_ = true;
                mayPartsBeLost_ |= low <= core::record::partOfWork.name && core::record::partOfWork.name <= high;
                for (const std::string& description : unreadable) {
                    note("a record is lost, which reads as {}", description);
                }
            }
            unreadable.clear();
            isInGap = false;
            lastKind = kind;
        };
        const auto onRow = [&](const TreeRow& row) {
            const std::string bytes = pages_.read(row.payload);
            const std::vector<Column> columns = columnsOf(bytes, 4);
            std::string joined = fmt::format("{}{}{}", columns[0].bytes, columns[1].bytes, columns[2].bytes);
            const bool isIntact = !columns[0].bytes.empty() &&
                                  (std::ssize(joined) <= pageSize ? mendBit(0, joined, columns[3].integer)
                                                                  : checksumOf(joined) == columns[3].integer);
            const std::size_t kind = columns[0].bytes.size();
            const std::size_t key = columns[1].bytes.size();
            const core::Record record{joined.substr(0, kind), joined.substr(kind, key), joined.substr(kind + key)};
            if (isIntact || record.kind == core::record::page.name) {
                reach(record.kind);
                write(record);
            } else if (!log_.certain.records.contains({record.kind, record.key})) {
                unreadable.push_back(describe(record));
                isInGap = true;
            }
        };
        walkTree(pages_, rootOf(target_, "records"), Keys::InRow, {onRow, [&] { isInGap = true; }});
        reach("\xFF");
        for (const auto& [name, value] : log_.certain.records) {
            value ? write(core::Record{name.first, name.second, *value})
                  : rows_.apply(core::change::EraseRecord{name.first, name.second});
        }
    }

    void write(const core::Record& record) {
        if (record.kind != core::record::page.name) {
            rows_.apply(record);
        }
    }

    void flagIfRedelivered(core::StoredEntry& entry) const {
        entry.backouts = std::max<std::int64_t>(entry.backouts, mayRedeliver() ? 1 : 0);
    }

    void write(core::StoredEntry entry) {
        requireRoom();
        flagIfRedelivered(entry);
        rows_.apply(entry);
    }

    void copyEntries() {
        // Entries are in the order of their queues, so what is lost belongs to those of its neighbours or one between.
        core::QueueId lastQueue = 0;
        bool isInGap = false;
        const auto reach = [&](core::QueueId queue) {
            if (std::exchange(isInGap, false)) {
                gaps_.emplace(std::min(lastQueue, queue), std::max(lastQueue, queue));
            }
            lastQueue = queue;
        };
        const auto onRow = [&](const TreeRow& row) {
            const std::string bytes = pages_.read(row.payload);
            const std::vector<Column> columns = columnsOf(bytes, entryNumbers.size() + 4);
            core::StoredEntry entry;
            auto column = columns.begin();
            for (const auto number : entryNumbers) {
                entry.*number = column++->integer;
            }
            entry.envelope = column++->bytes;
            const std::int64_t checksum = column++->integer;
            entry.rank = column++->integer;
            entry.messageKey = column->integer;
            if (checksumOf(entry) == checksum) {
                reach(entry.queue);
                write(std::move(entry));
            } else {
                isInGap = true;
            }
        };
        walkTree(pages_, rootOf(target_, "entries"), Keys::InRow, {onRow, [&] { isInGap = true; }});
        reach(std::numeric_limits<core::QueueId>::max());
        for (const auto& [place, entry] : log_.certain.entries) {
            entry ? write(*entry) : rows_.apply(core::change::EraseEntry{place.first, place.second});
        }
    }

    /// These may be older than the tables, so they only ever add.
    void addDoubtfulChanges(Definitions& definitions) {
        NetChanges& changes = log_.doubtful;
        std::erase_if(changes.bodies, [](const auto& body) { return !body.second; });
        // A body is written once, so one that is known already shows that they are.
        const auto isKnown = [&](const auto& body) {
            return log_.certain.bodies.contains(body.first) || bodies_.after(body.first - 1) == body.first;
        };
        if (std::ranges::any_of(changes.bodies, isKnown)) {
            return;
        }
        for (const auto& [name, value] : changes.records) {
            if (value) {
                definitions.addIfAbsent({name.first, name.second, *value});
            }
        }
        Statement find(target_, "SELECT 1 FROM entries WHERE queue = ? AND sequence = ?");
        for (const auto& [place, entry] : changes.entries) {
            if (entry && changes.bodies.contains(entry->body) && !find.query(place.first, place.second).next()) {
                write(*entry);
            }
        }
        log_.certain.bodies.merge(changes.bodies);
    }

    /// What a CLEAR or DELETE has left must not come back, nor hide that a body has lost its other entries.
    void dropEntriesBeingErased(const Definitions& definitions) {
        const auto defined = definitions.list();
        Statement findRecord(target_, "SELECT 1 FROM records WHERE CAST(kind AS TEXT) = CAST(? AS TEXT) AND "
                                      "CAST(key AS TEXT) = CAST(? AS TEXT)");
        const auto isBeingErased = [&](core::QueueId id) {
            return !defined.contains(id) && findRecord.query(core::record::erasing.name, id).next();
        };
        for (const auto& [id, count] : countRows()) {
            if (isBeingErased(id)) {
                Statement(target_, "DELETE FROM entries WHERE queue = ?").run(id);
            }
        }
        work_->revisePuts([&](const core::StoredEntry& put) { return !isBeingErased(put.queue); });
        // A queue that salvage defines may get one of those ids.
        Statement(target_, "DELETE FROM records WHERE kind = ?").run(core::record::erasing.name);
    }

    /// If entries are lost, the persistent bodies that none names go on the queue `unknown`. True if there are any.
    bool copyBodies(core::QueueId unknown) {
        target_.execute("CREATE TABLE scratch.named(id INTEGER PRIMARY KEY);"
                        "INSERT OR IGNORE INTO named SELECT body FROM entries");
        Statement addName(target_, "INSERT OR IGNORE INTO named VALUES(?)");
        work_->forEachPut([&](const core::StoredEntry& put) { addName.run(put.body); });
        Statement findName(target_, "SELECT 1 FROM named WHERE id = ?");
        BodyWriter writer(target_);
        std::int64_t adopted = 0;
        const auto copy = [&](core::BodyId id, const auto& read) {
            requireRoom();
            const bool isNamed = findName.query(id).next();
            const core::SharedBytes bytes = isNamed || areEntriesLost() ? read() : nullptr;
            if (bytes && (isNamed || adopt({.queue = unknown, .sequence = id, .body = id}, core::Content(bytes)))) {
                writer.write(id, bytes);
                adopted += isNamed ? 0 : 1;
            }
        };
        for (core::BodyId id = bodies_.after(0); id != 0; id = bodies_.after(id)) {
            if (!log_.certain.bodies.contains(id)) {
                copy(id, [&] { return bodies_.read(id); });
            }
        }
        for (const auto& body : log_.certain.bodies) {
            copy(body.first, [&] { return body.second; });
        }
        writer.finish();
        return adopted > 0;
    }

    /// False for a body that was only paged out, and would not have outlived a restart.
    bool adopt(core::StoredEntry entry, const core::Content& content) try {
        const wire::Descriptor descriptor = content.descriptor();
        if (descriptor.persistence != wire::persistence::yes) {
            return false;
        }
        entry.size = std::ssize(content.data());
        entry.priority = std::clamp<std::int32_t>(descriptor.priority, 0, wire::priority::highest);
        entry.correlationKey = core::keyOf(descriptor.correlationId);
        entry.backouts = 1;
        write(std::move(entry));
        return true;
    } catch (const wire::WireError&) {
        return false;
    }

    std::map<core::QueueId, std::int64_t> countRows(const std::string& condition = "1") const {
        std::map<core::QueueId, std::int64_t> counts;
        Statement count(target_,
                        ("SELECT queue, count(*) FROM entries WHERE " + condition + " GROUP BY queue").c_str());
        for (Rows rows = count.query(); rows.next();) {
            counts[rows.integer(0)] = rows.integer(1);
        }
        return counts;
    }

    /// Includes those that committed work has yet to make.
    std::map<core::QueueId, std::int64_t> countEntries() {
        std::map<core::QueueId, std::int64_t> counts = countRows();
        work_->forEachPut([&](const core::StoredEntry& put) { ++counts[put.queue]; });
        return counts;
    }

    void dropEntriesWithoutBody() {
        const std::string hasNoBody = "NOT EXISTS (SELECT 1 FROM bodies WHERE id = body)";
        lost_ = countRows(hasNoBody);
        target_.execute("DELETE FROM entries WHERE " + hasNoBody);
        Statement findBody(target_, "SELECT 1 FROM bodies WHERE id = ?");
        work_->revisePuts([&](core::StoredEntry& put) {
            flagIfRedelivered(put);
            const bool hasBody = findBody.query(put.body).next();
            if (!hasBody) {
                ++lost_[put.queue];
            }
            return hasBody;
        });
    }

    void adoptUndefinedQueues(Definitions& definitions) {
        const auto defined = definitions.list();
        for (const auto& [id, count] : countEntries()) {
            if (!defined.contains(id)) {
                note("the definition of a queue is lost; its messages are on queue {}",
                     definitions.defineHoldingQueue(id, fmt::format("SALVAGED.{}", id), "Its definition was lost"));
            }
        }
    }

    void listQueues(const Definitions& definitions) {
        std::map<core::QueueId, SalvagedQueue> queues = definitions.list();
        for (const auto& [first, last] : gaps_) {
            for (auto each = queues.lower_bound(first); each != queues.upper_bound(last); ++each) {
                each->second.mayHaveLostMore = !each->second.name.starts_with("SALVAGED.UNKNOWN");
            }
        }
        for (const auto& [id, count] : countEntries()) {
            queues[id].kept = count;
        }
        for (const auto& [id, count] : lost_) {
            queues[id].lost = count;
        }
        for (auto& [id, queue] : queues) {
            if (queue.kept > 0 || queue.lost > 0 || queue.mayHaveLostMore) {
                queue.name =
                    queue.name.empty() ? fmt::format("number {}, which has been deleted or lost", id) : queue.name;
                report_.queues.push_back(std::move(queue));
            }
        }
        report_.isWhole = report_.isWhole && gaps_.empty() && lost_.empty();
    }

    const Pages& pages_;
    const Database& target_;
    Disk disk_;
    RowWriter rows_;
    DamagedLog log_;
    DamagedBodies bodies_;
    SalvageReport report_;
    std::optional<UnfinishedWork> work_; ///< Once the records are copied
    bool areRecordsLost_ = false;
    bool mayPartsBeLost_ = false;
    /// The first and last queue that each run of unreadable entries may belong to.
    std::set<std::pair<core::QueueId, core::QueueId>> gaps_;
    std::map<core::QueueId, std::int64_t> lost_;
};

bool liesWithin(const std::string& inner, const std::string& outer) {
    const fs::path path = fs::weakly_canonical(fs::absolute(inner));
    const fs::path top = fs::canonical(outer);
    return std::ranges::mismatch(top, path).in1 == top.end();
}

} // namespace

SalvageReport salvageStore(const std::string& folder, const std::string& target) {
    const Folder source{folder};
    if (!fileSize(source.database())) {
        throw core::StoreError(folder + " is not a data folder: there is no " + source.database());
    }
    std::optional<FolderLock> lock;
    if (fileSize(source.lock())) {
        lock.emplace(source, FolderLock::Holder::Reader);
    }
    const Pages pages(source);
    const bool hasOwnHeader = isOwnHeader(source.database(), pages.read(1));
    if (liesWithin(target, folder)) {
        throw core::StoreError(target + " lies within " + folder + ", which must not change; give a folder beside it");
    }
    const Folder destination{target};
    const File claim = destination.createForCopy();
    const std::string scratch = fs::absolute(destination.scratch());
    SalvageReport report;
    const auto fill = [&](const Database& draft) {
        const File created(scratch, O_WRONLY | O_CREAT);
        Statement(draft, "ATTACH ? AS scratch").run(scratch);
        draft.execute("PRAGMA scratch.journal_mode = OFF; PRAGMA scratch.synchronous = OFF; BEGIN");
        report = Salvage(source, pages, draft).run();
        draft.execute("COMMIT; DETACH scratch");
        fs::remove(scratch);
        if (!hasOwnHeader && report.records == 0 && report.queues.empty()) {
            throw core::StoreError(source.database() + " is not an Orchard store, or nothing of it is left");
        }
        if (!lock && fileSize(source.lock())) {
            throw core::StoreError("gave up because a broker has started on " + folder + " meanwhile");
        }
    };
    try {
        buildDatabase(destination, fill);
    } catch (...) {
        std::error_code ignored;
        fs::remove(scratch, ignored);
        fs::remove(destination.draft(), ignored);
        throw;
    }
    return report;
}

} // namespace orchard::store
