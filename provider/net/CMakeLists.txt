orchard_module(orchard_net)
