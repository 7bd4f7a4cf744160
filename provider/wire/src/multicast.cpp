#include "wire/multicast.hpp"

namespace orchard::wire::extension {

void write(Writer& writer, Grant grant) {
    write<Grant>(writer, grant);
    writer.int32(static_cast<std::int32_t>(grant.zones.size()));
    for (Zone& zone : grant.zones) {
        std::string bytes; // Counted, so that a zone can gain fields.
        Writer inner(bytes, writer.order());
        zone.fields([&inner](const auto&... field) { (writeField(inner, field), ...); });
        writer.counted(bytes);
    }
    writer.int32(static_cast<std::int32_t>(grant.listeners.size()));
    for (const std::uint64_t listener : grant.listeners) {
        writeField(writer, listener);
    }
}

Grant readGrant(Reader& reader) {
    auto grant = read<Grant>(reader);
    for (std::int32_t count = reader.int32(); count > 0; --count) {
        Reader inner(reader.counted(), reader.order());
        grant.zones.push_back(read<Zone>(inner));
    }
    for (std::int32_t count = reader.int32(); count > 0; --count) {
        grant.listeners.push_back(static_cast<std::uint64_t>(reader.int64()));
    }
    return grant;
}

} // namespace orchard::wire::extension
