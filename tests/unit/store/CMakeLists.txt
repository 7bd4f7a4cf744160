orchard_suite(store orchard_faults orchard_base SQLite::SQLite3 Threads::Threads)
