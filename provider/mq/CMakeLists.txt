orchard_module(orchard_mq OBJECT PUBLIC orchard_common)
