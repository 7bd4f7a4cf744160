#include "kit/kit.hpp"

#include <orchard/broker.hpp>

using namespace kit;

class TimingTest : public QObject {
    Q_OBJECT

    orchard::EmbeddedBroker broker_;

    jms::Queue define(const std::string& name, const std::string& attributes = {}) {
        broker_.runMqsc("DEFINE QLOCAL(" + name + ") " + attributes);
        return jms::Queue{name};
    }

    bool depthBecomes(const jms::Queue& queue, int depth) {
        return QTest::qWaitFor(
            [&] {
                return broker_.runMqsc("DISPLAY QLOCAL(" + queue.getQueueName() + ") CURDEPTH")
                           .find("CURDEPTH(" + std::to_string(depth) + ")") != std::string::npos;
            },
            30'000);
    }

    Client backingOff(std::chrono::milliseconds first, std::chrono::milliseconds longest) {
        jms::ConnectionFactory factory = broker_.connectionFactory();
        factory.setProperty("REDELIVERYDELAY", first.count());
        factory.setProperty("REDELIVERYMAXDELAY", longest.count());
        return Client{factory, SessionMode::Transacted};
    }

    /// A word's first letter is its group, unless that is `_`.
    void sendGrouped(const jms::Queue& queue, const QString& words) {
        const jms::MessageProducer producer = Client{broker_.connectionFactory()}.session.createProducer(queue);
        for (const QString& word : words.split(' ')) {
            jms::TextMessage message{word.toStdString()};
            if (!word.startsWith('_')) {
                message.setStringProperty("JMSXGroupID", word.left(1).toStdString());
            }
            producer.send(message);
        }
    }

private slots:
    void backOffHoldsTheFailedMessageAndItsGroupWhileOthersFlow_data() {
        QTest::addColumn<bool>("readAhead");
        QTest::newRow("one at a time") << false;
        QTest::newRow("read ahead") << true;
    }

    void backOffHoldsTheFailedMessageAndItsGroupWhileOthersFlow() {
        QFETCH(bool, readAhead);
        jms::Queue queue = define(readAhead ? "HELD.AHEAD" : "HELD");
        queue.setProperty("READAHEADALLOWED", readAhead);
        sendGrouped(queue, "a1 b1 a2 _1 b2");
        const Client client = backingOff(1h, 1h);
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        QCOMPARE(next(consumer), "a1");
        client.session.rollback();
        sendGrouped(queue, "a3 _2");
        QCOMPARE(drain(consumer), "b1 _1 b2 _2");
        client.session.commit();
        client.connection.close();
        QCOMPARE(drain(broker_.connectionFactory(), queue), "");
        QVERIFY(depthBecomes(queue, 3));
    }

    void backOffDoublesAndThenTheGroupFollowsInOrder() {
        const jms::Queue queue = define("DOUBLING");
        sendGrouped(queue, "a1 a2 a3");
        const Client client = backingOff(50ms, 200ms);
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        QCOMPARE(next(consumer), "a1");
        for (const std::chrono::milliseconds least : {50ms, 100ms, 200ms, 200ms}) {
            const auto failedAt = std::chrono::steady_clock::now();
            client.session.rollback();
            QCOMPARE(next(consumer), "a1*");
            QVERIFY(std::chrono::steady_clock::now() - failedAt >= least - 1ms);
        }
        QCOMPARE(next(consumer, 2), "a2 a3");
    }

    void backOffStopsDoublingAtItsLimit() {
        const jms::Queue queue = define("LIMITED");
        sendGrouped(queue, "_1");
        const Client client = backingOff(1ms, 2ms);
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        for (int count = 1; count <= 70; ++count) {
            QCOMPARE(take(consumer).getIntProperty("JMSXDeliveryCount"), count);
            client.session.rollback();
        }
    }

    void aDeliveryDelaySurvivesARestart() {
        const jms::Queue queue = define("DELAYED");
        const jms::Topic topic{"delayed"};
        const auto subscribe = [&] {
            return Client{broker_.connectionFactory()}.session.createSharedDurableConsumer(topic, "delayed");
        };
        subscribe();
        for (const jms::Destination& destination : std::vector<jms::Destination>{queue, topic}) {
            const jms::JMSContext context = broker_.connectionFactory().createContext();
            context.createProducer()
                .setDeliveryDelay(1h)
                .send(destination, "late")
                .setDeliveryDelay(1500ms)
                .send(destination, "soon");
        }
        broker_.restart();
        for (const jms::MessageConsumer& consumer :
             {Client{broker_.connectionFactory()}.session.createConsumer(queue), subscribe()}) {
            const jms::Message message = take(consumer);
            QVERIFY(now() >= message.getJMSDeliveryTime());
            QCOMPARE(label(message), "soon");
            QCOMPARE(drain(consumer), "");
        }
        QVERIFY(depthBecomes(queue, 1));
    }

    void messagesExpireWithNoConsumerAndBehindOnesThatLast() {
        const jms::Queue queue = define("ABSENT", "MAXDEPTH(3)");
        jms::JMSProducer producer = broker_.connectionFactory().createContext().createProducer();
        producer.send(queue, "a").setTimeToLive(moment).send(queue, "brief").send(queue, "brief");
        QVERIFY(depthBecomes(queue, 1));
        producer.setTimeToLive(0s).send(queue, "b").send(queue, "c");
        QCOMPARE(drain(broker_.connectionFactory(), queue), "a b c");
    }

    void messagesExpireWhileTheyAreHeldBack() {
        const jms::Queue queue = define("HELD.BACK");
        jms::JMSProducer producer = broker_.connectionFactory().createContext().createProducer();
        producer.setDeliveryDelay(1h).send(queue, "late").setTimeToLive(moment).send(queue, "brief");
        QVERIFY(depthBecomes(queue, 1));

        // One that waits for redelivery frees its group as it goes.
        const Client client = backingOff(1h, 1h);
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        producer.setDeliveryDelay(0s).setProperty("JMSXGroupID", "a").setTimeToLive(3s).send(queue, "a1");
        producer.setTimeToLive(0s).send(queue, "a2");
        QCOMPARE(next(consumer), "a1");
        client.session.rollback();
        QCOMPARE(next(consumer), "a2");
    }

    void messagesExpireBehindAStuckConsumer_data() { backOffHoldsTheFailedMessageAndItsGroupWhileOthersFlow_data(); }

    void messagesExpireBehindAStuckConsumer() {
        QFETCH(bool, readAhead);
        jms::Queue queue = define(readAhead ? "STUCK.AHEAD" : "STUCK");
        queue.setProperty("READAHEADALLOWED", readAhead);
        Gate release;
        Log log;
        const Client client{broker_.connectionFactory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        consumer.setMessageListener([&](const jms::Message& message) {
            log.add(label(message));
            release.await(2 * patience);
        });
        jms::JMSProducer producer = broker_.connectionFactory().createContext().createProducer();
        producer.send(queue, "stuck");
        QCOMPARE(log.await(1), "stuck");
        producer.setTimeToLive(moment)
            .send(queue, "brief")
            .send(queue, "brief")
            .setTimeToLive(0s)
            .send(queue, "lasting");
        // A lifetime counts from arrival in the client, and a round trip on its socket shows that they have arrived.
        client.connection.createSession().createTemporaryQueue();
        awaitTime(now() + 2 * moment);
        // What was read ahead expires at the consumer, and stays counted until then.
        const bool freedMeanwhile = readAhead || depthBecomes(queue, 2);
        release.open();
        QVERIFY(freedMeanwhile);
        QCOMPARE(log.await(2), "stuck lasting");
        QVERIFY(depthBecomes(queue, 0));
    }

    void expiryRunsOnAcrossARestart() {
        const jms::Queue queue = define("RESTARTED");
        jms::TextMessage brief{"brief"};
        broker_.connectionFactory()
            .createContext()
            .createProducer()
            .send(queue, "lasting")
            .setTimeToLive(1s)
            .send(queue, brief);
        broker_.restart();
        awaitTime(brief.getJMSExpiration() + moment);
        QVERIFY(depthBecomes(queue, 1));
        QCOMPARE(drain(broker_.connectionFactory(), queue), "lasting");
    }
};

QTEST_GUILESS_MAIN(TimingTest)
#include "timing_test.moc"
