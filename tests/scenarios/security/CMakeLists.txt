orchard_suite(security Orchard::broker orchard_server orchard_test_support OpenSSL::Crypto)
