orchard_suite(match orchard_match)
