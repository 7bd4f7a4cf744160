#include "manager.hpp"
#include "reference_page.hpp"

#include <admin/escape.hpp>
#include <admin/language.hpp>
#include <admin/lexer.hpp>

#include <QFile>
#include <QMap>
#include <QTest>

#include <random>

using namespace orchard;
using test::Manager;
using test::Texts;
namespace pcf = wire::pcf;

namespace {

admin::ScriptResult runScript(Manager& manager, std::string_view text) {
    return manager.administrator().runScript({"admin"}, text);
}

/// What comes back when these bytes are put on the command queue.
std::vector<pcf::Message> ask(Manager& manager, const std::string& request) {
    core::Session& session = manager.connect();
    wire::Descriptor descriptor{.format = wire::format::admin, .replyToQueue = "REPLIES"};
    session.put(manager.open(session, core::commandQueueName, wire::openOption::output), descriptor, {}, request);
    manager.core().dispatch();
    std::vector<pcf::Message> responses;
    for (const test::Received& message : manager.take("REPLIES")) {
        if (message.descriptor.correlationId == descriptor.messageId) {
            responses.push_back(pcf::decode(message.data));
        }
    }
    return responses;
}

} // namespace

class LanguageTest : public QObject {
    Q_OBJECT

private slots:
    void foldsCaseOutsideQuotesOnly() {
        Manager m;
        m.script("def ql (lower) descr('it''s Mixed, (really); + -') , maxdepth( 7 );\n"
                 "Define Topic('lower') TopicStr(a/b)");
        QCOMPARE(m.column("dis q(LOWER)", "DESCR"), "it's Mixed, (really); + -");
        QCOMPARE(m.column("dis ql(lower) maxdepth", "MAXDEPTH"), "7");
        QCOMPARE(m.column("dis topic('lower')", "TOPICSTR"), "A/B");
        QVERIFY(!m.run("dis topic(lower)").succeeded());
    }

    void joinsLinesWithoutAddingBlanks() {
        Manager m;
        m.script("DEFINE QLO+\n     CAL(Q) +\n* CRDATE(2020-01-01) +\n\n  DESCR('a+  \n   b-\n  c')\nEND\nnonsense");
        QCOMPARE(m.column("DISPLAY QLOCAL(Q)", "DESCR"), "ab  c");
    }

    void runsAScriptTheSameHoweverItWasSaved_data() {
        QTest::addColumn<QByteArray>("bytes");
        const QString clean =
            QString::fromUtf8("* note\nDEFINE QLOCAL(Q) +\n DESCR('Äpfel🍎')\nALTER QLOCAL(Q) MAXDEPTH(3)\n");
        const QString windows = QChar(0xFEFF) + QString(clean).replace("\n", "\r\n");
        QTest::newRow("clean") << clean.toUtf8();
        QTest::newRow("mark and CRLF") << windows.toUtf8();
        QTest::newRow("CR") << clean.toUtf8().replace('\n', '\r');
        QTest::newRow("tabs") << clean.toUtf8().replace(' ', '\t');
        QTest::newRow("trailing blanks") << clean.toUtf8().replace("\n", " \t\n");
        QTest::newRow("no final newline") << clean.trimmed().toUtf8();
        QTest::newRow("UTF-16") << QByteArray(reinterpret_cast<const char*>(windows.utf16()), 2 * windows.size());
    }
    void runsAScriptTheSameHoweverItWasSaved() {
        QFETCH(QByteArray, bytes);
        Manager m;
        VERIFY_HAS(m.script(bytes.toStdString()), "2 MQSC commands read.");
        QCOMPARE(m.column("DISPLAY QLOCAL(Q)", "DESCR"), "Äpfel🍎");
        QCOMPARE(m.column("DISPLAY QLOCAL(Q)", "MAXDEPTH"), "3");
    }

    void laysTheReportOut() {
        Manager m;
        const admin::ScriptResult result =
            runScript(m, "* note\ndef ql(q) +\n maxdepth(9)\ndis ql(q) maxdepth descr share\ndis ql(none)\n");
        QCOMPARE(result.exitCode, 10);
        QCOMPARE(result.report.substr(result.report.find('\n') + 1),
                 "Starting MQSC for queue manager QM1.\n\n\n"
                 "       : * note\n"
                 "     1 : def ql(q) +\n"
                 "       :  maxdepth(9)\n"
                 "AMQ8006I: Orchard queue created.\n"
                 "     2 : dis ql(q) maxdepth descr share\n"
                 "AMQ8409I: Display queue details.\n"
                 "   QUEUE(Q)                                TYPE(QLOCAL)\n"
                 "   DESCR( )                                MAXDEPTH(9)\n"
                 "   SHARE\n"
                 "     3 : dis ql(none)\n"
                 "AMQ8147E: Orchard queue NONE not found (2085 MQRC_UNKNOWN_OBJECT_NAME).\n"
                 "3 MQSC commands read.\n"
                 "No commands have a syntax error.\n"
                 "One valid MQSC command could not be processed.\n");
    }

    void showsWhereASyntaxErrorIs_data() {
        QTest::addColumn<QString>("upToFault");
        QTest::addColumn<QString>("rest");
        QTest::addColumn<QString>("explanation");
        const auto row = [](const char* upToFault, const char* rest, const char* explanation) {
            QTest::newRow(upToFault) << upToFault << rest << explanation;
        };
        row("DEFI", " QLOCAL(Q)", "AMQ8426E: 'DEFI' is not a command. Did you mean DEFINE?");
        row("define glocal", "(Q)", "Did you mean QLOCAL?");
        row("DISPLAY SUBSTATUS", "(*)", "Did you mean SBSTATUS?");
        row("DEFINE QLOCAL(Q) MAXDEPHT", "(5) PUT(ENABLED)", "Did you mean MAXDEPTH?");
        row("DEFINE QALIAS(Q) TARGETTYPE", "(TOPIC)", "Did you mean TARGTYPE?");
        row("DEFINE TOPIC(T) PUB(ASAPARENT)", " TOPICSTR(t)", "Did you mean ASPARENT?");
        row("DEFINE QLOCAL(Q) DEFPRTY(10)", "", "It takes 0 to 9.");
        row("DEFINE QLOCAL(Q) MAXDEPTH(99999999999999999999)", "", "AMQ8425E");
        row("DEFINE QLOCAL(Q) DESCR()", "", "write DESCR('')");
        row("DEFINE QLOCAL(Q) DESCR('", "open)", "never closed");
        row("DEFINE QLOCAL(Q) DESCR(\"", "x\")", "single quotes");
        row("DEFINE QLOCAL(Q) REPLACE NOREPLACE", "", "contradicts");
        row("DEFINE QLOCAL(Q) PUT(ENABLED) PUT(ENABLED)", "", "repeats");
        row("DEFINE QLOCAL(Q) CURDEPTH", "(1)", "can only be displayed");
        row("DEFINE QLOCAL(Q) +", " PUT(ENABLED)", "last thing on its line");
        row("DEFINE QLOCAL(Q-1)", "", "not a valid name");
        row("DEFINE QLOCAL(Q*)", "", "not a valid name");
        row("DEFINE CHANNEL(ABCDEFGHIJKLMNOPQRSTU)", " CHLTYPE(SVRCONN)", "AMQ8413E");
        row("DEFINE CHANNEL(Q)", "", "needs CHLTYPE");
        row("DEFINE SUB(S) DESTCORL(XYZ)", "", "hexadecimal");
        row("DELETE SUB", "", "or SUBID");
        row("DISPLAY QLOCAL(*) WHERE(CURDEPHT GT 0)", "",
            "AMQ8569E: This display has no attribute 'CURDEPHT'. Did you");
        row("DEFINE QLOCAL(Q);", " DEFINE QLOCAL(R)", "Only one command");
    }
    void showsWhereASyntaxErrorIs() {
        QFETCH(QString, upToFault);
        QFETCH(QString, rest);
        QFETCH(QString, explanation);
        Manager m;
        const std::string before = m.run("DUMP QMGR").text();
        const admin::ScriptResult result = runScript(m, (upToFault + rest + "\nPING QMGR").toStdString());
        QCOMPARE(result.exitCode, 10);
        VERIFY_HAS(result.report, ":\n" + upToFault.toStdString() + "\nAMQ");
        VERIFY_HAS(result.report, explanation.toStdString());
        VERIFY_HAS(result.report, "2 MQSC commands read.\nOne command has a syntax error.\nAll valid");
        QCOMPARE(m.run("DUMP QMGR").text(), before);
    }

    void refusesAScriptThatWasCutShort() {
        Manager m;
        VERIFY_HAS(runScript(m, "DEFINE QLOCAL(Q) +\n").report, "in the middle of a command");
        QVERIFY(!m.run("DISPLAY QLOCAL(Q)").succeeded());
    }

    void refusesACommandPastTheLimit() {
        Manager m;
        const std::string script =
            "DEFINE QLOCAL(Q)" + std::string(admin::longestCommand, ' ') + "PUT(DISABLED)\nPING QMGR";
        const std::string report = runScript(m, script).report;
        VERIFY_HAS(report, "AMQ8413E");
        VERIFY_HAS(report, "AMQ8415I");
        QVERIFY(!m.run("DISPLAY QLOCAL(Q)").succeeded());
    }

    void keepsControlCharactersOutOfTheReport() {
        Manager m;
        m.subscribe(m.connect(), "a", "evil\x1b[2J\nAMQ8006I");
        VERIFY_HAS(m.run("DISPLAY SUB(*)").text(), "SUB(evil?[2J?AMQ8006I)");
    }

    void answersEveryMutatedCommand() {
        const Texts words{"DEFINE",
                          "ALTER",
                          "DISPLAY",
                          "DELETE",
                          "CLEAR",
                          "MOVE",
                          "STOP",
                          "QLOCAL(Q)",
                          "SUB(S)",
                          "SUB",
                          "CONN(*)",
                          "QMGR",
                          "TOPIC(T)",
                          "Q(*)",
                          "ALL",
                          "REPLACE",
                          "TYPE(ALL)",
                          "TYPE(SUB)",
                          "(",
                          "')",
                          "*",
                          "LIKE(Q)",
                          "\xFF",
                          "DEST(Q)",
                          "SUBID(0)",
                          "TOPICSTR('#')",
                          "TPS('#')",
                          "TOQLOCAL(Q)",
                          "DESTCLAS(MANAGED)",
                          "WHERE(TYPE LK *)",
                          "CHANNEL(*)",
                          "QSTATUS(*)"};
        Manager m;
        std::mt19937 random(5);
        int succeeded = 0;
        for (int round = 0; round < 20000; ++round) {
            std::string command = words[random() % 7];
            for (auto left = random() % 4; left > 0; --left) {
                command += ' ' + words[random() % words.size()];
            }
            const admin::Reply reply = m.run(command);
            QVERIFY2(!reply.records.empty(), command.c_str());
            succeeded += reply.succeeded() ? 1 : 0;
        }
        QVERIFY(succeeded > 100);
    }

    void completesWords() {
        QCOMPARE(admin::completions("def"), Texts{"DEFINE"});
        QCOMPARE(admin::completions("dis qs"), Texts{"QSTATUS("});
        QCOMPARE(admin::completions("def ql(x) max"), (Texts{"MAXDEPTH(", "MAXFSIZE(", "MAXMSGL("}));
        QCOMPARE(admin::completions("alter topic(x) pub(d"), Texts{"DISABLED)"});
        QCOMPARE(admin::completions("dis ql(*) where(curd"), Texts{"CURDEPTH"});
        QCOMPARE(admin::completions("def ql(x) descr('max"), Texts{});
    }

    void answersEscapeCommands() {
        Manager m;
        m.script("DEFINE QLOCAL(REPLIES)");
        for (int number = 0; number < 60; ++number) {
            m.script("DEFINE QLOCAL(Q" + std::to_string(number) + ")");
        }
        const std::string command = "DISPLAY QLOCAL(Q*) ALL";
        for (const admin::ReplyForm form : {admin::ReplyForm::Text, admin::ReplyForm::Fields}) {
            const auto responses = ask(m, pcf::encode(admin::toRequest({command, form}), wire::ByteOrder::Little));
            QVERIFY(responses.size() > 1);
            admin::Reply reply;
            for (const pcf::Message& response : responses) {
                QCOMPARE(response.last, &response == &responses.back());
                admin::addResponse(reply, response);
            }
            QCOMPARE(reply.text(), m.run(command).text());
            QCOMPARE(reply == m.run(command), form == admin::ReplyForm::Fields);
        }
    }

    void refusesOtherMessagesOnTheCommandQueue() {
        Manager m;
        m.script("DEFINE QLOCAL(REPLIES)");
        QCOMPARE(ask(m, pcf::encode({.command = 13}, wire::ByteOrder::Big)).at(0).reason, 3019);
        const std::string whole = pcf::encode(admin::toRequest({"DEFINE QLOCAL(Q)"}), wire::ByteOrder::Big);
        for (std::size_t length = 0; length < whole.size(); ++length) {
            QCOMPARE(ask(m, whole.substr(0, length)).back().reason, 3008);
        }
        QCOMPARE(ask(m, whole).at(0).reason, 0);
    }

    void referencePageIsCurrent() {
        QFile page(ORCHARD_DOCS "/mqsc.md");
        if (qEnvironmentVariableIsSet("ORCHARD_UPDATE_DOCS")) {
            QVERIFY(page.open(QIODevice::WriteOnly));
            page.write(admin::referencePage().c_str());
            page.close();
        }
        QVERIFY(page.open(QIODevice::ReadOnly));
        QVERIFY2(page.readAll().toStdString() == admin::referencePage(), "run this test with ORCHARD_UPDATE_DOCS=1");
    }
};

QTEST_APPLESS_MAIN(LanguageTest)
#include "language_test.moc"
