orchard_module(orchard_store PUBLIC orchard_core PRIVATE orchard_base SQLite::SQLite3 ZLIB::ZLIB)
