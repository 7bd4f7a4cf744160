#include "core/messages/put.hpp"

#include "wire/folder.hpp"
#include "wire/rfh2.hpp"

#include <charconv>
#include <limits>

namespace orchard::core {
namespace {

/// What the folders say about routing, read without parsing the application's properties.
struct Routing {
    std::string group;
    /// These two are by the sender's wall clock.
    Millis deliverAt = 0;
    Millis expiresAt = 0;
    Millis delay = 0;
};

/// A sender's clock that is nearer to ours than this is taken to agree.
constexpr Millis clockTolerance = 200;

void readNumber(const wire::Element& element, Millis& number) {
    std::from_chars(element.rawText.data(), element.rawText.data() + element.rawText.size(), number);
    number = std::clamp<Millis>(number, 0, std::numeric_limits<Millis>::max() / 2); // Sums must not overflow.
}

Routing routingOf(const wire::Descriptor& descriptor, std::string_view data) {
    Routing routing;
    const bool readsJms = !descriptor.groupId.isZero() || descriptor.expiry > 0;
    try {
        wire::MessageParts parts = wire::takeApart(descriptor, data);
        while (const std::optional<std::string_view> folder = parts.folders.next()) {
            if (!folder->starts_with("<mqext>") && !(readsJms && folder->starts_with("<jms>"))) {
                continue;
            }
            wire::FolderReader reader(*folder);
            while (const std::optional<wire::Element> element = reader.next()) {
                if (element->name == "Gid") {
                    routing.group = element->text();
                } else if (element->name == "Exp") {
                    readNumber(*element, routing.expiresAt);
                } else if (element->name == "Dtm") {
                    readNumber(*element, routing.deliverAt);
                } else if (element->name == "Dly") {
                    readNumber(*element, routing.delay);
                }
            }
        }
    } catch (const wire::WireError&) {
        return {};
    }
    return routing;
}

Millis deliveryTimeOf(const Clock& clock, const Put& put, const Routing& routing) {
    if (put.delay > 0) {
        return clock.now + put.delay;
    }
    if (routing.deliverAt == 0) {
        return 0;
    }
    const Millis stated = routing.deliverAt - clock.wallLead;
    if (routing.delay == 0) {
        return stated;
    }
    // Orchard's client has only just sent it, so all of the delay lies ahead, whatever the clocks say. A message that
    // somebody else passes on may have done some of its waiting.
    const bool isFresh = put.sender != nullptr && put.sender->isOrchardClient();
    const Millis whole = clock.now + routing.delay;
    return std::clamp(stated, isFresh ? whole : 0, whole + clockTolerance);
}

/// A stored sender is one of these, and then the user's name.
constexpr char restricted = 'R', unrestricted = 'U';

} // namespace

void setKeys(Message& message, const wire::Descriptor& descriptor) {
    message.correlationKey = keyOf(descriptor.correlationId);
    message.messageKey = messageKeyOf(descriptor.messageId);
}

Entry makeEntry(const Clock& clock, MessagePool& messages, const Put& put, const Content& content) {
    const wire::Descriptor& descriptor = put.descriptor;
    const Routing routing = routingOf(descriptor, put.data);
    Entry entry{.message = messages.add(content),
                .deliverAt = deliveryTimeOf(clock, put, routing),
                .priority = static_cast<std::uint8_t>(descriptor.priority)};
    Message& message = *entry.message;
    message.persistent = descriptor.persistence == wire::persistence::yes;
    setKeys(message, descriptor);
    // Only the first of a message's segments has the folders.
    const bool isSegment = wire::has(descriptor.flags, wire::messageFlag::anySegment);
    message.groupKey = routing.group.empty() || isSegment ? keyOf(descriptor.groupId) : keyOf(routing.group);
    if (descriptor.expiry > 0) {
        // The descriptor counts in tenths of a second; JMS's own time is exact, if the sender's clock agrees.
        message.expiresAt = clock.now + Millis{descriptor.expiry} * 100;
        if (const Millis stated = routing.expiresAt - clock.wallLead;
            std::abs(message.expiresAt - stated) < clockTolerance) {
            message.expiresAt = stated;
        }
    }
    message.limitLife(put.longestLife, clock.now);
    if (put.sender == nullptr) {
        messages.hideUntilSynced(message); // It may tell of a change that is not yet on disk.
    }
    return entry;
}

wire::Descriptor ownDescriptor(Environment& env, const char* format) {
    wire::Descriptor descriptor;
    descriptor.format = format;
    descriptor.encoding = wire::littleEndianEncoding;
    descriptor.ccsid = wire::utf8;
    descriptor.persistence = wire::persistence::no;
    descriptor.priority = 0;
    descriptor.messageId = env.newId();
    descriptor.replyToQueueManager = env.name;
    descriptor.applicationType = queueManagerApplication;
    descriptor.application = env.name;
    descriptor.setPutTime(env.wallNow());
    return descriptor;
}

Millis longestLifeOf(const Definition& object) {
    return object.number(Attr::CAPEXPRY) * 100;
}

void noteSender(Entry& entry, const Principal& sender) {
    entry.editEnvelope().sender = (sender.isUnrestricted || sender.isSystem ? unrestricted : restricted) + sender.user;
}

Principal senderOf(const Entry& entry) {
    if (!entry.envelope || entry.envelope->sender.empty()) {
        return {.user = std::string(anonymousUser)};
    }
    const std::string& sender = entry.envelope->sender;
    return {.user = sender.substr(1), .isUnrestricted = sender.front() == unrestricted};
}

} // namespace orchard::core
