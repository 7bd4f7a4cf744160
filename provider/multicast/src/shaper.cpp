#include "multicast/shaper.hpp"

#include <wire/folder.hpp>

#include <utility>

namespace orchard::multicast {
namespace {

using wire::extension::Propagation;

constexpr std::int32_t jmsDefaultPriority = 4;

/// What travels of the folders without MCPROP(ALL). An empty element stands for the whole folder.
struct Kept {
    std::string_view folder;
    std::string_view element;
    /// The most restrictive setting that keeps it.
    Propagation upTo;
};

constexpr std::array<Kept, 6> keptParts{{{"mcd", "Msd", Propagation::None},
                                         {"mcd", "msgbody", Propagation::None},
                                         {"usr", "", Propagation::User},
                                         {"jms", "Rto", Propagation::Reply},
                                         {"jms", "Cid", Propagation::Reply},
                                         {"orchardtmp", "", Propagation::Reply}}};

} // namespace

Publication Shaper::shape(const Publication& message, bool renumbered) {
    if (propagation_ == Propagation::All && ccsid_ == 0 && encoding_ == 0) {
        return message;
    }
    wire::MessageParts parts = wire::takeApart(message.descriptor, message.header);
    if (parts.deadLetter) { // To a subscriber all of it is the body.
        return message;
    }
    parts.body = message.body;
    if (parts.format.view() == wire::format::text) {
        convertText(parts);
    } else if (renumbered) {
        parts.encoding = encoding_;
    }
    keepOfDescriptor(message.descriptor);
    header_.clear();
    if (parts.hasRfh2) {
        wire::Rfh2Writer writer(header_, wire::ByteOrder::Big,
                                {.encoding = parts.encoding, .ccsid = parts.ccsid, .format = parts.format});
        while (const std::optional<std::string_view> folder = parts.folders.next()) {
            keepOfFolder(writer, *folder);
        }
    }
    descriptor_.format = parts.hasRfh2 ? wire::format::rfh2 : parts.format;
    descriptor_.encoding = parts.hasRfh2 ? wire::bigEndianEncoding : parts.encoding;
    descriptor_.ccsid = parts.hasRfh2 ? wire::utf8 : parts.ccsid;
    return {descriptor_, message.topic, message.origin, header_, parts.body};
}

void Shaper::convertText(wire::MessageParts& parts) {
    const std::int32_t from = parts.ccsid != 0 ? parts.ccsid : wire::utf8;
    const std::int32_t to = ccsid_ != 0 ? ccsid_ : from;
    const std::int32_t encoding = encoding_ != 0 ? encoding_ : parts.encoding;
    if (to != from || (encoding != parts.encoding && from != wire::utf8)) {
        transcoder_.toUtf8(parts.body, from, parts.encoding, unicode_);
        transcoder_.fromUtf8(unicode_, to, encoding, converted_);
        parts.body = converted_;
    }
    parts.ccsid = to;
    parts.encoding = encoding;
}

void Shaper::keepOfDescriptor(const wire::Descriptor& whole) {
    if (propagation_ == Propagation::All) {
        descriptor_ = whole;
        return;
    }
    descriptor_ = {.expiry = whole.expiry, .priority = jmsDefaultPriority, .persistence = wire::persistence::no};
    if (propagation_ == Propagation::Reply) {
        descriptor_.type = whole.type;
        descriptor_.messageId = whole.messageId;
        descriptor_.correlationId = whole.correlationId;
        descriptor_.replyToQueue = whole.replyToQueue;
        descriptor_.replyToQueueManager = whole.replyToQueueManager;
    }
}

void Shaper::keepOfFolder(wire::Rfh2Writer& writer, std::string_view folder) {
    wire::FolderReader reader(folder);
    const auto keeps = [&](std::string_view element) {
        return std::ranges::any_of(keptParts, [&](const Kept& kept) {
            return kept.folder == reader.name() && kept.element == element && propagation_ <= kept.upTo;
        });
    };
    if (propagation_ == Propagation::All || keeps("")) {
        writer.addFolder(folder);
        return;
    }
    bool isBegun = false;
    while (const std::optional<wire::Element> element = reader.next()) {
        if (keeps(element->name)) {
            if (!std::exchange(isBegun, true)) {
                writer.beginFolder(reader.name());
            }
            wire::appendValue(header_, element->name, element->value());
        }
    }
    if (isBegun) {
        writer.endFolder(reader.name());
    }
}

} // namespace orchard::multicast
