orchard_suite(store orchard_faults SQLite::SQLite3 Threads::Threads)
