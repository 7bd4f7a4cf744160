// What a reconnecting client is told when it does not find what it left.
#include "reconnection_fixture.hpp"

#include <support/broker_process.hpp>
#include <support/checks.hpp>

#include <filesystem>

namespace fs = std::filesystem;

class ReturningTest : public QObject {
    Q_OBJECT

    std::optional<orchard::test::BrokerProcess> broker;
    std::optional<Proxy> proxy;
    jms::ConnectionFactory direct;
    /// Reconnects, through the proxy.
    jms::ConnectionFactory factory;
    const jms::Queue queue{"Q"};
    const jms::Topic topic{"t"};

    void whileAway(const std::function<void()>& action) {
        proxy->setRefusing(true);
        proxy->cut();
        action();
        proxy->setRefusing(false);
    }
    void deleteSubscription() {
        QVERIFY(waitUntil([&] { return occurrences(broker->runMqsc("DISPLAY SBSTATUS(*) NUMCONS"), "NUMCONS(0)"); }));
        broker->runMqsc("DELETE SUB('JMS:QM1:c:d')");
    }
    int subscriptionCount() { return occurrences(broker->runMqsc("DISPLAY SUB(*)"), "SUBID(") - 1; }

private slots:
    void init() {
        broker.emplace();
        broker->runMqsc("DEFINE QLOCAL(Q)");
        proxy.emplace(broker->port());
        direct = with(broker->connectionFactory(), {{"CLIENTID", "c"}, {"CLONESUP", true}});
        factory = with(proxy->through(direct), {{"CLIENTRECONNECTOPTIONS", "QMGR"}});
    }

    void aDeletedSubscriptionIsNotMadeAgain() {
        const jms::JMSContext context = factory.createContext();
        const Events events(context);
        const jms::JMSConsumer consumer = context.createDurableConsumer(topic, "d");
        whileAway([&] { deleteSubscription(); });
        QVERIFY(events.restored());
        QCOMPARE(reasonOf([&] { next(consumer); }), 2428);
        QCOMPARE(reasonOf([&] { next(consumer); }), 2428);
        QCOMPARE(subscriptionCount(), 0);
    }

    void oneThatAnotherCloneHasMadeAgainIsReportedOnce() {
        const jms::JMSContext context = factory.createContext();
        const Events events(context);
        const jms::JMSConsumer consumer = context.createDurableConsumer(topic, "d");
        whileAway([&] {
            deleteSubscription();
            direct.createContext().createDurableConsumer(topic, "d");
            sendAll(direct, topic, {"new"});
        });
        QVERIFY(events.restored());
        proxy->cut(); // The news outlasts a second loss.
        QVERIFY(events.restored(2));
        QCOMPARE(reasonOf([&] { next(consumer); }), 2041);
        QCOMPARE(next(consumer), "new");
    }

    void anExpiredSubscriptionStaysExpired() {
        const jms::Connection connection = factory.createConnection();
        connection.start();
        for (const bool durable : {true, false}) {
            const jms::MessageConsumer consumer = connection.createSession().subscribe(
                topic, {.name = durable ? "d" : "", .durable = durable, .expiry = 1s});
            const auto expired = std::chrono::steady_clock::now() + 1100ms;
            whileAway([&] { QVERIFY(waitUntil([&] { return std::chrono::steady_clock::now() > expired; })); });
            QCOMPARE(reasonOf([&] { next(consumer); }), 2428);
        }
    }

    void aQueueManagerThatHasGoneBackInTimeEndsTheConnection_data() {
        QTest::addColumn<bool>("sends");
        QTest::addColumn<bool>("restartsFirst");
        QTest::newRow("a producer") << true << false;
        QTest::newRow("a consumer") << false << false;
        QTest::newRow("a copy from an earlier run") << true << true;
    }

    void aQueueManagerThatHasGoneBackInTimeEndsTheConnection() {
        QFETCH(bool, sends);
        QFETCH(bool, restartsFirst);
        const orchard::test::TemporaryFolder folder;
        const jms::JMSContext context = factory.createContext();
        context.setExceptionListener([](const jms::JMSException&) {});
        const Events events(context);
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        VERIFY_EXIT(orchard::test::runOrchard({"store", "backup", broker->dataFolder(), folder.path("copy")}), 0);
        if (restartsFirst) {
            whileAway([&] { broker->restart(); });
            QVERIFY(events.restored());
        }
        (sends ? context : direct.createContext()).createProducer().send(queue, "after the backup");
        if (!sends) {
            QCOMPARE(next(consumer), "after the backup");
        }
        QCOMPARE(reasonOf([&] { context.createBrowser(queue); }), -1); // Behind the checkpoint, which is then read.
        whileAway([&] {
            broker->kill();
            fs::remove_all(broker->dataFolder());
            fs::copy(folder.path("copy"), broker->dataFolder());
            broker->restart();
        });
        QVERIFY(events.reach(ConnectionEvent::Failed));
        QCOMPARE(std::ranges::count(events.all(), ConnectionEvent::Restored), restartsFirst ? 1 : 0);
        QCOMPARE(reasonOf([&] { next(consumer); }), 2547);
        QCOMPARE(drain(factory.createContext().createConsumer(queue)), Texts{});
    }
};

QTEST_GUILESS_MAIN(ReturningTest)
#include "returning_test.moc"
