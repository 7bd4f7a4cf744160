#include "core/messages/outgoing.hpp"

#include "wire/folder.hpp"
#include "wire/pcf.hpp"
#include "wire/rfh1.hpp"
#include "wire/rfh2.hpp"

#include <limits>

namespace orchard::core {
namespace {

constexpr std::string_view publicationFolder = "mqps";

bool wantsPublicationFolder(const Entry& entry, PropertyForm form, bool hasRfh2) {
    const auto properties = entry.envelope ? entry.envelope->properties : PublicationProperties::AsProperties;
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
    if (!entry.envelope || entry.envelope->properties != PublicationProperties::AsRfh1 ||
        form == PropertyForm::JmsRfh2) {
        return {};
    }
    if (wire::pcf::isFormat(parts.format.view())) {
        return {};
    }
    return wire::rfh1::prepend(parts,
                               wire::rfh1::publication(topic, entry.envelope->userData, entry.envelope->retained));
}

void appendPublicationFolder(wire::Rfh2Writer& header, std::string& out, std::string_view topic,
                             const Envelope* envelope) {
    header.beginFolder(publicationFolder);
    wire::appendText(out, "Top", topic);
    if (envelope != nullptr && !envelope->userData.empty()) {
        wire::appendText(out, "Sud", envelope->userData);
    }
    if (envelope != nullptr && envelope->retained) {
        wire::appendValue(out, "Ret", true);
    }
    if (envelope != nullptr && envelope->nextLevel != 0) {
        wire::appendValue(out, "Pub", envelope->nextLevel);
    }
    header.endFolder(publicationFolder);
}

/// Writes the psc folder that makes a queued subscriber's copy a Publish command. `folders` are the publication's own.
void appendCommandFolder(wire::Rfh2Writer& header, std::string& out, std::string_view topic, const Envelope& envelope,
                         wire::Folders folders) {
    // `Stream/#` matches `Stream` too, which is shorter than its prefix.
    const auto from = [topic](std::size_t start) { return topic.substr(std::min(start, topic.size())); };
    header.beginFolder(commandFolder);
    wire::appendText(out, "Command", "Publish");
    wire::appendText(out, "Topic", from(envelope.streamLength + envelope.pointLength));
    if (envelope.pointLength > 0) {
        wire::appendText(out, "SubPoint", from(envelope.streamLength).substr(0, envelope.pointLength - 1U));
    }
    if (envelope.retained && envelope.informsIfRetained) {
        wire::appendText(out, "PubOpt", "IsRetainedPub");
    }
    while (const std::optional<std::string_view> folder = folders.next()) {
        wire::FolderReader reader(*folder);
        while (const std::optional<wire::Element> element =
                   reader.name() == commandFolder ? reader.next() : std::nullopt) {
            if (!isInstruction(element->name)) {
                wire::appendText(out, element->name, element->text());
            }
        }
    }
    header.endFolder(commandFolder);
}

/// The text of the RFH1 that makes a copy a Publish command, for a subscriber that has registered in that form.
std::string rfh1CommandFor(std::string_view topic, const Envelope& envelope, wire::Folders folders) {
    std::string text = wire::rfh1::publication(topic.substr(std::min<std::size_t>(envelope.streamLength, topic.size())),
                                               envelope.userData, envelope.retained && envelope.informsIfRetained);
    while (const std::optional<std::string_view> folder = folders.next()) {
        wire::FolderReader reader(*folder);
        while (const std::optional<wire::Element> element =
                   reader.name() == commandFolder ? reader.next() : std::nullopt) {
            if (!isInstruction(element->name)) {
                text += ' ' + wire::rfh1::nameOfElement(element->name) + ' ' + wire::rfh1::quoted(element->text());
            }
        }
    }
    return text;
}

/// The RFH1 goes in front of any RFH2, which such a subscriber may not understand.
void renderAsRfh1Command(Outgoing& message, const Envelope& envelope, PropertyForm form, wire::MessageParts parts) {
    const std::string text = rfh1CommandFor(message.content.topic(), envelope, parts.folders);
    std::string rfh2;
    wire::Rfh2Writer header(rfh2, wire::ByteOrder::Big,
                            {.encoding = parts.encoding, .ccsid = parts.ccsid, .format = parts.format});
    while (const std::optional<std::string_view> folder = parts.folders.next()) {
        if (form != PropertyForm::Stripped && wire::FolderReader(*folder).name() != commandFolder) {
            header.addFolder(*folder);
            parts.format = wire::format::rfh2;
            parts.encoding = wire::bigEndianEncoding;
            parts.ccsid = wire::utf8;
        }
    }
    message.head = wire::rfh1::prepend(parts, text) + (rfh2.size() > sizeof(wire::Rfh2Header) ? rfh2 : "");
    message.descriptor.format = parts.format;
    message.descriptor.encoding = parts.encoding;
    message.descriptor.ccsid = parts.ccsid;
    message.rest = parts.body;
}

/// Changes `message` only once nothing more can throw.
void rewriteProperties(Outgoing& message, const Entry& entry, PropertyForm form) {
    wire::Descriptor& descriptor = message.descriptor;
    wire::MessageParts parts = wire::takeApart(descriptor, message.rest);
    if (parts.deadLetter) {
        return;
    }
    if (entry.envelope && entry.envelope->properties == PublicationProperties::AsRfh1Command &&
        form != PropertyForm::JmsRfh2) {
        return renderAsRfh1Command(message, *entry.envelope, form, parts);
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
        const bool isCommand = entry.envelope && entry.envelope->isCommand();
        if (isCommand) {
            appendCommandFolder(header, head, message.content.topic(), *entry.envelope, parts.folders);
        }
        while (const std::optional<std::string_view> folder = parts.folders.next()) {
            const std::string_view name = wire::FolderReader(*folder).name();
            if (name != publicationFolder && !(isCommand && name == commandFolder)) {
                header.addFolder(*folder);
            }
        }
        appendPublicationFolder(header, head, message.content.topic(), entry.envelope.get());
        descriptor.format = wire::format::rfh2;
        descriptor.encoding = wire::bigEndianEncoding;
        descriptor.ccsid = wire::utf8;
        message.head = std::move(head) + rfh1;
        message.rest = parts.body;
    }
}

} // namespace

bool isInstruction(std::string_view element) {
    constexpr std::array<std::string_view, 13> instructions{
        "Command", "Topic",    "RegOpt", "PubOpt",  "DelOpt",      "StreamName", "SubPoint",
        "QName",   "QMgrName", "Filter", "SubName", "SubIdentity", "SubUserData"};
    return std::ranges::count(instructions, element) > 0;
}

wire::Descriptor descriptorOf(const Entry& entry, const Content& content, Millis now) {
    wire::Descriptor descriptor = content.descriptor();
    descriptor.priority = entry.priority;
    descriptor.backoutCount = entry.backouts;
    if (const Millis expiresAt = entry.message->expiresAt; expiresAt != 0) {
        descriptor.expiry = static_cast<std::int32_t>(
            std::clamp<Millis>((expiresAt - now + 99) / 100, 1, std::numeric_limits<std::int32_t>::max()));
    }
    if (const Envelope* envelope = entry.envelope.get()) {
        if (!envelope->messageId.isZero()) {
            descriptor.messageId = envelope->messageId;
        }
        if (!envelope->correlationId.isZero()) {
            descriptor.correlationId = envelope->correlationId;
        }
        if (!envelope->applicationIdentity.empty()) {
            descriptor.applicationIdentity = envelope->applicationIdentity;
        }
        if (!envelope->accountingToken.empty()) {
            descriptor.accountingToken = wire::Octets<32>::from(envelope->accountingToken);
        }
    }
    return descriptor;
}

Outgoing render(const Entry& entry, Content content, PropertyForm form, Millis now) {
    const std::string_view data = content.data();
    Outgoing message{descriptorOf(entry, content, now), std::move(content), {}, data, entry.message};
    static constexpr wire::Chars<8> rfh2 = wire::format::rfh2;
    const bool passesUntouched = form == PropertyForm::JmsRfh2 && !entry.envelope && message.descriptor.format == rfh2;
    if (form == PropertyForm::Stripped || (!passesUntouched && !message.content.topic().empty())) {
        try {
            rewriteProperties(message, entry, form);
        } catch (const wire::WireError&) {
            // The reader gets a message with a malformed header as it was put.
        }
    }
    return message;
}

} // namespace orchard::core
