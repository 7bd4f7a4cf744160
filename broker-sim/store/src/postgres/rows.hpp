#pragma once

#include "values.hpp"

#include <core/storage/store.hpp>

/// The stored forms of entries, records and bodies.
namespace orchard::store::postgres {

/// A body is stored in parts of this size, so that neither side needs a second copy of a large one.
constexpr std::int64_t partSize = 256 << 10;

/// The column `rest`.
std::string restOf(const core::StoredEntry& entry);
std::int64_t checksumOfBody(core::BodyId id, std::string_view bytes);

/// These two take a row that begins with all the columns of its table.
std::optional<core::StoredEntry> intactEntryIn(const Result& rows, int row);
std::optional<core::Record> intactRecordIn(const Result& rows, int row);

/// The end of a sentence on damage.
constexpr const char* remedy = "; restore the database from a backup";

} // namespace orchard::store::postgres
