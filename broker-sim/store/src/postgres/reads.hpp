#pragma once

#include "connection.hpp"

#include <span>

namespace orchard::store::postgres {

/// Reads one queue manager's tables, and verifies their checksums. No statement returns more than a few megabytes.
class Reads {
public:
    /// `store` is for messages.
    Reads(Connection& connection, const std::string& store) : connection_(connection), store_(store) {}

    /// Throws core::DamagedBody.
    core::SharedBytes body(core::BodyId id);
    /// Null for each that is missing or damaged.
    std::vector<core::SharedBytes> bodies(std::span<const core::BodyId> ids);
    core::StoredEntries entries(core::EntryRange range, std::size_t most);
    std::vector<core::QueueId> queues();
    core::LooseBodies looseBodies(core::BodyId after, std::size_t count);

    struct Records {
        std::vector<core::Record> intact;
        std::vector<std::string> damage;
        /// The kind and key to go on from, unless there are no more.
        std::optional<std::pair<std::string, std::string>> next;
    };
    /// The first `most` from that kind and key on, of any kind.
    Records records(std::string_view kind, std::string_view key, std::size_t most);

private:
    core::SharedBytes assemble(const Result& firstParts, int row);

    Connection& connection_;
    const std::string& store_;
};

/// How many rows a scan asks for at a time.
constexpr std::size_t rowsPerRead = 1024;

} // namespace orchard::store::postgres
