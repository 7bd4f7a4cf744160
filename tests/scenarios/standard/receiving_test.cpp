// A standard queue manager cannot take back a message that it has sent, and the client loses none all the same.
#include "standard_site.hpp"

#include <support/proxy.hpp>

using namespace kit;
using orchard::test::Proxy;
using orchard::test::waitUntil;

class ReceivingTest : public QObject {
    Q_OBJECT

    std::optional<StandardSite> site_;
    const jms::Queue queue_{"Q"};

    [[nodiscard]] bool consumerWaits() {
        return waitUntil(
            [&] { return site_->shown("DISPLAY CONN(*) TYPE(HANDLE) ALL", "HSTATE").split(' ').contains("ACTIVE"); });
    }

    /// Has `end` begin while a message is on its way to the consumer that waits behind the proxy.
    void cross(Proxy& proxy, bool isPersistent, const std::function<void()>& end) {
        QVERIFY(consumerWaits());
        proxy.stall(Proxy::Way::ToClient);
        const Client sender{site_->factory()};
        isPersistent ? sender.send(queue_, "crossing") : sendNonPersistent(sender, queue_, "crossing");
        QVERIFY(waitUntil([&] { return proxy.heldBack(Proxy::Way::ToClient) > 0; }));
        const std::size_t before = proxy.bytes(Proxy::Way::ToBroker);
        Task ending{end};
        const bool hasBegun = waitUntil([&] { return proxy.bytes(Proxy::Way::ToBroker) > before; });
        proxy.resume();
        QVERIFY(hasBegun);
        QVERIFY(ending.finishes());
    }

private slots:
    void init() { site_.emplace(); }

    void theHandshakeAloneChoosesTheDialect() {
        const auto nameAt = [](const jms::ConnectionFactory& factory) {
            return factory.createConnection().getMetaData().getJMSProviderName();
        };
        QCOMPARE(nameAt(site_->factory()), "Orchard standard MQ");
        QCOMPARE(nameAt(Site{}.factory()), "Orchard");
    }

    void aMessageThatCrossesAStopOrCloseReachesTheListener_data() {
        QTest::addColumn<QString>("ending");
        QTest::addColumn<bool>("isPersistent");
        for (const char* ending : {"stop", "consumer", "session", "connection"}) {
            QTest::addRow("%s, persistent", ending) << ending << true;
            QTest::addRow("%s, non-persistent", ending) << ending << false;
        }
    }

    void aMessageThatCrossesAStopOrCloseReachesTheListener() {
        QFETCH(QString, ending);
        QFETCH(bool, isPersistent);
        Proxy proxy{site_->broker.port()};
        Log log;
        const Client client{proxy.through(site_->factory())};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener(log.listener());
        cross(proxy, isPersistent, [&] {
            ending == "stop"       ? client.connection.stop()
            : ending == "consumer" ? consumer.close()
            : ending == "session"  ? client.session.close()
                                   : client.connection.close();
        });
        QCOMPARE(log.entries(), "crossing");
        client.connection.close();
        QCOMPARE(drain(site_->factory(), queue_), "");
    }

    void aMessageThatCrossesACloseReachesTheReceive() {
        Proxy proxy{site_->broker.port()};
        const Client client{proxy.through(site_->factory()), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        QString got;
        Task receiving{[&] { got = next(consumer); }};
        cross(proxy, true, [&] { consumer.close(); });
        QVERIFY(receiving.finishes());
        QCOMPARE(got, "crossing");
        client.session.commit();
        QCOMPARE(site_->depth("Q"), "0");
    }

    void aMessageThatCrossesTheSessionsCloseGoesBack_data() {
        QTest::addColumn<bool>("isPersistent");
        QTest::addRow("persistent") << true;
        QTest::addRow("non-persistent") << false;
    }

    void aMessageThatCrossesTheSessionsCloseGoesBack() {
        QFETCH(bool, isPersistent);
        Proxy proxy{site_->broker.port()};
        const Client client{proxy.through(site_->factory())};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        QString got;
        Task receiving{[&] { got = next(consumer); }};
        cross(proxy, isPersistent, [&] { client.session.close(); });
        QVERIFY(receiving.finishes());
        QCOMPARE(got, "");
        QCOMPARE(drain(site_->factory(), queue_), isPersistent ? "crossing*" : "crossing");
    }

    void aCommitNeverTakesAMessageThatWasNotSeen() {
        Proxy proxy{site_->broker.port()};
        Log log;
        const Client client{proxy.through(site_->factory()), SessionMode::Transacted};
        client.send(jms::Queue{"BACKOUT"}, "sent");
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener(log.listener());
        std::string outcome;
        cross(proxy, true, [&] { outcome = failureOf([&] { client.session.commit(); }); });
        VERIFY_CONTAINS(outcome, "2003 ");
        QCOMPARE(log.await(1), "crossing*");
        QCOMPARE(site_->depth("BACKOUT"), "0");
    }

    void aMessageThatAReceiveHasLeftIsNotAcknowledgedWithAnother() {
        const jms::JMSContext context = site_->factory().createContext();
        site_->send(queue_, "text");
        site_->send(jms::Queue{"BACKOUT"}, "other");
        const jms::JMSConsumer consumer = context.createConsumer(queue_);
        QVERIFY_THROWS_EXCEPTION(jms::MessageFormatException, consumer.receiveBody<jms::Bytes>(patience));
        QCOMPARE(context.createConsumer(jms::Queue{"BACKOUT"}).receiveBody<std::string>(patience), "other");
        context.close();
        QCOMPARE(site_->depth("BACKOUT"), "0");
        QCOMPARE(drain(site_->factory(), queue_), "text*");
    }

    void aListenerAndAReceiveTakeTurnsInOneSession() {
        Log log;
        const Client client{site_->factory()};
        const jms::MessageConsumer listening = client.session.createConsumer(queue_);
        listening.setMessageListener(log.listener());
        QString got;
        Task receiving{[&] { got = next(client.session.createConsumer(jms::Queue{"BACKOUT"}), 20); }};
        const Client sender{site_->factory()};
        for (const QString& number : numbers(20).split(' ')) {
            sender.send(queue_, number);
            sender.send(jms::Queue{"BACKOUT"}, number);
        }
        QVERIFY(receiving.finishes());
        QCOMPARE(got, numbers(20));
        QCOMPARE(log.await(20), numbers(20));
    }

    void aListenerWithABacklogDoesNotStarveAnother_data() {
        QTest::addColumn<bool>("isPersistent");
        QTest::addRow("persistent") << true;
        QTest::addRow("non-persistent") << false;
    }

    void aListenerWithABacklogDoesNotStarveAnother() {
        QFETCH(bool, isPersistent);
        Log log;
        const Client client{site_->factory()};
        client.connection.stop();
        isPersistent ? client.send(queue_, "again again") : sendNonPersistent(client, queue_, "again again");
        client.send(jms::Queue{"DEAD"}, "one two");
        const jms::MessageProducer producer = client.session.createProducer(queue_);
        producer.setDeliveryMode(isPersistent ? DeliveryMode::Persistent : DeliveryMode::NonPersistent);
        const jms::MessageConsumer busy = client.session.createConsumer(queue_);
        const jms::MessageConsumer other = client.session.createConsumer(jms::Queue{"DEAD"});
        busy.setMessageListener([&](const jms::Message& message) { producer.send(message); });
        other.setMessageListener(log.listener());
        client.connection.start();
        QCOMPARE(log.await(2), "one two");
        client.connection.stop();
    }

    void closingAConsumerOfAQueueLosesNothingUnderReadAhead() {
        site_->broker.runMqsc("ALTER QLOCAL(Q) DEFREADA(YES)");
        const Client client{site_->factory()};
        sendNonPersistent(client, queue_, numbers(50));
        const jms::MessageConsumer consumer =
            client.session.createConsumer(jms::Queue{"queue:///Q?readAheadAllowed=1"});
        QCOMPARE(next(consumer), "0");
        QCOMPARE(site_->depth("Q"), "49");
    }

    void aStreamKeepsItsOrderAroundPersistentMessages() {
        const Client client{site_->factory()};
        const jms::Topic topic{"prices"};
        const jms::MessageConsumer consumer = client.session.createConsumer(topic);
        const jms::MessageProducer producer = Client{site_->factory()}.session.createProducer(topic);
        for (int number = 0; number < 600; ++number) {
            producer.send(jms::TextMessage{std::to_string(number)},
                          number % 250 == 3 ? DeliveryMode::Persistent : DeliveryMode::NonPersistent, 4, 0ms);
        }
        QCOMPARE(next(consumer, 600), numbers(600));
    }

    void noLocalHidesNoOtherPublication_data() {
        QTest::addColumn<QString>("clientId");
        for (const char* clientId : {"", "pricing", "o'brien"}) {
            QTest::addRow("client id <%s>", clientId) << clientId;
        }
    }

    void noLocalHidesNoOtherPublication() {
        QFETCH(QString, clientId);
        const jms::Topic topic{"prices"};
        const Client client{site_->factory({{"CLIENTID", clientId.toStdString()}}), SessionMode::ClientAcknowledge};
        const jms::MessageConsumer consumer =
            client.session.createConsumer(topic, "JMSPriority = 4 OR word = 'x'", true);
        client.send(topic, "own own");
        site_->send(topic, "other");
        QCOMPARE(drain(consumer), "other");
    }

    void aConsumerOfAnInhibitedQueueSaysSoAndGoesOn() {
        const Client client{site_->factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        client.send(queue_, "one");
        site_->broker.runMqsc("ALTER QLOCAL(Q) GET(DISABLED)");
        VERIFY_CONTAINS(failureOf([&] { consumer.receive(patience); }), "2016 ");
        site_->broker.runMqsc("ALTER QLOCAL(Q) GET(ENABLED)");
        QCOMPARE(next(consumer), "one");
    }
};

QTEST_GUILESS_MAIN(ReceivingTest)
#include "receiving_test.moc"
