#include "rows.hpp"

#include "format.hpp"

namespace orchard::store::postgres {
namespace {

using Entry = core::StoredEntry;
constexpr std::array restNumbers{&Entry::size,     &Entry::priority,       &Entry::expiresAt, &Entry::deliverAt,
                                 &Entry::groupKey, &Entry::correlationKey, &Entry::backouts,  &Entry::failures,
                                 &Entry::rank,     &Entry::messageKey};

} // namespace

std::string restOf(const core::StoredEntry& entry) {
    std::string rest;
    rest.reserve(restNumbers.size() * sizeof(std::int64_t) + entry.envelope.size());
    wire::Writer writer(rest, wire::ByteOrder::Little);
    for (const auto number : restNumbers) {
        writer.int64(entry.*number);
    }
    writer.bytes(entry.envelope);
    return rest;
}

// With the id in it, a damaged index cannot pass off another body.
std::int64_t checksumOfBody(core::BodyId id, std::string_view bytes) {
    return extendChecksum(id & 0xFFFFFFFF, bytes);
}

std::optional<core::StoredEntry> intactEntryIn(const Result& rows, int row) try {
    core::StoredEntry entry{rows.integer(row, 0), rows.integer(row, 1), rows.integer(row, 2)};
    wire::Reader reader(rows.bytes(row, 4), wire::ByteOrder::Little);
    for (const auto number : restNumbers) {
        entry.*number = reader.int64();
    }
    entry.envelope = reader.rest();
    return checksumOf(entry) == rows.integer(row, 3) ? std::optional(std::move(entry)) : std::nullopt;
} catch (const wire::WireError&) {
    return std::nullopt;
}

std::optional<core::Record> intactRecordIn(const Result& rows, int row) {
    core::Record record{std::string(rows.bytes(row, 1)), std::string(rows.bytes(row, 2)),
                        std::string(rows.bytes(row, 3))};
    return checksumOf(record) == rows.integer(row, 0) ? std::optional(std::move(record)) : std::nullopt;
}

} // namespace orchard::store::postgres
