#pragma once

#include <orchard/jms.hpp>
#include <support/broker_process.hpp>

#include <memory>

namespace orchard::cli {
class MqscClient;
}

namespace orchard::test {

using Texts = std::vector<std::string>;

/// One queue manager of a network: a process with its own store. Failures throw std::runtime_error.
class Node {
public:
    explicit Node(std::string queueManager, std::string program = {});
    ~Node();

    const std::string name;
    BrokerProcess process;

    void restart();
    std::string log() { return process.process().err(); }
    [[nodiscard]] bool logs(std::string_view text) { return process.process().waitForErr(text); }

    /// Each must succeed.
    void run(const Texts& commands);
    /// The text of the reply, whether it succeeds or not.
    std::string ask(const std::string& command);
    /// That heading of each thing that the command displays, sorted and joined by blanks.
    std::string column(const std::string& command, std::string_view heading);
    /// Wait until the column is, or holds, this text.
    void await(const std::string& command, std::string_view heading, const std::string& value);
    void awaitPart(const std::string& command, std::string_view heading, const std::string& part);
    /// Waits until its proxy subscriptions are for just these queue managers, one name for each.
    void awaitProxies(const std::string& managers);

    /// Started.
    jms::Session session(jms::SessionMode mode = jms::SessionMode::AutoAcknowledge) const;
    jms::MessageConsumer subscribe(const std::string& topic, const jms::SubscriptionOptions& options = {}) const;
    /// Persistent, in one transaction.
    void send(const jms::Destination& destination, const Texts& bodies, const jms::PublishOptions& options = {}) const;
    void publish(const std::string& topic, const Texts& bodies, const jms::PublishOptions& options = {}) const {
        send(jms::Topic{topic}, bodies, options);
    }
    /// The next bodies on the queue, joined by blanks.
    std::string take(const std::string& queue, std::size_t count) const;

private:
    void awaitThat(const std::string& command, std::string_view heading, const std::string& text, bool isWhole);

    std::unique_ptr<cli::MqscClient> client_;
};

/// The next bodies, joined by blanks. One that does not come is "(none)".
std::string next(const jms::MessageConsumer& consumer, std::size_t count = 1);

std::string channelName(const Node& from, const Node& to);
/// Defines a transmission queue and both ends of a channel, and starts it. A port other than 0 stands in for `to`'s.
void addChannel(Node& from, Node& to, const std::string& senderAttributes = {}, std::uint16_t port = 0);
/// The same both ways, and then waits until the parent has accepted the child.
void adopt(Node& parent, Node& child);

} // namespace orchard::test
