orchard_suite(net orchard_net orchard_test_support OpenSSL::Crypto)
