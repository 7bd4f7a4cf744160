#include <mapping/decoder.hpp>
#include <mapping/encoder.hpp>

#include <QTest>

using namespace orchard;

namespace {

/// One producer's and one consumer's view of a topic.
struct Mapping {
    jms::Message carry(const jms::Message& message, const mq::SendHeaders& headers = {}) {
        const mq::EncodedMessage& encoded = encoder.encode(message, headers);
        return decoder.decode(encoded.descriptor, encoded.data());
    }

    api::Settings factory;
    jms::Topic topic{"a/b"};
    mq::MessageEncoder encoder{factory, topic};
    mq::MessageDecoder decoder{factory, topic, "QM1"};
};

} // namespace

class MappingTest : public QObject {
    Q_OBJECT

private slots:
    void aReplyAddressThatIsNoTextDoesNotSpoilAForwardedMessage() {
        for (const auto& [queue, manager] : {std::pair("Q\xF0", "QM2"), {"Q", "QM\xF0"}}) {
            Mapping mapping;
            const jms::Message message = mapping.decoder.decode(
                {.format = wire::format::text, .replyToQueue = queue, .replyToQueueManager = manager}, "text");
            QVERIFY(!message.getJMSReplyTo());
            QVERIFY(mapping.carry(message).is<jms::TextMessage>());
        }
    }

    void onlyAnUnmarkedReplyTopicTakesTheRepliersAnchor() {
        const auto anchorFor = [](const std::string& uri, const std::string& marks) {
            std::string data;
            wire::Rfh2Writer writer(data, wire::ByteOrder::Big, {.format = wire::format::text});
            writer.addFolder("<jms><Rto>topic://" + uri + "</Rto></jms>");
            writer.addFolder("<orchardtmp>" + marks + "</orchardtmp>");
            const auto topic = Mapping().decoder.decode({.format = wire::format::rfh2}, data).getJMSReplyTo().value();
            return topic.isPropertySet("BROKERPUBQ") ? topic.getProperty("BROKERPUBQ") : "the replier's";
        };
        const std::string temporary = "TEMP/" + std::string(48, 'a');
        QCOMPARE(anchorFor("replies", ""), "the replier's");
        QCOMPARE(anchorFor(temporary, ""), "the replier's");
        QCOMPARE(anchorFor("replies?XMSC_WMQ_BROKER_PUBQ=VEG", ""), "the replier's");
        QCOMPARE(anchorFor("replies", "<Abs>1</Abs>"), "SYSTEM.BROKER.DEFAULT.STREAM");
        QCOMPARE(anchorFor(temporary, "<Rto>1</Rto>"), "SYSTEM.BROKER.DEFAULT.STREAM");
        QCOMPARE(anchorFor(temporary + "?brokerPubQueue=VEG", "<Rto>1</Rto>"), "VEG");
    }

    void aPropertyNameWithMarkupMakesTheMessageBytes() {
        for (const char* folder : {"<usr><a>1</a></usr>", "<usr><'>0<}ar'><d/></usr>", "<usr><a<b>1</a<b></usr>"}) {
            std::string data;
            wire::Rfh2Writer(data, wire::ByteOrder::Big, {.format = wire::format::text}).addFolder(folder);
            const jms::Message message = Mapping().decoder.decode({.format = wire::format::rfh2}, data + "text");
            QCOMPARE(message.is<jms::TextMessage>(), std::string_view(folder).starts_with("<usr><a>"));
        }
    }

    void aMessageNeverGetsTheHeaderOfTheOneBefore() {
        Mapping mapping;
        const jms::TextMessage plain{"text"};
        jms::TextMessage typed{"text"};
        typed.setJMSType("price");
        const jms::Timestamp later{std::chrono::milliseconds{7}};

        QVERIFY(mapping.carry(plain).is<jms::TextMessage>());
        QVERIFY(mapping.carry(jms::BytesMessage{jms::Bytes{1}}).is<jms::BytesMessage>());
        QVERIFY(!mapping.carry(plain).getJMSType());
        QVERIFY(mapping.carry(typed).getJMSType() == "price");
        QVERIFY(!mapping.carry(plain).getJMSType());
        QVERIFY(mapping.carry(plain, {.deliveryMode = jms::DeliveryMode::NonPersistent}).getJMSDeliveryMode() ==
                jms::DeliveryMode::NonPersistent);
        QVERIFY(mapping.carry(plain).getJMSDeliveryMode() == jms::DeliveryMode::Persistent);
        QVERIFY(mapping.carry(plain, {.timestamp = later}).getJMSTimestamp() == later);
    }
};

QTEST_GUILESS_MAIN(MappingTest)
#include "mapping_test.moc"
