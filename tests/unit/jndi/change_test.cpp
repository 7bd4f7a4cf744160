#include "scratch.hpp"

#include <QStringEncoder>

#include <atomic>
#include <thread>

using namespace orchard::jms;
using namespace orchard::jndi;

class ChangeTest : public QObject {
    Q_OBJECT

private slots:
    void bindFollowsTheFilesLayout_data() {
        QTest::addColumn<QByteArray>("before");
        QTest::addColumn<QByteArray>("after");
        const auto row = [](const char* name, const QByteArray& before, QByteArray after) {
            QTest::newRow(name) << before << json(after.replace("@", "{ 'type': 'Queue', 'QUEUE': 'Q' }"));
        };
        row("empty file", "", "{\n  'jms/q': @\n}\n");
        row("only a comment", "// c", "// c\n{\n  'jms/q': @\n}\n");
        row("one line", "{'a': {}}", "{'a': {}, 'jms/q': @}");
        row("comment and tabs", "{\n\t'a': {} // c\n}", "{\n\t'a': {}, // c\n\t'jms/q': @\n}");
        row("trailing comma and CRLF", "{\r\n 'a': {},\r\n}", "{\r\n 'a': {},\r\n 'jms/q': @,\r\n}");
        row("subcontext", "{\n  'jms': {}\n}", "{\n  'jms': {\n    'q': @\n  }\n}");
    }
    void bindFollowsTheFilesLayout() {
        QFETCH(QByteArray, before);
        const Scratch scratch;
        InitialContext directory = scratch.open(before);
        directory.bind("jms/q", Queue{"Q"});
        QTEST(contentOf(scratch.path("d.json")), "after");
        QVERIFY(directory.lookup<Queue>("jms/q") == Queue{"Q"});
    }

    void unbindUndoesBind() {
        for (const char* before : {"{'a': {}}", "{\n\t'a': {} // c\n}", "{\r\n 'a': {},\r\n}"}) {
            const Scratch scratch;
            InitialContext directory = scratch.open(before);
            directory.bind("x", Queue{"X"});
            directory.bind("y", Queue{"Y"});
            for (const char* name : {"x", "y", "never bound"}) {
                directory.unbind(name);
            }
            QCOMPARE(contentOf(scratch.path("d.json")), json(before));
        }
    }

    void rebindTouchesOnlyWhatDiffers() {
        qputenv("ORCHARD_TEST_PASSWORD", "secret");
        const Scratch scratch;
        QByteArray text = "{'base': {'type': 'CF', 'CID': 'id', 'CHAN': 'C'},\n"
                          "'cf': {\n"
                          "  'like': 'base', // why\n"
                          "  'host': 'old', /* where */\n"
                          "  'DESC': 'gone',\n"
                          "  'SSLCAFILE': 'ca.pem',\n"
                          "  'PORT': '${ORCHARD_TEST_PORT:-1}',\n"
                          "  'PASSWORD': '${ORCHARD_TEST_PASSWORD}'\n"
                          "}}";
        InitialContext directory = scratch.open(text);
        auto factory = directory.lookup<ConnectionFactory>("cf");
        factory.setProperty("HOST", "new");
        factory.clearProperty("DESC");
        factory.clearProperty("CID");
        directory.rebind("cf", factory);
        text.replace("old", "new").replace("  'DESC': 'gone',\n", "").replace("D}'\n", "D}',\n  'CLIENTID': null\n");
        QCOMPARE(contentOf(scratch.path("d.json")), json(text));
    }

    void aCopiedFactoryTakesItsSubstitutionsAlongAndNotTheirValues() {
        const Scratch scratch;
        scratch.write("password", "secret");
        const auto source = scratch.open("{'cf': {'type': 'CF', 'PASSWORD': '${file:password}'}}");
        InitialContext other{scratch.write("elsewhere/other.json", "{}")};
        other.bind("copy", source.lookup<ConnectionFactory>("cf"));
        QVERIFY(!contentOf(scratch.path("elsewhere/other.json")).contains("secret"));
        QCOMPARE(other.lookup<ConnectionFactory>("copy").getProperty("PASSWORD"), "secret");
    }

    void whatIsBoundReadsBackTheSame() {
        const Scratch scratch;
        InitialContext directory = scratch.open("{'t': {'type': 'CF'}}");
        for (const char* name : {"a/#", "\"q\"\\\n${HOME}$${x}", "topic://topic://a", "é?x=1"}) {
            Topic topic{name};
            topic.setProperty("EXPIRY", 5000);
            directory.rebind("t", topic);
            QCOMPARE(InitialContext{scratch.path("d.json")}.lookup<Topic>("t").toString(), topic.toString());
        }
    }

    void aRefusedChangeLeavesTheFileAlone() {
        const Scratch scratch;
        const QByteArray text = "{'jms/base': {'type': 'CF'}, 'cf': {'like': 'jms/base'}}";
        InitialContext directory = scratch.open(text);
        for (const char* name : {"cf", "jms", "cf/below"}) {
            QVERIFY_THROWS_EXCEPTION(NameAlreadyBoundException, directory.bind(name, Queue{"Q"}));
        }
        QVERIFY_THROWS_EXCEPTION(InvalidNameException, directory.bind(" / ", Queue{"Q"}));
        QVERIFY_THROWS_EXCEPTION(ContextNotEmptyException, directory.destroySubcontext("jms"));
        VERIFY_ERROR(directory.unbind("jms/base"), "would leave a mistake");
        QCOMPARE(contentOf(scratch.path("d.json")), json(text));

        scratch.write("d.json", "{ half edited");
        QVERIFY_THROWS_EXCEPTION(ConfigurationException, directory.bind("q", Queue{"Q"}));
        QCOMPARE(contentOf(scratch.path("d.json")), "{ half edited");
    }

    void encodingPermissionsAndLinksSurvive() {
        const Scratch scratch;
        const QByteArray utf16 = QStringEncoder{QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom}(u"{}");
        QFile file{scratch.write("real/d.json", utf16).c_str()};
        QVERIFY(file.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ReadGroup));
        const auto permissions = QFileInfo{file.fileName()}.permissions();
        QVERIFY(file.link(scratch.path("link.json").c_str()));

        InitialContext{scratch.path("link.json")}.bind("é", Queue{"Q"});
        QVERIFY(contentOf(scratch.path("real/d.json")).startsWith("\xFF\xFE{"));
        QVERIFY(InitialContext{scratch.path("real/d.json")}.typeOf("é") == EntryType::Queue);
        QCOMPARE(QFileInfo{file.fileName()}.permissions(), permissions);
        QCOMPARE(QDir{scratch.path("real").c_str()}.entryList(QDir::Files | QDir::Hidden), QStringList{"d.json"});
    }

    void subcontextsAreMadeAndDestroyed() {
        const Scratch scratch;
        InitialContext directory = scratch.open("{}");
        Context context = directory.createSubcontext("a/b");
        context.bind("q", Queue{"Q"});
        QVERIFY(directory.typeOf("a/b/q") == EntryType::Queue);
        context.unbind("q");
        QVERIFY(directory.typeOf("a/b") == EntryType::Context);
        directory.destroySubcontext("a/b");
        QVERIFY(InitialContext{scratch.path("d.json")}.list().empty());
    }

    void aFolderIsChangedInTheRightFile() {
        const Scratch scratch;
        scratch.write("jms/one.json", json("{'type': 'Q', 'QUEUE': 'ONE'}"));
        InitialContext directory{scratch.path() + "/"};
        directory.rebind("jms/one", Queue{"NEW"});
        QCOMPARE(contentOf(scratch.path("jms/one.json")), json("{'type': 'Q', 'QUEUE': 'NEW'}"));

        ConnectionFactory factory;
        factory.setProperty("PASSWORD", "secret");
        directory.bind("jms/../cf", factory);
        directory.bind("top", Queue{"Q"});
        QVERIFY(!QFileInfo{scratch.path("jms/bindings.json").c_str()}.permission(QFile::ReadOther));
        directory.unbind("jms/one");
        QVERIFY(!QFile::exists(scratch.path("jms/one.json").c_str()));
        QVERIFY(directory.listAll() ==
                (std::vector<Entry>{{"jms/../cf", EntryType::ConnectionFactory}, {"top", EntryType::Queue}}));
    }

    void concurrentWritersLoseNothingAndReadersSeeWholeFiles() {
        const Scratch scratch;
        const std::string path = scratch.write("d.json", json("{'always': {'type': 'CF'}}"));
        std::atomic<int> failures = 0;
        std::vector<std::jthread> writers;
        for (int writer = 0; writer < 4; ++writer) {
            writers.emplace_back([&, writer] {
                const QString error = errorOf([&] {
                    InitialContext own{path};
                    for (int i = 0; i < 15; ++i) {
                        own.bind(std::to_string(writer) + "/" + std::to_string(i), Queue{"Q"});
                        InitialContext{path}.lookup<ConnectionFactory>("always");
                    }
                });
                failures += error == "no error" ? 0 : 1;
            });
        }
        writers.clear();
        QCOMPARE(failures, 0);
        QCOMPARE(InitialContext{path}.listAll().size(), 61U);
    }
};

QTEST_GUILESS_MAIN(ChangeTest)
#include "change_test.moc"
