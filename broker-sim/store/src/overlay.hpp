#pragma once

#include "changes.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace orchard::store {

/// What the log says of a run of keys, to be laid over what the tables say afterwards.
template <class Key, class Value>
class Overlay {
public:
    using Changes = std::map<Key, std::optional<Value>>;

    Overlay(const Changes& all, const Key& first, const auto& isInRange, std::size_t most) : most_(most) {
        for (auto each = all.lower_bound(first);
             each != all.end() && isInRange(each->first) && changes_.size() - erasures_ < most; ++each) {
            changes_.insert(changes_.end(), *each);
            erasures_ += each->second ? 0 : 1;
        }
    }

    /// How many rows to read, since some may have been erased.
    std::size_t rowsNeeded() const { return std::max(most_, most_ + erasures_); }
    bool isEmpty() const { return changes_.empty(); }
    void addRow(Key key, Value value) { changes_.try_emplace(std::move(key), std::move(value)); }

    /// The first of all that is left.
    void forEach(const auto& take) {
        std::size_t count = 0;
        for (auto& [key, value] : changes_) {
            if (value && count++ < most_) {
                take(key, std::move(*value));
            }
        }
    }

private:
    Changes changes_;
    std::size_t most_;
    std::size_t erasures_ = 0;
};

// In these three, `log` has lookAtLog(), and `readRows(most)` reads the tables.

/// Empty if the log says nothing of the body, and null if it has erased it.
std::optional<core::SharedBytes> loggedBody(const auto& log, core::BodyId id) {
    return log.lookAtLog([&](const NetChanges& logged) {
        const auto found = logged.bodies.find(id);
        return found != logged.bodies.end() ? std::optional(found->second) : std::nullopt;
    });
}

core::StoredEntries overlaidEntries(const auto& log, const core::EntryRange& range, std::size_t most,
                                    const auto& readRows) {
    using Key = std::pair<core::QueueId, std::int64_t>;
    const auto isInRange = [&](const Key& key) { return key <= Key{range.queue, range.last}; };
    Overlay<Key, core::StoredEntry> overlay = log.lookAtLog([&](const NetChanges& logged) {
        return Overlay<Key, core::StoredEntry>(logged.entries, {range.queue, range.first}, isInRange, most);
    });
    core::StoredEntries found = readRows(overlay.rowsNeeded());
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

std::vector<core::Record> overlaidRecords(const auto& log, std::string_view kind, std::string_view firstKey,
                                          std::size_t most, const auto& readRows) {
    using Key = std::pair<std::string, std::string>;
    const auto isInRange = [&](const Key& key) { return key.first == kind; };
    Overlay<Key, std::string> overlay = log.lookAtLog([&](const NetChanges& logged) {
        return Overlay<Key, std::string>(logged.records, Key(kind, firstKey), isInRange, most);
    });
    for (core::Record& record : readRows(overlay.rowsNeeded())) {
        overlay.addRow({std::move(record.kind), std::move(record.key)}, std::move(record.value));
    }
    std::vector<core::Record> records;
    overlay.forEach(
        [&](const Key& key, std::string value) { records.push_back({key.first, key.second, std::move(value)}); });
    return records;
}

} // namespace orchard::store
