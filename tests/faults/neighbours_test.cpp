// A client goes on beside others that have stopped, or that keep the disk busy.

#include <faults/broker.hpp>
#include <faults/test_store.hpp>
#include <support/proxy.hpp>

#include <QTest>

#include <future>

using namespace orchard;
using namespace orchard::faults;
using jms::DeliveryMode;
using Way = test::Proxy::Way;

namespace {

const test::Arguments smallBudget{"--memory", "64MiB"};

jms::Session sessionOf(const jms::ConnectionFactory& factory) {
    const jms::Connection connection = factory.createConnection();
    connection.start();
    return connection.createSession();
}

jms::Queue slowQueue(int number) {
    return jms::Queue("queue:///SLOW" + std::to_string(number) + "?readAheadAllowed=1");
}

void defineQueues(const test::BrokerProcess& broker, int slowOnes) {
    std::string script = "ALTER QMGR MAXMSGL(20000000)\nDEFINE QLOCAL(LIVE)\n"
                         "ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MAXMSGL(20000000)\n";
    for (int number = 0; number < slowOnes; ++number) {
        script += "DEFINE QLOCAL(SLOW" + std::to_string(number) + ") MAXMSGL(20000000)\n";
    }
    broker.runMqsc(script);
}

void passLongMessage(const test::BrokerProcess& broker) {
    const jms::Session session = sessionOf(broker.connectionFactory());
    const jms::Queue live("LIVE");
    sendNumbered(session, live, 1, 1, 3 * mebibyte);
    for (const jms::Message& browsed : session.createBrowser(live)) {
        QCOMPARE(std::ssize(browsed.getBody<std::vector<unsigned char>>()), 3 * mebibyte);
    }
    receiveNumbered(session, session.createConsumer(live), 1, 1, 3 * mebibyte);
}

} // namespace

class NeighboursTest : public QObject {
    Q_OBJECT

private slots:
    void readersThatStopWithinLongMessagesKeepNoMemory_data() {
        QTest::addColumn<int>("budget");
        QTest::addColumn<bool>("persistent");
        QTest::newRow("messages that travel alone") << 64 << true;
        QTest::newRow("messages beside the cache") << 128 << false;
    }
    void readersThatStopWithinLongMessagesKeepNoMemory() {
        QFETCH(int, budget);
        QFETCH(bool, persistent);
        // More than the buffers of a stalled proxy and its sockets take.
        constexpr std::int64_t size = 15 * mebibyte;
        const int count = budget / 16;
        test::BrokerProcess broker({"--memory", std::to_string(budget) + "MiB"});
        defineQueues(broker, count);
        test::Proxy proxy(broker.port());
        std::vector<std::pair<jms::Session, jms::MessageConsumer>> readers;
        for (int number = 0; number < count; ++number) {
            const jms::Session session = sessionOf(proxy.through(broker.connectionFactory()));
            readers.emplace_back(session, session.createConsumer(slowQueue(number)));
            QVERIFY(!readers.back().second.receiveNoWait());
        }
        proxy.stall(Way::ToClient);
        for (int number = 0; number < count; ++number) {
            sendNumbered(sessionOf(broker.connectionFactory()), slowQueue(number), number, number, size,
                         persistent ? DeliveryMode::Persistent : DeliveryMode::NonPersistent);
        }
        passLongMessage(broker);
        proxy.resume();
        for (int number = 0; number < count; ++number) {
            receiveNumbered(readers[number].first, readers[number].second, number, number, size);
        }
        QVERIFY(stayedWithin(broker, budget));
    }

    void sendersThatStopWithinLongMessagesKeepNoMemory() {
        constexpr int count = 20;
        constexpr std::int64_t size = 3 * mebibyte, lastPart = mebibyte / 2;
        test::BrokerProcess broker(smallBudget);
        defineQueues(broker, count);
        test::Proxy proxy(broker.port());
        std::vector<jms::Session> sessions;
        for (int number = 0; number < count; ++number) {
            sessions.push_back(sessionOf(proxy.through(broker.connectionFactory())));
        }
        proxy.stallAfter(size - lastPart, Way::ToBroker);
        std::vector<std::future<void>> sending;
        const auto release = qScopeGuard([&] { proxy.cut(); });
        for (int number = 0; number < count; ++number) {
            sending.push_back(std::async(std::launch::async, [&, number] {
                sendNumbered(sessions[number], slowQueue(number), number, number, size);
            }));
        }
        QVERIFY(test::waitUntil([&] { return proxy.heldBack(Way::ToBroker) >= count * lastPart; }));
        passLongMessage(broker);
        proxy.resume();
        std::ranges::for_each(sending, &std::future<void>::get);
        const jms::Session reader = sessionOf(broker.connectionFactory());
        for (int number = 0; number < count; ++number) {
            receiveNumbered(reader, reader.createConsumer(slowQueue(number)), number, number, size);
        }
        QVERIFY(stayedWithin(broker, 64));
    }

    void onlyThePublisherOfABacklogWaitsForTheDisk() {
        constexpr std::int64_t size = 16 << 10, count = 2000, group = 50;
        test::BrokerProcess broker(smallBudget, faultyOrchard());
        broker.runMqsc("DEFINE QLOCAL(DEEP)\nDEFINE QLOCAL(LIVE)");
        const jms::Queue deep("queue:///DEEP?putAsyncAllowed=1");
        const jms::Queue live("queue:///LIVE?putAsyncAllowed=1&readAheadAllowed=1");
        const jms::Session heavy = sessionOf(broker.connectionFactory());
        const jms::Session light = sessionOf(broker.connectionFactory());
        const jms::MessageConsumer consumer = light.createConsumer(live);

        orderDisk(broker, "hold-syncs 1");
        std::atomic<std::int64_t> sent = 0;
        auto filling = std::async(std::launch::async, [&] {
            for (; sent < count; ++sent) {
                sendNumbered(heavy, deep, sent + 1, sent + 1, size, DeliveryMode::NonPersistent);
            }
        });
        auto release = qScopeGuard([&] { orderDisk(broker, "hold-syncs 0"); });
        QVERIFY(test::waitUntil([&] { return sent > 14 * mebibyte / size; }));
        // Many times its credit, so that most of it passes when the cache is full and the disk is behind.
        auto passing = std::async(std::launch::async, [&] {
            for (std::int64_t first = 1; first < count; first += group) {
                sendNumbered(light, live, first, first + group - 1, size, DeliveryMode::NonPersistent);
                receiveNumbered(light, consumer, first, first + group - 1, size);
            }
        });
        const bool hasPassed = passing.wait_for(test::patience) == std::future_status::ready;
        const std::int64_t sentWhileHeld = sent;
        release.dismiss();
        orderDisk(broker, "hold-syncs 0");
        QVERIFY(hasPassed);
        QVERIFY(sentWhileHeld < 24 * mebibyte / size);
        passing.get();
        filling.get();
        receiveNumbered(light, light.createConsumer(deep), 1, count, size);
    }
};

QTEST_GUILESS_MAIN(NeighboursTest)
#include "neighbours_test.moc"
