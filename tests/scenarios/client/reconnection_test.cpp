// Reconnection while the queue manager lives on, behind a proxy that breaks the link.
#include "reconnection_fixture.hpp"

#include <random>

using enum Proxy::Way;
Q_DECLARE_METATYPE(Proxy::Way)

class ReconnectionTest : public QObject {
    Q_OBJECT

    std::optional<orchard::EmbeddedBroker> broker;
    std::optional<Proxy> proxy;
    jms::ConnectionFactory direct;
    /// Reconnects, through the proxy.
    jms::ConnectionFactory factory;
    const jms::Queue queue{"Q"};
    const jms::Queue ahead{"queue:///Q?readAheadAllowed=1"};

    Texts remaining() { return drain(direct.createContext().createConsumer(queue)); }
    int cutDuring(Proxy::Way lost, auto call) {
        return interrupted(*proxy, lost, call, [&] { proxy->cut(); });
    }
    static void bothWays() {
        QTest::addColumn<Proxy::Way>("lost");
        QTest::newRow("request lost") << ToBroker;
        QTest::newRow("answer lost") << ToClient;
    }

private slots:
    void init() {
        broker.emplace();
        broker->runMqsc("DEFINE QLOCAL(Q) MAXDEPTH(100000)\nDEFINE QLOCAL(SMALL) MAXDEPTH(2)");
        proxy.emplace(broker->port());
        direct = broker->connectionFactory();
        factory = with(proxy->through(direct), {{"CLIENTRECONNECTOPTIONS", "QMGR"}});
    }

    void aSessionReturnsToMoreSubscriptionsThanOneTurnCloses() {
        const jms::Topic topic{"news"};
        const auto context = with(factory, {{"CLIENTID", "c"}}).createContext();
        const Events events(context);
        std::vector<jms::JMSConsumer> consumers;
        consumers.reserve(2000);
        while (consumers.size() < consumers.capacity()) {
            consumers.push_back(context.createDurableConsumer(topic, std::to_string(consumers.size())));
        }
        proxy->cut();
        QVERIFY(events.restored());
        direct.createContext().createProducer().send(topic, "a");
        QVERIFY(consumers.front().receive(orchard::test::patience));
        QVERIFY(consumers.back().receive(orchard::test::patience));
    }

    void aReturningCloneLeavesAnUpdatedSubscriptionAlone() {
        const jms::Topic topic{"news"};
        const auto asClone = [](const jms::ConnectionFactory& base, const char* change) {
            return with(base, {{"CLIENTID", "c"}, {"CLONESUP", "ENABLED"}, {"SUBCHANGE", change}}).createContext();
        };
        const auto context = asClone(factory, "REPLACE");
        const Events events(context);
        const jms::JMSConsumer old = context.createDurableConsumer(topic, "d", "n > 0");
        asClone(direct, "UPDATE").createDurableConsumer(topic, "d", "n > 5").close();
        const auto publish = [&](int n) {
            direct.createContext().createProducer().setProperty("n", n).send(topic, std::to_string(n));
        };
        publish(6);
        proxy->cut();
        QVERIFY(events.restored(1));
        publish(1);
        publish(7);
        QCOMPARE(drain(old), (Texts{"6", "7"}));
    }

    void everythingIsRestoredOverItsOwnHalfOpenConnection() {
        const auto context = with(factory, {{"CLIENTID", "one"}, {"SHARECONVALLOWED", "NO"}}).createContext();
        const Events events(context);
        const jms::Topic topic{"news"};
        const jms::TemporaryQueue ownQueue = context.createTemporaryQueue();
        const jms::TemporaryTopic ownTopic = context.createTemporaryTopic();
        const std::vector consumers{context.createDurableConsumer(topic, "d"), context.createConsumer(topic),
                                    context.createSharedConsumer(topic, "s"), context.createConsumer(ownQueue),
                                    context.createConsumer(ownTopic)};
        Collected<std::string> heard;
        const jms::JMSConsumer listening = context.createContext().createConsumer(queue);
        listening.setMessageListener([&](jms::Message& message) { heard.add(message.getBody<std::string>()); });
        for (const int round : {1, 2}) {
            proxy->orphan();
            QVERIFY(events.restored(round));
            const std::string body = std::to_string(round);
            context.createProducer().send(topic, body).send(ownQueue, body).send(ownTopic, body).send(queue, body);
            for (const jms::JMSConsumer& consumer : consumers) {
                QCOMPARE(drain(consumer), Texts{body});
            }
            QVERIFY(heard.reaches(round));
        }
        listening.close();
        QCOMPARE(heard.all(), numbers(1, 3));
        using enum ConnectionEvent;
        QCOMPARE(events.all(), (std::vector{Lost, Restored, Lost, Restored}));
    }

    void aReturningCloneLeavesItsSiblingAlone() {
        const auto asClone = [](const auto& base) { return with(base, {{"CLIENTID", "c"}, {"CLONESUP", true}}); };
        const jms::JMSContext returning = asClone(factory).createContext();
        const jms::JMSContext sibling = asClone(with(direct, {{"CROPT", "ANY"}})).createContext();
        const Events events(returning);
        const Events siblingEvents(sibling);
        const jms::JMSConsumer first = returning.createDurableConsumer(jms::Topic{"t"}, "s");
        const jms::JMSConsumer second = sibling.createDurableConsumer(jms::Topic{"t"}, "s");
        proxy->orphan();
        QVERIFY(events.restored());
        sendAll(direct, jms::Topic{"t"}, numbers(0, 2));
        QCOMPARE(next(second), "0");
        QCOMPARE(next(first), "1");
        QVERIFY(siblingEvents.all().empty());
    }

    void aSendTakesEffectOnce_data() { bothWays(); }
    void aSendTakesEffectOnce() {
        QFETCH(Proxy::Way, lost);
        const jms::JMSContext context = factory.createContext();
        jms::JMSProducer producer = context.createProducer().send(queue, "0");
        QCOMPARE(cutDuring(lost, [&] { producer.send(queue, "1"); }), -1);
        producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
        QCOMPARE(cutDuring(lost, [&] { producer.send(queue, "2"); }), -1);
        QCOMPARE(remaining(), numbers(0, 3));
    }

    void sendsUnderWayReportTheirTrueOutcomesInOrder_data() { bothWays(); }
    void sendsUnderWayReportTheirTrueOutcomesInOrder() {
        QFETCH(Proxy::Way, lost);
        const jms::Queue small{"SMALL"};
        Collected<int> reasons;
        const jms::JMSContext context = factory.createContext();
        jms::JMSProducer producer = context.createProducer().send(queue, "0").send(small, "a");
        producer.setAsync({[&](jms::Message&) { reasons.add(0); },
                           [&](jms::Message&, const jms::JMSException& error) { reasons.add(error.reason()); }});
        proxy->stall(lost);
        producer.send(small, "b").send(small, "c").send(queue, "1").send(small, "d").send(queue, "2");
        if (lost == ToClient) {
            QVERIFY(waitUntil([&] { return occurrences(broker->runMqsc("DIS QL(Q) CURDEPTH"), "CURDEPTH(3)"); }));
        }
        proxy->cut();
        context.close();
        QCOMPARE(reasons.all(), (std::vector{0, 2053, 0, 2053, 0}));
        QCOMPARE(remaining(), numbers(0, 3));
    }

    void aCommitReportsItsTrueOutcome_data() { bothWays(); }
    void aCommitReportsItsTrueOutcome() {
        QFETCH(Proxy::Way, lost);
        sendAll(direct, queue, {"in"});
        const jms::JMSContext context = factory.createContext(SessionMode::Transacted);
        QCOMPARE(next(context.createConsumer(queue)), "in");
        context.createProducer().send(queue, "out");
        QCOMPARE(cutDuring(lost, [&] { context.commit(); }), lost == ToClient ? -1 : 2003);
        QCOMPARE(remaining(), Texts{lost == ToClient ? "out" : "in*"});
    }

    void anOpenTransactionIsRolledBackWhole() {
        const jms::JMSContext context = factory.createContext(SessionMode::Transacted);
        const Events events(context);
        context.createProducer().send(queue, "before");
        proxy->cut();
        QVERIFY(events.restored());
        context.createProducer().send(queue, "after");
        QVERIFY_THROWS_EXCEPTION(jms::TransactionRolledBackException, context.commit());
        context.createProducer().send(queue, "again");
        context.commit();
        QCOMPARE(remaining(), Texts{"again"});
    }

    void anAcknowledgementOfLostMessagesSaysSo() {
        sendAll(direct, queue, numbers(0, 2));
        const jms::JMSContext context = factory.createContext(SessionMode::ClientAcknowledge);
        const Events events(context);
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        QCOMPARE(next(consumer), "0");
        proxy->cut();
        QVERIFY(events.restored());
        QCOMPARE(reasonOf([&] { context.acknowledge(); }), 2003);
        QCOMPARE(drain(consumer), (Texts{"0*", "1"}));
    }

    void automaticAcknowledgementsAreSentAgain() {
        sendAll(direct, queue, numbers(0, 5));
        const jms::JMSContext context = factory.createContext();
        const Events events(context);
        const jms::JMSConsumer consumer = context.createConsumer(ahead);
        QCOMPARE(next(consumer), "0");
        proxy->stall(ToBroker);
        QCOMPARE(next(consumer), "1");
        QCOMPARE(next(consumer), "2");
        proxy->cut();
        QVERIFY(events.restored());
        QCOMPARE(drain(consumer), (Texts{"3*", "4*"}));
    }

    void aListenerThatOutlastsTheOutageStillAcknowledges() {
        sendAll(direct, queue, numbers(0, 2));
        Collected<std::string> heard;
        const jms::JMSContext context = factory.createContext();
        const Events events(context);
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        consumer.setMessageListener([&](jms::Message& message) {
            heard.add(message.getBody<std::string>());
            (void)events.restored();
        });
        QVERIFY(heard.reaches(1));
        proxy->cut();
        QVERIFY(heard.reaches(2));
        context.close();
        QCOMPARE(heard.all(), numbers(0, 2));
    }

    void aSilentLinkIsNoticedAndReplaced() {
        broker->runMqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) HBINT(1)");
        const jms::JMSContext context = factory.createContext();
        proxy->stall();
        context.createProducer().send(queue, "through");
        QCOMPARE(remaining(), Texts{"through"});
    }

    void itGivesUpAtItsTimeout() {
        Collected<int> reasons;
        const jms::JMSContext context = with(factory, {{"CLIENTRECONNECTTIMEOUT", 1}}).createContext();
        const Events events(context);
        context.setExceptionListener([&](const jms::JMSException& error) { reasons.add(error.reason()); });
        context.createProducer().send(queue, "opens it");
        proxy->setRefusing(true);
        QCOMPARE(cutDuring(ToClient, [&] { context.createProducer().send(queue, "in doubt"); }), 2549);
        QCOMPARE(reasonOf([&] { context.createProducer().send(queue, "later"); }), 2548);
        QVERIFY(reasons.reaches(1));
        QCOMPARE(reasons.all(), std::vector{2548});
        QCOMPARE(events.all(), (std::vector{ConnectionEvent::Lost, ConnectionEvent::Failed}));
    }

    void onlyAnyMovesToAnotherQueueManager() {
        orchard::EmbeddedBroker spare;
        spare.runMqsc("DEFINE QLOCAL(Q)");
        const std::string list =
            "127.0.0.1(" + std::to_string(proxy->port()) + "),127.0.0.1(" + std::to_string(spare.port()) + ")";
        const auto open = [&](const char* option, const char* timeout) {
            return with(factory, {{"CONNECTIONNAMELIST", list}, {"CROPT", option}, {"CRT", timeout}}).createContext();
        };
        const jms::JMSContext any = open("ANY", "UNLIMITED");
        const jms::JMSContext same = open("QMGR", "1");
        const Events events(same);
        any.createProducer().send(queue, "first");
        proxy->setRefusing(true);
        QCOMPARE(cutDuring(ToClient, [&] { any.createProducer().send(queue, "in doubt"); }), 2549);
        any.createProducer().send(queue, "second");
        QCOMPARE(drain(spare.connectionFactory().createContext().createConsumer(queue)), Texts{"second"});
        QVERIFY(events.reach(ConnectionEvent::Failed));
    }

    void anAdministratorsStopIsFinal() {
        const jms::JMSContext context = factory.createContext();
        const Events events(context);
        broker->runMqsc("STOP CHANNEL(SYSTEM.DEF.SVRCONN)");
        QVERIFY(events.reach(ConnectionEvent::Failed));
        QCOMPARE(reasonOf([&] { context.createConsumer(queue); }), 2009);
    }

    void closingDuringAnOutageWakesBlockedCalls() {
        const jms::JMSContext context = with(factory, {{"CONNECTTIMEOUT", 2}}).createContext();
        const Events events(context);
        const jms::JMSContext sender = context.createContext();
        const jms::JMSContext opener = context.createContext();
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        sender.createProducer().send(jms::Queue{"SMALL"}, "opens it");
        proxy->setRefusing(true);
        proxy->cut();
        QVERIFY(events.reach(ConnectionEvent::Lost));
        const auto blocked = [](auto call) {
            return std::async(std::launch::async, [call] { return reasonOf(call); });
        };
        auto sending = blocked([&] { sender.createProducer().send(jms::Queue{"SMALL"}, "never"); });
        auto opening = blocked([&] { opener.createConsumer(queue); });
        QCOMPARE(next(consumer, 200ms), "(none)");
        for (const jms::JMSContext& each : {sender, opener, context}) {
            each.close();
        }
        QVERIFY(sending.get() != -1);
        QVERIFY(opening.get() != -1);
    }

    void underRandomCutsEveryMessageComesOnceAndInOrder() {
        constexpr int count = 500;
        const jms::JMSContext producer = factory.createContext();
        const jms::JMSContext forwarder = producer.createContext(SessionMode::Transacted);
        const jms::JMSConsumer input = forwarder.createConsumer(ahead);
        broker->runMqsc("DEFINE QLOCAL(OUT) MAXDEPTH(100000) DEFREADA(YES)");
        const jms::JMSConsumer output = factory.createContext().createConsumer(jms::Queue{"OUT"});
        Collected<int> failures;
        auto sending = std::async(std::launch::async, [&] {
            jms::JMSProducer sender = producer.createProducer();
            for (int number = 0; number < count; ++number) {
                const jms::CompletionListener later{nullptr, [&](auto&, auto& error) { failures.add(error.reason()); }};
                sender.setAsync(number % 10 == 0 ? jms::CompletionListener{} : later)
                    .send(queue, std::to_string(number));
            }
        });
        input.setMessageListener([&](jms::Message& message) {
            forwarder.createProducer().send(jms::Queue{"OUT"}, message);
            (void)reasonOf([&] { forwarder.commit(); }); // Rolled back, it comes again.
        });
        std::minstd_rand random{11};
        for (const std::string& expected : numbers(0, count)) {
            QCOMPARE(next(output), expected);
            if (random() % 15 == 0) {
                random() % 2 == 0 ? proxy->cut() : proxy->orphan();
            }
        }
        sending.get();
        input.close();
        producer.close();
        QCOMPARE(drain(output), Texts{});
        QCOMPARE(failures.all(), std::vector<int>{});
    }
};

QTEST_GUILESS_MAIN(ReconnectionTest)
#include "reconnection_test.moc"
