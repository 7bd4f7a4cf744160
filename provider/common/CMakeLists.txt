# What the providers share: errors, connecting, TLS, waiting and naming.
orchard_module(orchard_common OBJECT PUBLIC orchard_api orchard_match orchard_net orchard_wire)
