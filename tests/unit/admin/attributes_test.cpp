// The behaviour behind the attributes.

#include "manager.hpp"

#include <wire/rfh2.hpp>

#include <QTest>

using namespace orchard;
using test::Manager;
using test::Sending;
namespace openOption = wire::openOption;

namespace {

const Sending persistent{.persistence = wire::persistence::yes};
const Sending retained{.persistence = wire::persistence::yes, .options = wire::putOption::retain};

/// A subscription with a queue of the same name.
std::string subscription(const std::string& name, const std::string& topic, const std::string& more = {}) {
    return "DEF QL(" + name + ")\nDEF SUB(" + name + ") TOPICSTR('" + topic + "') DEST(" + name + ") " + more + '\n';
}

} // namespace

class AttributesTest : public QObject {
    Q_OBJECT

private slots:
    void resolvesEachAttributeFromTheNearestObjectThatSetsIt() {
        Manager m;
        m.script("ALTER TOPIC(SYSTEM.BASE.TOPIC) DEFPRTY(2) DEFPRESP(ASYNC)\n"
                 "DEF TOPIC(A) TOPICSTR('a') PUB(DISABLED) DEFPSIST(YES)\n"
                 "DEF TOPIC(C) TOPICSTR('a/b/c') PUB(ENABLED)\n" +
                 subscription("S", "a/#"));
        QCOMPARE(m.publish("a/b", "x"), 2051);
        QCOMPARE(m.publish("a/b/c/d", "x"), 0);
        const wire::Descriptor descriptor = m.take("S").at(0).descriptor;
        QCOMPARE(descriptor.priority, 2);
        QCOMPARE(descriptor.persistence, wire::persistence::yes);
        QCOMPARE(m.openTopic(m.connect(), "a/b").defaults.putResponse, wire::putResponse::async);

        m.script("DELETE TOPIC(SYSTEM.BASE.TOPIC)\nDELETE TOPIC(A)");
        m.restart();
        QVERIFY(!m.run("DIS TOPIC(SYSTEM.BASE.TOPIC)").succeeded());
        QCOMPARE(m.publish("a/b", "x"), 0);
        QCOMPARE(m.take("S").at(0).descriptor.priority, 0);
        QCOMPARE(m.column("DIS TPS('a/b')", "PMSGDLV"), "ALLDUR");
        m.script("DEF TOPIC(SYSTEM.BASE.TOPIC) TOPICSTR('') DEFPRTY(6)");
        QCOMPARE(m.column("DIS TPS('a/b/c')", "DEFPRTY"), "6");
        QCOMPARE(m.column("DIS TPS('a/b/c')", "DURSUB"), "YES");
    }

    void inhibitsNewSubscriptionsOnly() {
        Manager m;
        m.script(subscription("OLD", "a/x") + "DEF TOPIC(A) TOPICSTR('a') DURSUB(NO)");
        core::Session& session = m.connect();
        QCOMPARE(m.reasonOf([&] { m.subscribe(session, "a/x", "durable"); }), 2436);
        QCOMPARE(m.reasonOf([&] { m.subscribe(session, "a/x"); }), 0);
        m.script("ALTER TOPIC(A) SUB(DISABLED)");
        QCOMPARE(m.reasonOf([&] { m.subscribe(session, "a/x"); }), 2503);
        m.publish("a/x", "x");
        QCOMPARE(m.drain("OLD"), "x");
    }

    void followsPsmode() {
        Manager m;
        m.script("ALTER QMGR PSMODE(DISABLED)");
        QCOMPARE(m.publish("a", "x"), 2531);
        QCOMPARE(m.reasonOf([&] { m.subscribe(m.connect(), "a"); }), 2531);
        m.script("ALTER QMGR PSMODE(COMPAT)");
        QCOMPARE(m.column("DISPLAY PUBSUB", "STATUS"), "COMPAT");
        QCOMPARE(m.publish("a", "x"), 0);
    }

    void decidesWhoMustGetAPublication_data() {
        QTest::addColumn<QString>("setting");
        QTest::addColumn<bool>("isPersistent");
        QTest::addColumn<bool>("fullOneIsDurable");
        QTest::addColumn<int>("reason");
        QTest::newRow("default, persistent") << "" << true << true << 2502;
        QTest::newRow("default, persistent, not durable") << "" << true << false << 0;
        QTest::newRow("default, non-persistent") << "" << false << true << 0;
        QTest::newRow("ALL") << "PMSGDLV(ALL)" << true << false << 2502;
        QTest::newRow("ALLAVAIL") << "PMSGDLV(ALLAVAIL) NPMSGDLV(ALL)" << true << true << 0;
        QTest::newRow("non-persistent ALL") << "NPMSGDLV(ALL)" << false << false << 2502;
        QTest::newRow("non-persistent ALLDUR") << "NPMSGDLV(ALLDUR)" << false << true << 2502;
    }
    void decidesWhoMustGetAPublication() {
        QFETCH(QString, setting);
        QFETCH(bool, isPersistent);
        QFETCH(bool, fullOneIsDurable);
        QFETCH(int, reason);
        Manager m;
        m.script("DEF QM(ONE) DEFTYPE(PERMDYN) MAXDEPTH(1)\n" + subscription("BEFORE", "t") +
                 "DEF TOPIC(T) TOPICSTR('t') MDURMDL(ONE) MNDURMDL(ONE) " + setting.toStdString());
        m.subscribe(m.connect(), "t", fullOneIsDurable ? "slow" : "");
        m.script(subscription("AFTER", "t"));
        const Sending how{.persistence = isPersistent ? wire::persistence::yes : wire::persistence::no};
        QCOMPARE(m.publish("t", "1", how), 0);
        QCOMPARE(m.publish("t", "2", how), reason);
        QCOMPARE(m.drain("BEFORE"), reason == 0 ? "1 2" : "1");
        QCOMPARE(m.drain("AFTER"), reason == 0 ? "1 2" : "1");
        VERIFY_HAS(reason == 0 ? m.log : m.refusal, fullOneIsDurable ? "subscription 'slow'" : "subscription SUBID(");
        VERIFY_HAS(reason == 0 ? m.log : m.refusal, "CURDEPTH(1) and MAXDEPTH(1)");
        QCOMPARE(m.column("DIS SBSTATUS(*) WHERE(MISSED GT 0)", "MISSED"), reason == 0 ? "1" : "");
    }

    void countsNoMissForARefusedPublication() {
        Manager m;
        m.script("ALTER QM(SYSTEM.NDURABLE.MODEL.QUEUE) MAXDEPTH(0)\n" + subscription("S", "#") +
                 "ALTER QL(S) MAXDEPTH(0)");
        m.subscribe(m.connect(), "t");
        QCOMPARE(m.publish("t", "x", persistent), 2502);
        QCOMPARE(m.column("DIS SBSTATUS(*) MISSED", "MISSED"), "0 0");
    }

    void usesTheDeadLetterQueue() {
        Manager m;
        m.script("DEF QL(DLQ) MAXDEPTH(1)\nALTER QMGR DEADQ(DLQ)\nDEF TOPIC(T) TOPICSTR('t') USEDLQ(NO)\n" +
                 subscription("S", "t") + "ALTER QL(S) MAXDEPTH(0)");
        QCOMPARE(m.publish("t", "x", persistent), 2502);
        m.script("ALTER TOPIC(T) USEDLQ(ASPARENT)");
        QCOMPARE(m.publish("t", "x", persistent), 0);
        QCOMPARE(m.publish("t", "y", persistent), 2502);
        const test::Received letter = m.take("DLQ").at(0);
        const auto header = wire::Reader(letter.data, wire::ByteOrder::Big).read<wire::DeadLetterHeader>();
        QCOMPARE(header.reason, 2053);
        QCOMPARE(header.queue.str(), "S");
        QVERIFY(letter.data.ends_with('x'));
    }

    void blocksWiderWildcards() {
        Manager m;
        m.script(subscription("EARLY", "#") + "DEF TOPIC(F) TOPICSTR('Sport/Football') WILDCARD(BLOCK)\n" +
                 subscription("ALL", "#") + subscription("SPORT", "Sport/#") + subscription("MIDDLE", "Sport/+/x") +
                 subscription("OWN", "Sport/Football/#") + subscription("EXACT", "Sport/Football/x"));
        m.restart();
        m.publish("Sport/Football/x", "f");
        m.publish("Sport/Tennis/x", "t");
        QCOMPARE(m.drain("EARLY"), "f t");
        QCOMPARE(m.drain("ALL") + m.drain("SPORT") + m.drain("MIDDLE"), "ttt");
        QCOMPARE(m.drain("OWN") + m.drain("EXACT"), "ff");
    }

    void takesCharacterWildcards() {
        Manager m;
        m.script(subscription("S", "a?c*", "WSCHEMA(CHAR)") + subscription("PLAIN", "a?c*"));
        m.publish("abc/d", "1");
        m.publish("ac", "2");
        QCOMPARE(m.drain("S") + '|' + m.drain("PLAIN"), "1|");
    }

    void managesQueuesFromModels() {
        Manager m;
        m.script("DEF QM(D) DEFTYPE(PERMDYN) DESCR(D)\nDEF QM(N) DESCR(N)\n"
                 "DEF TOPIC(T) TOPICSTR('t') MDURMDL(D) MNDURMDL(N)\nDEF SUB(S) TOPICSTR('t/x') DESTCLAS(MANAGED)\n" +
                 subscription("P", "t/x"));
        m.subscribe(m.connect(), "t/x");
        const std::string managed = "DIS QL(SYSTEM.MANAGED.*) DESCR DEFTYPE";
        QCOMPARE(m.column(managed, "DESCR") + ' ' + m.column(managed, "DEFTYPE"), "D N PERMDYN TEMPDYN");
        m.publish("t/x", "x", persistent);
        VERIFY_HAS(m.run("DELETE QL(" + m.column("DIS SUB(S)", "DEST") + ") PURGE").text(), "AMQ8148E");
        m.restart();
        QCOMPARE(m.column(managed + " CURDEPTH", "CURDEPTH"), "1");
        m.script("DELETE SUB(S)\nDELETE SUB(P)\nALTER TOPIC(T) MDURMDL(N)");
        QCOMPARE(m.column(managed, "QUEUE"), "");
        QCOMPARE(m.drain("P"), "x");
        QCOMPARE(m.run("DEF SUB(S) TOPICSTR('t') DESTCLAS(MANAGED)").reason, wire::Reason::InvalidDestination);
    }

    void forgetsUnusedTopicsAfterTreelife() {
        Manager m;
        m.script("ALTER QMGR TREELIFE(10)\n" + subscription("S", "t/subscribed"));
        m.publish("t/passing", "x");
        m.publish("t/retained", "x", retained);
        m.publish("t/expiring", "x", {.expiry = 10, .options = wire::putOption::retain});
        m.openTopic(m.connect(), "t/open");
        m.pass(9000);
        QCOMPARE(m.column("DIS TPS('t/+')", "TOPICSTR"), "t/expiring t/open t/passing t/retained t/subscribed");
        m.pass(5000);
        QCOMPARE(m.column("DIS TPS('t/+')", "TOPICSTR"), "t/open t/retained t/subscribed");
    }

    void stampsEachCopy() {
        Manager m;
        m.script(subscription("A", "t") + subscription("B", "t", "DESTCORL(0) PUBPRTY(ASQDEF)") +
                 subscription("C", "t", "DESTCORL(4142) PUBPRTY(8) PUBAPPID('me') PUBACCT(0102)") +
                 "ALTER QL(B) DEFPRTY(6)");
        m.publish("t", "x", {.persistence = wire::persistence::yes, .priority = 3, .correlationId = "mine"});
        m.restart();
        const wire::Descriptor a = m.take("A").at(0).descriptor;
        const wire::Descriptor b = m.take("B").at(0).descriptor;
        const wire::Descriptor c = m.take("C").at(0).descriptor;
        QVERIFY(a.messageId != b.messageId && b.messageId != c.messageId);
        QCOMPARE(wire::toHex(a.correlationId.view()), m.column("DIS SUB(A)", "SUBID"));
        QVERIFY(b.correlationId == wire::Id::from("mine") && c.correlationId == wire::Id::from("AB"));
        QCOMPARE(a.priority * 100 + b.priority * 10 + c.priority, 368);
        QCOMPARE(c.applicationIdentity.str(), "me");
        QVERIFY(c.accountingToken == wire::Octets<32>::from("\1\2"));
    }

    void addsTheTopicAsPspropSays() {
        Manager m;
        m.script(subscription("NONE", "t", "PSPROP(NONE)") + subscription("RFH2", "t", "PSPROP(RFH2)") +
                 subscription("PROP", "t", "USERDATA('a<b')"));
        m.publish("t", "x");
        QCOMPARE(m.take("NONE", core::PropertyForm::Rfh2).at(0).data, "x");
        VERIFY_HAS(m.drain("RFH2"), "<mqps><Top>t</Top>");
        VERIFY_HAS(m.take("PROP", core::PropertyForm::Rfh2).at(0).data, "<Top>t</Top><Sud>a&lt;b</Sud>");
        m.publish("t", "y");
        QCOMPARE(m.drain("PROP"), "y");
    }

    void addsAnRfh1ForCompat() {
        Manager m;
        m.publish("a b", "kept", retained);
        m.script(subscription("OLD", "#", "PSPROP(COMPAT) USERDATA('say \"x\"')"));
        m.publish("t", "x", persistent);
        m.restart();
        const std::vector<test::Received> copies = m.take("OLD");
        QCOMPARE(copies.size(), 2U);
        VERIFY_HAS(copies[0].data.substr(32), "MQPSCommand Publish MQPSTopic \"a b\" MQPSSubUserData "
                                              "\"say \"\"x\"\"\" MQPSPubOpts IsRetainedPub");
        QCOMPARE(copies[1].descriptor.format.str(), "MQHRF");
        const wire::MessageParts parts = wire::takeAllApart(copies[1].descriptor, copies[1].data);
        QCOMPARE(parts.format.str() + ' ' + std::string(parts.body), "MQSTR x");

        // Properties come first, and Orchard's client gets only those.
        for (const auto& [form, formats] : {std::pair{core::PropertyForm::Rfh2, "MQHRF2 MQHRF"},
                                            {core::PropertyForm::JmsRfh2, "MQHRF2 MQSTR"},
                                            {core::PropertyForm::Stripped, "MQHRF MQHRF"}}) {
            m.publish("t", "y");
            const test::Received copy = m.take("OLD", form).at(0);
            QCOMPARE(copy.descriptor.format.str() + ' ' + wire::takeApart(copy.descriptor, copy.data).format.str(),
                     formats);
        }
    }

    void interceptsByLevel() {
        Manager m;
        m.script(subscription("HIGH", "t", "SUBLEVEL(5)") + subscription("USUAL", "t") +
                 subscription("REST", "#", "SUBLEVEL(0)"));
        m.publish("t", "first");
        m.publish("t", "again", {.level = 4});
        m.publish("u", "other");
        QCOMPARE(m.drain("HIGH") + '|' + m.drain("USUAL") + '|' + m.drain("REST"), "first|again|other");
    }

    void fixesTheUser() {
        Manager m;
        m.script("DEF SUB(S) TOPICSTR('t') DESTCLAS(MANAGED) VARUSER(FIXED) SUBUSER('eva')");
        const auto resume = [&](const char* user) {
            core::Session& session = m.connect(user);
            const int reason = m.reasonOf([&] { m.subscribe(session, "t", "S"); });
            session.end(core::Ending::Orderly);
            return reason;
        };
        QCOMPARE(resume("tom"), 2434);
        QCOMPARE(resume("eva"), 0);
        m.script("ALTER SUB(S) VARUSER(ANY)");
        QCOMPARE(resume("tom"), 0);
    }

    void retainsTheLatestPublication() {
        Manager m;
        m.publish("t/a", "old", retained);
        m.publish("t/a", "new", retained);
        m.publish("t/a", "plain");
        m.publish("t/b", "fleeting", {.options = wire::putOption::retain});
        QCOMPARE(m.depth("SYSTEM.RETAINED.PUB.QUEUE"), 2);
        m.script(subscription("S", "t/#"));
        QCOMPARE(m.drain("S"), "new fleeting");
        m.restart();
        QCOMPARE(m.column("DIS TPS('#') WHERE(RETAINED EQ YES)", "TOPICSTR"), "t/a");
        m.script("DEF QL(TINY) MAXDEPTH(0)");
        QCOMPARE(m.run("DEF SUB(TINY) TOPICSTR('t/a') DEST(TINY)").reason, wire::Reason::RetainedNotDelivered);
        QVERIFY(!m.run("DIS SUB(TINY)").succeeded());
        QCOMPARE(m.column("CLEAR TOPICSTR('t/#') CLRTYPE(RETAINED)", "CLEARED"), "1");
        m.restart();
        QCOMPARE(m.run("CLEAR TOPICSTR('t/a')").reason, wire::Reason::NoRetainedMsg);
    }

    void replacesARetainedPublicationOnAFullQueue() {
        Manager m;
        m.script("ALTER QL(SYSTEM.RETAINED.PUB.QUEUE) MAXDEPTH(1)\n" + subscription("S", "#"));
        QCOMPARE(m.publish("a", "1", retained), 0);
        QCOMPARE(m.publish("b", "2", retained), 2479);
        QCOMPARE(m.publish("a", "3", retained), 0);
        QCOMPARE(m.drain("S") + '|' + m.drain("SYSTEM.RETAINED.PUB.QUEUE"), "1 3|3");
    }

    void keepsRetainedPublicationsApartWhenTheirQueueIsMadeAgain() {
        Manager m;
        m.publish("a", "of a", retained);
        m.script("DELETE QL(SYSTEM.RETAINED.PUB.QUEUE) PURGE\nDEF QL(SYSTEM.RETAINED.PUB.QUEUE)");
        m.publish("b", "of b", retained);
        QCOMPARE(m.column("DIS TPS('#') WHERE(RETAINED EQ YES)", "TOPICSTR"), "b");
    }

    void publishesOnRequestOnly() {
        Manager m;
        m.script("DEF SUB(S) TOPICSTR('t') DESTCLAS(MANAGED) REQONLY(YES)");
        core::Session& session = m.connect();
        const core::Session::Subscribed handles = m.subscribe(session, "t", "S");
        QCOMPARE(m.reasonOf([&] { session.requestPublications(handles.subscription); }), 2437);
        m.publish("t", "x", retained);
        QCOMPARE(m.drain(handles.queue->name), "");
        QCOMPARE(session.requestPublications(handles.subscription).publications, 1U);
        QCOMPARE(m.drain(handles.queue->name), "x");
    }

    void expiresASubscriptionAcrossARestart() {
        Manager m;
        m.script("DEF SUB(S) TOPICSTR('t') DESTCLAS(MANAGED) EXPIRY(50)");
        m.pass(4000);
        m.restart();
        m.pass(900);
        QVERIFY(m.run("DIS SUB(S)").succeeded());
        m.pass(100);
        QVERIFY(!m.run("DIS SUB(S)").succeeded());
        QVERIFY(!m.run("DIS QL(SYSTEM.MANAGED.*)").succeeded());
    }

    void dropsTheOldestWhenFull() {
        Manager m;
        m.script(subscription("S", "t", "FULLACT(DROPOLD)") + "ALTER QL(S) MAXDEPTH(2)");
        for (const int number : {9, 1, 2, 3, 4}) {
            QCOMPARE(
                m.publish("t", std::to_string(number), {.persistence = wire::persistence::yes, .priority = number}), 0);
        }
        QCOMPARE(m.column("DIS SBSTATUS(S)", "DROPPED"), "3");
        VERIFY_HAS(m.log, "subscription 'S' is full at MAXDEPTH(2)");
        m.restart();
        QCOMPARE(m.drain("S"), "4 3");
    }

    void removesAnIdleSubscription() {
        Manager m;
        core::Session& session = m.connect();
        m.subscribe(session, "t", "S");
        m.script("ALTER SUB(S) IDLETIME(5)\n" + subscription("READ", "t", "IDLETIME(5)"));
        m.open(m.connect(), "READ", openOption::inputShared);
        m.publish("t", "x");
        m.pass(20000);
        session.end(core::Ending::Orderly);
        m.pass(4900);
        QCOMPARE(m.column("DIS SBSTATUS(*)", "SUB"), "READ S");
        m.pass(100);
        QCOMPARE(m.column("DIS SBSTATUS(*)", "SUB"), "READ");
        QCOMPARE(m.column("DIS PUBSUB", "IDLERMVD"), "1");
        VERIFY_HAS(m.log, "subscription 'S' is removed after its IDLETIME; messages dropped: 1");
    }

    void followsAliases() {
        Manager m;
        m.script("DEF QL(Q)\nDEF QA(TOQ) TARGET(Q) DEFPRTY(7)\nDEF TOPIC(T) TOPICSTR('t')\n"
                 "DEF QA(TOT) TARGET(T) TARGTYPE(TOPIC)\nDEF SUB(S) TOPICOBJ(T) DEST(TOQ) PUBPRTY(ASQDEF)");
        QCOMPARE(m.put("TOT", "x"), 0);
        QCOMPARE(m.take("TOQ").at(0).descriptor.priority, 7);
        QCOMPARE(m.run("DEF SUB(LOOP) TOPICOBJ(T) DEST(TOT)").reason, wire::Reason::AliasTargtypeChanged);
        QVERIFY(m.reasonOf([&] { m.take("TOT"); }) != 0);
        m.script("ALTER QA(TOQ) PUT(DISABLED) GET(DISABLED)");
        QCOMPARE(m.put("TOQ", "x"), 2051);
        QCOMPARE(m.publish("t", "x", persistent), 2502);
        QCOMPARE(m.reasonOf([&] { m.take("TOQ"); }), 2016);
        m.script("ALTER QA(TOQ) TARGET(NONE)");
        QCOMPARE(m.put("TOQ", "x"), 2082);
    }

    void limitsAQueue() {
        Manager m;
        m.script("DEF QL(Q) MAXDEPTH(1) MAXMSGL(3)\nALTER QMGR MAXMSGL(32768)");
        QCOMPARE(m.put("Q", "four"), 2030);
        QCOMPARE(m.put("Q", std::string(32769, 'x')), 2031);
        QCOMPARE(m.put("Q", "one"), 0);
        QCOMPARE(m.put("Q", "two"), 2053);
        m.script("ALTER QL(Q) MAXDEPTH(2) PUT(DISABLED) GET(DISABLED)");
        QCOMPARE(m.put("Q", "two"), 2051);
        QCOMPARE(m.reasonOf([&] { m.take("Q"); }), 2016);
        m.script("ALTER QL(Q) GET(ENABLED)");
        QCOMPARE(m.drain("Q"), "one");
    }

    void ordersAndSharesAQueue() {
        Manager m;
        m.script("DEF QL(PRIO) DEFPSIST(YES) DEFREADA(YES)\nDEF QL(FIFO) MSGDLVSQ(FIFO) DEFPSIST(YES) NOSHARE");
        for (const int priority : {1, 9, 5}) {
            m.put("PRIO", std::to_string(priority), {.priority = priority});
            m.put("FIFO", std::to_string(priority), {.priority = priority});
        }
        m.restart();
        QCOMPARE(m.drain("PRIO") + '|' + m.drain("FIFO"), "9 5 1|1 9 5");
        QCOMPARE(m.open(m.connect(), "PRIO", openOption::inputShared).defaults.readAhead, wire::readAhead::yes);
        m.open(m.connect(), "FIFO", openOption::inputShared);
        QCOMPARE(m.reasonOf([&] { m.take("FIFO"); }), 2042);
    }
};

QTEST_APPLESS_MAIN(AttributesTest)
#include "attributes_test.moc"
