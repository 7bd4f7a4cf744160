orchard_module(orchard_wire PRIVATE ZLIB::ZLIB)
