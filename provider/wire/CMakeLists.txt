orchard_module(orchard_wire PUBLIC orchard_base PRIVATE ICU::uc ZLIB::ZLIB)
