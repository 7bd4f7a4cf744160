#include "scratch.hpp"

#include <QStringEncoder>

using namespace orchard::jms;
using namespace orchard::jndi;

namespace {

const QByteArray clean = "{\n'jms/Prices': {'type': 'ConnectionFactory', 'PORT': 1415, 'CLONESUPP': 'ENABLED'},\n"
                         "'jms/Äpfel': {'type': 'Topic', 'TOPIC': 'Äpfel'}\n}\n";

QByteArray encoded(QStringConverter::Encoding encoding, QStringConverter::Flag flags) {
    return QStringEncoder{encoding, flags}(QString::fromUtf8(json(clean)));
}

} // namespace

class LookupTest : public QObject {
    Q_OBJECT

private slots:
    void aFileAsPeopleSaveItReadsLikeACleanOne_data() {
        using Flag = QStringConverter::Flag;
        QTest::addColumn<QByteArray>("content");
        QTest::newRow("byte-order mark") << encoded(QStringConverter::Utf8, Flag::WriteBom);
        QTest::newRow("UTF-16LE") << encoded(QStringConverter::Utf16LE, Flag::WriteBom);
        QTest::newRow("UTF-16BE") << encoded(QStringConverter::Utf16BE, Flag::WriteBom);
        QTest::newRow("CRLF") << json(clean).replace("\n", "\r\n");
        QTest::newRow("comments") << json(clean).replace("\n", " // caf\xE9\n/* a\nb */ # c\n");
        QTest::newRow("trailing commas") << json(clean).replace("\"}", "\",}").replace("}\n}", "},\n}");
        QTest::newRow("nesting, case, blanks and short names")
            << json("{'$schema': 's.json', ' jms ': {'Prices ': {'Type': ' cf', ' port': ' 1415', 'CloneSup': true},"
                    "'\\u00c4pfel':\u00A0{'TYPE': 't', 'top': ' Äpfel '}}}");
    }
    void aFileAsPeopleSaveItReadsLikeACleanOne() {
        QFETCH(QByteArray, content);
        const Scratch scratch;
        const Report report = showDirectory({scratch.write("variant.json", content)});
        QCOMPARE(report.errors, std::vector<std::string>{});
        QCOMPARE(report.output, showDirectory({scratch.write("clean.json", json(clean))}).output);
        VERIFY_HOLDS(report.output.c_str(), "\"PORT\": 1415");
    }

    void aMistakeIsReportedWithItsPlace_data() {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* name, const QByteArray& content, const char* expected) {
            QTest::newRow(name) << content << QString{expected};
        };
        row("property", "{'a': {'type': 'CF',\r\n'PROT': 1}}",
            "d.json:2: 'a': a connection factory has no property 'PROT'; did you mean PORT?");
        row("value", "{'a': {'type': 'CF',\n\n'PORT': 'x'}}", "d.json:3: 'a': PORT cannot be 'x'");
        row("type", "{'a': {'type': 'Topik'}}", "did you mean 'Topic'?");
        row("no type", "{'a': {'QUEUE': 'Q'}}", "a binding needs a \"type\"");
        row("no name", "{'type': 'Queue', 'QUEUE': 'Q'}", "this binding has no name");
        row("no queue", "{'a': {'type': 'Queue'}}", "needs a QUEUE");
        row("queue name", "{'a': {'type': 'Queue', 'QUEUE': 'a b'}}", "d.json:1: 'a': 'a b' is not a queue name");
        row("property twice", "{'a': {'type': 'CF', 'HOST': 'x',\n'hostname': 'y'}}",
            ":2: 'a': HOSTNAME is also given at");
        row("key twice", "{'a': {},\n'a': {}}", ":2: 'a': this name is also given at");
        row("name twice", "{'a/b': {'type': 'CF'},\n'a': {'b': {'type': 'CF'}}}", "d.json:1; keep one");
        row("binding and context", "{'a': {'type': 'CF'},\n'a/b': {'type': 'CF'}}", "also a subcontext at");
        row("unknown base", "{'base': {'type': 'CF'}, 'a': {'like': 'bsae'}}", "did you mean 'base'?");
        row("circle", "{'a': {'like': 'b'}, 'b': {'like': 'a'}, 'c': {'like': 'a'}}", "circle: 'a' -> 'b' -> 'a'");
        row("like another kind", "{'a': {'type': 'CF'}, 'b': {'type': 'Q', 'like': 'a'}}", "a queue cannot be like");
        row("exit", "{'a': {'type': 'CF', 'SECEXIT': 'x'}}", "SECEXIT is refused");
        row("substitution", "{'a': {'type': 'CF', 'HOST': '${A'}}", "HOSTNAME: a ${ must start");
        row("array", "{'a': {'type': 'CF', 'PORT': [1]}}", "not an array");
        row("comma", "{'a': {'type': 'CF'\n'PORT': 1}}", ":2: expected a comma after the value on line 1");
        row("cut short", "{'a':\n{'type': 'CF'", "close what line 2 opens");
        row("curly quotes", "{\u201Ca\u201D: {}}", "straight double quotes");
        row("backslash", "{'a': {'type': 'CF', 'SSLCAFILE': 'C:\\certs'}}", "write \\\\ for a backslash");
        row("Latin-1", "{'\xE9': {}}", "save the file as UTF-8");
        row("UTF-16 without a mark", encoded(QStringConverter::Utf16LE, QStringConverter::Flag::Default),
            "UTF-16 with a byte-order mark; save it as UTF-8");
        row("backslash at the line's end", "{'a': {'type': 'CF', 'DESC': 'x\\\ny'}}", "starts no valid escape");
        row("not an object", "[]", "begins with {");
        row("deep", QByteArray(100000, '['), "nested deeper than the limit");
        row("large", QByteArray(17 << 20, ' '), "limit of 16 MiB");
        row("long name", "{'" + QByteArray(2000, 'n') + "': {}}", "limit of 1024 bytes");
        row("deep substitution", "{'a': {'type': 'CF', 'CID': '" + QByteArray{"${A:-"}.repeated(999) + "'}}",
            "limit of 8");
    }
    void aMistakeIsReportedWithItsPlace() {
        QFETCH(QByteArray, content);
        QFETCH(QString, expected);
        VERIFY_ERROR(Scratch{}.open(content), expected);
    }

    void lookupsAreTypedAndSuggestTheNearestName() {
        const Scratch scratch;
        const InitialContext directory = scratch.open(clean);
        QCOMPARE(directory.lookup<Context>("jms").lookup<Topic>("Äpfel").getTopicName(), "Äpfel");
        QVERIFY(directory.lookup<Destination>("/jms/Äpfel").is<Topic>());
        QVERIFY(directory.list() == (std::vector<Entry>{{"jms", EntryType::Context}}));
        QVERIFY(directory.list("jms") ==
                (std::vector<Entry>{{"Prices", EntryType::ConnectionFactory}, {"Äpfel", EntryType::Topic}}));
        QVERIFY(directory.typeOf("jms") == EntryType::Context && !directory.typeOf("none"));
        VERIFY_ERROR(directory.lookup<Queue>("jms/Äpfel"), "d.json:3: 'jms/Äpfel': this is a topic, not a queue");
        VERIFY_ERROR(directory.lookup<ConnectionFactory>("jms/prices"), "did you mean 'jms/Prices'?");
        QVERIFY_THROWS_EXCEPTION(NameNotFoundException, directory.lookup<Topic>("none"));
        VERIFY_ERROR(InitialContext{scratch.path("none.json")}, "none.json: No such file");
    }

    void aFolderJoinsItsFilesAndItsSubfoldersAreSubcontexts() {
        const Scratch scratch;
        scratch.write("factories.json", json("{'cf': {'type': 'CF'}}"));
        scratch.write("jms/queues.JSON", json("{'a': {'type': 'Q', 'QU': 'queue:///A?priority=7'}}"));
        scratch.write("jms/b.json", json("{'like': 'a', 'QUEUE': 'B'}"));
        scratch.write("jms/.b.json", "an editor's leftover");
        scratch.write("README", "not JSON");
        const InitialContext directory{scratch.path()};
        QCOMPARE(directory.listAll().size(), 3U);
        QCOMPARE(directory.lookup<Queue>("jms/a").toString(), "queue:///A?priority=7");
        QCOMPARE(directory.lookup<Queue>("jms/b").getQueueName(), "B");

        scratch.write("more.json", json("{\n'jms/a': {'type': 'CF'}}"));
        const QString error = errorOf([&] { InitialContext{scratch.path()}; });
        VERIFY_HOLDS(error, "more.json:2");
        VERIFY_HOLDS(error, "queues.JSON:1");
    }

    void aLinkThatLoopsIsRefused() {
        const Scratch scratch;
        QVERIFY(QFile::link(scratch.path().c_str(), scratch.path("loop").c_str()));
        VERIFY_ERROR(InitialContext{scratch.path()}, "a second time");
    }

    void likeAndOverlaysMergeByProperty() {
        const Scratch scratch;
        const auto base =
            scratch.write("base.json", json("{'jms/A': {'type': 'CF', 'HOST': 'a', 'PORT': 1, 'CID': 'id'},"
                                            "'jms/B': {'like': 'jms/A', 'PORT': 2, 'CLIENTID': null},"
                                            "'old': {'x': {'type': 'CF'}},"
                                            "'template': {'type': 'T', 'RAALD': true},"
                                            "'t': {'like': 'template', 'TOPIC': 't'}}"));
        const auto overlay =
            scratch.write("test/overlay.json",
                          json("{'jms': {'A': {'hostname': 'b', 'PORT': null, 'SSLCAFILE': 'ca.pem'}}, 'old': null}"));
        InitialContext directory{base, overlay};
        const auto a = directory.lookup<ConnectionFactory>("jms/A");
        const auto b = directory.lookup<ConnectionFactory>("jms/B");
        QVERIFY(!a.isPropertySet("PORT") && a.getProperty("CLIENTID") == "id");
        QVERIFY(b.getProperty("HOST") == "b" && b.getProperty("PORT") == "2" && !b.isPropertySet("CLIENTID"));
        QCOMPARE(b.getProperty("SSLCAFILE"), scratch.path("test/ca.pem"));
        QVERIFY(!directory.typeOf("old") && !directory.typeOf("old/x"));
        QCOMPARE(directory.lookup<Topic>("t").getProperty("READAHEADALLOWED"), "YES");
        VERIFY_ERROR(directory.lookup<Topic>("template"), "needs a TOPIC");
        QVERIFY_THROWS_EXCEPTION(OperationNotSupportedException, directory.unbind("t"));

        scratch.write("test/overlay.json", json("{'jms/AA': {'PORT': 3}}"));
        VERIFY_ERROR(directory.reload(), "did you mean 'jms/A'?");
        QCOMPARE(directory.lookup<ConnectionFactory>("jms/A").getProperty("HOST"), "b");
    }

    void anUnsetVariableFailsOnlyItsOwnBinding() {
        qputenv("ORCHARD_TEST_SET", "${NOT_AGAIN}");
        qputenv("ORCHARD_TEST_EMPTY", "");
        const Scratch scratch;
        const auto directory = scratch.open(
            "{'good': {'type': 'CF', 'PORT': '${ORCHARD_TEST_EMPTY:-${ORCHARD_TEST_LATE:-7}}',"
            "'CID': '$${a} $b ${ORCHARD_TEST_SET}'},\n'bad': {'type': 'CF', 'PORT': '${ORCHARD_TEST_LATE}'}}");
        QCOMPARE(directory.lookup<ConnectionFactory>("good").getProperty("PORT"), "7");
        QCOMPARE(directory.lookup<ConnectionFactory>("good").getProperty("CID"), "${a} $b ${NOT_AGAIN}");
        VERIFY_ERROR(directory.lookup<ConnectionFactory>("bad"),
                     ":2: 'bad': PORT: the environment variable ORCHARD_TEST_LATE is not set");
        qputenv("ORCHARD_TEST_LATE", "8");
        QCOMPARE(directory.lookup<ConnectionFactory>("bad").getProperty("PORT"), "8");
    }

    void aPasswordFileIsReadAgainEachTime() {
        const Scratch scratch;
        scratch.write("password", "first \r\n");
        const auto factory =
            scratch.open("{'cf': {'type': 'CF', 'PASSWORD': '${file:password}'}}").lookup<ConnectionFactory>("cf");
        QCOMPARE(factory.getProperty("PASSWORD"), "first ");
        scratch.write("password", "second\n");
        QCOMPARE(factory.getProperty("PASSWORD"), "second");
        QVERIFY(QFile::remove(scratch.path("password").c_str()));
        VERIFY_ERROR(factory.getProperty("PASSWORD"), "'cf': PASSWORD: cannot read");
    }

    void aRedirectedDirectoryNeedsNoProductionSecret() {
        const Scratch scratch;
        ConnectionFactory target;
        target.setProperty("PORT", 5555);
        auto directory =
            scratch
                .open("{'cf': {'type': 'CF', 'CRHOSTS': ['a(1)', 'b(2)'], 'QMGR': 'PROD', 'SSLCAFILE': 'ca.pem',"
                      "'PASSWORD': '${ORCHARD_TEST_UNSET}', 'CID': 'kept'},"
                      "'local': {'type': 'Q', 'QU': 'A', 'QMGR': 'PROD'},"
                      "'remote': {'type': 'Q', 'QU': 'A', 'QMGR': 'OTHER'}}")
                .redirectedTo(target);
        const auto factory = directory.lookup<ConnectionFactory>("cf");
        QVERIFY(factory.getProperty("PORT") == "5555" && factory.getProperty("CID") == "kept");
        for (const char* name : {"CRHOSTS", "QMGR", "SSLCAFILE", "PASSWORD"}) {
            QVERIFY2(!factory.isPropertySet(name), name);
        }
        QCOMPARE(directory.lookup<Queue>("local").toString(), "queue:///A");
        QCOMPARE(directory.lookup<Queue>("remote").toString(), "queue://OTHER/A");
        QVERIFY_THROWS_EXCEPTION(OperationNotSupportedException, directory.rebind("cf", factory));
    }
};

QTEST_GUILESS_MAIN(LookupTest)
#include "lookup_test.moc"
