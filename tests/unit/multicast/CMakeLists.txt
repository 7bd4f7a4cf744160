orchard_suite(datagrams orchard_multicast OpenSSL::Crypto)
