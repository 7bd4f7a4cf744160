#include <api/catalogue.hpp>
#include <api/ccdt.hpp>
#include <api/destination_data.hpp>

#include <QDir>
#include <QTemporaryFile>
#include <QTest>

#include <algorithm>

using namespace orchard;
using namespace orchard::jms;
using api::Property;

namespace {

QString errorOf(const std::function<void()>& action) {
    try {
        action();
        return "no error";
    } catch (const JMSException& error) {
        return error.what();
    }
}

/// Single quotes stand for double ones.
std::vector<api::CcdtChannel> loadTable(QByteArray json) {
    QTemporaryFile file{QDir::tempPath() + "/a table XXXXXX"};
    if (!file.open() || file.write(json.replace('\'', '"')) < 0 || !file.flush()) {
        throw std::runtime_error{"cannot write the table"};
    }
    return api::loadCcdt("file://" + file.fileName().replace(" ", "%20").toStdString());
}

} // namespace

#define VERIFY_ERROR(statement, part)                                                                                  \
    do {                                                                                                               \
        const QString error = errorOf([&] { statement; });                                                             \
        QVERIFY2(error.contains(part), qPrintable(error));                                                             \
    } while (false)

class PropertiesTest : public QObject {
    Q_OBJECT

private slots:
    void everyRowIsFoundByEachNameAndTakesItsDefault() {
        QCOMPARE(api::catalogue().size(), static_cast<std::size_t>(Property::UnmappableReplacement) + 1);
        for (const api::PropertyInfo& row : api::catalogue()) {
            QCOMPARE(&api::describe(row.key), &row);
            QCOMPARE(api::standardValue(row, row.defaultValue), row.defaultValue);
            for (const auto kind : {api::ObjectKind::Factory, api::ObjectKind::Queue, api::ObjectKind::Topic}) {
                for (const std::string_view name : row.names) {
                    QVERIFY2((api::findProperty(name, kind) == &row) == row.appliesTo(kind), name.data());
                }
            }
        }
    }

    void valuesGetTheirStandardSpelling_data() {
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("expected");
        QTest::newRow("clonesup") << "True" << "ENABLED";
        QTest::newRow("CLS") << "no" << "DISABLED";
        QTest::newRow(" Port ") << " 01415 " << "1415";
        QTest::newRow("tran") << "1" << "CLIENT";
        QTest::newRow("CRT") << "unlimited" << "UNLIMITED";
        QTest::newRow("COMPMSG") << "zlibfast, rle " << "ZLIBFAST RLE";
        QTest::newRow("PVER") << "9.3.0.1" << "9.3.0.1";
        QTest::newRow("PASSWORD") << " keeps blanks " << " keeps blanks ";
        QTest::newRow("SSLFIPSREQUIRED") << "false" << "NO";
        QTest::newRow("HOST") << "::1" << "::1";
    }
    void valuesGetTheirStandardSpelling() {
        QFETCH(QString, value);
        ConnectionFactory factory;
        factory.setProperty(QTest::currentDataTag(), value.toStdString());
        QTEST(QString::fromStdString(factory.getProperty(QTest::currentDataTag())), "expected");
    }

    void aBadSettingSaysWhatToChange_data() {
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("expected");
        QTest::newRow("HOSTNAM") << "a" << "did you mean HOSTNAME?";
        QTest::newRow("READAHEADALLOWED") << "YES" << "belongs on a topic";
        QTest::newRow("PORT") << "65536" << "1 to 65535";
        QTest::newRow("CLONESUP") << "ENABLE" << "did you mean ENABLED?";
        QTest::newRow("HOSTNAME") << "a(1414)" << "give the port in PORT";
        QTest::newRow("CHANNEL") << QString(21, 'X') << "1 to 20 characters";
        QTest::newRow("CRHOSTS") << "a(1),b(x)" << "'b(x)' is not host(port)";
        QTest::newRow("TEMPQPREFIX") << "APP." << "must end in";
        QTest::newRow("TRANSPORT") << "direct" << "real-time transport";
        QTest::newRow("PROVIDERVERSION") << "6.0" << "migration mode";
        QTest::newRow("PROVIDER") << "mqtt" << "it takes mq or amqp";
        QTest::newRow("CCDTURL") << "https://example.invalid/t.json" << "only file: URLs";
        QTest::newRow("DESCRIPTION") << QString(70000, 'x') << "at most 65536 bytes";
        for (const char* name : {"SECEXIT", "SENDEXIT", "RECEXIT", "SECEXITINIT", "SSLCRL", "SSLFIPSREQUIRED"}) {
            QTest::newRow(name) << "YES" << QString{name} + " is refused";
        }
    }
    void aBadSettingSaysWhatToChange() {
        QFETCH(QString, value);
        QFETCH(QString, expected);
        VERIFY_ERROR(ConnectionFactory{}.setProperty(QTest::currentDataTag(), value.toStdString()), expected);
    }

    void factoriesAreIndependentValuesWithTypedSettings() {
        ConnectionFactory factory;
        factory.setProperty("PORT", 1415);
        factory.setProperty("CLONESUP", true);
        ConnectionFactory copy = factory;
        copy.setProperty("CNLIST", "a, b:2, [::1]:3 , c (4)");
        copy.clearProperty("CLONESUP");

        const api::Settings& settings = api::FactoryAccess::settings(factory);
        QVERIFY(settings.flag(Property::CloneSupp) && !copy.isPropertySet("CLONESUP"));
        QCOMPARE(settings.choice<api::ReconnectOption>(Property::ClientReconnectOptions),
                 api::ReconnectOption::AsDefined);
        QVERIFY(settings.endpoints() == (std::vector<api::Endpoint>{{"localhost", 1415}}));
        QVERIFY(api::FactoryAccess::settings(copy).endpoints() ==
                (std::vector<api::Endpoint>{{"a", 1414}, {"b", 2}, {"::1", 3}, {"c", 4}}));
    }

    void aDestinationsPropertyIsClearedButNotItsName() {
        const Queue urgent{"queue:///Q1?priority=7"};
        Queue plain = urgent;
        plain.clearProperty("priority");
        QVERIFY(urgent.isPropertySet("PRIORITY") && !plain.isPropertySet("PRIORITY") && plain.isPropertySet("QUEUE"));
        QCOMPARE(plain.toString(), Queue{"Q1"}.toString());
        VERIFY_ERROR(plain.clearProperty("QUEUE"), "not cleared");
    }

    void urisGiveNameAndProperties() {
        const Queue queue{"queue://QM2/A/B?persistence=2&priority=-1&targetClient=MQ"};
        QCOMPARE(queue.getQueueName(), "A/B");
        QCOMPARE(queue.getProperty("QMGR"), "QM2");
        QCOMPARE(queue.getProperty("PRIORITY"), "QDEF");
        QCOMPARE(queue.toString(), "queue://QM2/A/B?persistence=2&priority=-1&targetClient=1");
        QCOMPARE(Topic{"topic:///a/+/#"}.getTopicName(), "/a/+/#");
        QCOMPARE(Topic{"topic://a?c%*??wildcardFormat=1"}.getTopicName(), "a?c%*?");
        QVERIFY(Queue{"Q1"} == Destination{"queue:///Q1?priority=3"});
        QVERIFY(Queue{"Q1"} != Topic{"Q1"} && Queue{"Q1"} != Queue{"queue://QM2/Q1"});
    }

    void anyTopicSurvivesItsUri() {
        for (const char* name : {"", "a b", "what?x=1", "100%", "%25", "%%3F", "é/?", "a&b=c"}) {
            Topic topic{name};
            topic.setProperty("DESCRIPTION", "50% & more=?");
            const auto parsed = Destination{topic.toString()}.as<Topic>();
            QCOMPARE(parsed.getTopicName(), name);
            QCOMPARE(parsed.getProperty("DESC"), "50% & more=?");
        }
    }

    void badDestinationsAreRefused() {
        VERIFY_ERROR(Queue{"queue://Q1"}, "three slashes");
        VERIFY_ERROR(Queue{"topic://a"}, "not the URI of a queue");
        VERIFY_ERROR(Queue{std::string(49, 'Q')}, "2152");
        VERIFY_ERROR(Topic{std::string(10241, 't')}, "2425");
        VERIFY_ERROR(Topic{"topic://a?priorty=1"}, "did you mean PRIORITY");
        VERIFY_ERROR(Topic{"topic://a?priority=1&PRI=2"}, "twice");
        QVERIFY_THROWS_EXCEPTION(InvalidDestinationException, Destination{"Q1"});
        QVERIFY_THROWS_EXCEPTION(InvalidDestinationException, Topic{}.getTopicName());
        QVERIFY_THROWS_EXCEPTION(InvalidDestinationException, Topic{"a"}.as<TemporaryTopic>());
    }

    void aTemporaryDestinationReachesItsOwnerWhileThatExists() {
        struct Owner : api::TemporaryOwner {
            void removeTemporary(const Destination& destination) override { removed = destination; }
            Destination removed;
        };
        auto owner = std::make_shared<Owner>();
        const Destination made = api::DestinationAccess::make({.name = "AMQ.1", .temporary = true, .owner = owner});
        QVERIFY(made.is<Queue>() && made.is<TemporaryQueue>() && !made.is<TemporaryTopic>());
        made.as<TemporaryQueue>().remove();
        QVERIFY(owner->removed == made);
        owner.reset();
        QVERIFY_THROWS_EXCEPTION(IllegalStateException, made.as<TemporaryQueue>().remove());
    }

    void aChannelTableIsReadAndOrderedByWeight() {
        const auto table = loadTable(
            "{'channel': ["
            "{'name': 'LIGHT', 'clientConnection': {'queueManager': 'G'}, 'connectionManagement': {'clientWeight': 1}},"
            "{'name': 'HEAVY', 'clientConnection': {'queueManager': 'G'}, 'connectionManagement': {'clientWeight': 9}},"
            "{'name': 'FIRST', 'type': 'clientConnection', 'unknown': [1], 'compression': {'message': ['zlibFast']},"
            " 'clientConnection': {'queueManager': 'G', 'connection': [{'host': 'a', 'port': '7'}]},"
            " 'connectionManagement': {'defaultReconnect': 'yes', 'heartbeatInterval': 5}},"
            "{'name': 'EXIT', 'clientConnection': {'queueManager': 'X'}, 'exits': {'security': {'name': 'e'}}}]}");
        const api::CcdtChannel first = api::chooseChannels(table, "*G").front();
        QCOMPARE(first.name, "FIRST");
        QVERIFY(first.endpoints == (std::vector<api::Endpoint>{{"a", 7}}));
        QVERIFY(first.reconnect == api::ReconnectOption::Any && first.heartbeatSeconds == 5);
        QCOMPARE(first.messageCompression, std::vector<std::string>{"ZLIBFAST"});

        int heavy = 0;
        for (int i = 0; i < 1000; ++i) {
            heavy += api::chooseChannels(table, "G").at(1).name == "HEAVY" ? 1 : 0;
        }
        QVERIFY2(heavy > 800 && heavy < 980, qPrintable(QString::number(heavy)));
        VERIFY_ERROR(api::chooseChannels(table, "QM9"), "2058");
        QVERIFY_THROWS_EXCEPTION(JMSSecurityException, api::chooseChannels(table, "X"));
    }

    void channelsOfWeightZeroGoByName() {
        const auto table = loadTable("{'channel': [{'name': 'A', 'connectionManagement': {'clientWeight': 99}},"
                                     "{'name': 'TO.QM2'}, {'name': 'TO.QM10'}, {'name': 'b'},"
                                     "{'name': 'C', 'connectionManagement': {'clientWeight': 0}}]}");
        std::string order;
        for (const api::CcdtChannel& channel : api::chooseChannels(table, "")) {
            order += channel.name + " ";
        }
        QCOMPARE(order, "C TO.QM10 TO.QM2 b A ");
    }

    void aBadChannelTableNamesTheLine() {
        VERIFY_ERROR(
            loadTable(
                "{'channel': [\n{'name': 'A',\n'clientConnection': {'connection': [{'host': 'h', 'port': 0}]}}]}"),
            ":3: 'port' takes 1 to 65535");
        VERIFY_ERROR(loadTable("{'channel': [{'name': 'A',\n'name': 'B'}]}"), ":2: 'name' is also given on line 1");
        VERIFY_ERROR(loadTable("{}"), "a channel table is");
        VERIFY_ERROR(api::loadCcdt("file:///no/such/table.json"), "2600");
    }

    void realChannelTablesLoad() {
        if (!qEnvironmentVariableIsSet("ORCHARD_REFERENCE_DATA")) {
            QSKIP("ORCHARD_REFERENCE_DATA is not set");
        }
        const auto files =
            QDir{qEnvironmentVariable("ORCHARD_REFERENCE_DATA") + "/corpus/ccdt"}.entryInfoList(QDir::Files);
        QVERIFY(!files.empty());
        for (const QFileInfo& file : files) {
            const auto table = api::loadCcdt(file.filePath().toStdString());
            QVERIFY(!table.empty());
            QVERIFY(
                std::ranges::none_of(table, [](const api::CcdtChannel& channel) { return channel.endpoints.empty(); }));
        }
    }
};

QTEST_GUILESS_MAIN(PropertiesTest)
#include "properties_test.moc"
