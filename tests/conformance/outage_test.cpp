#include "kit/kit.hpp"

#include <support/proxy.hpp>
#include <support/wait.hpp>

using namespace kit;
using orchard::test::Proxy;

/// A close waits for the program's callbacks, so it must also end their waits for a broker that has gone.
class OutageTest : public QObject {
    Q_OBJECT

    Provider provider_;

    jms::ConnectionFactory reconnecting(const Proxy& proxy) const {
        jms::ConnectionFactory factory = proxy.through(provider_.factory());
        factory.setProperty("CLIENTRECONNECTOPTIONS", "QMGR");
        factory.setProperty("CONNECTTIMEOUT", 2);
        // Longer than the test's patience, and short enough that a test which has failed ends.
        factory.setProperty("CLIENTRECONNECTTIMEOUT", 40);
        return factory;
    }

private slots:
    void aCloseEndsTheWaitOfACallback_data() {
        QTest::addColumn<QString>("closed");
        QTest::addColumn<bool>("isHandler");
        QTest::addColumn<bool>("commits");
        QTest::newRow("consumer, listener sends") << "consumer" << false << false;
        QTest::newRow("connection, listener sends") << "connection" << false << false;
        QTest::newRow("session, handler sends") << "session" << true << false;
        QTest::newRow("session, listener commits") << "session" << false << true;
        QTest::newRow("connection, handler commits") << "connection" << true << true;
    }

    void aCloseEndsTheWaitOfACallback() {
        const QFETCH(QString, closed);
        const QFETCH(bool, isHandler);
        const QFETCH(bool, commits);
        const jms::Queue in = provider_.queue(), out = provider_.queue();
        Client{provider_.factory()}.send(in, "a");
        Proxy proxy{provider_.port()};
        Gate underWay, lost;
        Log log;
        const Client client{reconnecting(proxy), SessionMode::Transacted};
        client.connection.setConnectionListener([&](jms::ConnectionEvent) { lost.open(); });
        const jms::MessageProducer producer = client.session.createProducer(out);
        const jms::MessageConsumer consumer = client.session.createConsumer(in);

        const auto forward = [&](jms::Message& message) {
            producer.send(message);
            proxy.stall(Proxy::Way::ToClient);
            underWay.open();
            try {
                if (commits) {
                    producer.send(message, {[](jms::Message&) {}, [](jms::Message&, const jms::JMSException&) {}});
                }
                lost.await();
                commits ? client.session.commit() : producer.send(message);
                log.add("returned");
            } catch (const jms::JMSException&) {
                log.add("threw");
            }
        };
        const Task delivering{
            [&] { isHandler ? void(consumer.handleNext(forward, patience)) : consumer.setMessageListener(forward); }};
        QVERIFY(underWay.await());
        QVERIFY(!commits || orchard::test::waitUntil([&] { return proxy.heldBack(Proxy::Way::ToClient) > 0; }));
        proxy.setRefusing(true);
        proxy.cut();
        QVERIFY(lost.await());

        Task closing{[&] {
            closed == "consumer"  ? consumer.close()
            : closed == "session" ? client.session.close()
                                  : client.connection.close();
        }};
        QVERIFY(closing.finishes());
        QCOMPARE(log.entries(), "threw");
        QCOMPARE(next(Client{provider_.factory()}.session.createConsumer(in)).remove('*'), "a");
        QCOMPARE(drain(provider_.factory(), out), "");
    }

    void aCloseEndsTheWaitOfACallbackOutsideItsSession_data() {
        QTest::addColumn<QString>("call");
        QTest::addColumn<bool>("isHandler");
        QTest::newRow("listener makes a temporary queue") << "temporary queue" << false;
        QTest::newRow("handler opens a producer") << "producer" << true;
        QTest::newRow("listener sends on another connection") << "send" << false;
    }

    void aCloseEndsTheWaitOfACallbackOutsideItsSession() {
        const QFETCH(QString, call);
        const QFETCH(bool, isHandler);
        const jms::Queue in = provider_.queue(), out = provider_.queue();
        Client{provider_.factory()}.send(in, "a");
        Proxy proxy{provider_.port()};
        Gate underWay, lost;
        Log log;
        const Client client{reconnecting(proxy)}, other{reconnecting(proxy)};
        (call == "send" ? other : client).connection.setConnectionListener([&](jms::ConnectionEvent) { lost.open(); });
        const jms::MessageProducer producer = other.session.createProducer(out);
        const jms::MessageConsumer consumer = client.session.createConsumer(in);

        const auto handle = [&](jms::Message& message) {
            underWay.open();
            lost.await();
            try {
                if (call == "temporary queue") {
                    client.session.createTemporaryQueue();
                } else if (call == "producer") {
                    client.connection.createSession().createProducer(out);
                } else {
                    producer.send(message);
                }
                log.add("returned");
            } catch (const jms::JMSException& error) {
                log.add(QString::number(error.reason()));
            }
        };
        const Task delivering{
            [&] { isHandler ? void(consumer.handleNext(handle, patience)) : consumer.setMessageListener(handle); }};
        QVERIFY(underWay.await());
        proxy.setRefusing(true);
        proxy.cut();
        QVERIFY(Task{[&] { consumer.close(); }}.finishes());
        QCOMPARE(log.entries(), "2009");
    }
};

QTEST_GUILESS_MAIN(OutageTest)
#include "outage_test.moc"
