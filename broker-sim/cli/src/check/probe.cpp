#include "check/probe.hpp"

#include <fmt/core.h>

#include <random>

namespace orchard::cli {
namespace {

constexpr const char* probeSubscription = "check";

/// 48 hex digits, as many as a correlation id has.
std::string randomId() {
    std::random_device source;
    std::string digits;
    while (digits.size() < 48) {
        digits += fmt::format("{:08x}", source());
    }
    return digits;
}

} // namespace

Probe::Probe(jms::ConnectionFactory factory, jms::Queue queue, const std::optional<jms::Topic>& parent)
    : id_{randomId()}, factory_{std::move(factory)}, queue_{std::move(queue)} {
    const std::string name = "orchard-check-" + id_.substr(0, 16);
    factory_.setProperty("CLIENTID", name);
    factory_.setProperty("CLONESUP", "ENABLED");
    factory_.setProperty("SUBCHANGE", "IFEMPTY");
    factory_.setProperty("SENDTIMEOUT", static_cast<int>(patience.count()));
    if (parent) {
        topic_ = parent;
        topic_->setProperty("TOPIC", parent->getTopicName() + "/" + name);
    }
}

std::string Probe::selector() const {
    return "JMSCorrelationID = 'ID:" + id_ + "'";
}

jms::Session Probe::session(jms::SessionMode mode, Properties properties) {
    jms::ConnectionFactory factory = factory_;
    for (const auto& [name, value] : properties) {
        factory.setProperty(name, value);
    }
    const jms::Connection& connection = connections_.emplace_back(factory.createConnection());
    connection.start();
    return connection.createSession(mode);
}

jms::MessageConsumer Probe::consumer(const jms::Session& session) const {
    return session.createConsumer(queue_, selector());
}

jms::MessageConsumer Probe::subscribe(const jms::Session& session, jms::SubscriptionOptions options) {
    options.name = probeSubscription;
    options.durable = hasSubscribed_ = true;
    return session.subscribe(topic(), options);
}

jms::Message Probe::marked(jms::Message message) const {
    message.setJMSCorrelationID("ID:" + id_);
    return message;
}

void Probe::send(const jms::MessageProducer& producer, jms::Message message, jms::DeliveryMode mode) const {
    producer.send(marked(std::move(message)), mode, jms::Message::defaultPriority, timeToLive);
}

void Probe::send(const jms::Session& session, const jms::Destination& destination,
                 std::initializer_list<const char*> texts, jms::DeliveryMode mode) const {
    const jms::MessageProducer producer = session.createProducer(destination);
    for (const char* text : texts) {
        send(producer, jms::TextMessage{text}, mode);
    }
    producer.close();
}

void Probe::cleanUp() {
    for (const jms::Connection& connection : std::exchange(connections_, {})) {
        connection.close();
    }
    const jms::Session own = session();
    for (const jms::MessageConsumer rest = consumer(own); rest.receiveNoWait();) {
    }
    try {
        hasSubscribed_ ? own.unsubscribe(probeSubscription) : void();
    } catch (const jms::InvalidDestinationException&) { // It was never made, or the check has removed it.
    }
    lastConnection().close();
}

void expect(bool holds, const std::string& otherwise) {
    if (!holds) {
        throw std::runtime_error{otherwise};
    }
}

jms::Message expectMessage(const jms::MessageConsumer& consumer) {
    const std::optional<jms::Message> message = consumer.receive(Probe::patience);
    expect(message.has_value(), fmt::format("no message came within {} s", Probe::patience.count()));
    return *message;
}

jms::Message expectText(const jms::MessageConsumer& consumer, const std::string& text) {
    const jms::Message message = expectMessage(consumer);
    expect(message.getBody<std::string>() == text, "a message came changed, or out of turn");
    return message;
}

void expectNothing(const jms::MessageConsumer& consumer) {
    expect(!consumer.receiveNoWait(), "a message came that should not have");
}

} // namespace orchard::cli
