orchard_module(orchard_store PUBLIC orchard_core PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
