#include "entries.hpp"

#include "format.hpp"

#include <numeric>

namespace orchard::store {
namespace {

constexpr std::int64_t lowestKey = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t highestKey = std::numeric_limits<std::int64_t>::max();

/// What the action says of the damage that it meets, or nothing.
std::string damageIn(const auto& action) try {
    action();
    return {};
} catch (const Corruption& damage) {
    return damage.what();
}

} // namespace

EntryReader::EntryReader(const Database& database)
    : database_(database), holdSnapshot_(database, "SELECT 1 FROM sqlite_schema"),
      selectFrom_(database, "SELECT * FROM entries WHERE (queue, sequence) >= (?, ?) ORDER BY queue, sequence"),
      selectBackFrom_(database,
                      "SELECT * FROM entries WHERE (queue, sequence) <= (?, ?) ORDER BY queue DESC, sequence DESC"),
      count_(database, "SELECT count(*) FROM entries WHERE queue = ? AND sequence BETWEEN ? AND ?") {}

core::StoredEntries EntryReader::read(const core::EntryRange& range, std::size_t most) {
    core::StoredEntries found;
    std::vector<core::StoredEntry>& entries = found.entries;
    if (most == 0 || range.first > range.last) {
        return found;
    }
    Rows snapshot = holdSnapshot_.query();
    snapshot.next();
    for (core::EntryRange rest = range; entries.size() < most; ++rest.first) {
        const std::string damage = damageIn([&] { scan(rest, most, found); });
        if (damage.empty()) {
            break;
        }
        found.damage = damage;
        const std::int64_t unread = entries.empty() ? rest.first : std::max(rest.first, entries.back().sequence + 1);
        rest.first = lastUnreadable({range.queue, unread, range.last});
        // The row that follows a damaged page lies in the page above, and can only be reached from behind.
        damageIn([&] {
            const auto entry = firstOf(selectBackFrom_, range.queue, rest.first);
            if (entry && entry->queue == range.queue && entry->sequence >= unread) {
                entries.push_back(*entry);
            }
        });
        if (rest.first == range.last) {
            break;
        }
    }
    if (found.damage.empty()) {
        const std::int64_t last = entries.size() == most ? entries.back().sequence : range.last;
        found.damage = damageIn([&] { requireComplete({range.queue, range.first, last}, entries); });
    }
    return found;
}

/// Only an intact row ends the range, so the statement has no upper bound.
void EntryReader::scan(const core::EntryRange& range, std::size_t most, core::StoredEntries& found) {
    std::vector<core::StoredEntry>& entries = found.entries;
    for (Rows rows = selectFrom_.query(range.queue, range.first); entries.size() < most && rows.next();) {
        std::optional<core::StoredEntry> entry = intactEntryIn(rows);
        if (entry && (entry->queue != range.queue || entry->sequence > range.last)) {
            return;
        }
        if (!entry || (!entries.empty() && entry->sequence <= entries.back().sequence)) {
            found.damage = describeDamage(range.queue);
        } else if (entries.emplace_back(std::move(*entry)).sequence == range.last) {
            return;
        }
    }
}

/// A scan passes over a row whose key damage has lowered, and may even start beyond it.
void EntryReader::requireComplete(const core::EntryRange& range, const std::vector<core::StoredEntry>& found) {
    if (found.empty() || found.front().sequence != range.first) {
        firstOf(selectBackFrom_, range.queue, range.first);
    }
    if (Rows row = count_.query(range.queue, range.first, range.last);
        row.next() && row.integer(0) != std::ssize(found)) {
        throw Corruption(describeDamage(range.queue));
    }
}

/// Where the damage ends that the range starts with.
std::int64_t EntryReader::lastUnreadable(const core::EntryRange& range) {
    const auto isReadable = [&](std::int64_t sequence) {
        return damageIn([&] { firstOf(selectFrom_, range.queue, sequence); }).empty();
    };
    std::int64_t bad = range.first;
    std::int64_t good = bad;
    for (std::int64_t step = 1; good == bad && bad < range.last; step = std::min(step, highestKey / 4) * 2) {
        good = bad > highestKey - step ? range.last : std::min(bad + step, range.last);
        bad = isReadable(good) ? bad : good;
    }
    for (std::int64_t middle = 0; (middle = std::midpoint(bad, good)) != bad;) {
        (isReadable(middle) ? good : bad) = middle;
    }
    return bad;
}

std::vector<core::QueueId> EntryReader::queues() {
    std::vector<core::QueueId> queues;
    for (core::QueueId next = lowestKey;; next = queues.back() + 1) {
        firstOf(selectBackFrom_, next, lowestKey);
        const std::optional<core::StoredEntry> first = firstOf(selectFrom_, next, lowestKey);
        if (!first) {
            return queues;
        }
        queues.push_back(first->queue);
    }
}

/// Throws Corruption if that row is damaged.
std::optional<core::StoredEntry> EntryReader::firstOf(Statement& select, core::QueueId queue,
                                                      std::int64_t sequence) const {
    Rows row = select.query(queue, sequence);
    if (!row.next()) {
        return std::nullopt;
    }
    std::optional<core::StoredEntry> entry = intactEntryIn(row);
    return entry ? std::move(entry) : throw Corruption(describeDamage(row.integer(0)));
}

std::string EntryReader::describeDamage(core::QueueId queue) const {
    return "an entry of queue " + std::to_string(queue) + " in " + database_.path() + " fails its checksum" +
           remedyFor(database_.path());
}

BodyIndex::BodyIndex(const Database& database)
    : database_(database),
      selectFrom_(database, "SELECT queue, sequence, body FROM entries WHERE body >= ? ORDER BY body"),
      selectBefore_(database, "SELECT queue, sequence, body FROM entries WHERE body < ? ORDER BY body DESC"),
      findEntry_(database, "SELECT * FROM entries WHERE queue = ? AND sequence = ?"),
      selectBodies_(database, "SELECT id, EXISTS (SELECT 1 FROM entries WHERE body = id) FROM bodies"
                              " WHERE id > ? ORDER BY id") {}

bool BodyIndex::isNamed(core::BodyId id) {
    if (Rows key = selectFrom_.query(id); key.next()) {
        if (key.integer(2) == id) {
            return true;
        }
        requireIntact(key);
    }
    if (Rows key = selectBefore_.query(id); key.next()) {
        requireIntact(key);
    }
    return false;
}

/// The index has no checksums, so a key is compared with its row. If the row is what is damaged, the key stands.
void BodyIndex::requireIntact(const Rows& key) {
    Rows row = findEntry_.query(key.integer(0), key.integer(1));
    if (!row.next() || (row.integer(2) != key.integer(2) && intactEntryIn(row))) {
        throw Corruption("the index of the entries in " + database_.path() + " is damaged" +
                         remedyFor(database_.path()));
    }
}

core::LooseBodies BodyIndex::findLoose(core::BodyId after, std::size_t count) {
    core::LooseBodies loose;
    // Damage only ends the search. Whoever needs what is in that page reports it.
    damageIn([&] {
        for (Rows rows = selectBodies_.query(after); count > 0 && rows.next(); --count) {
            loose.reached = std::max({loose.reached, rows.integer(0), after + 1});
            if (rows.integer(1) == 0) {
                loose.ids.push_back(rows.integer(0));
            }
        }
    });
    return loose;
}

} // namespace orchard::store
