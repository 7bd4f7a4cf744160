#include "fixture.hpp"

#include <future>

using namespace orchard::test;

class OutageTest : public QObject {
    Q_OBJECT

    /// A client that reconnects, and knows when it does.
    struct Survivor {
        explicit Survivor(const Market& market)
            : client(with(market.connectionFactory(), {{"CLIENTRECONNECTOPTIONS", "QMGR"}})) {
            client.connection.setConnectionListener([this](jms::ConnectionEvent event) { events.add(event); });
        }
        Collected<jms::ConnectionEvent> events;
        Client client;
    };

    static void send(const jms::MessageProducer& producer, const Texts& bodies) {
        for (const std::string& body : bodies) {
            producer.send(jms::TextMessage{body});
        }
    }

private slots:
    void initTestCase() { SKIP_UNLESS_ISOLATED(); }

    void fruitFlowsAndFishPausesWhileTheQueueManagerIsDown() {
        Market market;
        const Survivor fruitWriter(market), fruitReader(market), fish(market);
        const jms::MessageProducer fruitOut = fruitWriter.client.publisher("price/fruit");
        const jms::MessageConsumer fruitIn = fruitReader.client.subscribe("price/fruit");
        const jms::MessageConsumer fishIn =
            fish.client.connection.createSession().createConsumer(jms::Topic{"price/fish"});
        const jms::MessageProducer fishOut = fish.client.publisher("price/fish");
        send(fruitOut, numbers(0, 10));
        send(fishOut, {"before"});
        QCOMPARE(take(fruitIn, 10), numbers(0, 10));
        QCOMPARE(next(fishIn), "before");

        market.kill();
        QVERIFY(fruitWriter.events.reaches(1) && fruitReader.events.reaches(1) && fish.events.reaches(1));
        auto paused = std::async(std::launch::async, [&] { send(fishOut, {"during"}); });
        send(fruitOut, numbers(10, 2000));
        const Texts duringOutage = take(fruitIn, 1990);
        const std::string fishDuringOutage = next(fishIn, 100ms);
        const bool fishWaits = paused.wait_for(0s) == std::future_status::timeout;

        market.restart();
        QCOMPARE(duringOutage, numbers(10, 2000));
        QCOMPARE(fishDuringOutage, "(none)");
        QVERIFY(fishWaits);
        QVERIFY(fruitWriter.events.reaches(2) && fruitReader.events.reaches(2));
        paused.get();
        QCOMPARE(next(fishIn), "during");
        send(fruitOut, numbers(2000, 2010));
        QCOMPARE(take(fruitIn, 10), numbers(2000, 2010));
        QVERIFY(market.shows("price/fruit", "SUB", "MCASTREL", "100,100"));
        QVERIFY(market.shows("price/fruit", "PUB", "MCASTREL", "100,100"));
    }

    void aClientWithoutReconnectionGets2009() {
        Market market;
        const Client client(market.connectionFactory());
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        const jms::MessageProducer producer = client.publisher("price/fruit");
        send(producer, {"before"});
        QCOMPARE(next(consumer), "before");
        market.kill();
        QCOMPARE(reasonOf([&] { consumer.receive(patience); }), 2009);
        QCOMPARE(reasonOf([&] { send(producer, {"after"}); }), 2009);
    }

    void multicastEndsWhenReconnectionIsGivenUp() {
        Market market;
        const Client client(
            with(market.connectionFactory(), {{"CLIENTRECONNECTOPTIONS", "ANY"}, {"CLIENTRECONNECTTIMEOUT", 1}}));
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        const jms::MessageProducer producer = client.publisher("price/fruit");
        market.kill();
        QCOMPARE(reasonOf([&] { consumer.receive(patience); }), 2548);
        QCOMPARE(reasonOf([&] { send(producer, {"after"}); }), 2548);
    }

    void theKeySurvivesSoAClientThatIsStillAwayHearsNewOnes() {
        Market market;
        market.runMqsc("DEFINE CHANNEL(AWAY) CHLTYPE(SVRCONN)");
        const Client away(with(market.connectionFactory(),
                               {{"CLIENTRECONNECTOPTIONS", "ANY"}, {"CHANNEL", "AWAY"}, {"CONNECTTIMEOUT", 1}}));
        const jms::MessageConsumer consumer = away.subscribe("price/fruit");
        market.runMqsc("ALTER CHANNEL(AWAY) CHLTYPE(SVRCONN) MAXINST(0)");
        market.restart();
        const Client writer(market.connectionFactory());
        writer.publish("price/fruit", {"new"});
        QCOMPARE(next(consumer), "new");
        QCOMPARE(market.status("price/fruit", "TOPIC", "SUBCOUNT"), "0");
    }

    void ordinarySubscribersMissWhatIsPublishedMeanwhile() {
        Market market;
        const Survivor writer(market), reader(market);
        const jms::MessageProducer producer = writer.client.publisher("price/nuts");
        const jms::MessageConsumer direct = reader.client.subscribe("price/nuts");
        const jms::MessageConsumer ordinary = reader.client.subscribe("topic://price/nuts?multicast=0");
        market.kill();
        QVERIFY(writer.events.reaches(1));
        send(producer, {"during"});
        QCOMPARE(next(direct), "during");
        market.restart();
        QVERIFY(writer.events.reaches(2) && reader.events.reaches(2));
        send(producer, {"after"});
        QCOMPARE(next(ordinary), "after");
        QCOMPARE(next(direct), "after");
        QCOMPARE(next(direct, 100ms), "(none)");
    }

    void theSampleShowsTheSame() {
        const Outcome outcome = run({.arguments = {"bash", ORCHARD_SAMPLES "/multicast.sh"},
                                     .environment = {{"ORCHARD_BUILD", ORCHARD_BUILD}},
                                     .orphanSignal = SIGTERM},
                                    {}, 3 * patience);
        VERIFY_EXIT(outcome, 0);
        VERIFY_CONTAINS(outcome.out, "price/fish got 0");
        VERIFY_CONTAINS(outcome.out, "2009");
        VERIFY_CONTAINS(outcome.out, "price/fruit missed 0");
    }
};

QTEST_GUILESS_MAIN(OutageTest)
#include "outage_test.moc"
