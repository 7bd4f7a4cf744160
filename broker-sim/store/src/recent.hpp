#pragma once

#include "changes.hpp"
#include "sqlite.hpp"

/// Format 1 has no log. Its table `recent` holds the latest commits as they came, end to end in rows of one page each.
namespace orchard::store {

constexpr std::int64_t mostRecentRows = 64;

/// What `recent` holds beyond the other tables. Throws Corruption.
NetChanges readRecent(const Database& database);

struct RecentRow {
    std::string bytes;
    bool isLast = false;
};
/// What is in use of a stored row, unless it has another number or more than one wrong bit.
std::optional<RecentRow> mendRecentRow(std::int64_t number, std::string_view row);

} // namespace orchard::store
