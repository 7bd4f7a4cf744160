#pragma once

#include "bodies.hpp"
#include "entries.hpp"
#include "format.hpp"

namespace orchard::store {

/// The reading half of a store, with a connection of its own. It sees the tables, and not the log.
struct Reader {
    explicit Reader(const Folder& folder) : database(folder.database(), Database::Access::Read) {
        database.execute("PRAGMA cache_size = -1024");
    }

    Database database;
    BodyReader bodies{database};
    EntryReader entries{database};
    BodyIndex index{database};
    RecordReader records{database};
};

} // namespace orchard::store
