orchard_suite(store orchard_faults orchard_base OpenSSL::Crypto SQLite::SQLite3 Threads::Threads)
