#pragma once

#include <api/destination_data.hpp>

#include <unordered_map>

/// Destinations as messages name them.
namespace orchard::mq {

/// Orchard's own folder. It marks the destinations that are temporary, with an element named as in the jms folder.
/// The element Abs says that a plain reply topic has no anchor.
constexpr std::string_view temporaryFolder = "orchardtmp";

/// What that folder says of a URI. A topic that is marked has the anchor that its URI names, or else none.
/// One that is not takes the anchor of whoever sends to it, because IBM's client never names its factory's.
enum class Mark { None, Temporary, Absolute };

/// The URI for JMSReplyTo. A topic carries the anchor that it has for the sender.
std::string replyUri(const jms::Destination& replyTo, const std::string& factoryAnchor);
/// The mark that goes with that URI.
Mark replyMark(const jms::Destination& replyTo, const std::string& factoryAnchor);

/// The queue that a descriptor names for replies.
jms::Destination replyQueue(std::string_view name, std::string_view queueManager, bool withoutRfh2);

/// A topic by its whole string, which no factory's anchor changes.
jms::Destination absoluteTopic(std::string topicString);

/// Parses URIs, and remembers a bounded number of them.
class AddressBook {
public:
    /// Empty for text that names no destination. The result lasts until the next call.
    const std::optional<jms::Destination>& find(const std::string& uri, Mark mark);

private:
    struct Entry {
        Mark mark = Mark::None;
        std::optional<jms::Destination> destination;
    };

    std::unordered_map<std::string, Entry> entries_;
};

} // namespace orchard::mq
