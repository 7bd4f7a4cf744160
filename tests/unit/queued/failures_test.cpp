#include "fixture.hpp"

#include <wire/pcf.hpp>

#include <QTest>

using namespace orchard;
using namespace orchard::test;

namespace {

const std::string onStream = std::string(stream) + ":";

/// Both users may use the queues. Only the one with the longer name has a topic: Price.
void restrictUsers(Queued& m) {
    m.change("DEFINE TOPIC(PRICE) TOPICSTR('Price')\n"
             "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('twelveletter', 'twelveletters') AUTHADD(CONNECT)\n"
             "SET AUTHREC PROFILE('SYSTEM.BROKER.**') OBJTYPE(QUEUE) PRINCIPAL('twelveletter', 'twelveletters') "
             "AUTHADD(PUT, SETID, SETALL)\n"
             "SET AUTHREC PROFILE(REPLY) OBJTYPE(QUEUE) PRINCIPAL('twelveletter', 'twelveletters') AUTHADD(PUT)\n"
             "SET AUTHREC PROFILE(S1) OBJTYPE(QUEUE) PRINCIPAL('twelveletter', 'twelveletters') AUTHADD(PUT)\n"
             "SET AUTHREC PROFILE(PRICE) OBJTYPE(TOPIC) PRINCIPAL('twelveletters') AUTHADD(PUB, SUB)");
    m.enforce();
    m.user = "twelveletters";
}

} // namespace

class FailuresTest : public QObject {
    Q_OBJECT

private slots:
    void aBadCommandGetsItsReason() {
        struct Case {
            const char* queue;
            std::string folder;
            int reason;
        };
        std::string manyTopics = "Publish";
        for (int count = 0; count < 257; ++count) {
            manyTopics += ";Topic=a";
        }
        const std::vector<Case> cases{
            {control, psc("Publish;Topic=a"), 3079},
            {control, psc("DeletePub;Topic=a"), 3079},
            {stream, psc("RegSub;Topic=a"), 3079},
            {stream, psc("DeregSub;Topic=a"), 3079},
            {stream, psc("ReqUpdate;Topic=a"), 3079},
            {stream, "<usr><a>1</a></usr>", 2339},
            {stream, "<psc><Topic>a</Topic></psc>", 2339},
            {stream, "<psc><Command>Publish</Command><Topic>a</Tropic></psc>", 2335},
            {stream, "<psc><Command>Publish</Command>", 2335},
            {stream, psc("Publish;Topic=a;Outer=<Inner>x</Inner>"), 2337},
            {stream, psc("Shout;Topic=a"), 2336},
            {stream, psc("Publish;Command=Publish;Topic=a"), 2338},
            {stream, psc("Publish"), 2339},
            {stream, psc("Publish;Topic="), 3072},
            {stream, psc("Publish;Topic=a/#"), 3072},
            {stream, psc("Publish;Topic=\xff"), 3072},
            {stream, psc("Publish;Topic=" + std::string(20'000, 'a')), 3072},
            {stream, psc(manyTopics), 3072},
            {stream, psc("Publish;Topic=$SYS/MQ/x"), 2598},
            {stream, psc("DeletePub;Topic=$SYS/MQ/x"), 2598},
            {stream, psc("Publish;Topic=a;PubOpt=Loud"), 3084},
            {stream, psc("Publish;Topic=a;RegOpt=Local"), 2337},
            {stream, psc("Publish;Topic=a;StreamName=OTHER"), 3075},
            {stream, psc("Publish;Topic=a;SubPoint=Nowhere"), 2337},
            {stream, psc("DeletePub;Topic=a;DelOpt=RetainPub"), 3087},
            {control, psc("RegSub;Topic=a;Colour=red"), 2337},
            {control, psc("RegSub;Topic=a;QName=S1;QName=S2"), 2338},
            {control, psc("RegSub;Topic=a;RegOpt=DeregAll"), 3083},
            {control, psc("RegSub;Topic=a;RegOpt=8"), 3083},
            {control, psc("RegSub;Topic=a;RegOpt=Pers;RegOpt=NonPers"), 3083},
            {control, psc("RegSub;Topic=a;RegOpt=CorrelAsId"), 3080},
            {control, psc("RegSub;Topic=a;RegOpt=JoinExcl"), 3154},
            {control, psc("RegSub;Topic=a;Filter=x ="), 3150},
            {control, psc("RegSub;Topic=a;QName=NONE"), 3076},
            {control, psc("RegSub;Topic=a;QName=no such"), 3076},
            {control, psc(std::string("RegSub;Topic=a;QName=") + stream), 3076},
            {control, psc("RegSub;Topic=a;QMgrName=NOWHERE"), 3074},
            {control, psc("RegSub;Topic=a;StreamName=S1"), 3082},
            {control, psc("RegSub;Topic=a;StreamName=no such"), 3071},
            {control, psc("RegSub;Topic=a;SubName=SYSTEM.PROXY.X"), 3153},
            {control, psc("RegSub;Topic=a;Topic=\xff"), 3072},
            {control, psc("DeregSub;Topic=a"), 3073},
        };
        Queued m;
        for (const auto& [queue, folder, reason] : cases) {
            const std::string reply = m.askRaw(queue, withFolders({folder}));
            QVERIFY2(reply == "error " + std::to_string(reason), (reply + " for " + folder.substr(0, 99)).c_str());
            QVERIFY(!elementOf(m.reply.data, "ReasonText").empty());
        }
        QCOMPARE(m.subscriptions(), 0U);
        QCOMPARE(m.depth(control) + m.depth(stream), 0);
    }

    void aCommandWithoutASoundHeaderIsRefused() {
        Queued m;
        const std::string whole = withFolders({psc("Publish;Topic=a")});
        for (std::size_t length = 0; length < whole.size(); ++length) {
            QCOMPARE(m.askRaw(stream, whole.substr(0, length)), "error 2334");
        }
        m.header.format = "MQHRF";
        m.askRaw(stream, "RFH MQPSCommand Publish MQPSTopic a");
        QCOMPARE(m.reply.descriptor.format.str(), "MQHRF");
        VERIFY_HAS(m.reply.data, "MQPSCompCode 2 MQPSReason 2334");
        m.header.format = wire::format::text;
        QCOMPARE(m.askRaw(control, "hello"), "error 2334");
    }

    void anUnansweredFailureIsRetriedAndThenADeadLetter() {
        Queued m;
        m.change("ALTER QMGR DEADQ(DLQ) PSRTYCNT(3)");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        m.header.type = wire::messageType::datagram;
        m.tell("Shout");
        m.tell("Publish;Topic=a", "behind");
        QCOMPARE(m.heard("S1"), "a:behind");
        // The pauses are 100, 200 and 400 ms, and the count outlasts a restart.
        m.turn(500);
        m.restart();
        m.turn();
        QCOMPARE(m.depth(stream), 1);
        m.turn(400);
        QCOMPARE(m.deadLetters(), onStream + "2336");
        QCOMPARE(m.depth(stream), 0);
        VERIFY_HAS(m.log, "'Shout' is not RegSub");

        m.change("ALTER QMGR PSRTYCNT(0)");
        m.header.type = wire::messageType::reply;
        QCOMPARE(m.tell("Publish;Topic=a"), "");
        QCOMPARE(m.deadLetters(), onStream + "2029");
        m.header.report = 0x08000000; // MQRO_DISCARD_MSG
        m.tell("Shout");
        QCOMPARE(m.depth(stream) + m.depth("DLQ"), 0);
    }

    void aPublicationThatFailsReachesNobodyUntilItReachesAll() {
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=b;QName=S2"), "ok");
        m.change("ALTER QLOCAL(S2) PUT(DISABLED)");
        QCOMPARE(m.tell("Publish;Topic=a;Topic=b", "refused"), "error 2502");
        m.header.type = wire::messageType::datagram;
        m.tell("Publish;Topic=a;Topic=b", "kept");
        m.turn(60'000);
        QCOMPARE(m.depth("S1"), 0);
        VERIFY_HAS(m.log, "no DEADQ takes it");
        m.change("ALTER QLOCAL(S2) PUT(ENABLED)");
        m.turn(30'000);
        QCOMPARE(m.heard("S1") + " " + m.heard("S2"), "a:kept b:kept");
    }

    void aNegativeReplyDoesNotCostAPersistentPublication() {
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        m.header.type = wire::messageType::datagram;
        m.header.report = 0x2; // MQRO_NAN
        m.change("ALTER QLOCAL(S1) PUT(DISABLED)");
        QCOMPARE(m.tell("Publish;Topic=a", "retried"), "");
        m.change("ALTER QLOCAL(S1) PUT(ENABLED)");
        m.turn(200);
        QCOMPARE(m.heard("S1") + m.replies(), "a:retried");

        m.change("ALTER QLOCAL(S1) PUT(DISABLED)");
        m.tell("Publish;Topic=a", "kept");
        m.turn(5000);
        m.restart();
        m.turn(60'000);
        QCOMPARE(m.replies(), "warning 2502");
        m.change("ALTER QLOCAL(S1) PUT(ENABLED)");
        m.turn(30'000);
        QCOMPARE(m.heard("S1") + m.replies(), "a:kept");

        m.change("DEFINE TOPIC(A) TOPICSTR('a') PUB(DISABLED)\nALTER QMGR DEADQ(DLQ)");
        m.tell("Publish;Topic=a", "set aside");
        m.turn(5000);
        QCOMPARE(m.replies(), "error 2051");
        QCOMPARE(m.deadLetters(), onStream + "2051");

        // Nothing would mend the first, and the sender of the second waits for the outcome.
        QCOMPARE(m.tell("Publish"), "error 2339");
        m.header.report = 0x3; // MQRO_PAN too
        QCOMPARE(m.tell("Publish;Topic=a"), "error 2051");
        QCOMPARE(m.depth(stream) + m.depth("DLQ"), 0);
    }

    void aRetryLeavesWhatWasRetainedOrDeletedLater_data() {
        QTest::addColumn<QString>("later");
        QTest::addColumn<bool>("restarts");
        QTest::addColumn<QString>("retained");
        for (const bool restarts : {false, true}) {
            QTest::addRow("nothing %d", restarts) << "" << restarts << "a:old!";
            QTest::addRow("newer %d", restarts) << "Publish;Topic=a;PubOpt=RetainPub" << restarts << "a:new!";
            QTest::addRow("newer, retried %d", restarts)
                << "Publish;Topic=a;Topic=stuck;PubOpt=RetainPub" << restarts << "a:new!";
        }
        QTest::addRow("deleted") << "DeletePub;Topic=#" << false << "";
    }

    void aRetryLeavesWhatWasRetainedOrDeletedLater() {
        QFETCH(QString, later);
        QFETCH(bool, restarts);
        QFETCH(QString, retained);
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=stuck;QName=S2"), "ok");
        m.change("ALTER QLOCAL(S2) PUT(DISABLED)");
        m.header.type = wire::messageType::datagram;
        m.tell("Publish;Topic=a;Topic=stuck;PubOpt=RetainPub", "old");
        if (!later.isEmpty()) {
            m.tell(later.toStdString(), "new");
        }
        if (restarts) {
            m.restart();
        }
        m.change("ALTER QLOCAL(S2) PUT(ENABLED)");
        m.turn(1000);
        VERIFY_HAS(m.heard("S2"), "stuck:old");
        m.ask("RegSub;Topic=a;QName=S1;RegOpt=InformIfRet");
        QCOMPARE(m.heard("S1"), retained.toStdString());
    }

    void aRegSubTakesAllOfItsTopicsOrNone() {
        Queued m;
        QCOMPARE(m.tell("Publish;Topic=a;Topic=b;PubOpt=RetainPub", "x"), "ok");
        m.change("ALTER QLOCAL(S1) MAXDEPTH(1)");
        QCOMPARE(m.ask("RegSub;Topic=a;Topic=b;QName=S1"), "error 2526");
        QCOMPARE(m.subscriptions(), 0U);
        QCOMPARE(m.depth("S1"), 0);
        // What will not be sent needs no room.
        for (const std::string element : {"RegOpt=NewPubsOnly", "RegOpt=PubOnReqOnly", "Filter=colour IS NOT NULL"}) {
            QCOMPARE(m.ask("RegSub;Topic=a;Topic=b;QName=S1;" + element), "ok");
            QCOMPARE(m.ask("DeregSub;QName=S1;RegOpt=DeregAll"), "ok");
        }
        m.change("ALTER QLOCAL(S1) MAXDEPTH(2)");
        QCOMPARE(m.ask("RegSub;Topic=a;Topic=b;QName=S1"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a;Topic=b;QName=S1"), "ok");
        QCOMPARE(m.heard("S1"), "a:x b:x");
    }

    void aDeadLetterCanBeMovedBack() {
        Queued m;
        m.change("ALTER QMGR DEADQ(DLQ) PSRTYCNT(0)");
        m.header.type = wire::messageType::datagram;
        m.ask("RegSub;Topic=a;QName=S3");
        m.change("DEFINE QLOCAL(S3)");
        m.enforce();
        QCOMPARE(m.core().messageCommands().move({"mqm"}, "DLQ", control, {}), 1U);
        m.turn();
        QCOMPARE(m.subscriptions(), 1U);
    }

    void psnpmsgAndPssyncptRuleNonPersistentCommands() {
        Queued m;
        m.header.type = wire::messageType::datagram;
        m.header.persistence = wire::persistence::no;
        m.tell("Shout");
        QCOMPARE(m.depth(stream), 0);
        VERIFY_HAS(m.log, "it was dropped");

        m.change("ALTER QMGR PSSYNCPT(YES)");
        m.tell("Shout");
        QCOMPARE(m.depth(stream), 1);
        m.turn(4000);
        QCOMPARE(m.depth(stream), 0);

        m.change("ALTER QMGR PSSYNCPT(IFPER) PSNPMSG(KEEP)");
        m.tell("Shout");
        m.turn(10'000);
        QCOMPARE(m.depth(stream), 1);
        m.change("ALTER QMGR DEADQ(DLQ)");
        m.turn(30'000);
        QCOMPARE(m.deadLetters(), onStream + "2336");
    }

    void psnpresRulesRepliesThatCannotBePut() {
        struct Case {
            std::string settings;
            bool persistent;
            bool waits;
            std::string deadLetters;
        };
        const std::vector<Case> cases{
            {"PSNPRES(NORMAL) DEADQ(DLQ)", false, false, "REPLY:2051"}, {"PSNPRES(NORMAL) DEADQ('')", false, false, ""},
            {"PSNPRES(SAFE) DEADQ(DLQ)", false, false, "REPLY:2051"},   {"PSNPRES(SAFE) DEADQ('')", false, true, ""},
            {"PSNPRES(DISCARD) DEADQ(DLQ)", false, false, ""},          {"PSNPRES(KEEP) DEADQ(DLQ)", false, true, ""},
            {"PSNPRES(DISCARD) DEADQ(DLQ)", true, false, "REPLY:2051"}, {"PSNPRES(DISCARD) DEADQ('')", true, true, ""}};
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        for (const auto& [settings, persistent, waits, deadLetters] : cases) {
            m.change("ALTER QLOCAL(REPLY) PUT(DISABLED)\nALTER QMGR " + settings);
            m.header.persistence = persistent ? wire::persistence::yes : wire::persistence::no;
            m.tell("Publish;Topic=a", "x");
            m.turn(5000);
            QVERIFY2(m.depth(stream) == (waits ? 1 : 0) && m.depth("S1") == (waits ? 0 : 1), settings.c_str());
            QCOMPARE(m.deadLetters(), deadLetters);
            m.change("ALTER QLOCAL(REPLY) PUT(ENABLED)");
            m.turn(10'000);
            QCOMPARE(m.replies(), waits ? "ok" : "");
            QCOMPARE(m.heard("S1"), "a:x");
        }
    }

    void aPersistentCommandOutlivesItsReplyQueue() {
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        m.header.replyToQueue = "GONE";
        m.tell("Publish;Topic=a", "x");
        QCOMPARE(m.heard("S1"), "a:x");
        QCOMPARE(m.depth("SYSTEM.DEAD.LETTER.QUEUE"), 1); // The reply, although DEADQ is blank.
        m.change("ALTER QMGR DEADQ(DLQ) PSRTYCNT(0)");
        m.tell("Publish;Topic=#", "x");
        QCOMPARE(m.deadLetters(), onStream + "3072");
    }

    void retainedPublicationsLeaveRoomForTheReply() {
        Queued m;
        QCOMPARE(m.tell("Publish;Topic=a;PubOpt=RetainPub"), "ok");
        m.change("ALTER QLOCAL(REPLY) MAXDEPTH(1)");
        QCOMPARE(m.ask("RegSub;Topic=a"), "error 2526");
        QCOMPARE(m.subscriptions(), 0U);
    }

    void aSubscriptionToAStreamsQueueMakesNoLoop() {
        Queued m;
        m.change(std::string("ALTER QMGR DEADQ(DLQ) PSRTYCNT(0)\nDEFINE QALIAS(BACK) TARGET(") + stream + ")");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=BACK"), "ok");
        QCOMPARE(m.tell("Publish;Topic=a"), "ok");
        m.turn(1000);
        QCOMPARE(m.deadLetters(), onStream + "2541");
    }

    void theSenderNeedsAuthorityOnTheTopicAndTheQueues() {
        Queued m;
        restrictUsers(m);
        QCOMPARE(m.ask("RegSub;Topic=Price/a;QName=S1"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=Price/a;QName=S2"), "error 2035");
        QCOMPARE(m.ask("RegSub;Topic=#;QName=S1"), "error 2035");
        QCOMPARE(m.tell("Publish;Topic=Price/a;Topic=Other", "no"), "error 2035");
        QCOMPARE(m.tell("Publish;Topic=Price/a;PubOpt=RetainPub", "yes"), "ok");
        QCOMPARE(m.tell("DeletePub;Topic=#"), "error 2035");
        QCOMPARE(m.heard("S1"), "Price/a:yes");
        QCOMPARE(m.ask("RegSub;Topic=Price/n;QName=S1;SubName=N"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=Unknown;SubName=N;RegOpt=NoAlter"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=Unknown;SubName=N"), "error 2035");
        m.header.replyToQueue = "S2";
        m.tell("Publish;Topic=Price/b");
        QVERIFY(m.takeAll("S2").empty());
        m.header.replyToQueue = "REPLY";
        m.administer("SET AUTHREC PROFILE(PRICE) OBJTYPE(TOPIC) PRINCIPAL('twelveletters') AUTHRMV(SUB)");
        QCOMPARE(m.ask("ReqUpdate;Topic=Price/a;QName=S1"), "error 2035");
    }

    void aDenialRaisesOneAuthorityEvent() {
        Queued m;
        restrictUsers(m);
        const std::string events = core::eventQueue::queueManager;
        m.takeAll(events);
        QCOMPARE(m.tell("Publish;Topic=Other"), "error 2035");
        QVERIFY(m.takeAll(events).empty());

        m.administer("ALTER QMGR AUTHOREV(ENABLED)");
        m.header.type = wire::messageType::datagram;
        m.tell("Publish;Topic=Other");
        m.turn(5000);
        const std::vector<Received> raised = m.takeAll(events);
        QCOMPARE(raised.size(), 1U);
        QCOMPARE(wire::pcf::decode(raised.front().data).reason, 2035);
        VERIFY_HAS(raised.front().data, "twelveletters");
        VERIFY_HAS(raised.front().data, stream);

        m.header.type = wire::messageType::request;
        m.header.replyToQueue = "S2";
        m.tell("Publish;Topic=Price/a");
        m.turn();
        QCOMPARE(m.takeAll(events).size(), 1U);
    }

    void theDescriptorsUserCountsForNothing() {
        Queued m;
        restrictUsers(m);
        m.user = "twelveletter";
        m.header.user = "mqm";
        m.putOptions = wire::putOption::setAllContext;
        QCOMPARE(m.tell("Publish;Topic=Price/a"), "error 2035");

        m.leave(stream, withFolders({psc("Publish;Topic=Price/a")}));
        m.user = "twelveletters";
        m.leave(stream, withFolders({psc("Publish;Topic=Price/a")}));
        m.restart();
        m.enforce();
        m.turn();
        QCOMPARE(m.replies(), "error 2035, ok");
    }

    void aRegistrationIsItsUsersOwn() {
        Queued m;
        restrictUsers(m);
        QCOMPARE(m.ask("RegSub;Topic=Price/fixed;QName=S1"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=Price/any;QName=S1;RegOpt=VariableUserId"), "ok");
        m.user = "twelveletter";
        QCOMPARE(m.ask("DeregSub;Topic=Price/any;QName=S1"), "error 2035");
        m.administer("SET AUTHREC PROFILE(PRICE) OBJTYPE(TOPIC) PRINCIPAL('twelveletter') AUTHADD(SUB, RESUME)");
        QCOMPARE(m.ask("RegSub;Topic=Price/fixed;QName=S1;RegOpt=PubOnReqOnly"), "error 3078");
        QCOMPARE(m.ask("DeregSub;QName=S1;RegOpt=DeregAll"), "error 3078");
        QCOMPARE(m.ask("DeregSub;Topic=Price/any;QName=S1"), "ok");
        QCOMPARE(m.subscriptions(), 1U);
    }

    void makingAQueueAStreamTakesAuthorityToGetFromIt() {
        Queued m;
        restrictUsers(m);
        m.administer("SET AUTHREC PROFILE('**') OBJTYPE(NAMELIST) PRINCIPAL('twelveletters') AUTHADD(CHG, DSP)");
        const auto listS2 = [&m] {
            return m.administrator().runScript({m.user}, "ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(S2)");
        };
        VERIFY_HAS(listS2().report, "may not get from S2");
        m.administer("SET AUTHREC PROFILE(S2) OBJTYPE(QUEUE) PRINCIPAL('twelveletters') AUTHADD(GET)");
        QCOMPARE(listS2().exitCode, 0);
    }
};

QTEST_APPLESS_MAIN(FailuresTest)
#include "failures_test.moc"
