orchard_suite(core orchard_core)
