#include "core/entry.hpp"

#include "queued/command.hpp"
#include "queued/forwarding.hpp"
#include "wire/folder.hpp"
#include "wire/rfh1.hpp"
#include "wire/rfh2.hpp"

#include <limits>

namespace orchard::core {
namespace {

constexpr std::string_view publicationFolder = "mqps";

bool wantsPublicationFolder(const Entry& entry, PropertyForm form, bool hasRfh2) {
    const auto properties = entry.stamp ? entry.stamp->properties : PublicationProperties::AsProperties;
    if (properties == PublicationProperties::None) {
        return false;
    }
    if (form == PropertyForm::AsPut) {
        return hasRfh2 || properties == PublicationProperties::AsRfh2 || properties == PublicationProperties::AsCommand;
    }
    return true;
}

/// For PSPROP(COMPAT). It goes behind any RFH2, where selectors and channels still find the properties.
/// Orchard's client has no use for it, and the reader of PCF expects nothing in front.
std::string rfh1For(const Entry& entry, std::string_view topic, PropertyForm form, wire::MessageParts& parts) {
    if (!entry.stamp || entry.stamp->properties != PublicationProperties::AsRfh1 || form == PropertyForm::JmsRfh2) {
        return {};
    }
    const std::string_view format = parts.format.view();
    if (format == wire::format::pcf || format == wire::format::admin || format == wire::format::event) {
        return {};
    }
    return wire::rfh1::prepend(parts, wire::rfh1::publication(topic, entry.stamp->userData, entry.stamp->retained));
}

void appendPublicationFolder(wire::Rfh2Writer& header, std::string& out, std::string_view topic, const Stamp* stamp) {
    header.beginFolder(publicationFolder);
    wire::appendText(out, "Top", topic);
    if (stamp != nullptr && !stamp->userData.empty()) {
        wire::appendText(out, "Sud", stamp->userData);
    }
    if (stamp != nullptr && stamp->retained) {
        wire::appendValue(out, "Ret", true);
    }
    if (stamp != nullptr && stamp->nextLevel != 0) {
        wire::appendValue(out, "Pub", stamp->nextLevel);
    }
    header.endFolder(publicationFolder);
}

/// Changes `message` only once nothing more can throw.
void rewriteProperties(Outgoing& message, const Entry& entry, PropertyForm form) {
    wire::Descriptor& descriptor = message.descriptor;
    wire::MessageParts parts = wire::takeApart(descriptor, message.rest);
    if (parts.deadLetter) {
        return;
    }
    const std::string rfh1 = rfh1For(entry, message.content.topic(), form, parts);
    const bool wantsRfh2 = form != PropertyForm::Stripped && wantsPublicationFolder(entry, form, parts.hasRfh2);
    if (form == PropertyForm::Stripped || (!wantsRfh2 && !rfh1.empty())) {
        message.head = rfh1;
        descriptor.format = parts.format;
        descriptor.encoding = parts.encoding;
        descriptor.ccsid = parts.ccsid;
        message.rest = parts.body;
    } else if (wantsRfh2) {
        std::string head;
        wire::Rfh2Writer header(head, wire::ByteOrder::Big,
                                {.encoding = parts.encoding, .ccsid = parts.ccsid, .format = parts.format});
        const bool isCommand = entry.stamp && entry.stamp->properties == PublicationProperties::AsCommand;
        if (isCommand) {
            queued::appendCommandFolder(header, head, message.content.topic(), *entry.stamp, parts.folders);
        }
        while (const std::optional<std::string_view> folder = parts.folders.next()) {
            const std::string_view name = wire::FolderReader(*folder).name();
            if (name != publicationFolder && !(isCommand && name == queued::commandFolder)) {
                header.addFolder(*folder);
            }
        }
        appendPublicationFolder(header, head, message.content.topic(), entry.stamp.get());
        descriptor.format = wire::format::rfh2;
        descriptor.encoding = wire::bigEndianEncoding;
        descriptor.ccsid = wire::utf8;
        message.head = std::move(head) + rfh1;
        message.rest = parts.body;
    }
}

} // namespace

std::string Stamp::encode() const {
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
    const bool isQueued = properties == PublicationProperties::AsCommand || !sender.empty();
    // Each part is written if it, or one behind it, has something to say.
    if (aside || remote || !journey.empty() || staysLocal || isQueued) {
        writer.counted(remote ? remote->queue : "");
        writer.counted(remote ? remote->manager : "");
        writer.counted(journey);
        writer.int32(staysLocal ? 1 : 0);
    }
    if (aside || isQueued) {
        writer.int32(informsIfRetained ? 1 : 0);
        writer.int32(streamLength);
        writer.int32(pointLength);
        writer.counted(sender);
    }
    if (aside) {
        aside->write(writer);
    }
    return bytes;
}

Stamp Stamp::decode(std::string_view bytes) {
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    Stamp stamp{wire::Id::from(reader.bytes(sizeof(wire::Id))),
                wire::Id::from(reader.bytes(sizeof(wire::Id))),
                std::string(reader.counted()),
                std::string(reader.counted()),
                std::string(reader.counted()),
                static_cast<PublicationProperties>(reader.int32()),
                reader.int32() != 0,
                reader.int32()};
    if (!reader.rest().empty()) {
        Remote remote{std::string(reader.counted()), std::string(reader.counted())};
        stamp.remote = remote.manager.empty() ? std::nullopt : std::optional(std::move(remote));
        stamp.journey = reader.counted();
        stamp.staysLocal = reader.int32() != 0;
    }
    if (!reader.rest().empty()) {
        stamp.informsIfRetained = reader.int32() != 0;
        stamp.streamLength = static_cast<std::uint16_t>(reader.int32());
        stamp.pointLength = static_cast<std::uint16_t>(reader.int32());
        stamp.sender = reader.counted();
    }
    if (!reader.rest().empty()) {
        stamp.aside = std::make_shared<wire::SetAside>(wire::SetAside::read(reader));
    }
    return stamp;
}

Entry Entry::copy() const {
    return {message, stamp ? std::make_unique<Stamp>(*stamp) : nullptr, deliverAt, backouts, failures, priority};
}

Stamp& Entry::editStamp() {
    if (!stamp) {
        stamp = std::make_unique<Stamp>();
    }
    return *stamp;
}

Entries::iterator oldestOf(Entries& entries) {
    auto oldest = entries.begin();
    for (auto first = oldest; first != entries.end();
         first = entries.lower_bound(((first->first >> rankShift) + 1) << rankShift)) {
        if (sequenceOf(first->first) < sequenceOf(oldest->first)) {
            oldest = first;
        }
    }
    return oldest;
}

wire::Descriptor descriptorOf(const Entry& entry, const Content& content, Millis now) {
    wire::Descriptor descriptor = content.descriptor();
    descriptor.priority = entry.priority;
    descriptor.backoutCount = entry.backouts;
    if (const Millis expiresAt = entry.message->expiresAt; expiresAt != 0) {
        descriptor.expiry = static_cast<std::int32_t>(
            std::clamp<Millis>((expiresAt - now + 99) / 100, 1, std::numeric_limits<std::int32_t>::max()));
    }
    if (const Stamp* stamp = entry.stamp.get()) {
        if (!stamp->messageId.isZero()) {
            descriptor.messageId = stamp->messageId;
        }
        if (!stamp->correlationId.isZero()) {
            descriptor.correlationId = stamp->correlationId;
        }
        if (!stamp->applicationIdentity.empty()) {
            descriptor.applicationIdentity = stamp->applicationIdentity;
        }
        if (!stamp->accountingToken.empty()) {
            descriptor.accountingToken = wire::Octets<32>::from(stamp->accountingToken);
        }
    }
    return descriptor;
}

Outgoing render(const Entry& entry, Content content, PropertyForm form, Millis now) {
    const std::string_view data = content.data();
    Outgoing message{descriptorOf(entry, content, now), std::move(content), {}, data};
    static constexpr wire::Chars<8> rfh2 = wire::format::rfh2;
    const bool passesUntouched = form == PropertyForm::JmsRfh2 && !entry.stamp && message.descriptor.format == rfh2;
    if (form == PropertyForm::Stripped || (!passesUntouched && !message.content.topic().empty())) {
        try {
            rewriteProperties(message, entry, form);
        } catch (const wire::WireError&) {
            // A malformed header is the sender's affair: the reader gets it as it was put.
        }
    }
    return message;
}

} // namespace orchard::core
