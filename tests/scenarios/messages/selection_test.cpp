#include "foreign_data.hpp"
#include "kit/kit.hpp"

#include <orchard/broker.hpp>

using namespace kit;
using foreign::rfh2;
using foreign::word;

namespace {

const std::string zeros(44, '0');

/// A selector for a property's having this value.
std::string equality(const std::string& name, const jms::Message& message) {
    const jms::Value value = message.getObjectProperty(name);
    if (const auto* bytes = std::get_if<jms::Bytes>(&value)) {
        const QByteArray digits = QByteArray(reinterpret_cast<const char*>(bytes->data()), std::ssize(*bytes)).toHex();
        return name + " = 0x\"" + digits.toStdString() + '"';
    }
    const char* quote = std::holds_alternative<std::string>(value) ? "'" : "";
    return name + " = " + quote + message.getStringProperty(name).value() + quote;
}

std::string millis(jms::Timestamp time) {
    return std::to_string(time.time_since_epoch().count());
}

} // namespace

/// What receivers and selectors see of a message, whoever wrote its headers.
class SelectionTest : public QObject {
    Q_OBJECT

    orchard::EmbeddedBroker broker_;
    Client client_{broker_.connectionFactory()};
    const jms::Queue queue_{"queue:///Q?mdReadEnabled=true"};
    const jms::Queue bare_{"queue:///Q?targetClient=1"};

    void put(const jms::Destination& destination, jms::Message message) const {
        client_.session.createProducer(destination).send(message);
    }

    std::vector<jms::Message> browse(const std::string& selector = {}) const {
        std::vector<jms::Message> found;
        for (const jms::Message& message : client_.session.createBrowser(queue_, selector)) {
            found.push_back(message);
        }
        return found;
    }

    /// Those of the selectors that do not pick the one message, or whose negation does.
    QString missing(const std::vector<std::string>& selectors) const {
        std::string missed;
        for (const std::string& selector : selectors) {
            if (browse(selector).size() != 1 || !browse("NOT (" + selector + ")").empty()) {
                missed += selector + "; ";
            }
        }
        return QString::fromStdString(missed);
    }

    /// Tries a selector for each header and property of the one message.
    QString unselectable() const {
        const jms::Message shown = browse().at(0);
        const auto text = [](const std::string& name, const std::optional<std::string>& value) {
            return name + (value ? " = '" + *value + "'" : " IS NULL");
        };
        const std::optional<jms::Destination> replyTo = shown.getJMSReplyTo();
        std::vector<std::string> selectors{
            text("JMSMessageID", shown.getJMSMessageID()),
            text("JMSCorrelationID", shown.getJMSCorrelationID()),
            text("JMSType", shown.getJMSType()),
            text("JMSReplyTo", replyTo ? std::optional(replyTo->toString()) : std::nullopt),
            "JMSPriority = " + std::to_string(shown.getJMSPriority()),
            "JMSTimestamp = " + millis(shown.getJMSTimestamp()),
            "JMSDeliveryTime = " + millis(shown.getJMSDeliveryTime()),
            "JMSExpiration = " + millis(shown.getJMSExpiration())};
        for (const std::string& name : shown.getPropertyNames()) {
            if (name == "JMS_IBM_MQMD_Expiry") { // It counts down.
                continue;
            }
            selectors.push_back(equality(name, shown));
            if (name.starts_with("JMS_IBM_MQMD_")) {
                selectors.push_back("Root.MQMD." + selectors.back().substr(std::strlen("JMS_IBM_MQMD_")));
            }
        }
        return missing(selectors);
    }

private slots:
    void initTestCase() { broker_.runMqsc("DEFINE QLOCAL(Q)"); }
    void init() { broker_.runMqsc("CLEAR QLOCAL(Q)"); }

    void allThatAJmsMessageShowsCanBeSelected() {
        jms::TextMessage message{"a"};
        message.setJMSType("price");
        message.setJMSCorrelationID("c1");
        message.setJMSReplyTo(jms::Queue{"REPLIES"});
        message.setStringProperty("JMSXGroupID", "g");
        message.setIntProperty("JMSXGroupSeq", 2);
        message.setBooleanProperty("JMS_IBM_Last_Msg_In_Group", true);
        message.setIntProperty("JMS_IBM_Report_Pass_Msg_ID", 0x80);
        message.setIntProperty("JMS_IBM_Feedback", 65536);
        message.setShortProperty("n", 7);
        put(jms::Queue{"queue:///Q?CCSID=500&expiry=3600000"}, message);
        QCOMPARE(unselectable(), "");
        QCOMPARE(missing({"usr.n = 7", "mcd.Type = 'price'", "mcd.Msd = 'jms_text'", "jms.Cid = 'c1'", "jms.Seq = 2",
                          "jms.Dlv = 2", "JMSDestination LIKE 'queue:///Q%'", "JMS_IBM_Format = 'MQSTR   '",
                          "Root.MQMD.ReplyToQ IN ('REPLIES   ', 'OTHER')"}),
                 "");
    }

    void aGroupWithoutASequenceNumberHasTheOneThatJavaShows() {
        jms::TextMessage message{"a"};
        message.setStringProperty("JMSXGroupID", "g");
        put(jms::Queue{"Q"}, message);
        QCOMPARE(missing({"JMSXGroupSeq = 1"}), "");
    }

    void allThatAMessageWithoutRfh2ShowsCanBeSelected() {
        jms::TextMessage message{"a"};
        message.setJMSReplyTo(jms::Queue{"REPLIES"});
        message.setStringProperty("JMSXGroupID", "g");
        put(bare_, message);
        QCOMPARE(unselectable(), "");
        QCOMPARE(missing({"JMSDestination = 'queue:///Q'", "JMSXGroupID = 'ID:67'", "JMSXGroupSeq = 1"}), "");
    }

    void allThatAnotherProgramsFoldersShowCanBeSelected() {
        put(bare_, foreign::message(rfh2({"<mcd><Msd>mrm</Msd><Set>s</Set><Type>t</Type></mcd>",
                                          "<usr><a>1</a><a>2</a><h dt='bin.hex'>0AFF</h><g><k dt='i4'>3</k></g></usr>",
                                          "<app content='properties'><g><k dt='i4'>4</k></g></app>"})));
        QCOMPARE(unselectable(), "");
        QCOMPARE(missing({"a = '2'", "usr.g.k = 3", "app.g.k = 4", "h <> 0x\"0A\"", "mcd.Set = 's'"}), "");
        QVERIFY(browse("h LIKE '%' OR h <> 'x'").empty());
    }

    void aNameThatIsNoIdentifierGoesInDoubleQuotes() {
        put(bare_, foreign::message(rfh2({"<usr><Trace-Id>1</Trace-Id><in dt='char'>x</in></usr>"})));
        QCOMPARE(missing({"\"Trace-Id\" = '1'", "TRUE AND \"in\" LIKE 'x'"}), "");
        for (const char* selector : {"a = \"dark-red\"", "\"red\" = a", "h = 0x\"0\"", "h > 0x\"00\"", "a. = 1"}) {
            VERIFY_THROWS(InvalidSelectorException, client_.session.createConsumer(queue_, selector));
        }
    }

    void aSenderCannotForgeWhatASelectorSees() {
        put(bare_, foreign::message(rfh2({"<usr><JMSXUserID>boss</JMSXUserID><MQTopicString>t</MQTopicString>"
                                          "<JMSType>t</JMSType><Root><MQMD.Priority>9</MQMD.Priority></Root></usr>"})));
        QCOMPARE(missing({"JMSXUserID <> 'boss'", "usr.JMSXUserID IS NULL", "MQTopicString IS NULL", "JMSType IS NULL",
                          "Root.MQMD.Priority = 4"}),
                 "");
    }

    void anIdMatchesInEachOfItsForms() {
        for (const char* sent : {"ID:4a4b", "ID:4A4B", "JK"}) {
            for (const jms::Queue& queue : {queue_, bare_}) {
                init();
                jms::Message message;
                message.setJMSCorrelationID(sent);
                put(queue, message);
                const std::string id =
                    QByteArray::fromStdString(browse().at(0).getJMSMessageID()).toUpper().toStdString();
                QCOMPARE(missing({"JMSCorrelationID = 'ID:4a4b'", "'ID:4A4B" + zeros + "' = JMSCorrelationID",
                                  "JMSCorrelationID IN ('x', 'ID:4a4B00')", "JMSCorrelationID NOT IN ('x', 'ID:4a')",
                                  "JMSCorrelationID <> 'ID:4a'", "JMSCorrelationID <> 'ID:4a4b0'",
                                  "Root.MQMD.CorrelId = 0x\"4a4b" + zeros + '"', "JMSMessageID = '" + id + "'"}),
                         "");
            }
        }
    }

    void aSubscriptionFindsAnIdInEachOfItsForms() {
        const jms::Topic topic{"ids"};
        const jms::MessageConsumer consumer = client_.session.createConsumer(topic, "JMSCorrelationID = 'ID:4A4B'");
        for (const std::string& id :
             {std::string("ID:4a4b"), std::string("other"), "ID:4a4b" + zeros, std::string("JK")}) {
            jms::TextMessage message{id.substr(0, 7)};
            message.setJMSCorrelationID(id);
            put(topic, message);
        }
        QCOMPARE(drain(consumer), "ID:4a4b ID:4a4b JK");
    }

    void whatASubscriptionAddsCanBeSelected() {
        const jms::Topic topic{"kept"};
        jms::TextMessage old{"old"};
        old.setIntProperty("JMS_IBM_Retain", 1);
        put(topic, old);
        broker_.runMqsc("DEFINE SUB(S) TOPICSTR('kept') DEST(Q) USERDATA('mine')");
        QCOMPARE(missing({"MQSubUserData = 'mine'", "MQIsRetained", "mqps.Sud = 'mine'", "mqps.Top = 'kept'"}), "");
        broker_.runMqsc("DELETE SUB(S)");

        const jms::MessageConsumer retained = client_.session.createConsumer(topic, "MQIsRetained"),
                                   live = client_.session.createConsumer(topic, "MQIsRetained IS NULL");
        client_.send(topic, "new");
        QCOMPARE(drain(retained) + " " + drain(live), "old new");
    }

    void anotherProgramsHeadersAreRead_data() {
        QTest::addColumn<QByteArray>("data");
        QTest::addColumn<QString>("format");
        QTest::addColumn<int>("ccsid");
        const QByteArray user = "<usr><k>v</k></usr>", plain = rfh2({user}) + "hi";
        const auto ebcdic = [](const char* hex, qsizetype size) {
            return QByteArray::fromHex(hex).leftJustified(size, '\x40');
        };
        const QByteArray inEbcdic = rfh2({user}, ebcdic("d4d8e2e3d9", 8), -2, 1208, ebcdic("d9c6c8", 4)) + "\x88\x89";
        QByteArray wide;
        for (const char each : user + ' ') {
            wide.append('\0').append(each);
        }
        const auto chained = [](const QByteArray& eyeCatcher, int version, const QByteArray& rest, const char* next) {
            return eyeCatcher + word(version) + word(32 + rest.size()) + word(273) + word(1208) + next + word(0) + rest;
        };
        QTest::newRow("EBCDIC") << inEbcdic << "MQHRF2" << 500;
        QTest::newRow("UTF-16") << rfh2({wide}, "MQSTR", 1208, 1200) + "hi" << "MQHRF2" << 1208;
        QTest::newRow("two") << rfh2({user}, "MQHRF2") + rfh2({"<usr><k>w</k></usr>"}) + "hi" << "MQHRF2" << 1208;
        QTest::newRow("in the second") << rfh2({"<usr><j>w</j></usr>"}, "MQHRF2") + plain << "MQHRF2" << 1208;
        QTest::newRow("RFH1 first") << chained("RFH ", 1, "a b ", "MQHRF2  ") + plain << "MQHRF" << 1208;
        QTest::newRow("RFH1 last") << rfh2({user}, "MQHRF") + chained("RFH ", 1, "", "MQSTR   ") + "hi" << "MQHRF2"
                                   << 1208;
        QTest::newRow("MQMDE") << chained("MDE ", 2, QByteArray(40, '\0'), "MQHRF2  ") + plain << "MQHMDE" << 1208;
        QTest::newRow("MQDLH in EBCDIC") << ebcdic("c4d3c8", 4) + word(1) + word(2053) + ebcdic("d8f1", 96) +
                                                word(273) + word(500) + ebcdic("d4d8c8d9c6f2", 8) + word(0) +
                                                ebcdic("", 44) + inEbcdic
                                         << "MQDEAD" << 500;
    }

    void anotherProgramsHeadersAreRead() {
        const QFETCH(QByteArray, data);
        const QFETCH(QString, format);
        const QFETCH(int, ccsid);
        const jms::Message message = foreign::message(data, format.toStdString(), ccsid);
        const jms::MessageConsumer subscriber = client_.session.createConsumer(jms::Topic{"other"}, "k = 'v'");
        put(bare_, message);
        put(jms::Topic{"topic://other?targetClient=1"}, message);
        for (const jms::Message& got : {browse("k = 'v'").at(0), take(subscriber)}) {
            QCOMPARE(label(got), "hi");
            QVERIFY(got.getStringProperty("k") == "v");
            QCOMPARE(got.getStringProperty("JMS_Orchard_DeadLetterQueue") == "Q1", format == "MQDEAD");
        }
        QCOMPARE(unselectable(), "");
    }

    void aFurtherHeaderThatIsMalformedStaysInTheBody() {
        put(bare_, foreign::message(rfh2({"<usr><k>v</k></usr>"}, "MQHRF2") + "RFH and no more"));
        const auto body = browse("k = 'v'").at(0).getBody<std::vector<char>>();
        QCOMPARE(std::string(body.begin(), body.end()), "RFH and no more");
    }
};

QTEST_GUILESS_MAIN(SelectionTest)
#include "selection_test.moc"
