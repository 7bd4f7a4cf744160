# What the providers share: errors, connecting and reconnecting, TLS, waiting and naming.
orchard_module(orchard_common OBJECT PUBLIC orchard_api orchard_match orchard_net orchard_wire)
