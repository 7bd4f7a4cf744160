#include "tables.hpp"

namespace orchard::store {

Tables::Tables(const Database& database)
    : database_(database), rows_(database), bodies_(database), index_(database),
      selectLastSequence_(database, "SELECT max(sequence) FROM entries WHERE queue = ?") {}

void Tables::apply(const core::Batch& batch) {
    const auto release = [this](const core::change::ReleaseBody& body) {
        if (!index_.isNamed(body.id)) {
            bodies_.erase(body.id);
        }
    };
    forEachChange(batch, Overloaded{[this](const core::change::WriteBody& body) { bodies_.write(body.id, body.bytes); },
                                    [this](const core::change::EraseBody& body) { bodies_.erase(body.id); }, release,
                                    [this](const auto& row) { rows_.apply(row); }});
}

/// Most erasures are of messages that never reached the tables. They lie beyond the last row, and need no search.
void Tables::apply(const NetChanges& changes) {
    for (const auto& [name, value] : changes.records) {
        value ? rows_.apply(core::Record{name.first, name.second, *value})
              : rows_.apply(core::change::EraseRecord{name.first, name.second});
    }
    std::optional<std::pair<core::QueueId, std::int64_t>> lastRow;
    for (const auto& [place, entry] : changes.entries) {
        if (entry) {
            rows_.apply(*entry);
            continue;
        }
        if (!lastRow || lastRow->first != place.first) {
            lastRow.emplace(place.first, lastSequenceOf(place.first));
        }
        if (place <= *lastRow) {
            rows_.apply(core::change::EraseEntry{place.first, place.second});
        }
    }
    const core::BodyId lastBody = changes.bodies.empty() ? 0 : database_.queryInteger("SELECT max(id) FROM bodies");
    for (const auto& [id, bytes] : changes.bodies) {
        if (bytes) {
            bodies_.write(id, bytes);
        } else if (id <= lastBody) {
            bodies_.erase(id);
        }
    }
}

std::int64_t Tables::lastSequenceOf(core::QueueId queue) {
    Rows row = selectLastSequence_.query(queue);
    return row.next() ? row.integer(0) : 0;
}

} // namespace orchard::store
