#include "fixture.hpp"

#include <queued/deferred_puts.hpp>

#include <QTest>

using namespace orchard;
using namespace orchard::test;

namespace {
const Sending retained{.persistence = wire::persistence::yes, .options = wire::putOption::retain};
}

class CommandsTest : public QObject {
    Q_OBJECT

private slots:
    void allFourPairingsMeet_data() {
        QTest::addColumn<bool>("queuedPublisher");
        QTest::addColumn<bool>("queuedSubscriber");
        QTest::newRow("queued to queued") << true << true;
        QTest::newRow("queued to native") << true << false;
        QTest::newRow("native to queued") << false << true;
        QTest::newRow("native to native") << false << false;
    }

    void allFourPairingsMeet() {
        QFETCH(bool, queuedPublisher);
        QFETCH(bool, queuedSubscriber);
        Queued m;
        const auto publish = [&](const std::string& body, bool retain) {
            return queuedPublisher
                       ? m.tell(std::string("Publish;Topic=a/b") + (retain ? ";PubOpt=RetainPub" : ""), body) == "ok"
                       : m.publish("a/b", body, retain ? retained : Sending{wire::persistence::yes}) == 0;
        };
        QVERIFY(publish("old", true));
        QVERIFY(publish("retained", true));
        QVERIFY(publish("missed", false));
        m.restart();
        m.turn();
        std::string queue = "S1";
        if (queuedSubscriber) {
            QCOMPARE(m.ask("RegSub;Topic=a/+;QName=S1;RegOpt=InformIfRet"), "ok");
        } else {
            queue = m.subscribe(m.connect(), "a/+", "durable").queue->name;
        }
        QVERIFY(publish("before", false));
        m.restart();
        m.turn();
        QVERIFY(publish("after", false));
        QCOMPARE(m.heard(queue), queuedSubscriber ? "a/b:retained! a/b:before a/b:after" : "retained before after");
    }

    void aStreamLiesBelowItsTopicObject() {
        Queued m;
        m.addStream("SPORT", "TOPICSTR('Sport') WILDCARD(BLOCK)");
        QCOMPARE(m.ask("RegSub;Topic=#;StreamName=SPORT;QName=S1"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=#;QName=S2"), "ok");
        QCOMPARE(m.tell("Publish;Topic=Soccer/Results;PubOpt=RetainPub", "stream", "SPORT"), "ok");
        QCOMPARE(m.tell("Publish;Topic=Soccer/Results;PubOpt=RetainPub", "default"), "ok");
        m.restart();
        m.turn();
        QCOMPARE(m.tell("Publish;Topic=Golf", "later", "SPORT"), "ok");
        // The stream's queue has DEFPSIST(NO), so only the default stream's publication was kept.
        QCOMPARE(m.heard("S1"), "Golf:later");
        QCOMPARE(m.heard("S2"), "Soccer/Results:default");

        const std::string native = m.subscribe(m.connect(), "Sport/Soccer/#").queue->name;
        QCOMPARE(m.tell("Publish;Topic=Soccer/Results;PubOpt=RetainPub", "stream", "SPORT"), "ok");
        QCOMPARE(m.publish("Sport/Soccer/News", "native"), 0);
        QCOMPARE(m.heard(native), "stream native");
        QCOMPARE(m.heard("S1"), "Soccer/Results:stream Soccer/News:native");
        QCOMPARE(m.heard("S2"), "");

        QCOMPARE(m.tell("DeletePub;Topic=#"), "ok");
        QCOMPARE(m.ask("ReqUpdate;Topic=#;QName=S2"), "error 3077");
        QCOMPARE(m.ask("ReqUpdate;Topic=#;StreamName=SPORT;QName=S1"), "ok");
        QCOMPARE(m.heard("S1"), "Soccer/Results:stream");
    }

    void aQueueIsAStreamOnlyWhileItIsListed() {
        Queued m;
        m.addStream("SPORT", "TOPICSTR('Sport')");
        m.change("DELETE TOPIC(SPORT)");
        QCOMPARE(m.tell("Publish;Topic=a", "", "SPORT"), "error 3082");
        m.change("DEFINE TOPIC(SPORT) TOPICSTR('Sport')\nDELETE QLOCAL(SPORT)\nDEFINE QLOCAL(SPORT)");
        QCOMPARE(m.tell("Publish;Topic=a", "", "SPORT"), "ok");
        m.change("ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(SYSTEM.BROKER.DEFAULT.STREAM)");
        QCOMPARE(m.tell("Publish;Topic=a", "", "SPORT"), "");
        QCOMPARE(m.depth("SPORT"), 1);
    }

    void aSubscriptionPointIsAPrefixToo() {
        Queued m;
        m.change("DEFINE TOPIC(EURO) TOPICSTR('Euro')\nALTER NAMELIST(SYSTEM.QPUBSUB.SUBPOINT.NAMELIST) NAMES(EURO)");
        QCOMPARE(m.ask("RegSub;Topic=a;SubPoint=Euro;QName=S1"), "ok");
        QCOMPARE(m.tell("Publish;Topic=a", "plain"), "ok");
        QCOMPARE(m.tell("Publish;Topic=a;SubPoint=Euro", "queued"), "ok");
        QCOMPARE(m.heard("S1"), "a:queued");
        QCOMPARE(m.publish("Euro/a", "native"), 0);
        QCOMPARE(elementOf(m.take("S1").at(0).data, "SubPoint"), "Euro");
    }

    void eachPsmodeStartsWhatItShould() {
        Queued m;
        const auto readers = [&m] { return m.column("DISPLAY QLOCAL(SYSTEM.BROKER.*) IPPROCS", "IPPROCS"); };
        QCOMPARE(m.column("DISPLAY QMGR PSMODE", "PSMODE"), "ENABLED");
        QCOMPARE(readers(), "1 1 1");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");

        m.change("ALTER QMGR PSMODE(COMPAT)");
        QCOMPARE(readers(), "0 0 0");
        QCOMPARE(m.tell("Publish;Topic=a", "compat"), "");
        QCOMPARE(m.ask("RegSub;Topic=b;QName=S2"), "");
        QCOMPARE(m.publish("a", "native"), 0);
        QCOMPARE(m.heard("S1"), "a:native");

        m.change("ALTER QMGR PSMODE(DISABLED)");
        m.restart();
        m.turn();
        QCOMPARE(readers(), "0 0 0");
        QCOMPARE(m.tell("Publish;Topic=a", "disabled"), "");
        QCOMPARE(m.publish("a", "native"), 2531);
        QCOMPARE(m.reasonOf([&] { m.subscribe(m.connect(), "a"); }), 2531);

        m.change("ALTER QMGR PSMODE(ENABLED)");
        QCOMPARE(m.replies(), "ok, ok, ok");
        QCOMPARE(m.heard("S1"), "a:compat a:disabled");
    }

    void aForwardedPublicationIsAPublishCommand() {
        Queued m;
        m.header.correlationId = wire::Id::from("mine");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1;RegOpt=CorrelAsId;Filter=color='red'"), "ok");
        m.header.correlationId = {};
        m.header.priority = 7;
        m.header.expiry = 600;
        const std::string command = psc("Publish;Topic=a;SeqNum=5;PubTime=2020-01-02 03:04:05.006");
        QCOMPARE(m.askRaw(stream, withFolders({command, "<usr><color>green</color></usr>"}, "no")), "ok");
        QCOMPARE(m.askRaw(stream, withFolders({command, "<usr><color>red</color></usr>"}, "yes")), "ok");
        const std::vector<Received> copies = m.take("S1");
        QCOMPARE(copies.size(), 1U);
        const auto& [descriptor, data] = copies.front();
        QCOMPARE(tag("psc", elementOf(data, "psc")), command);
        QCOMPARE(elementOf(data, "color"), "red");
        QCOMPARE(wire::takeApart(descriptor, data).body, "yes");
        QCOMPARE(wire::takeApart(descriptor, data).format.str(), "MQSTR");
        QCOMPARE(descriptor.type, wire::messageType::datagram);
        QCOMPARE(descriptor.replyToQueue.str(), "");
        QCOMPARE(descriptor.priority, 7);
        QCOMPARE(descriptor.expiry, 600);
        QVERIFY(descriptor.correlationId == wire::Id::from("mine"));
        QVERIFY(descriptor.messageId != m.sent.messageId);
    }

    void overlappingRegistrationsGiveOneCopy() {
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a/b;Topic=a/#;Topic=c;Topic=c;QName=S1"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a/b;QName=S1"), "ok");
        QCOMPARE(m.subscriptions(), 3U);
        QCOMPARE(m.tell("Publish;Topic=a/b;Topic=c", "x"), "ok");
        QCOMPARE(m.heard("S1"), "a/b:x c:x");
    }

    void namesakesOnTwoQueueManagersEachGetTheirCopy() {
        Queued m;
        m.change("DEFINE QLOCAL(FAR) USAGE(XMITQ)");
        m.header.correlationId = wire::Id::from("same");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1;RegOpt=CorrelAsId"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1;QMgrName=FAR;RegOpt=CorrelAsId"), "ok");
        QCOMPARE(m.publish("a", "x"), 0);
        QCOMPARE(m.depth("S1"), 1);
        QCOMPARE(m.depth("FAR"), 1);
    }

    void deregisteringNeedsTheSameIdentity() {
        Queued m;
        m.header.correlationId = wire::Id::from("one");
        QCOMPARE(m.ask("RegSub;Topic=a;Topic=b;Topic=c;QName=S1;RegOpt=CorrelAsId"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1;Filter=x=1"), "ok");
        m.restart();
        m.turn();
        QCOMPARE(m.ask("DeregSub;Topic=a;QName=S1"), "error 3073");
        QCOMPARE(m.ask("DeregSub;Topic=a;QName=S2;RegOpt=CorrelAsId"), "error 3073");
        QCOMPARE(m.ask("DeregSub;Topic=a;Topic=z;QName=S1;RegOpt=CorrelAsId"), "error 3073");
        QCOMPARE(m.subscriptions(), 4U);
        QCOMPARE(m.ask("DeregSub;Topic=a;QName=S1;RegOpt=CorrelAsId"), "ok");
        QCOMPARE(m.ask("DeregSub;QName=S1;RegOpt=CorrelAsId;RegOpt=DeregAll"), "ok");
        QCOMPARE(m.subscriptions(), 1U);
        QCOMPARE(m.ask("DeregSub;Topic=a;QName=S1;Filter=x=1"), "ok");
        QCOMPARE(m.ask("DeregSub;QName=S1;RegOpt=DeregAll"), "error 3073");
    }

    void retainedPublicationsComeOnRequest() {
        Queued m;
        QCOMPARE(m.publish("a/1", "one", retained), 0);
        QCOMPARE(m.publish("a/2", "two", retained), 0);
        QCOMPARE(m.ask("ReqUpdate;Topic=a/+;QName=S1"), "error 3073");
        QCOMPARE(m.ask("RegSub;Topic=a/+;QName=S1;RegOpt=PubOnReqOnly"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a/+;QName=S2;RegOpt=NewPubsOnly"), "ok");
        QCOMPARE(m.publish("a/3", "live"), 0);
        QCOMPARE(m.heard("S1"), "");
        QCOMPARE(m.heard("S2"), "a/3:live");
        QCOMPARE(m.ask("ReqUpdate;Topic=a/+;QName=S1"), "ok");
        QCOMPARE(m.ask("ReqUpdate;Topic=a/2;QName=S1"), "ok");
        QCOMPARE(m.heard("S1"), "a/1:one a/2:two a/2:two");
        QCOMPARE(m.ask("ReqUpdate;Topic=#;QName=S1"), "error 3073");
        QCOMPARE(m.tell("DeletePub;Topic=a/2;DelOpt=Local"), "ok");
        m.restart();
        m.turn();
        QCOMPARE(m.ask("ReqUpdate;Topic=a/2;QName=S1"), "error 3077");
        QCOMPARE(m.ask("ReqUpdate;Topic=a/1;QName=S1"), "ok");
    }

    void aRegistrationChoosesThePersistenceOfItsCopies() {
        Queued m;
        m.change("DEFINE QLOCAL(S3) DEFPSIST(YES)\nDEFINE QLOCAL(S4)");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1;RegOpt=Pers"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S2;RegOpt=NonPers"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S3;RegOpt=PersAsQueue"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S4;RegOpt=PersAsPub"), "ok");
        QCOMPARE(m.publish("a", "kept", {wire::persistence::yes}), 0);
        QCOMPARE(m.publish("a", "fleeting", {wire::persistence::no}), 0);
        QCOMPARE(m.depth("S2"), 2);
        m.restart();
        QCOMPARE(m.heard("S1"), "a:kept a:fleeting");
        QCOMPARE(m.heard("S2"), "");
        QCOMPARE(m.heard("S3"), "a:kept a:fleeting");
        QCOMPARE(m.heard("S4"), "a:kept");
    }

    void aPublisherCanSpareItsOwnSubscription() {
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S2"), "ok");
        QCOMPARE(m.tell("Publish;Topic=a;QName=S1;PubOpt=OtherSubsOnly", "x"), "ok");
        QCOMPARE(m.heard("S1"), "");
        QCOMPARE(m.heard("S2"), "a:x");
    }

    void aRegistrationEndsWithItsTemporaryQueueOrItsExpiry() {
        Queued m;
        core::Session& session = m.connect();
        core::Handle& temporary = m.open(session, "SYSTEM.DEFAULT.MODEL.QUEUE", wire::openOption::inputShared);
        QCOMPARE(m.ask("RegSub;Topic=a;QName=" + temporary.name), "ok");
        m.header.expiry = 20;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        QCOMPARE(m.subscriptions(), 2U);
        session.close(temporary, 0);
        QCOMPARE(m.subscriptions(), 1U);
        m.turn(1500);
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        m.turn(1500);
        QCOMPARE(m.subscriptions(), 1U);
        m.turn(600);
        QCOMPARE(m.subscriptions(), 0U);
        QCOMPARE(m.ask("DeregSub;Topic=a;QName=S1"), "error 3073");
    }

    void aNamedRegistrationIsFoundAndAlteredByItsName() {
        Queued m;
        m.change("DEFINE SUB(TAKEN) TOPICSTR('z') DEST(S2)");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1;SubName=TAKEN"), "error 3152");
        QCOMPARE(m.ask("DeregSub;SubName=TAKEN"), "error 3073");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1;SubName=N"), "error 3152");
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1;SubName=N;RegOpt=AddName;SubUserData=mine"), "ok");
        QCOMPARE(m.ask("RegSub;Topic=b;QName=S1;SubName=N;RegOpt=NoAlter;RegOpt=FullResp"), "ok");
        QCOMPARE(elementOf(m.reply.data, "Topic"), "a");
        QCOMPARE(elementOf(m.reply.data, "SubUserData"), "mine");
        QCOMPARE(m.ask("RegSub;Topic=b;QName=S1;SubName=N;RegOpt=Local"), "ok");
        QCOMPARE(m.column("DISPLAY SUB(N) TOPICSTR", "TOPICSTR"), "b");
        QCOMPARE(m.column("DISPLAY SUB(N) SUBSCOPE", "SUBSCOPE"), "QMGR");
        QCOMPARE(m.subscriptions(), 2U);
        m.change("DELETE SUB(N)");
        QCOMPARE(m.ask("DeregSub;Topic=b;QName=S1"), "error 3073");
    }

    void applicationsJoinAndLeaveASubscription() {
        Queued m;
        const std::string join = "RegSub;Topic=a;QName=S1;SubName=N;SubIdentity=";
        QCOMPARE(m.ask(join + "A;RegOpt=JoinExcl"), "ok");
        QCOMPARE(m.ask(join + "B;RegOpt=JoinShared"), "error 3156");
        QCOMPARE(m.ask(join + "A;RegOpt=JoinShared"), "warning 3157");
        QCOMPARE(m.ask(join + "B;RegOpt=JoinShared"), "ok");
        m.restart();
        m.turn();
        QCOMPARE(m.ask(join + "C;RegOpt=JoinExcl"), "error 3155");
        QCOMPARE(m.ask("DeregSub;SubName=N"), "error 3155");
        QCOMPARE(m.ask("DeregSub;SubName=N;SubIdentity=C;RegOpt=LeaveOnly"), "error 3154");
        QCOMPARE(m.ask("DeregSub;SubName=N;SubIdentity=A"), "ok");
        QCOMPARE(m.ask("DeregSub;SubName=N;SubIdentity=B;RegOpt=LeaveOnly"), "ok");
        QCOMPARE(m.subscriptions(), 1U);
        QCOMPARE(m.ask("DeregSub;SubName=N"), "ok");
        QCOMPARE(m.subscriptions(), 0U);
    }

    void theDescriptorSaysWhichRepliesAreWanted() {
        Queued m;
        QCOMPARE(m.tell("Publish;Topic=a"), "ok");
        QVERIFY(m.reply.descriptor.correlationId == m.sent.messageId);
        QCOMPARE(m.reply.descriptor.type, wire::messageType::reply);
        QCOMPARE(m.reply.descriptor.persistence, wire::persistence::yes);
        m.header.type = wire::messageType::datagram;
        m.header.persistence = wire::persistence::no;
        const Texts expected{"|", "ok|", "|error 2339", "ok|error 2339"};
        for (m.header.report = 0; m.header.report < 4; ++m.header.report) {
            const std::string good = m.tell("Publish;Topic=a");
            QCOMPARE(good + "|" + m.tell("Publish"), expected.at(static_cast<std::size_t>(m.header.report)));
        }
        m.header.report = 0x1 | 0x40 | 0x80;
        m.header.correlationId = wire::Id::from("passed");
        QCOMPARE(m.tell("Publish;Topic=a"), "ok");
        QVERIFY(m.reply.descriptor.correlationId == m.sent.correlationId);
        QVERIFY(m.reply.descriptor.messageId == m.sent.messageId);
    }

    void aCrashLeavesACommandWhollyDoneOrUndone() {
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        m.leave(stream, withFolders({psc("Publish;Topic=a")}, "once"));
        m.leave(control, withFolders({psc("RegSub;Topic=b;QName=S2")}));
        m.restart();
        m.turn();
        QCOMPARE(m.depth("REPLY"), 2);
        // The batch with their effects never reaches the disk.
        m.core().journal().take();
        m.restart();
        QCOMPARE(m.depth("REPLY") + m.depth("S1"), 0);
        QCOMPARE(m.subscriptions(), 1U);
        m.turn();
        m.restart();
        m.turn();
        QCOMPARE(m.replies(), "ok, ok");
        QCOMPARE(m.heard("S1"), "a:once");
        QCOMPARE(m.subscriptions(), 2U);
    }

    void noReplyIsSeenBeforeItsRegistrationIsStored() {
        Queued m;
        m.header.persistence = wire::persistence::no;
        core::Journal& journal = m.core().journal();
        journal.take();
        m.leave(control, withFolders({psc("RegSub;Topic=a;QName=S1")}));
        m.turn();
        QVERIFY(journal.hasChanges());
        QCOMPARE(m.core().queues().find("REPLY")->backlog().from(0)->second.message->batch, journal.latest());
    }

    void aDeferredCommandWaitsForItsReleaseOrARestart() {
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        {
            core::Session& session = m.connect();
            queued::DeferredPuts deferred(m.core());
            const auto defer = [&](const std::string& body, const std::string& queue = stream) {
                wire::Descriptor descriptor = m.header;
                deferred.add(session, m.open(session, queue, wire::openOption::output), descriptor, 0,
                             withFolders({psc("Publish;Topic=a")}, body));
                return descriptor.messageId;
            };
            defer("ended");
            deferred.cancel(defer("cancelled"));
            const wire::Id released = defer("released");
            deferred.release(released);
            QCOMPARE(m.reasonOf([&] { deferred.release(released); }), 2033);
            QCOMPARE(m.reasonOf([&] { defer("no command", "S2"); }), 2298);
            QCOMPARE(m.reasonOf([&] { defer(std::string(256 << 10, 'x')); }), 2071);
            m.turn();
            QCOMPARE(m.heard("S1"), "a:released");
            deferred.releaseAll();
            defer("crashed");
        }
        for (const char* expected : {"a:ended a:crashed", ""}) {
            m.restart();
            m.turn();
            QCOMPARE(m.heard("S1"), expected);
        }
    }

    void aBacklogIsWorkedOffInOrderOverSeveralTurns() {
        Queued m;
        QCOMPARE(m.ask("RegSub;Topic=a;QName=S1"), "ok");
        m.header.type = wire::messageType::datagram;
        std::string expected;
        for (int number = 0; number < 1200; ++number) {
            m.leave(stream, withFolders({psc("Publish;Topic=a")}, std::to_string(number)));
            expected += (number > 0 ? " a:" : "a:") + std::to_string(number);
        }
        m.turn();
        QVERIFY(m.depth(stream) > 0 && m.depth("S1") > 0);
        m.turn(300);
        QCOMPARE(m.heard("S1"), expected);
    }
};

QTEST_APPLESS_MAIN(CommandsTest)
#include "commands_test.moc"
