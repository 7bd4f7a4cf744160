#include "core/queues/page.hpp"

namespace orchard::core {
namespace {

constexpr std::size_t slotsInWord = 64;

/// Only an unknown key gives 0, since every other is odd.
std::uint32_t fingerprintOf(std::int64_t key) {
    return static_cast<std::uint32_t>(key);
}

} // namespace

void Page::add(EntryKey key, const Entry& entry) {
    const Message& message = *entry.message;
    paged.set(slotOf(sequenceOf(key)));
    persistent.set(slotOf(sequenceOf(key)), message.persistent);
    (entry.isPostponed ? delayedRanks : readyRanks) |= 1U << rankOf(key);
    if (entry.isPostponed && (nextDelivery == 0 || entry.deliverAt < nextDelivery)) {
        nextDelivery = entry.deliverAt;
    }
    bytes += message.size;
    if (hasFingerprints) {
        fingerprints.push_back(fingerprintOf(entry.messageKey()));
        for (const std::int64_t other : {entry.correlationKeys()[0], entry.correlationKeys()[1], message.groupKey}) {
            if (other != 0) {
                fingerprints.push_back(fingerprintOf(other));
            }
        }
    }
}

void Page::sortFingerprints() {
    std::ranges::sort(fingerprints);
    fingerprints.erase(std::unique(fingerprints.begin(), fingerprints.end()), fingerprints.end());
    fingerprints.shrink_to_fit();
}

bool Page::mayAnswer(Probe probe) const {
    return !probe || !hasFingerprints || std::ranges::binary_search(fingerprints, fingerprintOf(probe.key)) ||
           (probe.field == Probe::Field::MessageId && fingerprints.front() == fingerprintOf(unknownMessageKey));
}

std::optional<std::size_t> Page::firstFrom(std::size_t slot) const {
    while (slot < paged.size() && !paged[slot]) {
        ++slot;
    }
    return slot < paged.size() ? std::optional(slot) : std::nullopt;
}

std::string Page::encode() const {
    std::string stored;
    wire::Writer writer(stored, wire::ByteOrder::Little);
    for (std::size_t first = 0; first < persistent.size(); first += slotsInWord) {
        writer.int64(static_cast<std::int64_t>(((persistent >> first) & Slots(UINT64_MAX)).to_ullong()));
    }
    writer.int32(readyRanks);
    writer.int32(delayedRanks);
    writer.int32(hasOthers ? 1 : 0);
    writer.int64(nextDelivery);
    writer.int64(nextExpiry);
    writer.int64(bytes);
    return stored;
}

Page Page::decode(std::string_view bytes) {
    Page page;
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    for (std::size_t first = 0; first < page.paged.size(); first += slotsInWord) {
        page.paged |= Slots(static_cast<std::uint64_t>(reader.int64())) << first;
    }
    page.persistent = page.paged;
    page.readyRanks = static_cast<std::uint16_t>(reader.int32());
    page.delayedRanks = static_cast<std::uint16_t>(reader.int32());
    page.hasOthers = reader.int32() != 0;
    page.nextDelivery = reader.int64();
    page.nextExpiry = reader.int64();
    page.bytes = reader.int64();
    return page;
}

} // namespace orchard::core
