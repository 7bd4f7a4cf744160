// Event messages, and the log.

#include "watching.hpp"

#include <orchard/jms.hpp>
#include <support/temporary_folder.hpp>

#include <QDateTime>

using namespace orchard::test;

namespace {

/// Takes the events that are on SYSTEM.ADMIN.<kind>.EVENT now.
QString take(const Desk& desk, const std::string& kind, const QString& members) {
    const std::string queue = "queue:///SYSTEM.ADMIN." + kind + ".EVENT";
    return summary(splitLines(desk.orchard({"monitor", "--events", queue, "--wait", "0", "--json"})), members);
}

Process watchChannels(const Desk& desk) {
    return watch(desk, {"--events", "queue:///SYSTEM.ADMIN.CHANNEL.EVENT"});
}

void fill(const Desk& desk, const std::string& destination, std::size_t count) {
    Arguments arguments{"send", destination};
    arguments.resize(2 + count, "x");
    desk.orchard(arguments);
}

void drain(const Desk& desk, int count) {
    desk.orchard({"receive", "queue:///Q", "--count", std::to_string(count)});
}

Outcome as(const Desk& desk, const std::string& password, Arguments arguments, std::string_view input = {}) {
    arguments.insert(arguments.end(), {"--user", "ann"});
    Command command = desk.broker.client(arguments);
    command.environment["ORCHARD_PASSWORD"] = password;
    return run(command, input);
}

} // namespace

class EventsTest : public QObject {
    Q_OBJECT

private slots:
    void depthEventsSwitchEachOtherOnAndOff() {
        Desk desk;
        const auto switches = [&] { return desk.shown("DISPLAY QLOCAL(Q)", "QDPHIEV QDPLOEV QDPMAXEV"); };
        desk.mqsc("DEFINE QLOCAL(Q) MAXDEPTH(10) QDPHIEV(ENABLED) QDEPTHHI(75) QDEPTHLO(25)\n"
                  "DEFINE QLOCAL(QUIET) MAXDEPTH(1) QDPHIEV(ENABLED)");
        VERIFY_EXIT(desk.attempt({"send", "queue:///QUIET", "1", "2"}), 1);
        desk.mqsc("ALTER QMGR PERFMEV(ENABLED)");
        fill(desk, "queue:///Q", 7);
        QCOMPARE(take(desk, "PERFM", "event"), "");
        fill(desk, "queue:///Q", 3);
        QCOMPARE(switches(), "DISABLED ENABLED ENABLED");
        VERIFY_EXIT(desk.attempt({"send", "queue:///Q", "full"}), 1);
        VERIFY_EXIT(desk.attempt({"send", "queue:///Q", "still full"}), 1);
        drain(desk, 7);
        QCOMPARE(take(desk, "PERFM", "reason queue highDepth puts gets"), "2224 Q 8 8 0, 2053 Q 10 2 0");

        desk.broker.restart();
        QCOMPARE(switches(), "DISABLED ENABLED DISABLED");
        drain(desk, 2);
        QCOMPARE(take(desk, "PERFM", "queueManager event gets"), "QMPS MQRC_Q_DEPTH_LOW 1");
        QCOMPARE(switches(), "ENABLED DISABLED ENABLED");
    }

    void anEventQueueCanBeAnAliasOfATopic() {
        const Desk desk;
        desk.mqsc("ALTER QMGR PERFMEV(ENABLED)\nDELETE QLOCAL(SYSTEM.ADMIN.PERFM.EVENT)\n"
                  "DEFINE TOPIC(EVENTS) TOPICSTR('events/depth')\n"
                  "DEFINE QALIAS(SYSTEM.ADMIN.PERFM.EVENT) TARGTYPE(TOPIC) TARGET(EVENTS)\n"
                  "DEFINE QLOCAL(Q) MAXDEPTH(1)\nDEFINE SUB(SLOW) TOPICSTR('prices') DEST(Q)\n"
                  // Every event that this one gets would be the cause of two more.
                  "DEFINE QLOCAL(ECHO) MAXDEPTH(1) QDPHIEV(ENABLED) QDPLOEV(ENABLED) QDEPTHLO(100)\n"
                  "DEFINE SUB(ECHO) TOPICSTR('events/#') DEST(ECHO) FULLACT(DROPOLD)");
        const Process first = watch(desk, {"--events", "topic://events/#"});
        Process second{desk.broker.client({"monitor", "--events", "topic://events/depth", "-n", "1"})};
        VERIFY_LISTENING(second);
        desk.orchard({"send", "topic://prices", "1", "2", "--non-persistent"});
        QVERIFY(first.waitForLines(1));
        QCOMPARE(summary(first.lines(), "reason queue"), "2053 Q");
        VERIFY_CONTAINS(second.wait().out, "Z 2053 MQRC_Q_FULL queueManager=\"QMPS\" queue=\"Q\"");
        QCOMPARE(desk.shown("DISPLAY QSTATUS(ECHO) NUMPUTS", "NUMPUTS"), "1");
    }

    void anEventThatNoQueueTakesIsLoggedAndTheCallIsUnchanged() {
        Desk desk;
        desk.mqsc("ALTER QMGR LOCALEV(ENABLED)\nALTER QLOCAL(SYSTEM.ADMIN.QMGR.EVENT) MAXDEPTH(0)");
        VERIFY_REFUSED(desk.attempt({"send", "queue:///NONE", "x"}), 1, "2085");
        QVERIFY(desk.broker.process().waitForErr("an event message is lost: queue SYSTEM.ADMIN.QMGR.EVENT is full"));
    }

    void eachSwitchReportsItsOwnFailedCalls() {
        const Desk desk;
        desk.mqsc("DEFINE QLOCAL(SHUT) PUT(DISABLED) GET(DISABLED)\nDEFINE QALIAS(LOOSE) TARGET(NONE)\n"
                  "DEFINE QALIAS(BLIND) TARGET(SYSTEM.DEFAULT.LOCAL.QUEUE) GET(DISABLED)");
        QCOMPARE(take(desk, "QMGR", "event"), "MQRC_Q_MGR_ACTIVE");
        for (const auto& [setting, expected] : {std::pair{"INHIBTEV(ENABLED)", "2051 SHUT, 2016 SHUT, 2016 BLIND"},
                                                {"INHIBTEV(DISABLED) LOCALEV(ENABLED)", "2085 NONE, 2082 LOOSE"},
                                                {"LOCALEV(DISABLED) REMOTEEV(ENABLED)", "2087 Q FAR"}}) {
            desk.mqsc(std::string{"ALTER QMGR "} + setting);
            for (const char* queue : {"queue:///SHUT", "queue:///NONE", "queue:///LOOSE", "queue://FAR/Q"}) {
                VERIFY_EXIT(desk.attempt({"send", queue, "x"}), 1);
            }
            VERIFY_EXIT(desk.attempt({"receive", "queue:///SHUT"}), 1);
            VERIFY_EXIT(desk.attempt({"receive", "queue:///BLIND"}), 1);
            QCOMPARE(take(desk, "QMGR", "reason queue remoteQueueManager"), expected);
        }
    }

    void theStopIsReportedOnAPersistentQueue() {
        Desk desk;
        desk.mqsc("ALTER QLOCAL(SYSTEM.ADMIN.QMGR.EVENT) DEFPSIST(YES)");
        VERIFY_EXIT(desk.broker.stop(), 0);
        desk.broker.restart();
        QCOMPARE(take(desk, "QMGR", "reason qualifier"), "2223 6, 2222");
        desk.mqsc("ALTER QMGR STRSTPEV(DISABLED)");
        VERIFY_EXIT(desk.broker.stop(), 0);
        desk.broker.restart();
        QCOMPARE(take(desk, "QMGR", "reason"), "");
    }

    void refusalsAndCommandsAreReportedWithoutSecrets() {
        Desk desk{BrokerProcess{{"QMPS", "--trace"}}};
        const std::string password = "s3cret-word";
        const std::string hash = runOrchard({"user", "hash"}, password + '\n').lines().at(0);
        take(desk, "QMGR", "reason");
        const Process refusals = watch(desk, {"--events", "queue:///SYSTEM.ADMIN.QMGR.EVENT"});
        const Process commands = watch(desk, {"--events", "queue:///SYSTEM.ADMIN.COMMAND.EVENT"});
        desk.orchard({"send", "queue:///SYSTEM.DEFAULT.LOCAL.QUEUE", "private-private-private-private"});
        desk.orchard({"browse", "SYSTEM.DEFAULT.LOCAL.QUEUE"});
        desk.orchard({"receive", "queue:///SYSTEM.DEFAULT.LOCAL.QUEUE", "--count", "1"});
        desk.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(CONNECT, DSP)\n"
                  "SET AUTHREC PROFILE(SYSTEM.**) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT, GET, INQ)\n"
                  "DEFINE QLOCAL(Q)\nALTER QMGR AUTHOREV(ENABLED) CMDEV(NODISPLAY)\nDISPLAY QLOCAL(Q)\n"
                  "SET USER('ann') PWHASH('" +
                  hash +
                  "') GROUPS('audit')\nALTER QMGR CMDEV(DISABLED)\n"
                  "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
        QVERIFY(commands.waitForLines(3));
        QCOMPARE(summary(commands.lines(), "mqsc"),
                 "ALTER QMGR AUTHOREV(ENABLED) CMDEV(NODISPLAY), "
                 "SET USER('ann') PWHASH('...') GROUPS('audit'), ALTER QMGR CMDEV(DISABLED)");

        VERIFY_REFUSED(as(desk, password + "?", {"ping"}), 1, "2035");
        VERIFY_REFUSED(as(desk, password, {"send", "queue:///Q", "x"}), 1, "2035");
        VERIFY_REFUSED(as(desk, password, {"monitor"}), 1, "2035");
        VERIFY_EXIT(as(desk, password, {"mqsc"}, "DELETE QLOCAL(Q)"), 10);
        QVERIFY(refusals.waitForLines(4));
        QCOMPARE(summary(refusals.lines(), "reason qualifier user queue topic"),
                 "2035 29 ann, 2035 2 ann Q, 2035 17 ann $SYS/MQ/INFO/CLASSES, 2035 4 ann");

        const std::string written = desk.broker.process().err() + refusals.out();
        VERIFY_CONTAINS(written, "MQPUT");
        for (const std::string& secret : {std::string{"s3cr"}, std::string{"-word"}, std::string{"private"},
                                          hash.substr(hash.size() - 24, 8), hash.substr(hash.size() - 16, 8)}) {
            QVERIFY2(written.find(secret) == std::string::npos, secret.c_str());
        }
    }

    void aFailedStartUpScriptIsReportedWithoutSecrets() {
        const TemporaryFolder folder;
        const std::string hash = runOrchard({"user", "hash"}, "word\n").lines().at(0);
        const std::string script = "SET USER('ann') PWHASH('" + hash +
                                   "')\n"
                                   "* SET USER('old') PWHASH('s3cret')\n"
                                   "DEFINE QLOCAL(PASSWORD.RESETS) +\n MAXDEPTH(7)\n"
                                   "set user('bob') pwhash +\n ('s3cret')\n"
                                   "SET USER('cy') PASSWORD('s3cret')\n"
                                   "SET USER('di') PWHASH('s3cret') COLOR(RED)\n";
        const std::string log = runOrchard({"serve", "--port", "0", "--data", folder.path("data"), "--mqsc",
                                            folder.write("users.mqsc", script)})
                                    .err;
        for (const char* shown : {"SET USER('ann')", "PASSWORD.RESETS", "MAXDEPTH(7)", "not a password",
                                  "no parameter 'PASSWORD'", "no parameter 'COLOR'", "users.mqsc failed"}) {
            VERIFY_CONTAINS(log, shown);
        }
        for (const std::string& secret : {std::string{"s3cret"}, hash.substr(hash.size() - 16)}) {
            QVERIFY2(log.find(secret) == std::string::npos, log.c_str());
        }
    }

    void anotherMessageCannotPassForAnEvent() {
        const Desk desk;
        const std::string queue = "queue:///SYSTEM.ADMIN.PERFM.EVENT";
        const std::string body = "first\n2026-01-31T12:00:00.250Z 2053 MQRC_Q_FULL";
        desk.orchard({"send", queue, "not an event"});
        desk.orchard({"send", queue, body, "--property", "JMS_IBM_Format=MQEVENT"});
        const std::vector<std::string> lines = splitLines(desk.orchard({"monitor", "--events", queue, "-n", "1"}));
        QCOMPARE(lines.size(), 1U);
        QCOMPARE(summary(lines, "body").toStdString(), body);
        QCOMPARE(desk.orchard({"receive", queue, "--wait", "0"}), "not an event\n");
    }

    void channelsReportTheirStartsAndStops() {
        const Desk from;
        Desk to{BrokerProcess{{"FAR"}}};
        to.mqsc("ALTER QMGR CHLEV(ENABLED)\nDEFINE CHANNEL(C) CHLTYPE(RCVR)");
        from.mqsc("ALTER QMGR CHLEV(ENABLED)\nDEFINE QLOCAL(FAR) USAGE(XMITQ)\n"
                  "DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(FAR) CONNAME('" +
                  to.broker.server() + "')\nSTART CHANNEL(C)");
        const Process sender = watchChannels(from);
        const Process receiver = watchChannels(to);
        QVERIFY(sender.waitForLines(1));
        from.mqsc("STOP CHANNEL(C)");
        QVERIFY(sender.waitForLines(3) && receiver.waitForLines(2));
        QCOMPARE(summary(sender.lines(), "reason qualifier channel transmissionQueue"),
                 "2282 C FAR, 2279 10 C FAR, 2283 10 C FAR");
        QCOMPARE(summary(receiver.lines(), "queueManager reason qualifier channel"), "FAR 2282 C, FAR 2283 7 C");

        from.mqsc("ALTER QMGR CHLEV(EXCEPTION)\nSTART CHANNEL(C)");
        QVERIFY(waitUntil([&] { return from.shown("DISPLAY CHSTATUS(C)", "STATUS") == "RUNNING"; }));
        to.broker.kill();
        QVERIFY(sender.waitForLines(4));
        QCOMPARE(summary({sender.lines().at(3)}, "reason qualifier"), "2283 9");
        QVERIFY(!summary({sender.lines().at(3)}, "cause").isEmpty());
    }

    void aClientWithoutTlsIsReported() {
        const Desk desk;
        desk.mqsc("ALTER QMGR SSLEV(ENABLED)\nDEFINE CHANNEL(SAFE) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS13)");
        VERIFY_EXIT(desk.attempt({"ping", "--channel", "SAFE"}), 1);
        orchard::jms::ConnectionFactory factory = desk.broker.connectionFactory();
        factory.setProperty("SSLCIPHERSUITE", "*TLS13");
        QVERIFY_THROWS_EXCEPTION(orchard::jms::JMSException, factory.createConnection());
        QCOMPARE(take(desk, "CHANNEL", "reason qualifier channel"), "2371 14 SAFE, 2371 13");
    }

    void theLogHasOneLineForEachEvent_data() {
        QTest::addColumn<QString>("format");
        QTest::newRow("plain") << "plain";
        QTest::newRow("json") << "json";
    }

    void theLogHasOneLineForEachEvent() {
        QFETCH(QString, format);
        // A namesake in another test would cause a warning about the local socket.
        const std::string name = "LOG" + std::to_string(QCoreApplication::applicationPid());
        Desk desk{BrokerProcess{{name, "--log-level", "warning", "--log-format", format.toStdString()}}};
        desk.mqsc("ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
        Command login = desk.broker.client({"ping", "--user", "a\nb\u2028c\u009b\"é"});
        login.environment["ORCHARD_PASSWORD"] = "private";
        VERIFY_EXIT(run(login), 1);
        const std::vector<std::string> lines = splitLines(desk.broker.stop().err);
        QCOMPARE(lines.size(), 1U);
        const std::string line = format == "json" ? summary(lines, "time level message").toStdString() : lines.front();
        QVERIFY2(QDateTime::fromString(QString::fromStdString(line.substr(0, 24)), Qt::ISODateWithMs).isValid(),
                 line.c_str());
        QVERIFY2(line.substr(24).starts_with(" warning refused the login"), line.c_str());
        VERIFY_CONTAINS(line, "a\\x0Ab\\xE2\\x80\\xA8c\\xC2\\x9B\"é");
        QVERIFY(line.find("private") == std::string::npos);
        VERIFY_REFUSED(runOrchard({"serve", "--log-level", "loud"}), 2, "--log-level");
    }
};

QTEST_GUILESS_MAIN(EventsTest)
#include "events_test.moc"
