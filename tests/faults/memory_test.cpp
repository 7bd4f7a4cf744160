// Backlogs, large messages and stopped subscribers, against `orchard serve` and the peak of its resident memory.

#include <faults/broker.hpp>
#include <faults/test_store.hpp>
#include <support/proxy.hpp>

#include <QTest>

#include <future>

using namespace orchard;
using namespace orchard::faults;
using jms::DeliveryMode;
using jms::SessionMode;

namespace {

const test::Arguments smallBudget{"--memory", "64MiB"};

jms::Session sessionOf(const jms::ConnectionFactory& factory, SessionMode mode = SessionMode::Transacted) {
    const jms::Connection connection = factory.createConnection();
    connection.start();
    return connection.createSession(mode);
}

/// Runs `work(index)` on that many threads. Throws what one of them threw.
void inParallel(int count, const std::function<void(int)>& work) {
    std::vector<std::future<void>> running;
    for (int index = 0; index < count; ++index) {
        running.push_back(std::async(std::launch::async, work, index));
    }
    std::ranges::for_each(running, &std::future<void>::get);
}

} // namespace

class MemoryTest : public QObject {
    Q_OBJECT

    const jms::Queue queue_{"queue:///Q?readAheadAllowed=1&putAsyncAllowed=1"};
    const jms::Topic topic_{"topic://t?readAheadAllowed=1&putAsyncAllowed=1"};
    const std::string deepQueue_ = "DEFINE QLOCAL(Q) MAXDEPTH(999999999)\n";

private slots:
    void aBacklogIsRestartedAndDrained() {
        constexpr std::int64_t count = 40'000;
        test::BrokerProcess broker;
        sessionOf(broker.connectionFactory()).createSharedDurableConsumer(topic_, "absent");
        sendNumbered(sessionOf(broker.connectionFactory()), topic_, 1, count);
        QVERIFY(stayedWithin(broker, 256));
        broker.restart();
        const jms::Session session = sessionOf(broker.connectionFactory());
        const jms::MessageConsumer consumer = session.createSharedDurableConsumer(topic_, "absent");
        receiveNumbered(session, consumer, 1, count);
        QVERIFY(stayedWithin(broker, 256));
        QVERIFY(!consumer.receiveNoWait());
    }

    void aBacklogOfTwiceTheBudgetWaitsOnDisk_data() {
        QTest::addColumn<bool>("persistent");
        QTest::addColumn<bool>("uncommitted");
        QTest::newRow("persistent") << true << false;
        QTest::newRow("non-persistent") << false << false;
        QTest::newRow("uncommitted") << true << true;
    }
    void aBacklogOfTwiceTheBudgetWaitsOnDisk() {
        QFETCH(bool, persistent);
        QFETCH(bool, uncommitted);
        constexpr std::int64_t count = 4096;
        constexpr std::int64_t size = 32 << 10;
        test::BrokerProcess broker(smallBudget);
        broker.runMqsc(deepQueue_);
        sendNumbered(
            sessionOf(broker.connectionFactory(), uncommitted ? SessionMode::Transacted : SessionMode::AutoAcknowledge),
            queue_, 1, count, size, persistent ? DeliveryMode::Persistent : DeliveryMode::NonPersistent, count);
        const jms::Session session = sessionOf(broker.connectionFactory());
        receiveNumbered(session, session.createConsumer(queue_), 1, count, size);
        QVERIFY(stayedWithin(broker, 64));
    }

    void onlyWhatCannotBePagedIsRefused() {
        constexpr int subscriptions = 100;
        test::BrokerProcess broker(smallBudget);
        broker.runMqsc(deepQueue_);
        jms::Session session = sessionOf(broker.connectionFactory());
        for (int index = 0; index < subscriptions; ++index) {
            session.createSharedDurableConsumer(topic_, std::to_string(index));
        }
        // These are more entries than the budget could hold.
        constexpr std::int64_t sent = 3500;
        sendNumbered(session, jms::Topic("t"), 1, sent, 10, DeliveryMode::Persistent, 20);
        const Refused refused =
            refusalOf([&] { sendNumbered(session, jms::Topic("t"), 1, 10'000, 10, DeliveryMode::Persistent, 0); });
        QVERIFY2(refused.mentions("raise serve --memory"), refused.text.c_str());
        session.rollback();
        // A queue without a backlog still works.
        sendNumbered(session, queue_, 1, 500);
        receiveNumbered(session, session.createConsumer(queue_), 1, 500);
        QVERIFY(stayedWithin(broker, 64));

        broker.restart();
        session = sessionOf(broker.connectionFactory());
        for (int index = 1; index < subscriptions; ++index) {
            session.unsubscribe(std::to_string(index));
        }
        sendNumbered(session, topic_, sent + 1, sent + 1000, 10);
        receiveNumbered(session, session.createSharedDurableConsumer(topic_, "0"), 1, sent + 1000, 10);
        QVERIFY(stayedWithin(broker, 64));
    }

    void aDeepQueueIsClearedWithinTheBudget() {
        test::BrokerProcess broker(smallBudget);
        std::string script = deepQueue_;
        for (int index = 0; index < 20; ++index) {
            script += "DEFINE SUB(S" + std::to_string(index) + ") TOPICSTR('t') DEST(Q)\n";
        }
        broker.runMqsc(script);
        sendNumbered(sessionOf(broker.connectionFactory()), jms::Topic("t"), 1, 5000, 10, DeliveryMode::Persistent, 50);
        QVERIFY(mentions(broker.runMqsc("DISPLAY QSTATUS(Q) WHERE(PAGED GT 80000)"), "CURDEPTH(100000)"));
        broker.runMqsc("CLEAR QLOCAL(Q)");
        QVERIFY(stayedWithin(broker, 64));
        broker.restart();
        QVERIFY(mentions(broker.runMqsc("DISPLAY QLOCAL(Q) CURDEPTH"), "CURDEPTH(0)"));
    }

    void aLargeTransactionHasTakenEffectWhenItsCommitReturns() {
        constexpr std::int64_t count = 9000;
        test::BrokerProcess broker(smallBudget);
        broker.runMqsc(deepQueue_);
        const jms::Session session = sessionOf(broker.connectionFactory());
        const auto isAtRest = [&](const char* depth) {
            const std::string status = broker.runMqsc("DISPLAY QSTATUS(Q) CURDEPTH UNCOM");
            return mentions(status, depth) && mentions(status, "UNCOM(NO)");
        };
        sendNumbered(session, queue_, 1, count, 10, DeliveryMode::Persistent, 0);
        session.rollback();
        QVERIFY(isAtRest("CURDEPTH(0)"));
        sendNumbered(session, queue_, 1, count, 10, DeliveryMode::Persistent, count);
        QVERIFY(isAtRest("CURDEPTH(9000)"));
        const jms::MessageConsumer consumer = session.createConsumer(queue_);
        for (const bool commits : {false, true}) {
            for (std::int64_t number = 1; number <= count; ++number) {
                const jms::Message message = consumer.receive(test::patience).value();
                QCOMPARE(message.getLongProperty("number"), number);
                QCOMPARE(message.getJMSRedelivered(), commits);
            }
            commits ? session.commit() : session.rollback();
        }
        QVERIFY(isAtRest("CURDEPTH(0)"));
    }

    void manyPublishersOfLargeMessagesTakeTurns() {
        constexpr int publishers = 40;
        constexpr std::int64_t size = 3 * mebibyte;
        test::BrokerProcess broker(smallBudget);
        broker.runMqsc(deepQueue_);
        inParallel(publishers, [&](int) { sendNumbered(sessionOf(broker.connectionFactory()), queue_, 1, 1, size); });
        QVERIFY(mentions(broker.runMqsc("DISPLAY QLOCAL(Q) CURDEPTH"), "CURDEPTH(40)"));
        QVERIFY(stayedWithin(broker, 64));
    }

    void aLargeMessageReachesManySubscribers() {
        constexpr int subscribers = 40;
        constexpr std::int64_t size = 3 * mebibyte;
        test::BrokerProcess broker(smallBudget);
        std::vector<std::pair<jms::Session, jms::MessageConsumer>> readers;
        for (int index = 0; index < subscribers; ++index) {
            const jms::Session session = sessionOf(broker.connectionFactory());
            readers.emplace_back(session, session.createConsumer(topic_));
            QVERIFY(!readers.back().second.receiveNoWait());
        }
        sendNumbered(sessionOf(broker.connectionFactory()), topic_, 1, 2, size);
        inParallel(subscribers,
                   [&](int index) { receiveNumbered(readers[index].first, readers[index].second, 1, 2, size); });
        QVERIFY(stayedWithin(broker, 64));
    }

    void theLongestMessagesPassBesideAFullCache_data() {
        QTest::addColumn<bool>("persistent");
        QTest::newRow("persistent") << true;
        QTest::newRow("non-persistent") << false;
    }
    void theLongestMessagesPassBesideAFullCache() {
        QFETCH(bool, persistent);
        constexpr std::int64_t size = 48 * mebibyte - 1024; // the RFH2 counts too
        const DeliveryMode mode = persistent ? DeliveryMode::Persistent : DeliveryMode::NonPersistent;
        test::BrokerProcess broker({"--memory", "128MiB"});
        broker.runMqsc(deepQueue_ + "ALTER QMGR MAXMSGL(104857600)\nDEFINE QLOCAL(HUGE) MAXMSGL(104857600)\n"
                                    "ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MAXMSGL(104857600)");
        const jms::Queue huge("HUGE");
        const jms::Session session = sessionOf(broker.connectionFactory());
        sendNumbered(session, queue_, 1, 1000, 32 << 10, mode);
        const Refused refused = refusalOf([&] { sendNumbered(session, huge, 1, 1, size + 1025); });
        QVERIFY2(refused.reason == 2218 && refused.mentions("serve --memory"), refused.text.c_str());
        sendNumbered(session, huge, 1, 1, size, mode);
        QVERIFY(stayedWithin(broker, 128));
        receiveNumbered(session, session.createConsumer(huge), 1, 1, size);
        QVERIFY(stayedWithin(broker, 128));
        receiveNumbered(session, session.createConsumer(queue_), 1, 1000, 32 << 10);
    }

    void aStoppedSubscriberStallsNobody_data() {
        QTest::addColumn<int>("count");
        QTest::addColumn<int>("size");
        QTest::newRow("small") << 4000 << (16 << 10);
        QTest::newRow("large") << 20 << (3 << 20);
    }
    void aStoppedSubscriberStallsNobody() {
        QFETCH(int, count);
        QFETCH(int, size);
        test::BrokerProcess broker(smallBudget);
        test::Proxy proxy(broker.port());
        const jms::Session stopped = sessionOf(proxy.through(broker.connectionFactory()));
        const jms::MessageConsumer late = stopped.createConsumer(topic_);
        QVERIFY(!late.receiveNoWait());
        test::Process frozen(broker.client({"receive", "topic://t?readAheadAllowed=1"}));
        QVERIFY(frozen.waitForErr("listening"));
        frozen.signal(SIGSTOP);
        proxy.stall();

        const jms::Session session = sessionOf(broker.connectionFactory());
        const jms::MessageConsumer consumer = session.createConsumer(topic_);
        sendNumbered(sessionOf(broker.connectionFactory()), topic_, 1, count, size);
        receiveNumbered(session, consumer, 1, count, size);
        proxy.resume();
        receiveNumbered(stopped, late, 1, count, size);
        QVERIFY(stayedWithin(broker, 64));
    }

    void aSaturatedForwardingLoopOnOneSocketGoesOn_data() {
        QTest::addColumn<int>("count");
        QTest::addColumn<int>("size");
        QTest::newRow("small") << 1500 << (8 << 10);
        QTest::newRow("large") << 12 << (2 << 20);
    }
    /// Each message is put back on the queue that it came from, so that both directions of the socket stay full.
    void aSaturatedForwardingLoopOnOneSocketGoesOn() {
        QFETCH(int, count);
        QFETCH(int, size);
        test::BrokerProcess broker(smallBudget);
        broker.runMqsc(deepQueue_);
        sendNumbered(sessionOf(broker.connectionFactory()), queue_, 1, count, size);
        std::atomic<int> forwarded = 0;
        test::Proxy proxy(broker.port());
        const jms::Connection connection = proxy.through(broker.connectionFactory()).createConnection();
        const auto close = qScopeGuard([&] { connection.close(); });
        for (int index = 0; index < 4; ++index) {
            const jms::Session session = connection.createSession(SessionMode::DupsOkAcknowledge);
            const jms::MessageConsumer consumer = session.createConsumer(queue_);
            consumer.setMessageListener(
                [&, consumer, producer = session.createProducer(queue_)](jms::Message& message) {
                    producer.send(message);
                    ++forwarded;
                });
        }
        connection.start();
        QVERIFY(test::waitUntil([&] { return forwarded >= 3 * count; }, 3 * test::patience));
        QCOMPARE(proxy.links(), 1U);
        QVERIFY(stayedWithin(broker, 64));
    }

    void diskSpaceComesBackThoughAnAbsentSubscriberKeepsOneInAHundred() {
        constexpr std::int64_t count = 5000;
        constexpr std::int64_t size = 16 << 10;
        test::BrokerProcess broker;
        const jms::Session session = sessionOf(broker.connectionFactory());
        const char* hundredth = "number / 100 * 100 = number";
        session.createSharedDurableConsumer(topic_, "absent", hundredth);
        const jms::MessageConsumer consumer = session.createSharedDurableConsumer(topic_, "all");
        sendNumbered(sessionOf(broker.connectionFactory()), topic_, 1, count, size);
        QVERIFY(bytesIn(broker.dataFolder()) > count * size);
        receiveNumbered(session, consumer, 1, count, size);
        QVERIFY(test::waitUntil([&] { return bytesIn(broker.dataFolder()) < count * size / 8; }));
        const jms::MessageConsumer absent = session.createSharedDurableConsumer(topic_, "absent", hundredth);
        for (std::int64_t number = 100; number <= count; number += 100) {
            receiveNumbered(session, absent, number, number, size);
        }
    }
};

QTEST_GUILESS_MAIN(MemoryTest)
#include "memory_test.moc"
