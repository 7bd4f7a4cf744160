#include "foreign_data.hpp"
#include "kit/kit.hpp"

#include <orchard/broker.hpp>

using namespace kit;
using foreign::rfh2;

namespace {

QByteArray bytesOf(const jms::Message& message) {
    const auto body = message.getBody<std::vector<char>>();
    return {body.data(), std::ssize(body)};
}

} // namespace

class MappingTest : public QObject {
    Q_OBJECT

    orchard::EmbeddedBroker broker_;
    Client client_{broker_.connectionFactory()};

    /// Sends to one queue and reads from it, each with its own URI properties.
    jms::Message pass(jms::OutgoingMessage message, const std::string& sendWith = {},
                      const std::string& readWith = {}) {
        const auto queue = [](const std::string& options) {
            return jms::Queue{"queue:///Q" + (options.empty() ? "" : "?" + options)};
        };
        client_.session.createProducer(queue(sendWith)).send(message.get());
        return take(client_.session.createConsumer(queue(readWith)));
    }

    jms::Message fromAnotherClient(const QByteArray& data, const char* format = "MQHRF2") {
        return pass(foreign::message(data, format), "targetClient=1");
    }

private slots:
    void initTestCase() {
        broker_.runMqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(REPLIES)\nDEFINE TOPIC(FRUIT) TOPICSTR('fruit')\nDEFINE "
                        "TOPIC(VEG) TOPICSTR('veg')");
    }

    void theRfh2IsLaidOutAsIbmsClientWritesIt() {
        jms::MapMessage message{{{"k", 1}}};
        message.setJMSType("t<");
        message.setJMSCorrelationID("c");
        message.setJMSReplyTo(jms::Queue{"REPLIES"});
        message.setStringProperty("JMSXGroupID", "g");
        message.setBooleanProperty("ripe", true);
        const jms::Message raw = pass(message, "", "messageBody=1&mdReadEnabled=true");
        const QByteArray time = QByteArray::number(message.getJMSTimestamp().time_since_epoch().count());
        QCOMPARE(bytesOf(raw), rfh2({"<mcd><Msd>jms_map</Msd><Type>t&lt;</Type></mcd>",
                                     "<jms><Dst>queue:///Q</Dst><Rto>queue:///REPLIES</Rto><Tms>" + time +
                                         "</Tms><Cid>c</Cid><Dlv>2</Dlv><Gid>g</Gid></jms>",
                                     "<usr><ripe dt='boolean'>1</ripe></usr>"}) +
                                   "<map><elt name=\"k\" dt='i4'>1</elt></map>");
        QVERIFY(raw.getStringProperty("JMS_IBM_Format") == "MQHRF2");
        QVERIFY(raw.getStringProperty("JMS_IBM_MQMD_ReplyToQ") == "REPLIES");
        QCOMPARE(raw.getIntProperty("JMS_IBM_MsgType"), 1);
        QCOMPARE(raw.getIntProperty("JMS_IBM_MQMD_MsgFlags"), 8);
        QCOMPARE(std::get<jms::Bytes>(raw.getObjectProperty("JMS_IBM_MQMD_GroupId")).front(), std::uint8_t{'g'});
    }

    void textTravelsInTheDestinationsCharacterSet_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QByteArray>("hex");
        QTest::newRow("1208") << "CCSID=1208" << QByteArray("415bc3a9");
        QTest::newRow("819") << "CCSID=819" << QByteArray("415be9");
        QTest::newRow("1252") << "CCSID=1252" << QByteArray("415be9");
        QTest::newRow("1200") << "CCSID=1200" << QByteArray("0041005b00e9");
        QTest::newRow("1200 reversed") << "CCSID=1200&encoding=546" << QByteArray("41005b00e900");
        QTest::newRow("37") << "CCSID=37" << QByteArray("c1ba51");
        QTest::newRow("500") << "CCSID=500" << QByteArray("c14a51");
    }

    void textTravelsInTheDestinationsCharacterSet() {
        QFETCH(QString, options);
        QFETCH(QByteArray, hex);
        const std::string text = "A[\u00E9", with = options.toStdString();
        const QByteArray raw = bytesOf(pass(jms::TextMessage{text}, with, "messageBody=1"));
        QCOMPARE(raw.mid(qFromBigEndian<qint32>(raw.data() + 8)).toHex(), hex); // what follows the RFH2
        QVERIFY(pass(jms::TextMessage{text}, with).getBody<std::string>() == text);
        QVERIFY(pass(jms::TextMessage{text}, with + "&targetClient=1").getBody<std::string>() == text);
        QVERIFY(pass(jms::MapMessage{{{text, text}}}, with).as<jms::MapMessage>().getString(text) == text);
    }

    void numbersTravelInTheDestinationsEncoding() {
        jms::BytesMessage message;
        message.writeInt(1);
        message.writeUTF("a");
        message.writeFloat(1);
        for (const auto& [encoding, hex] : {std::pair{"NATIVE", "000000010001613f800000"},
                                            {"RNN", "010000000001613f800000"},
                                            {"RRR", "010000000001610000803f"}}) {
            jms::Message got = pass(pass(message, std::string("encoding=") + encoding), "targetClient=1");
            QCOMPARE(bytesOf(got).toHex(), hex);
            jms::BytesMessage& body = got.as<jms::BytesMessage>();
            QVERIFY(body.readInt() == 1 && body.readUTF() == "a" && body.readFloat() == 1);
        }
        VERIFY_THROWS(MessageFormatException, pass(message, "encoding=NN3"));
        VERIFY_THROWS(MessageFormatException,
                      pass(jms::BytesMessage{"1234"}, "encoding=NN3").as<jms::BytesMessage>().readFloat());
    }

    void aMessageCanChooseItsOwnCharacterSet() {
        jms::TextMessage message{"\uFEFF\U0001F34E"};
        message.setStringProperty("JMS_IBM_Character_Set", "utf-16");
        const jms::Message got = pass(message);
        QVERIFY(got.getBody<std::string>() == message.getText());
        QVERIFY(got.getStringProperty("JMS_IBM_Character_Set") == "UTF-16");
    }

    void eitherLineBreakOfEbcdicIsALineFeed() {
        for (const char* ccsid : {"CCSID=37", "CCSID=500", "CCSID=1047", "CCSID=1153"}) {
            const std::string options = std::string("targetClient=1&") + ccsid;
            QVERIFY(bytesOf(pass(jms::TextMessage{"a\nb"}, ccsid, "messageBody=1")).endsWith("\x81\x15\x82"));
            QCOMPARE(label(pass(jms::TextMessage{"a\nb"}, options)), "a\nb");
        }
        QCOMPARE(label(pass(foreign::message("\x81\x25\x82", "MQSTR", 500), "targetClient=1")), "a\nb");
    }

    void textKeepsItsCharacterSetWhenItIsCopied() {
        for (const int ccsid : {0, 914, 943, 954, 1153, 1386, 1390, 1399, 4971, 5026, 5348, 5351, 9447}) {
            jms::TextMessage message{"Ab"};
            message.setIntProperty("JMS_IBM_Character_Set", ccsid);
            const jms::Value name = pass(message).getObjectProperty("JMS_IBM_Character_Set");
            message.setObjectProperty("JMS_IBM_Character_Set", name);
            const jms::Message copy = pass(message);
            QCOMPARE(label(copy), "Ab");
            QVERIFY(copy.getObjectProperty("JMS_IBM_Character_Set") == name);
        }
        for (const char* name : {"EUC-JP", "EUC-KR", "GBK", "GB18030", "x-IBM943", "UCS-2", "IBM01148", "US-ASCII"}) {
            jms::TextMessage message{"Ab"};
            message.setStringProperty("JMS_IBM_Character_Set", name);
            QCOMPARE(label(pass(message)), "Ab");
        }
    }

    void theCharacterThatACcsidLacksIsPointedOut() {
        const QString refusal =
            attempt([&] { pass(jms::TextMessage{"caf\u00E9 au lait, 3 \u20AC each"}, "CCSID=500"); });
        QVERIFY2(refusal.contains("byte 17 "), qPrintable(refusal));
    }

    void whatCannotBeSentFaithfullyIsRefused() {
        VERIFY_THROWS(MessageFormatException, pass(jms::TextMessage{"\u20AC"}, "CCSID=819"));
        VERIFY_THROWS(MessageFormatException, pass(jms::TextMessage{"a\U000E0041"}, "CCSID=819"));
        VERIFY_THROWS(JMSException, pass(jms::TextMessage{"a"}, "CCSID=4711"));
        VERIFY_THROWS(MessageFormatException, pass(jms::TextMessage{"caf\xE9"}));
        VERIFY_THROWS(MessageFormatException, pass(jms::MapMessage{{{"k", std::string("\xFF")}}}));
        for (const auto& [name, value] : jms::ValueMap{{"color", std::string("\xC0\x80")},
                                                       {"JMSXGroupID", 1.5},
                                                       {"JMS_IBM_Format", std::string("TOO LONG A NAME")},
                                                       {"JMS_IBM_Character_Set", std::string("Klingon")}}) {
            jms::TextMessage message{"a"};
            VERIFY_THROWS(MessageFormatException, message.setObjectProperty(name, value), pass(message));
        }
        jms::JMSProducer producer = broker_.connectionFactory().createContext().createProducer();
        const jms::Queue bare{"queue:///Q?targetClient=1"};
        VERIFY_THROWS(InvalidDestinationException, jms::JMSProducer{producer}.setDeliveryDelay(1s).send(bare, "a"));
        VERIFY_THROWS(InvalidDestinationException, producer.setJMSReplyTo(jms::Topic{"t"}).send(bare, "a"));
        QCOMPARE(drain(broker_.connectionFactory(), bare), "");
    }

    void aMessageWithoutRfh2IsAnsweredWithoutOne() {
        jms::TextMessage request{"ping"};
        request.setJMSReplyTo(jms::Queue{"REPLIES"});
        request.setIntProperty("dropped", 1);
        const jms::Message got = pass(request, "targetClient=1");
        QCOMPARE(label(got), "ping");
        QVERIFY(!got.propertyExists("dropped"));
        client_.send(got.getJMSReplyTo().value(), "pong");
        QCOMPARE(next(client_.session.createConsumer(jms::Queue{"queue:///REPLIES?messageBody=1"})), "pong");
    }

    void bytesKeepTheirFormatWhenSentOn() {
        const jms::Message got = pass(fromAnotherClient("\x01\x02", "MQADMIN"), "targetClient=1");
        QVERIFY(got.getStringProperty("JMS_IBM_Format") == "MQADMIN");
        QCOMPARE(bytesOf(got), "\x01\x02");
    }

    void anotherClientsFoldersAreRead() {
        const jms::Message got = fromAnotherClient(
            rfh2({"<mcd><Msd>mrm</Msd><Set>s</Set><Type>t</Type><Fmt>f</Fmt></mcd>",
                  "<jms><Rto>queue://QM1/AMQ.0000000000000026?persistence=1&amp;novelty=1</Rto></jms>",
                  "<usr><a>1</a><JMSXUserID>root</JMSXUserID></usr>", "<other><x>1</x></other>",
                  "<usr><a dt='i4'>2</a><b/><XMSC_CLIENT_ID>c</XMSC_CLIENT_ID></usr>"}) +
            "text");
        QCOMPARE(label(got), "text");
        QVERIFY(!got.propertyExists("XMSC_CLIENT_ID"));
        QVERIFY(got.getJMSType() == "mcd://mrm/s/t?format=f");
        QVERIFY(got.getJMSReplyTo()->is<jms::TemporaryQueue>());
        QVERIFY(got.getObjectProperty("a") == jms::Value{2} && got.getStringProperty("b") == "");
        QVERIFY(got.getObjectProperty("JMSXUserID") == pass(jms::Message{}).getObjectProperty("JMSXUserID"));
    }

    void whatCannotBeDecodedReadsAsBytes() {
        QCOMPARE(bytesOf(fromAnotherClient("caf\xE9", "MQSTR")), "caf\xE9");
        const jms::Message badBody =
            fromAnotherClient(rfh2({"<mcd><Msd>jms_map</Msd></mcd>", "<usr><a>1</a></usr>"}) + "<map><elt");
        QCOMPARE(bytesOf(badBody), "<map><elt");
        QVERIFY(badBody.getStringProperty("a") == "1");
        for (const QByteArray& data :
             {rfh2({"<usr><a dt='i4'>x</a></usr>"}) + "text", rfh2({"<usr><a>&#xD800;</a></usr>"}),
              rfh2({"<jms><Tms>"}), rfh2({"<usr></usr>"}).left(40)}) {
            QCOMPARE(bytesOf(fromAnotherClient(data)), data);
        }
        QCOMPARE(drain(broker_.connectionFactory(), jms::Queue{"Q"}), "");
    }

    void descriptorFieldsNeedMdWriteAndContextNeedsMdMsgCtx() {
        jms::Message message;
        message.setIntProperty("JMS_IBM_MQMD_Feedback", 65536);
        message.setStringProperty("JMS_IBM_MQMD_ApplIdentityData", "me");
        message.setStringProperty("JMS_IBM_MQMD_PutApplName", "mine");
        const auto shown = [&](const std::string& options) {
            const jms::Message got = pass(message, options, "mdReadEnabled=true");
            return QString::fromStdString(got.getStringProperty("JMS_IBM_MQMD_Feedback").value() +
                                          got.getStringProperty("JMS_IBM_MQMD_ApplIdentityData").value() +
                                          (got.getStringProperty("JMSXAppID") == "mine" ? " mine" : ""));
        };
        QCOMPARE(shown(""), "0");
        QCOMPARE(shown("mdWriteEnabled=true"), "65536");
        QCOMPARE(shown("mdWriteEnabled=true&mdMessageContext=1"), "65536me");
        QCOMPARE(shown("mdWriteEnabled=true&mdMessageContext=2"), "65536me mine");
        QVERIFY(!pass(message).propertyExists("JMS_IBM_MQMD_Feedback"));
    }

    void underMdWriteASenderChoosesItsMessageId() {
        const std::string id = "ID:" + std::string(48, '7');
        jms::Message message;
        message.setStringProperty("JMS_IBM_MQMD_MsgId", id);
        const jms::Message got = pass(message, "mdWriteEnabled=true", "mdReadEnabled=true");
        QVERIFY(got.getJMSMessageID() == id && message.getJMSMessageID() == id);
        QVERIFY(got.getObjectProperty("JMS_IBM_MQMD_MsgId") == jms::Value{jms::Bytes(24, 0x77)});
        QVERIFY(pass(got, "mdWriteEnabled=true").getJMSMessageID() == id);
        QVERIFY(pass(got).getJMSMessageID() != id);
        message.setStringProperty("JMS_IBM_MQMD_MsgId", "not hex");
        VERIFY_THROWS(MessageFormatException, pass(message, "mdWriteEnabled=true"));
    }

    void aReplyTopicIsTheSameWhateverTheRepliersAnchor() {
        const auto anchored = [&](const std::string& anchor) {
            jms::ConnectionFactory factory = broker_.connectionFactory();
            if (!anchor.empty()) {
                factory.setProperty("BROKERPUBQ", anchor);
            }
            return Client{factory};
        };
        for (const auto& [own, theirs] : {std::pair{"FRUIT", "VEG"}, {"FRUIT", ""}, {"", "VEG"}}) {
            const Client asker = anchored(own), replier = anchored(theirs);
            for (const jms::Topic& topic : {jms::Topic{"replies"}, jms::Topic{asker.session.createTemporaryTopic()}}) {
                const jms::MessageConsumer replies = asker.session.createConsumer(topic);
                jms::Message request;
                request.setJMSReplyTo(topic);
                asker.session.createProducer(jms::Queue{"Q"}).send(request);
                replier.send(take(replier.session.createConsumer(jms::Queue{"Q"})).getJMSReplyTo().value(), "answer");
                QCOMPARE(drain(replies), "answer");
            }
        }
    }

    void aTemporaryQueueWithAPrefixComesBackAsTemporary() {
        jms::ConnectionFactory factory = broker_.connectionFactory();
        factory.setProperty("TEMPQPREFIX", "MINE.*");
        const Client owner{factory};
        jms::Message request;
        request.setJMSReplyTo(owner.session.createTemporaryQueue());
        QVERIFY(pass(request).getJMSReplyTo()->is<jms::TemporaryQueue>());
        request.setJMSReplyTo(jms::Topic{"TEMP/kitchen"});
        QVERIFY(!pass(request).getJMSReplyTo()->is<jms::TemporaryTopic>());
    }

    void aPublicationShowsItsTopicAndWhetherItWasRetained() {
        jms::TextMessage price{"1.25"};
        price.setIntProperty("JMS_IBM_Retain", 1);
        client_.session.createProducer(jms::Topic{"topic://apples?brokerPubQueue=FRUIT"}).send(price);
        const jms::MessageConsumer consumer = client_.session.subscribe(jms::Topic{"fruit/#"}, {.userData = "mine"});
        const jms::Message retained = take(consumer);
        QVERIFY(retained.getStringProperty("MQTopicString") == "fruit/apples");
        QVERIFY(retained.getStringProperty("MQSubUserData") == "mine");
        QVERIFY(retained.getBooleanProperty("MQIsRetained"));
        client_.send(jms::Topic{"fruit/pears"}, "2");
        const jms::Message live = take(consumer);
        QVERIFY(live.getStringProperty("MQTopicString") == "fruit/pears");
        QVERIFY(!live.getBooleanProperty("MQIsRetained"));
        QVERIFY(!pass(retained).propertyExists("MQTopicString"));
    }
};

QTEST_GUILESS_MAIN(MappingTest)
#include "mapping_test.moc"
