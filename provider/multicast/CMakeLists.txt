orchard_module(orchard_multicast PUBLIC orchard_base orchard_match orchard_net orchard_wire PRIVATE OpenSSL::Crypto)
