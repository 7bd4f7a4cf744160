#pragma once

#include "sqlite.hpp"

#include <optional>

/// SQLite trusts its keys, so a damaged one leads a search astray without any error. A search always ends between two
/// rows that it has compared, though, and it was right if both are intact.
namespace orchard::store {

/// Reads parts of the table `entries`.
class EntryReader {
public:
    explicit EntryReader(const Database& database);

    /// A damaged row next to the range counts as damage too, since it may belong there.
    core::StoredEntries read(const core::EntryRange& range, std::size_t most);
    /// Throws Corruption if the first or last entry of a queue is damaged.
    std::vector<core::QueueId> queues();

private:
    void scan(const core::EntryRange& range, std::size_t most, core::StoredEntries& found);
    void requireComplete(const core::EntryRange& range, const std::vector<core::StoredEntry>& found);
    std::int64_t lastUnreadable(const core::EntryRange& range);
    std::optional<core::StoredEntry> firstOf(Statement& select, core::QueueId queue, std::int64_t sequence) const;
    std::string describeDamage(core::QueueId queue) const;

    const Database& database_;
    Statement holdSnapshot_, selectFrom_, selectBackFrom_, count_;
};

/// Tells from the index `entries_by_body` which bodies are in use.
class BodyIndex {
public:
    explicit BodyIndex(const Database& database);

    /// Throws Corruption if the index may hide an entry that names it.
    bool isNamed(core::BodyId id);
    core::LooseBodies findLoose(core::BodyId after, std::size_t count);

private:
    void requireIntact(const Rows& key);

    const Database& database_;
    Statement selectFrom_, selectBefore_, findEntry_, selectBodies_;
};

} // namespace orchard::store
