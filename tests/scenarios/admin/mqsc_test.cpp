// The `orchard mqsc` command itself.

#include <support/desk.hpp>

#include <QDir>
#include <QRegularExpression>

using namespace orchard::test;

namespace {

/// $0 is the command, $1 a data folder and $2 a script. Scripts name hosts and ports, so there is only loopback.
constexpr const char* isolatedRun = R"(
ip link set lo up || exit 99
coproc "$0" serve --data "$1"
read -r _ <&"${COPROC[0]}" || exit 98
"$0" mqsc --json --server '127.0.0.1(1414)' -f "$2"
status=$?
kill "$COPROC_PID"
wait
exit "$status")";

std::string commandPath() {
    return orchardCommand({}).arguments.front();
}

} // namespace

class MqscTest : public QObject {
    Q_OBJECT

private slots:
    void printsALongListWhole() {
        constexpr int count = 500;
        const BrokerProcess broker;
        std::string script;
        for (int number = 0; number < count; ++number) {
            script += "DEFINE QLOCAL(Q" + std::to_string(number) + ")\n";
        }
        const QString report = QString::fromStdString(broker.runMqsc(script + "DISPLAY QLOCAL(Q*) ALL\nPING QMGR"));
        // A record may be cut between two responses, and must be laid out as any other.
        const QStringList records = report.split("AMQ8409I");
        QCOMPARE(records.size(), count + 1);
        for (const QString& record : records.mid(1, count - 1)) {
            QCOMPARE(record.count('\n'), records[1].count('\n'));
            QCOMPARE(record.count('('), records[1].count('('));
        }
    }

    void exitsAsRunmqscDoes() {
        Desk desk;
        const TemporaryFolder folder;
        const Outcome good = desk.attempt({"mqsc", "QMPS", "-f",
                                           folder.write("a.mqsc", "\xEF\xBB\xBF"
                                                                  "def\tql(a)\r\ndis ql(a)")});
        QCOMPARE(good.exitCode, 0);
        VERIFY_CONTAINS(good.out, "Starting MQSC for queue manager QMPS.\n\n\n     1 : def\tql(a)\nAMQ8006I");
        QCOMPARE(desk.attempt({"mqsc"}).exitCode, 0);
        const Outcome mixed = desk.attempt({"mqsc", "-e"}, "def ql(b) maxdepht(1)\ndef ql(a)\ndef ql(c)\n");
        QCOMPARE(mixed.exitCode, 10);
        QVERIFY(mixed.out.find("def ql(c)") == std::string::npos);
        QCOMPARE(desk.shown("dis ql(a)\ndis ql(b)\ndis ql(c)", "QUEUE"), "A C");
        for (const Arguments& nothingRuns :
             {Arguments{"mqsc", "-f", folder.path("none")}, {"mqsc", "-f", folder.path()}, {"mqsc", "OTHER"}}) {
            QCOMPARE(desk.attempt(nothingRuns).exitCode, 20);
        }
        desk.broker.stop();
        const Outcome absent = desk.attempt({"mqsc"}, "dis qmgr");
        QCOMPARE(absent.exitCode, 20);
        VERIFY_CONTAINS(absent.err, "2538");
    }

    void onlyChecksWithV() {
        const Desk desk;
        QCOMPARE(desk.attempt({"mqsc", "-v"}, "def ql(a)").exitCode, 0);
        QCOMPARE(desk.attempt({"mqsc", "-v"}, "def ql(a) maxdepth(x)").exitCode, 10);
        QCOMPARE(desk.attempt({"mqsc"}, "dis ql(a)").exitCode, 10);
    }

    void writesJson() {
        const Desk desk;
        const std::string script = "* note\ndef nl(n) names(a,b) +\ndescr('\"\\')\ndis nl(n)\ndis ql(none)\ndis \xFF";
        const std::vector<std::string> lines = desk.attempt({"mqsc", "--json"}, script).lines();
        QCOMPARE(lines.size(), 4U);
        // No raw strings here: moc misreads their quotes, and then leaves tests out.
        QCOMPARE(lines[0],
                 "{\"line\":2,\"command\":\"def nl(n) names(a,b) descr('\\\"\\\\')\",\"ok\":true,\"reason\":0,"
                 "\"messages\":[\"AMQ8552I: Orchard namelist created.\"],\"objects\":[]}");
        VERIFY_CONTAINS(lines[1], "\"DESCR\":\"\\\"\\\\\",\"NAMCOUNT\":2,\"NAMES\":[\"A\",\"B\"]");
        QCOMPARE(parseLine(lines[2])["reason"].toInt(), 2085);
        QCOMPARE(parseLine(lines[3])["ok"].toBool(true), false);
    }

    void dumpsALargeConfigurationThatAnotherQueueManagerLoads() {
        const Desk original;
        std::string script = "alter qmgr maxmsgl(32768)\nalter qmodel(system.default.model.queue) maxdepth(1)\n";
        for (int number = 0; number < 100; ++number) {
            script += QString("def ql(q%1)\ndef sub('s %1') topicstr('t/%1') dest(q%1)\n").arg(number).toStdString();
        }
        original.mqsc(script);
        const std::string dump = original.orchard({"mqsc", "--dump"});
        const TemporaryFolder folder;
        Desk copy{BrokerProcess{{"QMPS", "--mqsc", folder.write("dump.mqsc", dump)}}};
        copy.broker.restart();
        QCOMPARE(copy.orchard({"mqsc", "--dump"}), dump);
        copy.publish("t/77", "x");
        QCOMPARE(copy.shown("dis ql(q*) where(curdepth gt 0)", "QUEUE"), "Q77");
    }

    void answersEachLineAsItComesAndSaysWhenTheQueueManagerIsGone() {
        Desk desk;
        Process dialogue{desk.broker.client({"mqsc"})};
        dialogue.write("def ql(a)\n");
        QVERIFY(dialogue.waitForOut("AMQ8006I"));
        desk.broker.restart();
        dialogue.write("def ql(b)\n");
        const Outcome outcome = dialogue.wait();
        QCOMPARE(outcome.exitCode, 10);
        VERIFY_CONTAINS(outcome.err, "may or may not have taken effect");
        QCOMPARE(desk.depths("A"), "0");
    }

    void stopsAndStartsAChannel() {
        const Desk desk;
        desk.mqsc("def chl(APP) chltype(svrconn)");
        Process receiver = desk.listen({"topic://t", "--channel", "APP"});
        QCOMPARE(desk.shown("dis chstatus(APP) all", "STATUS CURSHCNV").substr(0, 8), "RUNNING ");
        desk.mqsc("stop chl(APP)");
        QCOMPARE(receiver.wait().exitCode, 1);
        VERIFY_CONTAINS(desk.attempt({"ping", "--channel", "APP"}).err, "2537");
        desk.mqsc("start chl(APP)");
        desk.orchard({"ping", "--channel", "APP"});
    }

    void startsNoProgram() {
        Desk desk;
        const TemporaryFolder folder;
        const std::string mark = folder.path("mark");
        desk.mqsc("def service(s) control(qmgr) startcmd('/usr/bin/touch') startarg('" + mark +
                  "')\nstart service(s)\n" + "def process(p) applicid('/usr/bin/touch " + mark +
                  "')\ndef ql(i)\ndef ql(q) trigger initq(i) process(p)");
        desk.orchard({"send", "queue:///Q", "x"});
        desk.broker.restart();
        QCOMPARE(desk.depths("I"), "0");
        QVERIFY(!QFile::exists(mark.c_str()));
    }

    void editsCompletesAndRemembersAtATerminal() {
        const Desk desk;
        const TemporaryFolder home;
        const Command terminal{{"script", "-qec", "exec \"$ORCHARD\" mqsc --server \"$SERVER\"", "/dev/null"},
                               {{"ORCHARD", commandPath()},
                                {"SERVER", desk.broker.server()},
                                {"XDG_STATE_HOME", home.path()},
                                {"HOME", home.path()},
                                {"SHELL", "/bin/sh"},
                                {"TERM", "vt100"}}};
        const auto type = [&](std::string_view keys, std::string_view answer) {
            Process session{terminal};
            QVERIFY2(session.waitForOut("mqsc> "), session.out().c_str());
            session.write(keys);
            QVERIFY2(session.waitForOut(answer), session.out().c_str());
        };
        type("ef\001d\005\tqlo\ta) maxdep\t7) put(d\tdescr('Äpfel')\n", "AMQ8006I");
        QCOMPARE(desk.shown("dis ql(a)", "MAXDEPTH PUT DESCR"), "7 DISABLED Äpfel");
        type("\020\n", "AMQ8150E");
    }

    void runsRealScripts_data() {
        if (!qEnvironmentVariableIsSet("ORCHARD_REFERENCE_DATA")) {
            QSKIP("ORCHARD_REFERENCE_DATA is not set");
        }
        if (run({{"unshare", "-rn", "true"}}).exitCode != 0) {
            QSKIP("this machine does not allow a network namespace");
        }
        QTest::addColumn<QString>("path");
        const auto files =
            QDir{qEnvironmentVariable("ORCHARD_REFERENCE_DATA") + "/corpus/mqsc"}.entryInfoList({"*.mqsc"});
        QVERIFY(!files.empty());
        for (const QFileInfo& file : files) {
            QTest::newRow(qPrintable(file.fileName())) << file.filePath();
        }
    }
    void runsRealScripts() {
        QFETCH(QString, path);
        const TemporaryFolder folder;
        const Outcome outcome = run(
            {{"unshare", "-rn", "bash", "-c", isolatedRun, commandPath(), folder.path("data"), path.toStdString()}});
        QVERIFY2((outcome.exitCode == 0 || outcome.exitCode == 10) && !outcome.out.empty(), outcome.describe().c_str());
        const QRegularExpression unfilledName{"^DEFINE \\w+\\([\\w.]*\\+\\w+\\+\\)"};
        for (const std::string& line : outcome.lines()) {
            if (parseLine(line)["command"].toString().contains(unfilledName)) {
                continue;
            }
            // A script may use objects that another script defines.
            const int reason = parseLine(line)["reason"].toInt(-1);
            QVERIFY2(reason == 0 || reason == 2085, line.c_str());
        }
    }
};

QTEST_APPLESS_MAIN(MqscTest)
#include "mqsc_test.moc"
