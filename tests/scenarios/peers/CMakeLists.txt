orchard_suite(peers Orchard::broker orchard_server orchard_test_support OpenSSL::Crypto)
