#pragma once

#include <orchard/jms.hpp>

#include <chrono>
#include <deque>
#include <optional>

namespace orchard::cli {

/// What one check of `orchard ping --check` works with. All that it sends is marked with an id of its own, and it reads
/// nothing else. A failed expectation throws std::runtime_error.
class Probe {
public:
    using Properties = std::initializer_list<std::pair<const char*, const char*>>;
    static constexpr std::chrono::seconds patience{5};

    Probe(jms::ConnectionFactory factory, jms::Queue queue, const std::optional<jms::Topic>& parent);

    const jms::Queue& queue() const { return queue_; }
    /// One level beneath the user's.
    const jms::Topic& topic() const { return topic_.value(); }
    /// Chooses this check's messages.
    std::string selector() const;

    /// On a new, started connection.
    jms::Session session(jms::SessionMode mode = jms::SessionMode::AutoAcknowledge, Properties properties = {});
    const jms::Connection& lastConnection() const { return connections_.back(); }
    jms::MessageConsumer consumer(const jms::Session& session) const;
    /// A durable subscription that cleanUp() removes.
    jms::MessageConsumer subscribe(const jms::Session& session, jms::SubscriptionOptions options = {});

    /// Marks it, and gives it a time to live, so that it goes even if the check is killed.
    void send(const jms::MessageProducer& producer, jms::Message message,
              jms::DeliveryMode mode = jms::DeliveryMode::Persistent) const;
    void send(const jms::Session& session, const jms::Destination& destination,
              std::initializer_list<const char*> texts, jms::DeliveryMode mode = jms::DeliveryMode::Persistent) const;
    jms::Message marked(jms::Message message) const;
    static constexpr std::chrono::minutes timeToLive{10};

    /// Closes its connections, and removes its messages and its subscription.
    void cleanUp();

private:
    const std::string id_;
    jms::ConnectionFactory factory_;
    const jms::Queue queue_;
    std::optional<jms::Topic> topic_;
    std::deque<jms::Connection> connections_;
    bool hasSubscribed_ = false;
};

void expect(bool holds, const std::string& otherwise);
jms::Message expectMessage(const jms::MessageConsumer& consumer);
jms::Message expectText(const jms::MessageConsumer& consumer, const std::string& text);
void expectNothing(const jms::MessageConsumer& consumer);

} // namespace orchard::cli
