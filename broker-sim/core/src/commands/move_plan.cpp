#include "commands/move_plan.hpp"

namespace orchard::core {

std::string MovePlan::encode() const {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.counted(principal.user);
    writer.int32(principal.isSystem ? 1 : 0);
    writer.int32(principal.isUnrestricted ? 1 : 0);
    for (const std::int64_t number :
         {source, target, lastSequence, places.next, places.count, static_cast<std::int64_t>(storedLeft)}) {
        writer.int64(number);
    }
    return bytes;
}

MovePlan MovePlan::decode(std::string_view bytes) {
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    return {.principal = {std::string(reader.counted()), reader.int32() != 0, reader.int32() != 0},
            .source = reader.int64(),
            .target = reader.int64(),
            .lastSequence = reader.int64(),
            .places = {reader.int64(), reader.int64()},
            .storedLeft = static_cast<std::size_t>(reader.int64())};
}

} // namespace orchard::core
