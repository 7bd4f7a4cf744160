#pragma once

#include <api/destination_data.hpp>
#include <api/guarded.hpp>

#include <map>

namespace orchard::amqp {

/// The kind of a destination, by the numbers of the JMS mapping's annotations.
enum class NodeKind : std::int8_t { Queue = 0, Topic = 1, TemporaryQueue = 2, TemporaryTopic = 3 };

NodeKind kindOf(const jms::Destination& destination);
/// The same, as a link's capability.
std::string capabilityOf(NodeKind kind);
/// The topic string, with wildcards, of the address that a subscription has.
std::string patternOf(std::string address);

/// Turns one factory's destinations into a broker's addresses, and back. Safe from any thread.
///
/// The levels of a topic are joined by `.`, and `*` stands for one of them, as Artemis has it by default.
/// A character that would mean something else there is written as `%` and two hex digits.
class Addresses {
public:
    explicit Addresses(const api::Settings& factory);

    // These throw InvalidDestinationException if ANCHORS lacks the topic's anchor.

    /// Where to send. A topic's wildcards are plain characters here.
    std::string target(const jms::Destination& destination) const;
    /// Where to consume. Also throws for wildcards that have no counterpart.
    std::string source(const jms::Destination& destination, bool characterWildcards) const;
    /// A topic beneath the anchor of `reader` is named relative to that anchor, and any other by its whole string.
    jms::Destination destination(std::string_view address, NodeKind kind, const jms::Destination& reader) const;

    /// The broker names temporary queues, so one that is made again has a new address under its old name.
    void moveTemporary(const std::string& name, const std::string& address);
    void forgetTemporary(const std::string& name) { moved_.lock()->erase(name); }

private:
    /// Empty for none.
    std::string anchorString(const jms::Destination& topic) const;
    std::string topicString(const jms::Destination& topic) const;

    const api::Settings& factory_;
    const std::map<std::string, std::string> anchors_;
    /// The present addresses of temporary queues that were made again, by name.
    api::Guarded<std::map<std::string, std::string>> moved_;
};

} // namespace orchard::amqp
