orchard_module(orchard_mq OBJECT PUBLIC orchard_api orchard_net orchard_wire)
