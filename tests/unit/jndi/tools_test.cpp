#include "scratch.hpp"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

using namespace orchard::jms;
using namespace orchard::jndi;

namespace {

QString allOf(const Report& report) {
    std::string text = report.output;
    for (const auto* lines : {&report.errors, &report.notes}) {
        for (const std::string& line : *lines) {
            text += "\n" + line;
        }
    }
    return QString::fromStdString(text);
}

/// The lines of one object of a .bindings file, last first, because their order means nothing.
QByteArray reference(const QByteArray& name, const QByteArray& className, const QByteArrayList& settings) {
    QByteArray lines = name + "/ClassName=" + className + "\n";
    for (qsizetype i = 0; i < settings.size(); ++i) {
        const QByteArray key = name + "/RefAddr/" + QByteArray::number(i);
        const qsizetype equals = settings[i].indexOf('=');
        lines.prepend(key + "/Content=" + settings[i].mid(equals + 1) + "\n" + key + "/Encoding=String\n" + key +
                      "/Type=" + settings[i].left(equals) + "\n");
    }
    return lines;
}

} // namespace

class ToolsTest : public QObject {
    Q_OBJECT

private slots:
    void checkListsWhatHasNoEffect() {
        const Scratch scratch;
        const Report report = checkDirectory({scratch.write(
            "d.json",
            json(
                "{'a': {'type': 'CF', 'TRAN': 'BIND',\n'HOST': 'h',\n'BSUB': 'Q', 'CID': 'acts'}, 'b': {'like': 'a'},\n"
                "'c': {'type': 'CF', 'PORT': 1, 'CRHOSTS': 'h(2)', 'SSLCAFILE': 'missing.pem'}}"))});
        QCOMPARE(report.output, "3 bindings, no mistakes\n");
        QCOMPARE(report.notes.size(), 4U);
        VERIFY_HOLDS(allOf(report), "d.json:2: 'a': HOSTNAME has no effect. TRANSPORT is BIND.");
        VERIFY_HOLDS(allOf(report), "d.json:3: 'a': BROKERSUBQ has no effect");
        VERIFY_HOLDS(allOf(report), "PORT has no effect. CONNECTIONNAMELIST");
        VERIFY_HOLDS(allOf(report), "the file of SSLCAFILE cannot be read here");
    }

    void aBindingsFileIsLatin1AndAScriptIsUtf8() {
        const Scratch scratch;
        const QByteArray bindings = reference("t", "com.ibm.mq.jms.MQTopic", {"TOP=\xC4pfel/\\u20AC"});
        VERIFY_HOLDS(allOf(importDirectory(scratch.write(".bindings", bindings))), "\"Äpfel/€\"");
        VERIFY_HOLDS(allOf(importDirectory(scratch.write("a.scp", "# caf\xE9\nDEF T(t) TOP(Äpfel)"))), "\"Äpfel\"");
        VERIFY_ERROR(importDirectory(scratch.write("b.scp", "\nDEF T(t) TOP(\xC4pfel)")),
                     "b.scp:2: this command is not valid UTF-8");
    }

    void checkReportsEveryMistakeAndReadsChannelTables() {
        const Scratch scratch;
        QCOMPARE(checkDirectory(
                     {scratch.write("d.json", json("{'a': {'type': 'CF', 'x': 1, 'PORT': 0}, 'b': {'type': 'y'}}"))})
                     .errors.size(),
                 3U);
        scratch.write("ccdt.json", json("{'channel': [{'name': 'C', 'clientConnection': {'queueManager': 'QM1'}}]}"));
        const Report report = checkDirectory({scratch.write(
            "d.json", json("{'good': {'type': 'CF', 'CCDTURL': 'file:ccdt.json', 'QMGR': 'QM1'},"
                           "'other': {'like': 'good', 'QMGR': 'QM2'}, 'both': {'like': 'good', 'CHANNEL': 'C'}}"))});
        QCOMPARE(report.errors.size(), 2U);
        VERIFY_HOLDS(allOf(report), "set QMANAGER to one of 'QM1'");
    }

    void noOutputShowsASecret_data() {
        QTest::addColumn<QByteArray>("members");
        QTest::newRow("literal") << QByteArray{"'PASSWORD': 'hunter2'"};
        QTest::newRow("default") << QByteArray{"'PASSWORD': '${ORCHARD_TEST_UNSET:-hunter2}'"};
        QTest::newRow("from a file") << QByteArray{"'USERID': '${file:secret}'"};
        QTest::newRow("from a file, and invalid") << QByteArray{"'PORT': '${file:secret}'"};
        QTest::newRow("misspelt") << QByteArray{"'PASWORD': 'hunter2'"};
        QTest::newRow("unquoted") << QByteArray{"'PASSWORD': hunter2"};
        QTest::newRow("malformed") << QByteArray{"'PASSWORD': 'hunter2${'"};
        QTest::newRow("with a NUL") << QByteArray{"'PASSWORD': 'hunter2\\u0000'"};
    }
    void noOutputShowsASecret() {
        QFETCH(QByteArray, members);
        const Scratch scratch;
        scratch.write("secret", "hunter2");
        const std::string path = scratch.write("d.json", json("{'cf': {'type': 'CF', " + members + "}}"));
        const QString output = allOf(showDirectory({path})) + allOf(checkDirectory({path}));
        QVERIFY2(!output.contains("hunter2") && (output.contains("********") || output.contains("d.json:1")),
                 qPrintable(output));
    }

    void aJmsAdminScriptIsRunToItsEnd() {
        const Scratch scratch;
        const Report report = importDirectory(scratch.write(
            "setup.scp",
            "* comment\r\ndel q(old)\r\ndef ctx(jms)\r\nCHG CTX(jms)\r\n"
            "DEFINE XATCF(cf) TRAN(client) +\r\n  # between\r\n  CRHOSTS(a(1),b(2)) PASSWORD(hunter2)\r\n"
            "InitCtx> def t (t) topic('a (b') desc(${x})\r\nalter t(t) pri(7)\r\ncopy t(t) t(u)\r\n"
            "def q(tmp) qu(Q)\r\nmove q(tmp) q(q)\r\ndis ctx\r\nchg ctx(=UP)\r\ndef ctx(empty)\r\nend\r\ndef q(late)"));
        QVERIFY(!allOf(report).contains("hunter2"));
        VERIFY_HOLDS(allOf(report), "set JMS_CF_PASSWORD");
        VERIFY_HOLDS(allOf(report), "setup.scp:17: what follows END");

        qputenv("JMS_CF_PASSWORD", "p");
        const InitialContext directory{scratch.write("d.json", report.output.c_str())};
        QCOMPARE(directory.listAll().size(), 4U);
        QCOMPARE(directory.lookup<ConnectionFactory>("jms/cf").getProperty("CONNECTIONNAMELIST"), "a(1),b(2)");
        QCOMPARE(directory.lookup<Topic>("jms/u").toString(), "topic://a (b?description=${x}&priority=7");
        QVERIFY(directory.typeOf("jms/q") == EntryType::Queue && directory.typeOf("empty") == EntryType::Context);
    }

    void aBindingsFileKeepsWhatIsNotADefault() {
        const Scratch scratch;
        scratch.write("jms/.bindings", "#comment\n" +
                                           reference("cf", "com.ibm.mq.jms.MQTopicConnectionFactory",
                                                     {"VER=7", "TRAN=1", "HOST=h", "PORT=1414", "CRSHOSTS=h(1414)",
                                                      "CCDTURL=null", "MC=NONE ", "CLS=1", "CT=\\u0000\\u0000",
                                                      "XMSC_WMQ_SSL_PEER_NAME=CN\\=qm", "XMSC_WMQ_CHANNEL=X", "NEW="}) +
                                           reference("a\\ b", "com.ibm.mq.jakarta.jms.MQTopic",
                                                     {"TOP=caf\\u00E9/\\\n  \\#", "PER=2", "EXP=-2"}) +
                                           reference("db", "org.example.DataSource", {"url=x"}));
        const Report report = importDirectory(scratch.path());
        QCOMPARE(QJsonDocument::fromJson(report.output.c_str()),
                 QJsonDocument::fromJson(
                     json("{'jms/a b': {'type': 'Topic', 'TOPIC': 'café/#', 'PERSISTENCE': 'PERS'},"
                          "'jms/cf': {'type': 'TopicConnectionFactory', 'TRANSPORT': 'CLIENT', 'HOSTNAME': 'h',"
                          "'SSLPEERNAME': 'CN=qm', 'CLONESUPP': 'ENABLED',"
                          "'ASYNCEXCEPTION': 'ASYNC_EXCEPTIONS_CONNECTIONBROKEN'}}")));
        QCOMPARE(report.notes.size(), 1U);
    }

    void anImportWarnsOfWhatJavaReadsOtherwise() {
        const Scratch scratch;
        VERIFY_HOLDS(allOf(importDirectory(scratch.write("in", "def t(t) topic('a')"))), "'t': TOPIC became 'a', but");
        VERIFY_HOLDS(
            allOf(importDirectory(scratch.write("in", reference("t", "com.ibm.mq.jms.MQTopic", {"TOP=\\ a"})))),
            "'t': TOPIC became 'a', but");
    }

    void bindIsKeptBesideAnAddress() {
        const QByteArray file = reference("cf", "com.ibm.mq.jms.MQConnectionFactory", {"TRAN=0", "HOST=h"});
        VERIFY_HOLDS(allOf(importDirectory(Scratch{}.write("in", file))), R"("TRANSPORT": "BIND")");
    }

    void aBadImportNamesTheLine_data() {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QByteArray& content, const char* expected) {
            QTest::newRow(name) << content << QString{expected};
        };
        row("verb", "\ndefien q(a)", "in:2: 'DEFIEN' is no JMSAdmin command; did you mean 'DEFINE'?");
        row("lost +", "def q(a)\nqu(A)", "end the line before it with +");
        row("property", "def q(a) queu(A)", "did you mean QUEUE?");
        row("twice", "def q(a) qu(A)\ndef q(a) qu(B)", "in:2: 'a' is already defined at");
        row("context below", "def q(a) qu(A)\ndef ctx(a/b)", "in:1: 'a': this name is also a context");
        row("parenthesis", "def q(a) qu(A", "never closed");
        row("cut short", "def q(a) +", "the file ends");
        row("no queue", "def q(a)", "needs a QUEUE");
        row("exit", "def cf(a) secexit(x)", "SECEXIT is refused");
        row("stored exit", reference("a", "com.ibm.mq.jms.MQConnectionFactory", {"XMSC_WMQ_SEND_EXIT=x"}),
            "in:1: 'a': SENDEXIT is refused");
        row("token", "def cf(a) tokenendpoint(x)", "TOKENENDPOINT is refused");
        const auto stored = [](const QByteArray& type, const QByteArrayList& settings) {
            return reference("a", "com.ibm.mq.jms.MQ" + type, settings);
        };
        row("stored token", stored("ConnectionFactory", {"TKEP=x"}), "in:1: 'a': TOKENENDPOINT is refused");
        row("other user", stored("Queue", {"QU=Q", "ALTU=bob"}), "in:1: 'a': ALTERNATEUSERID is refused");
        row("unknown code", stored("Topic", {"TOP=t", "NEW=1"}), "in:1: 'a': the code 'NEW' is unknown for a topic");
        row("unknown long code", stored("ConnectionFactory", {"XMSC_WMQ_NEW=1"}), "could change where messages go");
        row("another kind's code", stored("Queue", {"QU=Q", "BPUBQ=FRUIT"}), "'BPUBQ' is unknown for a queue");
        row("code twice", stored("Queue", {"QU=A", "QU=B"}), "'QU' is given twice");
        row("host edited", stored("ConnectionFactory", {"HOST=new", "CRSHOSTS=old(1414)"}), "make them agree");
        row("lost lines", stored("Queue", {"QU=Q"}) + "a/RefAddr/1/Encoding=String", "RefAddr/1 has no Type line");
        row("no class", "a/RefAddr/0/Type=QU", "no NAME/ClassName");
        row("bad name", reference("a\x12", "com.ibm.mq.jms.MQQueue", {"QU=Q"}), "in:4: the name");
        row("JSON", "{}", "JSON already");
        row("empty", "", "defines no");
    }
    void aBadImportNamesTheLine() {
        QFETCH(QByteArray, content);
        QFETCH(QString, expected);
        VERIFY_ERROR(importDirectory(Scratch{}.write("in", content)), expected);
    }

    void realFilesImportAndPassTheCheck() {
        if (!qEnvironmentVariableIsSet("ORCHARD_REFERENCE_DATA")) {
            QSKIP("ORCHARD_REFERENCE_DATA is not set");
        }
        const Scratch scratch;
        const QRegularExpression definition{"^def q|/ClassName=", QRegularExpression::MultilineOption};
        for (const char* folder : {"/corpus/jmsadmin", "/corpus/bindings"}) {
            const auto files = QDir{qEnvironmentVariable("ORCHARD_REFERENCE_DATA") + folder}.entryInfoList(QDir::Files);
            QVERIFY(!files.empty());
            for (const QFileInfo& file : files) {
                const std::string source = file.filePath().toStdString();
                const Report imported = importDirectory(source);
                QCOMPARE(imported.notes, std::vector<std::string>{});
                const qsizetype count = QString{contentOf(source)}.count(definition);
                QCOMPARE(allOf(checkDirectory({scratch.write("d.json", imported.output.c_str())})),
                         QString::number(count) + " bindings, no mistakes\n");
            }
        }
    }

    void theSchemaKnowsEachKindsPropertiesInAnySpelling() {
        const QJsonObject definitions = QJsonDocument::fromJson(directorySchema().c_str())["$defs"].toObject();
        const auto allows = [&](const char* kind, const char* name) {
            const QStringList patterns = definitions[kind]["patternProperties"].toObject().keys();
            return QRegularExpression{patterns.join('|')}.match(name).hasMatch();
        };
        QVERIFY(allows("factory", "CloneSup") && allows("topic", "raald") && allows("queue", "Type"));
        QVERIFY(!allows("factory", "PROT") && !allows("queue", "TOPIC"));
        QCOMPARE(definitions["PORT"]["anyOf"][0]["maximum"].toInt(), 65535);
    }

    void theReferencePageIsCurrent() {
        QVERIFY2(contentOf(ORCHARD_DOCS "/properties.md").toStdString() == propertyReference(),
                 "run: orchard directory schema --markdown > docs/reference/properties.md");
    }
};

QTEST_GUILESS_MAIN(ToolsTest)
#include "tools_test.moc"
