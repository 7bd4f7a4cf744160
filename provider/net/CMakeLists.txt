orchard_module(orchard_net PUBLIC orchard_base PRIVATE OpenSSL::SSL)
