#include "kit/kit.hpp"

using namespace kit;

namespace {

/// Logs "text" for a completion and "text!" for a failure.
jms::CompletionListener logged(Log& log) {
    return {[&log](const jms::Message& message) { log.add(label(message)); },
            [&log](const jms::Message& message, const jms::JMSException&) { log.add(label(message) + "!"); }};
}

} // namespace

class SendingTest : public QObject {
    Q_OBJECT

    Provider provider_;

private slots:
    void j097_higherPrioritiesOvertakeWaitingMessages() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        for (const int priority : {0, 4, 9, 5}) {
            producer.send(jms::TextMessage{std::to_string(priority)}, DeliveryMode::Persistent, priority, 0s);
        }
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        QCOMPARE(sorted(next(consumer, 2)), "5 9");
        QCOMPARE(sorted(drain(consumer)), "0 4");
    }

    void j098_aBadPriorityOrModeIsRefused() {
        const jms::Queue queue = provider_.queue();
        const jms::MessageProducer producer = Client{provider_.factory()}.session.createProducer(queue);
        for (const int priority : {-1, 10}) {
            VERIFY_THROWS(JMSException, producer.setPriority(priority));
            VERIFY_THROWS(JMSException, producer.send(jms::TextMessage{"a"}, DeliveryMode::Persistent, priority, 0s));
        }
        VERIFY_THROWS(JMSException, producer.setDeliveryMode(DeliveryMode{7}));
        VERIFY_THROWS(JMSException, producer.send(jms::TextMessage{"a"}, DeliveryMode{7}, 4, 0s));
        QCOMPARE(producer.getPriority(), 4);
        QCOMPARE(drain(provider_.factory(), queue), "");
    }

    void j099_expirationCountsFromTheSend() {
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory(), SessionMode::Transacted};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        const jms::Timestamp before = now();
        producer.send(jms::Message{}, DeliveryMode::Persistent, 4, 1h);
        const jms::Timestamp after = now();
        producer.send(jms::Message{}, DeliveryMode::Persistent, 4, 0s);
        awaitTime(after + 20ms);
        client.session.commit();
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        const jms::Timestamp expiration = take(consumer).getJMSExpiration();
        QVERIFY(before + 1h <= expiration && expiration <= after + 1h);
        QVERIFY(take(consumer).getJMSExpiration() == jms::Timestamp{});
    }

    void j100_expiredMessagesAreDropped() {
        const jms::Queue queue = provider_.queue();
        const jms::Topic topic = provider_.topic();
        const Client client{provider_.factoryWithClientId("j100")};
        client.session.createDurableConsumer(topic, "s").close();
        const jms::MessageConsumer open = client.session.createConsumer(topic);
        for (const jms::Destination& destination : std::vector<jms::Destination>{queue, topic}) {
            const jms::MessageProducer producer = client.session.createProducer(destination);
            producer.send(jms::TextMessage{"brief"}, DeliveryMode::Persistent, 4, moment);
            producer.send(jms::TextMessage{"lasting"}, DeliveryMode::Persistent, 4, 1h);
        }
        awaitTime(now() + 2 * moment);
        QCOMPARE(drain(client.session.createConsumer(queue)), "lasting");
        QCOMPARE(drain(client.session.createDurableConsumer(topic, "s")), "lasting");
        QCOMPARE(drain(open), "lasting");
    }

    void j101_theDeliveryTimeCountsFromTheSend() {
        for (const std::chrono::milliseconds delay : {0ms, 50ms}) {
            const jms::Queue queue = provider_.queue();
            const Client client{provider_.factory(), SessionMode::Transacted};
            const jms::MessageProducer producer = client.session.createProducer(queue);
            producer.setDeliveryDelay(delay);
            const jms::Timestamp before = now();
            producer.send(jms::Message{});
            const jms::Timestamp after = now();
            awaitTime(after + 20ms);
            client.session.commit();
            const jms::Timestamp due = take(client.session.createConsumer(queue)).getJMSDeliveryTime();
            QVERIFY(before + delay <= due && due <= after + delay);
        }
    }

    void j102_noMessageComesBeforeItsDeliveryTime() {
        for (const jms::Destination& destination :
             std::vector<jms::Destination>{provider_.queue(), provider_.topic()}) {
            const Client client{provider_.factory()};
            const jms::MessageConsumer consumer = client.session.createConsumer(destination);
            const jms::MessageProducer producer = client.session.createProducer(destination);
            producer.setDeliveryDelay(1h);
            producer.send(jms::TextMessage{"late"});
            producer.setDeliveryDelay(3 * moment);
            producer.send(jms::TextMessage{"soon"});
            const jms::Message message = take(consumer);
            QVERIFY(now() >= message.getJMSDeliveryTime());
            QCOMPARE(label(message), "soon");
            QCOMPARE(drain(consumer), "");
        }
    }

    void j103_aDelayedPublicationGoesOnlyToSubscriptionsOfItsTime() {
        const jms::Topic topic = provider_.topic();
        const Client client{provider_.factory()};
        const jms::MessageConsumer early = client.session.createConsumer(topic);
        const jms::MessageProducer producer = client.session.createProducer(topic);
        producer.setDeliveryDelay(5 * moment);
        producer.send(jms::TextMessage{"a"});
        const jms::MessageConsumer late = client.session.createConsumer(topic);
        QCOMPARE(next(early), "a");
        QCOMPARE(drain(late), "");
    }

    void j104_completionMeansThatTheMessageIsSafe() {
        const jms::Queue queue = provider_.queue();
        Log log;
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        const jms::Session watcher = Client{provider_.factory()}.session;
        producer.send(jms::TextMessage{"a"}, {[&](jms::Message&) {
                          log.add(watcher.createBrowser(queue).getEnumeration().hasMoreElements() ? "there" : "absent");
                      }});
        QCOMPARE(log.await(1), "there");
        provider_.restart();
        QCOMPARE(drain(provider_.factory(), queue), "a");
    }

    void j105_aFailureIsThrownOrCalledBackButNotBoth() {
        Log log;
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer(provider_.queue());
        VERIFY_THROWS(IllegalArgumentException, producer.send(jms::TextMessage{"a"}, jms::CompletionListener{}));
        VERIFY_THROWS(JMSException,
                      producer.send(jms::TextMessage{"b"}, DeliveryMode::Persistent, 10, 0s, logged(log)));
        const jms::MessageProducer refused = client.session.createProducer(provider_.fullQueue());
        refused.send(jms::TextMessage{"c"}, logged(log));
        client.session.close();
        QCOMPARE(log.entries(), "c!");
    }

    void j106_callbacksComeInOrderOneAtATimeOnAnotherThread() {
        Log log;
        Overlap overlap;
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer();
        const std::vector<jms::Destination> destinations{provider_.queue(), provider_.topic()};
        const jms::CompletionListener listener{[&, sender = std::this_thread::get_id()](const jms::Message& message) {
            overlap.pass();
            log.add(std::this_thread::get_id() == sender ? "sender" : label(message));
        }};
        for (std::size_t number = 0; number < 50; ++number) {
            const DeliveryMode mode = number % 3 == 0 ? DeliveryMode::Persistent : DeliveryMode::NonPersistent;
            producer.send(destinations[number % 2], jms::TextMessage{std::to_string(number)}, mode, 4, 0s, listener);
        }
        QCOMPARE(log.await(50), numbers(50));
        QVERIFY(!overlap.happened());
    }

    void j107_synchronousAndAsynchronousSendsKeepTheirOrder() {
        const jms::Queue queue = provider_.queue();
        Log log;
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        for (int number = 0; number < 50; ++number) {
            jms::TextMessage message{std::to_string(number)};
            number % 5 == 2 ? producer.send(message) : producer.send(message, logged(log));
        }
        QCOMPARE(next(client.session.createConsumer(queue), 50), numbers(50));
    }

    void j108_closeCommitAndRollbackWaitForCallbacks() {
        for (const std::string_view call : {"producer", "session", "connection", "commit", "rollback"}) {
            Log log;
            Gate release;
            const Client client{provider_.factory(), SessionMode::Transacted};
            const jms::MessageProducer producer = client.session.createProducer(provider_.queue());
            producer.send(jms::Message{}, {[&](jms::Message&) {
                              release.await();
                              log.add("completed");
                          }});
            Task waiting{[&] {
                call == "producer"     ? producer.close()
                : call == "session"    ? client.session.close()
                : call == "connection" ? client.connection.close()
                : call == "commit"     ? client.session.commit()
                                       : client.session.rollback();
                log.add("returned");
            }};
            const bool returnedEarly = waiting.finishes(moment);
            release.open();
            QVERIFY2(!returnedEarly, call.data());
            QCOMPARE(log.await(2), "completed returned");
        }
    }

    void j109_aCallbackCannotCloseCommitOrRollBack() {
        const jms::Queue queue = provider_.queue();
        Log log;
        const Client client{provider_.factory(), SessionMode::Transacted};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        producer.send(jms::TextMessage{"a"}, {[&](jms::Message&) {
                          log.add(attempt([&] { producer.close(); }));
                          log.add(attempt([&] { client.session.close(); }));
                          log.add(attempt([&] { client.connection.close(); }));
                          log.add(attempt([&] { client.session.commit(); }));
                          log.add(attempt([&] { client.session.rollback(); }));
                      }});
        QCOMPARE(log.await(5), "refused refused refused refused refused");
        client.session.commit();
        QCOMPARE(drain(provider_.factory(), queue), "a");
    }

    void j110_theCallbacksMessageHasItsHeadersAndIsReadable() {
        const jms::Queue queue = provider_.queue();
        jms::Message completed;
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer(queue);
        jms::BytesMessage message;
        message.writeInt(7);
        producer.send(message, DeliveryMode::Persistent, 8, 1h, {[&](const jms::Message& sent) { completed = sent; }});
        producer.close();
        const jms::Message got = take(client.session.createConsumer(queue));
        QVERIFY(completed.getJMSMessageID() == got.getJMSMessageID());
        QVERIFY(completed.getJMSTimestamp() == got.getJMSTimestamp());
        QVERIFY(completed.getJMSExpiration() == got.getJMSExpiration());
        QVERIFY(completed.getJMSDestination() == queue);
        QCOMPARE(completed.getJMSPriority(), 8);
        QCOMPARE(completed.as<jms::BytesMessage>().readInt(), 7);
    }
};

QTEST_GUILESS_MAIN(SendingTest)
#include "sending_test.moc"
