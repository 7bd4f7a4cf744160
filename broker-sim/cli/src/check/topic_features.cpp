#include "check/features.hpp"

#include <wire/reason.hpp>

namespace orchard::cli {
namespace {

void checkPublication(Probe& probe) {
    const jms::Session session = probe.session();
    const jms::MessageConsumer consumer = session.createConsumer(probe.topic());
    probe.send(session, probe.topic(), {"one", "two"});
    expectText(consumer, "one");
    expectText(consumer, "two");
    expectNothing(consumer);
}

/// The messages take more than one window of credit.
void checkReadAhead(Probe& probe) {
    jms::Topic topic = probe.topic();
    topic.setProperty("READAHEADALLOWED", true);
    const jms::Session session = probe.session();
    const jms::MessageConsumer consumer = session.createConsumer(topic);
    const auto textOf = [](int number) { return std::to_string(number) + std::string(10'000, 'x'); };
    constexpr int count = 30;
    for (int number = 0; number < count; ++number) {
        probe.send(session, topic, {textOf(number).c_str()},
                   number == count / 2 ? jms::DeliveryMode::Persistent : jms::DeliveryMode::NonPersistent);
    }
    for (int number = 0; number < count; ++number) {
        expectText(consumer, textOf(number));
    }
}

void checkNoLocal(Probe& probe) {
    const jms::Session other = probe.session(jms::SessionMode::AutoAcknowledge, {{"CLIENTID", ""}});
    const jms::Session session = probe.session();
    const jms::MessageConsumer consumer = session.createConsumer(probe.topic(), "", true);
    probe.send(session, probe.topic(), {"own"});
    probe.send(other, probe.topic(), {"one"});
    expectText(consumer, "one");
}

void checkDurable(Probe& probe) {
    const jms::Session session = probe.session(jms::SessionMode::AutoAcknowledge, {{"CLONESUP", "DISABLED"}});
    probe.subscribe(session).close();
    probe.send(session, probe.topic(), {"one"});
    expectText(probe.subscribe(session), "one");
}

void checkRefusedChange(Probe& probe) {
    const jms::Session session = probe.session();
    probe.subscribe(session, {.selector = "JMSPriority = 4"}).close();
    probe.send(session, probe.topic(), {"one"});
    try {
        probe.subscribe(session, {.selector = "JMSPriority = 5"});
        expect(false, "another selector was accepted");
    } catch (const jms::JMSException& error) {
        error.reason() == static_cast<int>(wire::Reason::SelectorNotAlterable) ? void() : throw;
    }
    expectText(probe.subscribe(session, {.selector = "JMSPriority = 4"}), "one");
}

void checkSharing(Probe& probe, const jms::SubscriptionOptions& options) {
    const jms::Session first = probe.session();
    const std::array consumers{probe.subscribe(first, options), probe.subscribe(probe.session(), options)};
    probe.send(first, probe.topic(), {"one", "two"});
    expectText(consumers[0], "one");
    expectText(consumers[1], "two");
    expectNothing(consumers[0]);
}

void checkTemporaryTopic(Probe& probe) {
    const jms::Session session = probe.session();
    const jms::TemporaryTopic topic = session.createTemporaryTopic();
    const jms::MessageConsumer consumer = session.createConsumer(topic);
    probe.send(session, topic, {"one"});
    expectText(consumer, "one");
}

constexpr std::array onTopic = std::to_array<Feature>({
    {"publish and subscribe", checkPublication},
    {"read ahead", checkReadAhead},
    {"noLocal", checkNoLocal},
    {"durable subscription", checkDurable},
    {"refused change", checkRefusedChange},
    {"cloned subscription", [](Probe& probe) { checkSharing(probe, {}); }},
    {"shared subscription", [](Probe& probe) { checkSharing(probe, {.shared = true}); }},
    {"temporary topic", checkTemporaryTopic},
});

} // namespace

std::span<const Feature> topicFeatures() {
    return onTopic;
}

} // namespace orchard::cli
