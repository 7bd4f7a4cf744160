#include "fixture.hpp"

#include <support/checks.hpp>
#include <support/proxy.hpp>

using namespace orchard::test;
using namespace std::chrono_literals;
namespace jms = orchard::jms;

namespace {

const std::string status = "DISPLAY CHSTATUS(QM1.TO.QM2)";
const jms::Queue orders{"ORDERS"};

/// ORDERS on the first leads to ORDERS on the second, through a link that can be broken.
struct Pair {
    explicit Pair(const std::string& senderAttributes = {}) {
        two.run({"DEFINE QLOCAL(ORDERS)"});
        one.run({"DEFINE QREMOTE(ORDERS) RNAME(ORDERS) RQMNAME(QM2)"});
        addChannel(one, two, senderAttributes, link.port());
        one.await(status, "STATUS", "RUNNING");
    }

    /// Sends the messages while that way is held up, and stops the channel with them in doubt.
    void leaveInDoubt(Proxy::Way way, const Texts& bodies) {
        link.stall(way);
        one.send(orders, bodies);
        one.await(status, "CURMSGS", std::to_string(bodies.size()));
        if (way == Proxy::Way::ToClient) {
            two.await("DISPLAY QLOCAL(ORDERS)", "CURDEPTH", std::to_string(bodies.size()));
        }
        one.run({"STOP CHANNEL(QM1.TO.QM2) MODE(FORCE)"});
        link.cut();
    }

    Node one{"QM1"};
    Node two{"QM2"};
    Proxy link{two.process.port()};
};

int reasonOfSending(const Node& node, const std::string& queue) {
    try {
        node.send(jms::Queue{queue}, {"x"});
        return 0;
    } catch (const jms::JMSException& error) {
        return error.reason();
    }
}

} // namespace

class QueuingTest : public QObject {
    Q_OBJECT

private slots:
    void aRemoteQueueLeadsASubscriptionToATopicAlias() {
        Node one{"QM1"};
        Node two{"QM2"};
        addChannel(one, two);
        two.run({"DEFINE TOPIC(SALES) TOPICSTR('sales')", "DEFINE QALIAS(SALES) TARGTYPE(TOPIC) TARGET(SALES)"});
        one.run({"DEFINE QREMOTE(TO.SALES) RNAME(SALES) RQMNAME(QM2)",
                 "DEFINE SUB(OUT) TOPICSTR('sales') DEST(TO.SALES)",
                 "DEFINE SUB(DIRECT) TOPICSTR('returns') DEST(SALES) DESTQMGR(QM2)"});
        const jms::MessageConsumer first = two.subscribe("sales");
        const jms::MessageConsumer second = two.subscribe("sales");
        one.publish("sales", {"a", "b"});
        one.publish("returns", {"c"});
        QCOMPARE(next(first, 3), "a b c");
        QCOMPARE(next(second, 3), "a b c");
        QCOMPARE(one.column(status, "MSGS"), "3");
    }

    void noSubscriptionDropsFromATransmissionQueue() {
        Node one{"QM1"};
        one.run({"DEFINE QLOCAL(QM2) USAGE(XMITQ) MAXDEPTH(2)", "DEFINE QLOCAL(OUT)",
                 "DEFINE SUB(LATE) TOPICSTR('t') DEST(OUT) FULLACT(DROPOLD)", "DELETE QLOCAL(OUT)",
                 "DEFINE QREMOTE(OUT) RNAME(IN) RQMNAME(QM2)"});
        QVERIFY_THROWS_EXCEPTION(std::runtime_error,
                                 one.run({"DEFINE SUB(S) TOPICSTR('u') DEST(OUT) FULLACT(DROPOLD)"}));
        one.publish("t", {"a", "b"});
        QVERIFY_THROWS_EXCEPTION(jms::JMSException, one.publish("t", {"c"}));
    }

    void aMessageArrivesWholeAndIsAnswered() {
        Pair pair;
        addChannel(pair.two, pair.one);
        const jms::Session asking = pair.one.session();
        const jms::TemporaryQueue inbox = asking.createTemporaryQueue();
        jms::TextMessage request{std::string(200'000, 'x') + "end"};
        request.setStringProperty("JMSXGroupID", "group 1");
        request.setIntProperty("count", 7);
        request.setJMSReplyTo(inbox);
        const jms::MessageProducer producer = asking.createProducer(orders);
        producer.setPriority(8);
        producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
        producer.send(request);

        const jms::Session answering = pair.two.session();
        const jms::Message got = answering.createConsumer(orders).receive(patience).value();
        QVERIFY(got.getBody<std::string>() == request.getBody<std::string>());
        QVERIFY(got.getJMSMessageID() == request.getJMSMessageID());
        QCOMPARE(got.getStringProperty("JMSXGroupID").value(), "group 1");
        QCOMPARE(got.getIntProperty("count"), 7);
        QCOMPARE(got.getJMSPriority(), 8);
        answering.createProducer(got.getJMSReplyTo().value()).send(jms::TextMessage{"done"});
        QCOMPARE(next(asking.createConsumer(inbox)), "done");
    }

    void aliasesLeadThroughAThirdQueueManager() {
        Pair pair;
        Node three{"QM3"};
        addChannel(pair.two, three);
        three.run({"DEFINE QLOCAL(FAR)", "DEFINE QREMOTE(OLD.NAME) RQMNAME(QM3)"});
        pair.two.run({"ALTER QMGR DEFXMITQ(QM3)"});
        pair.one.run({"DEFINE QREMOTE(QM3) RQMNAME(QM3) XMITQ(QM2)", "DEFINE QALIAS(NEAR) TARGET(OLD)",
                      "DEFINE QREMOTE(OLD) RNAME(FAR) RQMNAME(OLD.NAME) XMITQ(QM2)"});
        pair.one.send(jms::Queue{"queue://QM3/FAR"}, {"a"});
        pair.one.send(jms::Queue{"NEAR"}, {"b"});
        QCOMPARE(three.take("FAR", 2), "a b");
    }

    void refusesNamesAndDefinitionsThatLeadNowhere() {
        Node one{"QM1"};
        one.run({"DEFINE QLOCAL(PLAIN)", "DEFINE QLOCAL(QM2) USAGE(XMITQ)",
                 "DEFINE QREMOTE(LOST) RNAME(Q) RQMNAME(QM9)",
                 "DEFINE QREMOTE(NOXMITQ) RNAME(Q) RQMNAME(QM2) XMITQ(NONE)", "DEFINE QREMOTE(SELF) RNAME(SELF)",
                 "DEFINE QREMOTE(SHUT) RNAME(Q) RQMNAME(QM2) PUT(DISABLED)", "DEFINE CHANNEL(IN) CHLTYPE(RCVR)"});
        QCOMPARE(reasonOfSending(one, "LOST"), 2087);
        QCOMPARE(reasonOfSending(one, "NOXMITQ"), 2196);
        QCOMPARE(reasonOfSending(one, "queue://PLAIN/Q"), 2092);
        QCOMPARE(reasonOfSending(one, "SELF"), 2184);
        QCOMPARE(reasonOfSending(one, "SHUT"), 2051);
        QCOMPARE(reasonOfSending(one, "queue://QM2/SYSTEM.INTER.QMGR.PUBS"), 2035);
        VERIFY_CONTAINS(one.ask("DEFINE CHANNEL(OUT) CHLTYPE(SDR) XMITQ(QM2)"), "needs CONNAME");
        VERIFY_CONTAINS(one.ask("ALTER CHANNEL(IN) CHLTYPE(RCVR) XMITQ(QM2)"), "XMITQ does not go with CHLTYPE(RCVR)");
        VERIFY_CONTAINS(one.ask("DEFINE CHANNEL(IN) CHLTYPE(SVRCONN) REPLACE"), "cannot be changed");
        one.run({"DEFINE CHANNEL(OUT) CHLTYPE(SDR) XMITQ(PLAIN) CONNAME('" + one.process.server() + "')"});
        VERIFY_CONTAINS(one.ask("START CHANNEL(OUT)"), "needs USAGE(XMITQ)");
        VERIFY_CONTAINS(one.ask("PING CHANNEL(IN)"), "is not a sender");
    }

    void eachFaultShowsItsCauseWhileMessagesWait() {
        Pair pair;
        auto& [one, two, link] = pair;
        VERIFY_CONTAINS(one.ask("PING CHANNEL(QM1.TO.QM2) DATALEN(1000)"), "AMQ8020I");
        two.run({"DELETE CHANNEL(QM1.TO.QM2)"});
        const auto shows = [&pair](const std::string& cause) {
            pair.one.awaitPart(status, "CAUSE", cause);
            return pair.one.logs(cause) && pair.one.column(status, "STATUS") == "RETRYING";
        };
        QVERIFY(shows("there is no channel QM1.TO.QM2 on QM2"));
        QVERIFY(two.logs("channel QM1.TO.QM2 from QM1"));
        VERIFY_CONTAINS(one.ask("PING CHANNEL(QM1.TO.QM2)"), "there is no channel");
        one.send(orders, {"a", "b"});

        two.run({"DEFINE CHANNEL(QM1.TO.QM2) CHLTYPE(SVRCONN)"});
        QVERIFY(shows("has CHLTYPE(SVRCONN), and is no receiver"));
        two.run({"DELETE CHANNEL(QM1.TO.QM2)", "DEFINE CHANNEL(QM1.TO.QM2) CHLTYPE(RCVR) SEQWRAP(500)"});
        QVERIFY(shows("SEQWRAP(500)"));
        two.run({"STOP CHANNEL(QM1.TO.QM2)", "ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(RCVR) SEQWRAP(999999999)"});
        two.restart();
        QVERIFY(shows("on QM2 is stopped"));
        two.run({"RESET CHANNEL(QM1.TO.QM2) SEQNUM(42)", "START CHANNEL(QM1.TO.QM2)"});
        QVERIFY(shows("QM2 last received 41, and QM1 last sent 0"));
        two.awaitPart(status, "CAUSE", "the sequence numbers differ");

        two.process.stop();
        one.run({"ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(SDR) CONNAME('" + two.process.server() + "')"});
        QVERIFY(shows("Connection refused"));
        QCOMPARE(one.column("DISPLAY QLOCAL(QM2)", "CURDEPTH"), "2");
        one.run({"RESET CHANNEL(QM1.TO.QM2) SEQNUM(7)"});
        two.restart();
        QCOMPARE(two.take("ORDERS", 2), "a b");
        one.await(status, "LSTSEQNO", "8");
        QCOMPARE(one.column(status, "CAUSE"), "");
    }

    void whatCannotBeDeliveredWaitsOrGoesToTheDeadLetterQueue() {
        Pair pair{"MAXMSGL(1000)"};
        auto& [one, two, link] = pair;
        one.send(orders, {"a"});
        one.send(jms::Queue{"queue://QM2/MISSING"}, {"astray"});
        one.send(orders, {"b", std::string(2000, 'x'), "c"});
        one.awaitPart(status, "CAUSE", "there is no queue MISSING on QM2");
        two.run({"ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)"});
        one.awaitPart(status, "CAUSE", "MAXMSGL(1000)");
        one.run({"ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)"});
        QCOMPARE(two.take("ORDERS", 3), "a b c");
        QCOMPARE(two.take("SYSTEM.DEAD.LETTER.QUEUE", 1), "astray");
        QCOMPARE(one.take("SYSTEM.DEAD.LETTER.QUEUE", 1), std::string(2000, 'x'));

        // A queue that is smaller than a batch holds the channel up, and loses nothing.
        two.run({"ALTER QLOCAL(ORDERS) MAXDEPTH(2)", "ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(RCVR) MRRTY(999999)",
                 "STOP CHANNEL(QM1.TO.QM2) STATUS(INACTIVE)"});
        one.send(orders, {"1", "2", "3", "4", "5"});
        two.await(status, "STATUS", "PAUSED");
        QCOMPARE(two.take("ORDERS", 5), "1 2 3 4 5");
    }

    void messagesInDoubtAreSettledByThePartner() {
        Pair pair;
        auto& [one, two, link] = pair;
        pair.leaveInDoubt(Proxy::Way::ToClient, {"a", "b"});
        one.restart();
        QCOMPARE(one.column(status, "INDOUBT") + one.column(status, "STATUS"), "YESSTOPPED");
        for (const char* command : {"RESET CHANNEL(QM1.TO.QM2)", "DELETE CHANNEL(QM1.TO.QM2)"}) {
            VERIFY_CONTAINS(one.ask(command), "in doubt");
        }
        VERIFY_CONTAINS(one.ask("CLEAR QLOCAL(QM2)"), "2042");

        Node stranger{"QM2"};
        stranger.run({"DEFINE CHANNEL(QM1.TO.QM2) CHLTYPE(RCVR)"});
        one.run({"ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(SDR) CONNAME('" + stranger.process.server() + "')",
                 "START CHANNEL(QM1.TO.QM2)"});
        one.send(orders, {"c"});
        one.awaitPart(status, "CAUSE", "messages are in doubt with QM2_");
        one.run({"ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(SDR) CONNAME('" + two.process.server() + "')"});
        QCOMPARE(two.take("ORDERS", 3), "a b c");
        one.await("DISPLAY QLOCAL(QM2)", "CURDEPTH", "0");
    }

    void messagesInDoubtAreSettledByCommand() {
        Pair pair;
        auto& [one, two, link] = pair;
        pair.leaveInDoubt(Proxy::Way::ToClient, {"a", "b"});
        VERIFY_CONTAINS(one.ask("RESOLVE CHANNEL(QM1.TO.QM2) ACTION(COMMIT) SEQNUM(3)"), "CURSEQNO(2)");
        one.run({"RESOLVE CHANNEL(QM1.TO.QM2) ACTION(COMMIT) SEQNUM(" + two.column(status, "LSTSEQNO") + ")",
                 "START CHANNEL(QM1.TO.QM2)"});
        one.await(status, "STATUS", "RUNNING");
        QCOMPARE(two.take("ORDERS", 2), "a b");
        pair.leaveInDoubt(Proxy::Way::ToBroker, {"c"});
        one.run({"RESOLVE CHANNEL(QM1.TO.QM2) ACTION(BACKOUT)", "START CHANNEL(QM1.TO.QM2)"});
        one.send(orders, {"d"});
        QCOMPARE(two.take("ORDERS", 2), "c d");
    }

    void withNormalSpeedNonPersistentMessagesSurviveABreak() {
        Pair pair{"NPMSPEED(NORMAL)"};
        pair.link.stall();
        const jms::MessageProducer producer = pair.one.session().createProducer(orders);
        producer.setDeliveryMode(jms::DeliveryMode::NonPersistent);
        producer.send(jms::TextMessage{"a"});
        pair.one.await(status, "CURMSGS", "1");
        pair.link.cut();
        QCOMPARE(pair.two.take("ORDERS", 1), "a");
    }

    void aDelayedMessageWaitsAtTheFarEnd() {
        Pair pair;
        const jms::MessageProducer producer = pair.one.session().createProducer(orders);
        producer.setDeliveryDelay(1h);
        producer.send(jms::TextMessage{"later"});
        pair.one.send(orders, {"now"});
        pair.two.await("DISPLAY QLOCAL(ORDERS)", "CURDEPTH", "2");
        QCOMPARE(pair.two.take("ORDERS", 1), "now");
    }

    void aSenderUsesItsSourceAddressAndTriesEachName() {
        Node one{"QM1"};
        Node two{"QM2"};
        Node gone{"QM2"};
        gone.process.stop();
        addChannel(one, two, "LOCLADDR('127.0.0.2')");
        one.run({"STOP CHANNEL(QM1.TO.QM2) MODE(FORCE)",
                 "ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(SDR) CONNAME('" + gone.process.server() + "," +
                     two.process.server() + "')",
                 "START CHANNEL(QM1.TO.QM2)"});
        one.await(status, "STATUS", "RUNNING");
        two.await(status, "CONNAME", "127.0.0.2");
    }

    void numbersWrapRound() {
        Node one{"QM1"};
        Node two{"QM2"};
        one.run({"ALTER CHANNEL(SYSTEM.DEF.SENDER) CHLTYPE(SDR) SEQWRAP(100)"});
        two.run({"ALTER CHANNEL(SYSTEM.DEF.RECEIVER) CHLTYPE(RCVR) SEQWRAP(100)", "DEFINE QLOCAL(ORDERS)"});
        addChannel(one, two);
        one.send(jms::Queue{"queue://QM2/ORDERS"}, Texts(230, "x"));
        one.await("DISPLAY QLOCAL(QM2)", "CURDEPTH", "0");
        QCOMPARE(two.column("DISPLAY QLOCAL(ORDERS)", "CURDEPTH"), "230");
        QCOMPARE(two.column(status, "LSTSEQNO"), "30");
    }

    void anIdleChannelRestsAndASilentPartnerIsGivenUp() {
        Pair pair{"HBINT(1) DISCINT(1)"};
        auto& [one, two, link] = pair;
        one.await(status, "STATUS", "INACTIVE");
        one.run({"ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(SDR) DISCINT(0)"});
        one.send(orders, {"a"});
        QCOMPARE(two.take("ORDERS", 1), "a");
        link.stall();
        one.send(orders, {"b"});
        QVERIFY(one.logs("nothing was heard for 2 seconds"));
        QCOMPARE(two.take("ORDERS", 1), "b");

        one.run({"ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(SDR) SHORTRTY(1) LONGRTY(1) LONGTMR(0)"});
        link.setRefusing(true);
        link.cut();
        one.await(status, "STATUS", "STOPPED");
    }

    void aDumpMakesTheSameNetworkObjects() {
        Pair pair;
        pair.one.run({"DEFINE SUB(OUT) TOPICSTR('t') DEST(Q) DESTQMGR(QM2)",
                      "DEFINE CHANNEL(IN) CHLTYPE(RCVR) MRRTY(3)", "DEFINE CHANNEL(IN) CHLTYPE(CLNTCONN) QMNAME(QM1)"});
        const std::string dump = pair.one.ask("DUMP QMGR");
        Node copy{"QM1"};
        copy.process.runMqsc(dump);
        QCOMPARE(copy.ask("DUMP QMGR"), dump);
        QCOMPARE(copy.column("DISPLAY CHANNEL(IN)", "CHLTYPE"), "CLNTCONN RCVR");
    }
};

QTEST_GUILESS_MAIN(QueuingTest)
#include "queuing_test.moc"
