orchard_module(orchard_wire PRIVATE orchard_base ZLIB::ZLIB)
