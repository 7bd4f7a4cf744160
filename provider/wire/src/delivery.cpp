#include "wire/delivery.hpp"

#include "wire/options.hpp"

namespace orchard::wire {
namespace {

/// All in front of the descriptor when no queue is named, so that it is written at once.
struct DeliveryFront {
    DeliveryPrefix prefix;
    std::int32_t reason = 0;
    /// Of the data in all the parts, and of the message, which is more if it was truncated.
    std::int32_t length = 0;
    std::int32_t totalLength = 0;
    Octets<16> token;
    std::int16_t status = 1;
    std::uint8_t queueLength = 0;
    /// The queue's name starts here.
    char padding = 0;
    void integers(auto f) {
        prefix.integers(f);
        f(reason, length, totalLength, status);
    }
};

/// IBM's client fills in GroupStatus, SegmentStatus and Segmentation from these bits.
std::int16_t statusOf(std::int32_t flags) {
    using namespace messageFlag;
    flags &= ~(has(flags, lastInGroup) ? inGroup : 0) & ~(has(flags, lastSegment) ? segment : 0);
    return static_cast<std::int16_t>(1 | (flags & (segmentationAllowed | anySegment | anyInGroup)) << 1);
}

} // namespace

void write(Writer& writer, const Selection& selection) {
    writer.integer(selection.index, writer.order());
    writer.integer(static_cast<std::uint16_t>(selection.descriptorVersion), writer.order());
    writer.int32(selection.ccsid);
    writer.int32(selection.encoding);
    writer.int32(selection.sequenceNumber);
    writer.int32(selection.offset);
    writer.int32(selection.matchOptions);
    const auto writeIfMatched = [&](std::int32_t option, const auto& value) {
        writer.bytes(has(selection.matchOptions, option) ? value.view() : "");
    };
    writeIfMatched(matchOption::messageId, selection.messageId);
    writeIfMatched(matchOption::correlationId, selection.correlationId);
    writeIfMatched(matchOption::groupId, selection.groupId);
    writeIfMatched(matchOption::token, selection.token);
}

Selection readSelection(Reader& reader) {
    Selection selection;
    selection.index = reader.integer<std::uint16_t>(reader.order());
    selection.descriptorVersion = reader.integer<std::uint16_t>(reader.order());
    selection.ccsid = reader.int32();
    selection.encoding = reader.int32();
    selection.sequenceNumber = reader.int32();
    selection.offset = reader.int32();
    selection.matchOptions = reader.int32();
    const auto readIfMatched = [&]<std::size_t N>(std::int32_t option, Octets<N>& value) {
        if (has(selection.matchOptions, option)) {
            value = Octets<N>::from(reader.bytes(N));
        }
    };
    readIfMatched(matchOption::messageId, selection.messageId);
    readIfMatched(matchOption::correlationId, selection.correlationId);
    readIfMatched(matchOption::groupId, selection.groupId);
    readIfMatched(matchOption::token, selection.token);
    return selection;
}

void writeDeliveryHead(Writer& writer, const Delivery& delivery, std::size_t dataLength) {
    const std::size_t start = writer.position();
    DeliveryPrefix prefix = delivery.prefix;
    prefix.partLength = static_cast<std::int32_t>(dataLength);
    DeliveryFront front{prefix, static_cast<std::int32_t>(delivery.reason), prefix.partLength, delivery.totalLength,
                        delivery.token};
    front.status = statusOf(delivery.descriptor.flags);
    front.queueLength = static_cast<std::uint8_t>(delivery.queue.size());
    writer.write(front);
    if (!delivery.queue.empty()) {
        writer.buffer().pop_back();
        writer.bytes(delivery.queue);
        writer.align(start);
    }
    writer.write(delivery.descriptor);
}

Delivery readDelivery(Reader& reader) {
    const std::size_t before = reader.rest().size();
    const auto prefix = reader.read<DeliveryPrefix>();
    const auto reason = static_cast<Reason>(reader.int32());
    const auto length = reader.integer<std::uint32_t>(reader.order());
    const std::int32_t totalLength = reader.int32();
    const auto token = Octets<16>::from(reader.bytes(16));
    reader.bytes(2);
    const std::string_view queue = reader.bytes(reader.integer<std::uint8_t>(reader.order()));
    reader.bytes((4 - (before - reader.rest().size()) % 4) % 4);
    return {prefix, reason, totalLength, token, queue, reader.read<Descriptor>(), reader.bytes(length)};
}

} // namespace orchard::wire
