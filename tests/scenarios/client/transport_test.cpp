// How a factory's settings reach a queue manager, and what happens when it stops answering.
#include "fixture.hpp"

#include <support/broker_process.hpp>
#include <support/proxy.hpp>
#include <support/temporary_folder.hpp>

#include <future>
#include <random>

#include <unistd.h>

using jms::ConnectionEvent;
using orchard::test::Proxy;

class TransportTest : public QObject {
    Q_OBJECT

    std::optional<orchard::EmbeddedBroker> broker;
    std::optional<Proxy> proxy;
    /// Through the proxy.
    jms::ConnectionFactory factory;
    const jms::Queue queue{"Q"};
    const std::string name = "T" + std::to_string(getpid());

    static int reasonToConnect(const jms::ConnectionFactory& factory) {
        return reasonOf([&] { factory.createConnection(); });
    }
    bool shows(const std::string& command, const std::string& text) {
        return occurrences(broker->runMqsc(command), text) > 0;
    }

private slots:
    void init() {
        broker.emplace(orchard::BrokerOptions{.name = name});
        broker->runMqsc("DEFINE QLOCAL(Q)");
        proxy.emplace(broker->port());
        factory = proxy->through(broker->connectionFactory());
    }

    void sessionsShareSocketsUpToTheLimit_data() {
        QTest::addColumn<QString>("allowed");
        QTest::addColumn<std::size_t>("sockets");
        QTest::newRow("shared") << "YES" << std::size_t{3};
        QTest::newRow("not shared") << "NO" << std::size_t{8};
    }
    void sessionsShareSocketsUpToTheLimit() {
        QFETCH(QString, allowed);
        QFETCH(std::size_t, sockets);
        broker->runMqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) SHARECNV(3)");
        const auto connection = with(factory, {{"SHARECONVALLOWED", allowed.toStdString()}}).createConnection();
        std::vector<jms::Session> sessions;
        for (const std::string& body : numbers(0, 7)) {
            sessions.push_back(connection.createSession());
            sessions.back().createProducer(queue).send(jms::TextMessage{body});
        }
        QCOMPARE(proxy->links(), sockets);
        connection.start();
        QCOMPARE(drain(sessions.back().createConsumer(queue)), numbers(0, 7));
        sessions.clear();
        QVERIFY(waitUntil([&] { return proxy->links() == 1; }));
    }

    void manyThreadsWaitOnOneSocket() {
        const jms::JMSContext first = factory.createContext();
        std::vector<std::future<Texts>> threads;
        for (int count = 0; count < 6; ++count) {
            threads.push_back(std::async(std::launch::async, [context = first.createContext()] {
                const jms::TemporaryQueue own = context.createTemporaryQueue();
                const jms::JMSConsumer consumer = context.createConsumer(own);
                Texts received;
                for (const std::string& body : numbers(0, 200)) {
                    context.createProducer().send(own, body);
                    received.push_back(next(consumer));
                }
                return received;
            }));
        }
        for (auto& thread : threads) {
            QCOMPARE(thread.get(), numbers(0, 200));
        }
        QCOMPARE(proxy->links(), std::size_t{1});
    }

    void aLongMessageTravelsInSegments() {
        jms::Bytes body(4'000'000);
        std::ranges::generate(body, std::minstd_rand{7});
        const jms::JMSContext context = factory.createContext();
        context.createProducer().send(queue, body);
        QVERIFY(context.createBrowser(queue).begin()->getBody<jms::Bytes>() == body);
        QVERIFY(context.createConsumer(queue).receiveBody<jms::Bytes>(patience) == body);
        QCOMPARE(reasonOf([&] { context.createProducer().send(queue, jms::Bytes(5 << 20)); }), 2218);
        context.createProducer().send(queue, "the connection goes on");
    }

    void compressionShortensBothWays() {
        broker->runMqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) COMPMSG(ZLIBHIGH)");
        const std::string body(500'000, 'a');
        const jms::JMSContext context = with(factory, {{"COMPMSG", "ZLIBFAST ZLIBHIGH"}}).createContext();
        context.createProducer().send(queue, body);
        QVERIFY(next(context.createConsumer(queue)) == body);
        QVERIFY(proxy->bytes(Proxy::Way::Both) < body.size() / 10);
    }

    void eachRefusalHasItsReason() {
        QCOMPARE(reasonToConnect(with(factory, {{"CHANNEL", "NONE"}})), 2540);
        QCOMPARE(reasonToConnect(with(factory, {{"QMANAGER", "OTHER"}})), 2058);
        QCOMPARE(reasonToConnect(with(factory, {{"TRANSPORT", "BIND"}, {"QMANAGER", name + "X"}})), 2059);
        proxy->setRefusing(true);
        QCOMPARE(reasonToConnect(factory), 2059);
        proxy.reset();
        QCOMPARE(reasonToConnect(factory), 2538);
    }

    void aConnectionListIsTriedInOrder() {
        const orchard::EmbeddedBroker other;
        proxy->setRefusing(true);
        const auto at = [](std::uint16_t port) { return "127.0.0.1(" + std::to_string(port) + "),"; };
        const auto list =
            with(factory, {{"CONNECTIONNAMELIST", at(proxy->port()) + at(other.port()) + at(broker->port())},
                           {"QMANAGER", name}});
        sendAll(list, queue, {"found"});
        QVERIFY(shows("DISPLAY QLOCAL(Q) CURDEPTH", "CURDEPTH(1)"));
    }

    void aChannelTableGivesChannelAndAddress() {
        broker->runMqsc("DEFINE CHANNEL(FROM.TABLE) CHLTYPE(SVRCONN)");
        const orchard::test::TemporaryFolder folder;
        const std::string table = folder.write("ccdt.json", R"({"channel": [{"name": "FROM.TABLE",
            "type": "clientConnection", "clientConnection": {"queueManager": "GROUP",
            "connection": [{"host": "127.0.0.1", "port": )" + std::to_string(broker->port()) +
                                                                "}]}}]}");
        const auto tabled = with({}, {{"CCDTURL", "file://" + table}, {"QMANAGER", "*GROUP"}, {"APPNAME", "tabled"}});
        const jms::Connection connection = tabled.createConnection();
        QVERIFY(shows("DISPLAY CONN(*) WHERE(APPLTAG EQ 'tabled') CHANNEL", "CHANNEL(FROM.TABLE)"));
        QCOMPARE(reasonToConnect(with(tabled, {{"QMANAGER", "GROUP"}})), 2058);
    }

    void theFirstChannelByNameIsTriedFirst() {
        broker->runMqsc("DEFINE CHANNEL(ALPHA) CHLTYPE(SVRCONN)\nDEFINE CHANNEL(BETA) CHLTYPE(SVRCONN)");
        std::string channels;
        for (const std::string called : {"BETA", "ALPHA"}) {
            channels += "{'name': '" + called + "', 'clientConnection': {'connection': {'host': '127.0.0.1', 'port': " +
                        std::to_string(broker->port()) + "}}},";
        }
        std::string json = "{'channel': [" + channels + "]}";
        std::ranges::replace(json, '\'', '"');
        const orchard::test::TemporaryFolder folder;
        const std::string table = folder.write("ccdt.json", json);
        const jms::Connection connection = with({}, {{"CCDTURL", table}, {"APPNAME", "tabled"}}).createConnection();
        QVERIFY(shows("DISPLAY CONN(*) WHERE(APPLTAG EQ 'tabled') CHANNEL", "CHANNEL(ALPHA)"));
    }

    void bindingsUseTheLocalSocket() {
        const orchard::test::BrokerProcess served{{name + "L"}};
        const auto context = with(factory, {{"TRANSPORT", "BIND"}, {"QMANAGER", name + "L"}}).createContext();
        const jms::TemporaryQueue own = context.createTemporaryQueue();
        context.createProducer().send(own, "local");
        QCOMPARE(next(context.createConsumer(own)), "local");
        QCOMPARE(proxy->bytes(Proxy::Way::Both), std::size_t{0});
    }

    void localAddressIsTheSource() {
        const jms::ConnectionFactory direct = broker->connectionFactory();
        const jms::Connection connection = with(direct, {{"LOCALADDRESS", "127.0.0.2"}}).createConnection();
        QVERIFY(shows("DISPLAY CONN(*) CONNAME", "127.0.0.2"));
        QVERIFY_THROWS_EXCEPTION(jms::IllegalArgumentException,
                                 with(direct, {{"LOCALADDRESS", "127.0.0.1(9,1)"}}).createConnection());
    }

    void anAnchorGoesInFrontOfEveryTopic() {
        broker->runMqsc("DEFINE TOPIC(FRUIT) TOPICSTR('Price/Fruit')");
        const auto anchored = with(factory, {{"BROKERPUBQ", "FRUIT"}, {"TEMPTOPICPREFIX", "app"}}).createContext();
        const jms::JMSContext plain = factory.createContext();
        const jms::JMSConsumer whole = plain.createConsumer(jms::Topic{"Price/Fruit/Apples"});
        const jms::JMSConsumer part = anchored.createConsumer(jms::Topic{"Apples"});
        const jms::JMSConsumer temporaries = plain.createConsumer(jms::Topic{"Price/Fruit/TEMP/app/+"});
        anchored.createProducer().send(jms::Topic{"Apples"}, "1").send(anchored.createTemporaryTopic(), "2");
        QCOMPARE(drain(whole), Texts{"1"});
        QCOMPARE(drain(part), Texts{"1"});
        QCOMPARE(drain(temporaries), Texts{"2"});
        for (const auto& [maker, sender] : {std::pair{anchored, plain}, {plain, anchored}}) {
            const jms::TemporaryTopic topic = maker.createTemporaryTopic();
            const jms::JMSConsumer consumer = maker.createConsumer(topic);
            sender.createProducer().send(topic, "3");
            QCOMPARE(drain(consumer), Texts{"3"});
        }
        const jms::JMSContext lost = with(factory, {{"BROKERPUBQ", "NONE"}}).createContext();
        QCOMPARE(reasonOf([&] { lost.createConsumer(jms::Topic{"Apples"}); }), 2085);
    }

    void temporaryQueuesFollowTheirModelAndEndWithTheConnection() {
        broker->runMqsc("DEFINE QMODEL(ONE) DEFTYPE(PERMDYN) MAXDEPTH(1)");
        const jms::JMSContext context = with(factory, {{"TEMPMODEL", "ONE"}, {"TEMPQPREFIX", "R.*"}}).createContext();
        const jms::TemporaryQueue made = context.createTemporaryQueue();
        QVERIFY(made.getQueueName().starts_with("R."));
        context.createProducer().send(made, "1");
        QCOMPARE(reasonOf([&] { context.createProducer().send(made, "2"); }), 2053);
        context.close();
        QCOMPARE(reasonOf([&] { sendAll(factory, jms::Queue{made.getQueueName()}, {"3"}); }), 2085);
        QCOMPARE(reasonOf([&] { with(factory, {{"TEMPMODEL", "Q"}}).createContext().createTemporaryQueue(); }), 2057);
    }

    void heartbeatsKeepAnIdleLinkAndFindASilentOne() {
        broker->runMqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) HBINT(1)");
        Collected<ConnectionEvent> events;
        const jms::JMSContext context = factory.createContext();
        context.setConnectionListener([&](ConnectionEvent event) { events.add(event); });
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        QCOMPARE(next(consumer, 2500ms), "(none)");
        proxy->stall();
        QCOMPARE(reasonOf([&] { consumer.receive(); }), 2009);
        QVERIFY(events.reaches(2));
        QCOMPARE(events.all(), (std::vector{ConnectionEvent::Lost, ConnectionEvent::Failed}));
    }

    void aSendWithoutAnswerEndsAtSendTimeout() {
        const jms::JMSContext context = with(factory, {{"SENDTIMEOUT", 1}}).createContext();
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        context.createProducer().setAsync({[](jms::Message&) {}}).send(queue, "opens it");
        QCOMPARE(next(consumer), "opens it");
        proxy->stall();
        QCOMPARE(reasonOf([&] { context.createProducer().send(queue, "late"); }), 2549);
        proxy->resume();
        QCOMPARE(next(consumer), "late");
    }

    void closeWakesASendOnASilentLink() {
        const jms::JMSContext context = with(factory, {{"CONNECTTIMEOUT", 2}}).createContext();
        context.createProducer().send(queue, "opens it");
        proxy->stall();
        auto sending = std::async(std::launch::async,
                                  [&] { return reasonOf([&] { context.createProducer().send(queue, "stuck"); }); });
        QVERIFY(waitUntil([&] { return proxy->heldBack(Proxy::Way::ToBroker) > 0; }));
        context.close();
        QCOMPARE(sending.get(), 2009);
    }

    void aBrokenLinkFailsOutstandingSendsAndLaterCalls() {
        Collected<int> reasons;
        const jms::JMSContext context = factory.createContext();
        context.createProducer().send(queue, "opens it");
        proxy->stall();
        context.createProducer()
            .setAsync({nullptr, [&](jms::Message&, const jms::JMSException& error) { reasons.add(error.reason()); }})
            .send(queue, "1")
            .send(queue, "2");
        proxy->cut();
        QVERIFY(reasons.reaches(2));
        QCOMPARE(reasons.all(), (std::vector{2009, 2009}));
        QCOMPARE(reasonOf([&] { context.createContext(); }), 2009);
        context.close();
    }
};

QTEST_GUILESS_MAIN(TransportTest)
#include "transport_test.moc"
