#include "core/messages/entry.hpp"

namespace orchard::core {

std::string Envelope::encode() const {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.bytes(messageId.view());
    writer.bytes(correlationId.view());
    writer.counted(userData);
    writer.counted(applicationIdentity);
    writer.counted(accountingToken);
    writer.int32(static_cast<std::int32_t>(properties));
    writer.int32(retained ? 1 : 0);
    writer.int32(nextLevel);
    const bool isQueued = isCommand() || !sender.empty();
    // Each part is written if it, or one behind it, is not empty.
    if (aside || remote || !provenance.empty() || staysLocal || isQueued) {
        writer.counted(remote ? remote->queue : "");
        writer.counted(remote ? remote->manager : "");
        writer.counted(provenance);
        writer.int32(staysLocal ? 1 : 0);
    }
    if (aside || isQueued) {
        writer.int32(reports | (informsIfRetained ? 1 : 0));
        writer.int32(streamLength);
        writer.int32(pointLength);
        writer.counted(sender);
    }
    if (aside) {
        aside->write(writer);
    }
    return bytes;
}

Envelope Envelope::decode(std::string_view bytes) {
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    Envelope envelope{wire::Id::from(reader.bytes(sizeof(wire::Id))),
                      wire::Id::from(reader.bytes(sizeof(wire::Id))),
                      std::string(reader.counted()),
                      std::string(reader.counted()),
                      std::string(reader.counted()),
                      static_cast<PublicationProperties>(reader.int32()),
                      reader.int32() != 0,
                      reader.int32()};
    if (!reader.rest().empty()) {
        Remote remote{std::string(reader.counted()), std::string(reader.counted())};
        envelope.remote = remote.manager.empty() ? std::nullopt : std::optional(std::move(remote));
        envelope.provenance = reader.counted();
        envelope.staysLocal = reader.int32() != 0;
    }
    if (!reader.rest().empty()) {
        const std::int32_t bits = reader.int32();
        envelope.informsIfRetained = wire::has(bits, 1);
        envelope.reports = bits & wire::report::anyKind;
        envelope.streamLength = static_cast<std::uint16_t>(reader.int32());
        envelope.pointLength = static_cast<std::uint16_t>(reader.int32());
        envelope.sender = reader.counted();
    }
    if (!reader.rest().empty()) {
        envelope.aside = std::make_shared<wire::SetAside>(wire::SetAside::read(reader));
    }
    return envelope;
}

Entry Entry::of(const StoredEntry& stored, MessageRef message) {
    return {std::move(message),
            stored.envelope.empty() ? nullptr : std::make_unique<Envelope>(Envelope::decode(stored.envelope)),
            stored.deliverAt,
            static_cast<std::uint16_t>(stored.backouts),
            static_cast<std::uint16_t>(stored.failures),
            static_cast<std::uint8_t>(stored.priority)};
}

StoredEntry Entry::stored(QueueId queue, EntryKey key) const {
    return {.queue = queue,
            .sequence = sequenceOf(key),
            .body = message->id,
            .size = message->size,
            .priority = priority,
            .expiresAt = message->expiresAt,
            .deliverAt = deliverAt,
            .groupKey = message->groupKey,
            .correlationKey = message->correlationKey,
            .backouts = backouts,
            .failures = failures,
            .envelope = envelope ? envelope->encode() : std::string(),
            .rank = static_cast<std::int64_t>(rankOf(key)) + 1,
            .messageKey = message->messageKey};
}

std::int64_t Entry::messageKey() const {
    return envelope && !envelope->messageId.isZero() ? messageKeyOf(envelope->messageId) : message->messageKey;
}

std::array<std::int64_t, 2> Entry::correlationKeys() const {
    return {message->correlationKey, envelope ? keyOf(envelope->correlationId) : 0};
}

Entry Entry::copy() const {
    return {message, envelope ? std::make_unique<Envelope>(*envelope) : nullptr, deliverAt, backouts, failures,
            priority};
}

Envelope& Entry::editEnvelope() {
    if (!envelope) {
        envelope = std::make_unique<Envelope>();
    }
    return *envelope;
}

Entries::iterator oldestOf(Entries& entries) {
    auto oldest = entries.begin();
    for (auto first = oldest; first != entries.end();
         first = entries.lower_bound(firstKeyOf(rankOf(first->first) + 1))) {
        if (sequenceOf(first->first) < sequenceOf(oldest->first)) {
            oldest = first;
        }
    }
    return oldest;
}

} // namespace orchard::core
