orchard_module(orchard_faults PUBLIC orchard_store orchard_test_support PRIVATE SQLite::SQLite3)
orchard_suite(faults orchard_faults)
