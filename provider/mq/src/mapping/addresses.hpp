#pragma once

#include <api/destination_data.hpp>

#include <unordered_map>

/// Destinations as messages name them.
namespace orchard::mq {

/// Orchard's own folder. It marks the destinations that are temporary, with an element named as in the jms folder.
constexpr std::string_view temporaryFolder = "orchardtmp";

/// The URI for JMSReplyTo. A topic carries the anchor that it has for the sender.
std::string replyUri(const jms::Destination& replyTo, const std::string& factoryAnchor);

/// The queue that a descriptor names for replies.
jms::Destination replyQueue(std::string_view name, std::string_view queueManager, bool withoutRfh2);

/// A topic by its whole string, which no factory's anchor changes.
jms::Destination absoluteTopic(std::string topicString);

/// Parses URIs, and remembers a bounded number of them.
class AddressBook {
public:
    /// With `pinsAnchor`, a topic that names no anchor is given the default one, so that no factory's applies.
    explicit AddressBook(bool pinsAnchor) : pinsAnchor_{pinsAnchor} {}

    /// Empty for text that names no destination. The result lasts until the next call.
    const std::optional<jms::Destination>& find(const std::string& uri, bool markedTemporary);

private:
    struct Entry {
        bool markedTemporary = false;
        std::optional<jms::Destination> destination;
    };

    bool pinsAnchor_;
    std::unordered_map<std::string, Entry> entries_;
};

} // namespace orchard::mq
