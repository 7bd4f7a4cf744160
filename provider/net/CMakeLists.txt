orchard_module(orchard_net PRIVATE OpenSSL::SSL)
