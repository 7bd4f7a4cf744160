#include "recent.hpp"

#include "format.hpp"

namespace orchard::store {
namespace {

/// A row always has this length. The first that is not full is the last.
constexpr std::size_t rowSize = pageSize - 64;
/// The count of bytes in use, and their checksum.
constexpr std::size_t headerSize = 8;
constexpr std::size_t capacity = rowSize - headerSize;

/// The row's number goes into its checksum, so that neither zeros nor another row can pass for it.
std::int64_t initialChecksum(std::int64_t row) {
    return checksumOf("row " + std::to_string(row));
}

} // namespace

NetChanges readRecent(const Database& database) try {
    Statement select(database, "SELECT id, bytes FROM recent ORDER BY id");
    std::string bytes;
    Rows rows = select.query();
    for (std::int64_t row = 0; bytes.size() == static_cast<std::size_t>(row) * capacity; ++row) {
        if (!rows.next()) {
            throw wire::WireError("row " + std::to_string(row) + " is missing");
        }
        wire::Reader reader(rows.bytes(1), storedOrder);
        const auto used = reader.integer<std::uint32_t>(storedOrder);
        const auto checksum = reader.integer<std::uint32_t>(storedOrder);
        const std::string_view part = reader.bytes(used);
        if (extendChecksum(initialChecksum(row), part) != checksum) {
            throw wire::WireError("row " + std::to_string(row) + " fails its checksum");
        }
        bytes += part;
    }
    NetChanges changes;
    changes.add(decodeBatch(bytes));
    return changes;
} catch (const wire::WireError& error) {
    throw Corruption("the latest commits in " + database.path() + " are damaged (" + error.what() + ")" +
                     remedyFor(database.path()));
}

std::optional<RecentRow> mendRecentRow(std::int64_t number, std::string_view row) {
    if (row.size() != rowSize) {
        return std::nullopt;
    }
    wire::Reader reader(row, storedOrder);
    const auto used = reader.integer<std::uint32_t>(storedOrder);
    const auto checksum = reader.integer<std::uint32_t>(storedOrder);
    if (std::string bytes(reader.rest().substr(0, used)); mendBit(initialChecksum(number), bytes, checksum)) {
        return RecentRow{bytes, bytes.size() < capacity};
    }
    for (int bit = 0; bit < 32; ++bit) {
        const std::string_view bytes = reader.rest().substr(0, used ^ (1U << bit));
        if (extendChecksum(initialChecksum(number), bytes) == checksum) {
            return RecentRow{std::string(bytes), bytes.size() < capacity};
        }
    }
    return std::nullopt;
}

} // namespace orchard::store
