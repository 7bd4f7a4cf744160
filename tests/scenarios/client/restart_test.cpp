// Clients of a queue manager process that is killed, or told to stop.
#include "reconnection_fixture.hpp"

#include <support/broker_process.hpp>

#include <filesystem>

using enum Proxy::Way;

class RestartTest : public QObject {
    Q_OBJECT

    orchard::test::TemporaryFolder folder;
    std::optional<orchard::test::BrokerProcess> broker;
    std::optional<Proxy> proxy;
    jms::ConnectionFactory direct;
    /// Reconnects, through the proxy.
    jms::ConnectionFactory factory;
    const jms::Queue queue{"Q"};

    Texts remaining() { return drain(direct.createContext().createConsumer(queue)); }
    void restartBehindTheProxy(bool orderly) {
        proxy->setRefusing(true);
        if (orderly) {
            broker->stop();
        }
        broker->restart();
        proxy->cut();
        proxy->setRefusing(false);
    }
    /// Returns once it is quiescing, which it shows by dismissing an idle client.
    bool startToQuiesce() {
        const jms::JMSContext idle = direct.createContext();
        const Events events(idle);
        broker->process().signal(SIGTERM);
        return events.reach(ConnectionEvent::Failed);
    }
    static std::ptrdiff_t entriesOf(const char* folder) {
        return std::distance(std::filesystem::directory_iterator{folder}, {});
    }

private slots:
    void init() {
        broker.emplace(orchard::test::Arguments{"--mqsc", folder.write("setup.mqsc", "DEFINE QLOCAL(Q)\n")});
        proxy.emplace(broker->port());
        direct = broker->connectionFactory();
        factory = with(proxy->through(direct), {{"CLIENTRECONNECTOPTIONS", "QMGR"}});
    }

    void aPersistentSendTakesEffectOnceAcrossACrash() {
        const jms::JMSContext context = factory.createContext();
        jms::JMSProducer producer = context.createProducer().send(queue, "0");
        const auto crash = [&] { restartBehindTheProxy(false); };
        QCOMPARE(interrupted(*proxy, ToClient, [&] { producer.send(queue, "1"); }, crash), -1);
        QCOMPARE(interrupted(*proxy, ToBroker, [&] { producer.send(queue, "2"); }, crash), -1);
        QCOMPARE(remaining(), numbers(0, 3));
    }

    /// After a restart every body is on disk, and is read in the background.
    void callsThatDoNotWaitFindMessagesThatAreOnDisk() {
        for (const char* readAhead : {"YES", "NO"}) {
            {
                const jms::JMSContext context = direct.createContext(SessionMode::Transacted);
                for (const std::string& text : numbers(0, 300)) {
                    context.createProducer().setProperty("text", text).send(queue, text);
                }
                context.commit();
            }
            jms::Queue source = queue;
            source.setProperty("READAHEADALLOWED", readAhead);
            broker->restart();
            QCOMPARE(drain(direct.createContext().createConsumer(source, "text = '299'")), Texts{"299"});
            broker->restart();
            QCOMPARE(std::ranges::distance(direct.createContext().createBrowser(source, "text LIKE '2%'")), 110);
            broker->restart();
            const jms::JMSContext context = direct.createContext();
            const jms::MessageConsumer consumer = context.createConsumer(source);
            for (const std::string& text : numbers(0, 299)) {
                QCOMPARE(consumer.receiveNoWait().value().getBody<std::string>(), text);
            }
            broker->stop();
            broker->restart();
        }
    }

    void aSelectorPassesALongMessageOfABusyGroupOnDisk() {
        const jms::JMSContext sender = direct.createContext();
        int number = 0;
        for (const char* group : {"A", "A", "B"}) {
            sender.createProducer()
                .setProperty("n", ++number)
                .setProperty("JMSXGroupID", group)
                .send(queue, std::string(3 << 20, 'x'));
        }
        broker->restart();
        const jms::JMSContext holder = direct.createContext(SessionMode::ClientAcknowledge);
        const jms::MessageConsumer first = holder.createConsumer(queue, "n = 1");
        QVERIFY(first.receive(patience));
        QCOMPARE(direct.createContext().createConsumer(queue, "n > 1").receiveNoWait().value().getIntProperty("n"), 3);
    }

    /// The queue is deeper than what one turn of the event loop searches or erases.
    void aDeepQueueIsSearchedAndClearedWhole() {
        broker->runMqsc("ALTER QLOCAL(Q) MAXDEPTH(99999)");
        jms::Queue streamed = queue;
        streamed.setProperty("PUTASYNCALLOWED", "YES");
        sendAll(direct, streamed, numbers(0, 9999));
        direct.createContext().createProducer().setProperty("last", true).send(queue, "last");
        QCOMPARE(std::ranges::distance(direct.createContext().createBrowser(queue, "last")), 1);
        QCOMPARE(drain(direct.createContext().createConsumer(queue, "last")), Texts{"last"});
        broker->runMqsc("CLEAR QLOCAL(Q)");
        sendAll(direct, queue, {"new"});
        broker->restart();
        QCOMPARE(remaining(), Texts{"new"});
    }

    void aCommitReportsItsTrueOutcomeAcrossACrash() {
        const jms::JMSContext context = factory.createContext(SessionMode::Transacted);
        const auto crash = [&] { restartBehindTheProxy(false); };
        context.createProducer().send(queue, "kept");
        QCOMPARE(interrupted(*proxy, ToClient, [&] { context.commit(); }, crash), -1);
        context.createProducer().send(queue, "lost");
        QCOMPARE(interrupted(*proxy, ToBroker, [&] { context.commit(); }, crash), 2003);
        QCOMPARE(remaining(), Texts{"kept"});
    }

    void aNonPersistentSendIsRepeatedOnlyIfItCannotHaveArrived() {
        const jms::JMSContext context = factory.createContext();
        jms::JMSProducer producer = context.createProducer().setDeliveryMode(jms::DeliveryMode::NonPersistent);
        producer.send(queue, "opens it");
        const auto seeAndCrash = [&] {
            QCOMPARE(remaining(), (Texts{"opens it", "seen"}));
            restartBehindTheProxy(false);
        };
        QCOMPARE(interrupted(*proxy, ToClient, [&] { producer.send(queue, "seen"); }, seeAndCrash), -1);
        QCOMPARE(remaining(), Texts{});
        producer.send(queue, "lost with the stop");
        const auto stop = [&] { restartBehindTheProxy(true); };
        QCOMPARE(interrupted(*proxy, ToBroker, [&] { producer.send(queue, "held up"); }, stop), -1);
        QCOMPARE(remaining(), Texts{"held up"});
    }

    void acknowledgementsAreSentAgainAfterACrash() {
        sendAll(direct, queue, numbers(0, 3));
        const jms::JMSContext context = factory.createContext();
        const Events events(context);
        const jms::JMSConsumer consumer = context.createConsumer(jms::Queue{"queue:///Q?readAheadAllowed=1"});
        QCOMPARE(next(consumer), "0");
        proxy->stall(ToBroker);
        QCOMPARE(next(consumer), "1");
        restartBehindTheProxy(false);
        QVERIFY(events.restored());
        QCOMPARE(drain(consumer), Texts{"2*"});
    }

    void quiescingRefusesNewWorkAndLetsATransactionEnd() {
        const jms::JMSContext context = direct.createContext(SessionMode::Transacted);
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        context.createProducer().send(queue, "begun");
        QVERIFY(startToQuiesce());
        QCOMPARE(reasonOf([&] { context.createProducer().send(queue, "new"); }), 2161);
        QCOMPARE(reasonOf([&] { consumer.receive(patience); }), 2161);
        context.commit();
        QCOMPARE(broker->process().wait().exitCode, 0);
        broker->restart();
        QCOMPARE(remaining(), Texts{"begun"});
    }

    void withoutFailIfQuiesceWorkGoesOnUntilTheGraceEnds() {
        const jms::JMSContext context = with(direct, {{"FAILIFQUIESCE", "NO"}}).createContext();
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        QVERIFY(startToQuiesce());
        context.createProducer().send(queue, "still");
        QCOMPARE(next(consumer), "still");
        QCOMPARE(broker->process().wait().exitCode, 0);
    }

    void aClientThatReconnectsSeesNoErrorOfAQuiesceInStandardMode() {
        broker.emplace(orchard::test::Arguments{"--standard", "--mqsc", folder.path("setup.mqsc")});
        direct = broker->connectionFactory();
        const jms::JMSContext context = with(direct, {{"CROPT", "QMGR"}}).createContext(SessionMode::Transacted);
        const Events events(context);
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        context.createProducer().send(queue, "0");
        context.commit();
        context.createProducer().send(queue, "1");
        QVERIFY(startToQuiesce());
        context.createProducer().send(queue, "2");
        QVERIFY(!consumer.receiveNoWait());
        context.commit();
        QCOMPARE(broker->process().wait().exitCode, 0);
        broker->restart();
        QVERIFY(events.restored(1));
        QCOMPARE(next(consumer), "0");
        context.commit();
        QCOMPARE(remaining(), numbers(1, 3));
    }

    void aClientThatReconnectsSeesNoErrorOfAQuiesce() {
        const jms::JMSContext context = factory.createContext(SessionMode::Transacted);
        context.createProducer().send(queue, "0");
        QVERIFY(startToQuiesce());
        context.createProducer().send(queue, "1");
        context.commit();
        QCOMPARE(broker->process().wait().exitCode, 0);
        broker->restart();
        context.createProducer().send(queue, "2");
        context.commit();
        QCOMPARE(remaining(), numbers(0, 3));
    }

    void after200RestartsAClientHasTheSameThreadsAndDescriptors() {
        proxy.reset();
        const auto context = with(direct, {{"CROPT", "QMGR"}, {"SHARECONVALLOWED", "NO"}}).createContext();
        const Events events(context);
        const jms::TemporaryQueue own = context.createTemporaryQueue();
        Collected<std::string> heard;
        const jms::JMSConsumer consumer = context.createContext().createConsumer(own);
        consumer.setMessageListener([&](jms::Message& message) { heard.add(message.getBody<std::string>()); });
        const auto usage = [] { return std::pair{entriesOf("/proc/self/task"), entriesOf("/proc/self/fd")}; };
        const auto before = usage();
        for (int round = 1; round <= 200; ++round) {
            if (round % 2 == 0) {
                broker->stop();
            }
            broker->restart();
            QVERIFY(events.restored(round));
            context.createProducer().send(own, std::to_string(round));
            QVERIFY(heard.reaches(static_cast<std::size_t>(round)));
        }
        QCOMPARE(heard.all(), numbers(1, 201));
        QVERIFY(waitUntil([&] { return usage() == before; }));
    }
};

QTEST_GUILESS_MAIN(RestartTest)
#include "restart_test.moc"
