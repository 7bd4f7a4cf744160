orchard_suite(client Orchard::broker orchard_test_support)
