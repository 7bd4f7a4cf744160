#include "check/features.hpp"

#include <future>

namespace orchard::cli {
namespace {

using namespace std::chrono_literals;
using jms::DeliveryMode;
using jms::SessionMode;

void checkSendAndReceive(Probe& probe, SessionMode sessionMode, DeliveryMode mode, Probe::Properties properties = {}) {
    const jms::Session session = probe.session(sessionMode, properties);
    probe.send(session, probe.queue(), {"one", "Äpfel"}, mode);
    const jms::MessageConsumer consumer = probe.consumer(session);
    expect(expectText(consumer, "one").getJMSDeliveryMode() == mode, "the delivery mode has changed");
    expectText(consumer, "Äpfel");
    expectNothing(consumer);
}

void checkLongMessage(Probe& probe) {
    const jms::Session session = probe.session();
    const std::string text(100'000, 'x');
    probe.send(session, probe.queue(), {text.c_str()});
    expectText(probe.consumer(session), text);
}

void checkSelector(Probe& probe) {
    const jms::Session session = probe.session();
    const jms::MessageProducer producer = session.createProducer(probe.queue());
    // The id is in a property too, which every queue manager's selectors can see.
    const std::string id = probe.marked({}).getJMSCorrelationID().value();
    for (const int number : {1, 2}) {
        jms::MapMessage message;
        message.setInt("number", number);
        message.setIntProperty("number", number);
        message.setStringProperty("orchardCheck", id);
        probe.send(producer, message);
    }
    const jms::MessageConsumer consumer =
        session.createConsumer(probe.queue(), "number > 1 AND orchardCheck = '" + id + "'");
    expect(expectMessage(consumer).as<jms::MapMessage>().getInt("number") == 2, "the wrong message was chosen");
    expectNothing(consumer);
}

void checkBrowser(Probe& probe) {
    const jms::Session session = probe.session();
    probe.send(session, probe.queue(), {"one", "two"});
    std::string seen;
    for (const jms::Message& message : session.createBrowser(probe.queue(), probe.selector())) {
        seen += message.getBody<std::string>();
    }
    expect(seen == "onetwo", "the browser did not show both messages in order");
    expectText(probe.consumer(session), "one");
}

void checkWaiting(Probe& probe) {
    const jms::MessageConsumer consumer = probe.consumer(probe.session());
    expect(!consumer.receive(200ms), "a message came that should not have");
    const jms::Session sending = probe.session();
    auto waiting = std::async(std::launch::async, [&] { expectText(consumer, "one"); });
    waiting.wait_for(100ms);
    probe.send(sending, probe.queue(), {"one"});
    waiting.get();
}

/// It rolls back only what it has sent, since BOTHRESH could move a message that it had received to another queue.
void checkTransaction(Probe& probe) {
    const jms::Session session = probe.session(SessionMode::Transacted);
    probe.send(session, probe.queue(), {"undone"});
    session.rollback();
    probe.send(session, probe.queue(), {"one"});
    session.commit();
    expectText(probe.consumer(session), "one");
    session.commit();
    session.close();
    expectNothing(probe.consumer(probe.session()));
}

void checkAcknowledge(Probe& probe) {
    const jms::Session session = probe.session(SessionMode::ClientAcknowledge);
    probe.send(session, probe.queue(), {"one"});
    expectText(probe.consumer(session), "one").acknowledge();
    session.close();
    expectNothing(probe.consumer(probe.session()));
}

void checkListeners(Probe& probe) {
    const jms::Session sending = probe.session();
    const jms::Session session = probe.session();
    const auto last = std::make_shared<std::promise<std::string>>();
    const auto heard = std::make_shared<std::string>();
    probe.lastConnection().stop();
    const std::array consumers{probe.consumer(session), probe.consumer(session)};
    for (const jms::MessageConsumer& consumer : consumers) {
        consumer.setMessageListener([=](const jms::Message& message) {
            if (heard->append(message.getBody<std::string>()).size() == 3) {
                last->set_value(*heard);
            }
        });
    }
    for (const char* text : {"a", "b", "c"}) {
        probe.lastConnection().stop();
        probe.lastConnection().start();
        probe.send(sending, probe.queue(), {text});
    }
    std::future<std::string> all = last->get_future();
    expect(all.wait_for(Probe::patience) == std::future_status::ready, "the listeners did not get all the messages");
    expect(all.get() == "abc", "a message came twice, or out of turn");
}

void checkAsynchronousPut(Probe& probe) {
    jms::Queue queue = probe.queue();
    queue.setProperty("PUTASYNCALLOWED", true);
    const jms::Session session = probe.session();
    const jms::MessageConsumer consumer = probe.consumer(session);
    probe.send(session, queue, {"one"}, DeliveryMode::NonPersistent);
    expectText(consumer, "one");
    const jms::Session transacted = probe.session(SessionMode::Transacted);
    probe.send(transacted, queue, {"two"});
    transacted.commit();
    expectText(consumer, "two");
}

void checkAnonymousProducer(Probe& probe) {
    const jms::Session session = probe.session();
    session.createProducer().send(probe.queue(), probe.marked(jms::TextMessage{"one"}), DeliveryMode::Persistent,
                                  jms::Message::defaultPriority, Probe::timeToLive);
    expectText(probe.consumer(session), "one");
}

void checkDelay(Probe& probe) {
    const jms::Session session = probe.session();
    const jms::MessageProducer producer = session.createProducer(probe.queue());
    producer.setDeliveryDelay(1s);
    const auto began = std::chrono::steady_clock::now();
    probe.send(producer, jms::TextMessage{"one"});
    expectText(probe.consumer(session), "one");
    expect(std::chrono::steady_clock::now() - began > 500ms, "the message came too early");
}

void checkTemporaryQueue(Probe& probe) {
    const jms::Session session = probe.session(SessionMode::ClientAcknowledge);
    const jms::TemporaryQueue queue = session.createTemporaryQueue();
    probe.send(session, queue, {"one"});
    const jms::MessageConsumer consumer = session.createConsumer(queue);
    expectText(consumer, "one");
    session.recover();
    const jms::Message again = expectText(consumer, "one");
    expect(again.getJMSRedelivered(), "a message came again without its flag");
    again.acknowledge();
    consumer.close();
    queue.remove();
}

constexpr std::array onQueue = std::to_array<Feature>({
    {"persistent messages",
     [](Probe& probe) { checkSendAndReceive(probe, SessionMode::AutoAcknowledge, DeliveryMode::Persistent); }},
    {"non-persistent messages",
     [](Probe& probe) { checkSendAndReceive(probe, SessionMode::DupsOkAcknowledge, DeliveryMode::NonPersistent); }},
    {"long message", checkLongMessage},
    {"properties and selector", checkSelector},
    {"browser", checkBrowser},
    {"waiting for a message", checkWaiting},
    {"transaction", checkTransaction},
    {"client acknowledge", checkAcknowledge},
    {"listeners", checkListeners},
    {"asynchronous put", checkAsynchronousPut},
    {"anonymous producer", checkAnonymousProducer},
    {"delivery delay", checkDelay},
    {"temporary queue, recover", checkTemporaryQueue},
    {"reconnectable connection",
     [](Probe& probe) {
         checkSendAndReceive(probe, SessionMode::AutoAcknowledge, DeliveryMode::Persistent,
                             {{"CLIENTRECONNECTOPTIONS", "QMGR"}});
     }},
});

} // namespace

std::span<const Feature> queueFeatures() {
    return onQueue;
}

} // namespace orchard::cli
