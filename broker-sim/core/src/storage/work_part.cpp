#include "core/storage/work_part.hpp"

#include "wire/bytes.hpp"

namespace orchard::core {
namespace {

constexpr std::array putNumbers{&StoredEntry::queue,     &StoredEntry::sequence, &StoredEntry::body,
                                &StoredEntry::size,      &StoredEntry::priority, &StoredEntry::expiresAt,
                                &StoredEntry::deliverAt, &StoredEntry::groupKey, &StoredEntry::correlationKey,
                                &StoredEntry::backouts,  &StoredEntry::failures, &StoredEntry::rank,
                                &StoredEntry::messageKey};

} // namespace

std::string WorkPart::encode() const {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.int32(static_cast<std::int32_t>(puts.size()));
    for (const StoredEntry& put : puts) {
        for (const auto number : putNumbers) {
            writer.int64(put.*number);
        }
        writer.counted(put.envelope);
    }
    for (const change::EraseEntry& get : gets) {
        writer.int64(get.queue);
        writer.int64(get.sequence);
    }
    return bytes;
}

WorkPart WorkPart::decode(std::string_view bytes) {
    WorkPart part;
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    for (std::int32_t left = reader.int32(); left > 0; --left) {
        StoredEntry& put = part.puts.emplace_back();
        for (const auto number : putNumbers) {
            put.*number = reader.int64();
        }
        put.envelope = reader.counted();
    }
    while (!reader.rest().empty()) {
        part.gets.push_back({reader.int64(), reader.int64()});
    }
    return part;
}

} // namespace orchard::core
