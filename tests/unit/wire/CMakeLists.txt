orchard_suite(wire orchard_wire)
