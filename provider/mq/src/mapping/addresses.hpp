#pragma once

#include <api/destination_data.hpp>

#include <unordered_map>

/// Destinations as messages name them.
namespace orchard::mq {

/// Orchard's own RFH2 folder. Its elements Dst and Rto say that the destination or the reply destination is temporary.
/// Its element Abs says that a reply topic has no anchor.
constexpr std::string_view temporaryFolder = "orchardtmp";

/// What that folder says of a URI. A marked topic has the anchor that its URI names, or none. An unmarked one gets the
/// anchor of the factory that sends to it, because IBM's client never writes its own into the URI.
enum class UriMark { None, Temporary, Absolute };

/// The URI for JMSReplyTo. A topic carries the anchor that it has for the sender.
std::string replyUri(const jms::Destination& replyTo, const std::string& factoryAnchor);
/// The mark that goes with that URI.
UriMark replyMark(const jms::Destination& replyTo, const std::string& factoryAnchor);

/// The queue that a descriptor names for replies.
jms::Destination replyQueue(std::string_view name, std::string_view queueManager, bool withoutRfh2);

/// A topic by its whole string, which no factory's anchor changes.
jms::Destination absoluteTopic(std::string topicString);

/// Parses URIs, and remembers a bounded number of them.
class DestinationCache {
public:
    /// Empty for text that names no destination. The result lasts until the next call.
    const std::optional<jms::Destination>& find(const std::string& uri, UriMark mark);

private:
    struct Entry {
        UriMark mark = UriMark::None;
        std::optional<jms::Destination> destination;
    };

    std::unordered_map<std::string, Entry> entries_;
};

} // namespace orchard::mq
