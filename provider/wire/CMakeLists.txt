orchard_module(orchard_wire PRIVATE orchard_base ICU::uc ZLIB::ZLIB)
