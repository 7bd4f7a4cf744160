#pragma once

#include "changes.hpp"
#include "sqlite.hpp"

/// The table `recent` holds the latest commits as they came, end to end in rows of one page each. Such a commit dirties
/// one page where the other tables would take three or more, and what is consumed soon never reaches those tables.
namespace orchard::store {

/// All of them fit the page cache.
constexpr std::int64_t mostRecentRows = 64;

/// What `recent` holds beyond the other tables. Throws Corruption.
NetChanges readRecent(const Database& database);

struct RecentRow {
    std::string bytes;
    bool isLast = false;
};
/// What is in use of a stored row, unless it has another number or more than one wrong bit.
std::optional<RecentRow> mendRecentRow(std::int64_t number, std::string_view row);

/// Changes `recent`, within the caller's transaction. It takes the table to be empty, so start with clear() if not.
class RecentWriter {
public:
    explicit RecentWriter(const Database& database);

    /// The longest that append() now takes.
    std::size_t room() const;
    void append(std::string_view bytes);
    void clear();

private:
    void writeLastRow();

    Statement updateRow_;
    Statement insertRow_;
    std::int64_t lastRow_ = 0;
    std::size_t used_ = 0;
    std::int64_t checksum_ = 0;
    std::string row_;
};

} // namespace orchard::store
