#include "wire/set_aside.hpp"

#include "wire/rfh2.hpp"

namespace orchard::wire {

void SetAside::write(Writer& writer) const {
    writer.int32(static_cast<std::int32_t>(reason));
    writer.counted(queue);
    writer.counted(queueManager);
    writer.counted(subscription);
    writer.int64(time);
    writer.int32(failures);
}

SetAside SetAside::read(Reader& reader) {
    return {static_cast<Reason>(reader.int32()),
            std::string(reader.counted()),
            std::string(reader.counted()),
            std::string(reader.counted()),
            reader.int64(),
            reader.int32()};
}

SetAside SetAside::of(const DeadLetterHeader& header) {
    Descriptor clock;
    clock.putDate = header.putDate;
    clock.putTime = header.putTime;
    return {.reason = static_cast<Reason>(header.reason),
            .queue = header.queue.str(),
            .queueManager = header.queueManager.str(),
            .time = clock.putTimeMillis().value_or(0)};
}

std::string SetAside::headerFor(Descriptor& descriptor) const {
    std::string bytes;
    Writer writer(bytes, ByteOrder::Little);
    writer.counted(descriptor.format.view());
    write(writer);
    descriptor.format = format;
    return bytes;
}

std::optional<SetAside> SetAside::takeHeader(Descriptor& descriptor, std::string_view& data) try {
    if (descriptor.format.view() != format) {
        return std::nullopt;
    }
    Reader reader(data, ByteOrder::Little);
    const std::string_view ownFormat = reader.counted();
    SetAside aside = read(reader);
    for (std::string* name : {&aside.queue, &aside.queueManager, &aside.subscription}) {
        if (!isValidUtf8(*name)) { // Properties must be UTF-8.
            name->clear();
        }
    }
    descriptor.format = ownFormat;
    data = reader.rest();
    return aside;
} catch (const WireError&) {
    return std::nullopt;
}

bool dropDeadLetterHeader(Descriptor& descriptor, std::string_view& data) {
    const std::optional<DeadLetterHeader> header = findDeadLetterHeader(descriptor, data);
    if (header) {
        descriptor.encoding = header->encoding;
        descriptor.ccsid = header->ccsid;
        descriptor.format = header->format;
        data.remove_prefix(sizeof *header);
    }
    return header.has_value();
}

} // namespace orchard::wire
