# Queued publish/subscribe: the psc commands that applications put on the control queue and on streams.
orchard_module(orchard_queued PUBLIC orchard_core)
