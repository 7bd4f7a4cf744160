#pragma once

#include "sqlite.hpp"
#include "tree_walk.hpp"

namespace orchard::store {

/// Reads bodies from damaged tables. It lists their rows in the attached database `scratch`, not in memory.
class DamagedBodies {
public:
    DamagedBodies(const Pages& pages, PageNumber bodiesRoot, PageNumber chunksRoot, PageNumber sharedRoot,
                  const Database& database);

    /// The lowest id above that one, or 0.
    core::BodyId after(core::BodyId id);
    /// Null unless it passes its checksum.
    core::SharedBytes read(core::BodyId id);

private:
    struct Place {
        std::int64_t chunk, start, size, checksum;
    };

    std::optional<Place> placeOf(core::BodyId id);
    std::vector<Payload> rowsOf(std::int64_t chunk);
    std::vector<Payload> guessesAt(std::int64_t chunk);
    std::string_view bytesOf(const Payload& chunk);
    core::SharedBytes readFrom(const Payload& first, const Place& place);

    const Pages& pages_;
    const Database& database_;
    Statement nextPlace_, findPlace_, findChunk_, findSize_;
    /// The first pages of chains whose chunk is unknown.
    std::vector<PageNumber> looseChains_;
    Payload loadedFrom_;
    std::string loaded_;
};

} // namespace orchard::store
