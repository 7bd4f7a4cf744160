orchard_suite(qt Orchard::qt Orchard::broker)
