#include "mapping/decoder.hpp"
#include "mapping/encoder.hpp"

#include <QTest>

#include <random>

using namespace orchard;
using jms::BodyType;

/// What clients that know nothing of JMS send, written out by hand from the AMQP specification.
class MappingTest : public QObject {
    Q_OBJECT

    const api::Settings factory_;
    const amqp::Addresses addresses_{factory_};
    amqp::Decoder decoder_{addresses_, jms::Queue{"Q"}};

    static std::string bytes(const char* hex) { return QByteArray::fromHex(hex).toStdString(); }

    std::string encoded(const jms::Message& message) const {
        const api::Envelope envelope{
            .mode = jms::DeliveryMode::Persistent, .priority = 4, .messageId = api::Identifier{"ID:1"}};
        return amqp::encode(message, {envelope, "Q", amqp::NodeKind::Queue}, addresses_);
    }

private slots:
    void aBodyWithoutAnnotationsGetsTheKindThatFits() {
        const std::vector<std::pair<const char*, BodyType>> cases{
            {"005377 a1026869", BodyType::Text},
            {"00a311 616d71703a616d71702d76616c75653a2a a1026869", BodyType::Text}, // A symbolic descriptor.
            {"005377 40", BodyType::Text},
            {"005377 a0026869", BodyType::Bytes},
            {"005375 a00168 005375 a00169", BodyType::Bytes},
            {"005373 c01307 404040404040 a30a746578742f706c61696e 005375 a0026869", BodyType::Text},
            {"005377 c10602 a1016b 5401", BodyType::Map},
            {"005376 c00301 5401 005376 45", BodyType::Stream},
            {"005370 45", BodyType::None}};
        for (const auto& [hex, type] : cases) {
            QVERIFY2(decoder_.decode(bytes(hex)).getBodyType() == type, hex);
        }
        QVERIFY((decoder_.decode(bytes("005375 a00168 005375 a00169")).getBody<jms::Bytes>() == jms::Bytes{'h', 'i'}));
    }

    void unsignedNumbersWiden() {
        auto stream = decoder_.decode(bytes("005376 c00e05 50ff 60ffff 70ffffffff 44 55ff")).as<jms::StreamMessage>();
        for (const jms::Value& value : std::vector<jms::Value>{
                 std::int16_t{255}, std::int32_t{65535}, std::int64_t{4294967295}, std::int64_t{0}, std::int64_t{-1}}) {
            QVERIFY(stream.readObject() == value);
        }
    }

    void aReplysCorrelationIdHasTheTypeOfTheRequestsId() {
        for (const auto& [hex, text] :
             {std::pair{"80000000000000002a", "ID:AMQP_ULONG:42"},
              {"a002abcd", "ID:AMQP_BINARY:ABCD"},
              {"a1026869", "ID:AMQP_NO_PREFIX:hi"},
              {"98000102030405060708090a0b0c0d0e0f", "ID:AMQP_UUID:00010203-0405-0607-0809-0a0b0c0d0e0f"}}) {
            const std::string id = bytes(hex);
            const jms::Message request =
                decoder_.decode(bytes("005373c0") + static_cast<char>(id.size() + 1) + '\1' + id);
            QCOMPARE(request.getJMSMessageID(), text);
            jms::Message reply;
            reply.setJMSCorrelationID(text);
            QVERIFY2(encoded(reply).find(id) != std::string::npos, text);
        }
        jms::Message broken;
        broken.setJMSCorrelationID("ID:AMQP_UUID:12");
        QVERIFY_THROWS_EXCEPTION(jms::MessageFormatException, encoded(broken));
    }

    void whatJmsCannotHoldArrivesWholeAsBytes() {
        const std::string redelivered = bytes("005370 c00705 41404040 5202");
        for (const char* hex : {"005377 5401", "005376 c00201 45", "005377 c10502 5401 5401", "005377 a105 68", "ff"}) {
            const std::string all = redelivered + bytes(hex);
            const jms::Message message = decoder_.decode(all);
            QVERIFY2(message.getBody<jms::Bytes>() == jms::Bytes(all.begin(), all.end()), hex);
            QCOMPARE(message.getIntProperty("JMSXDeliveryCount"), 3);
        }
    }

    void aStreamMayHoldMoreValuesThanProtonsCodec() {
        jms::StreamMessage stream;
        for (int number = 0; number < 70'000; ++number) {
            stream.writeInt(number);
        }
        QVERIFY(api::MessageAccess::data(decoder_.decode(encoded(stream))).stream ==
                api::MessageAccess::data(stream).stream);
    }

    void damagedBytesNeverThrowNorComeOutAsMore() {
        jms::MapMessage map;
        map.setString("text", "x");
        map.setDouble("number", 1.5);
        map.setIntProperty("n", 1);
        map.setJMSReplyTo(jms::Topic{"a/b.c"});
        map.setJMSCorrelationID("ID:AMQP_ULONG:1");
        const std::string sound = encoded(map);
        std::minstd_rand random{1};
        int undecoded = 0;
        for (int round = 0; round < 20'000; ++round) {
            std::string damaged = sound.substr(0, sound.size() - random() % 3);
            for (int count = 0; count <= round % 3; ++count) {
                damaged[random() % damaged.size()] = static_cast<char>(random());
            }
            const jms::Message message = decoder_.decode(damaged);
            const std::string& body = api::MessageAccess::data(message).body;
            QVERIFY(body.size() <= damaged.size());
            undecoded += body == damaged ? 1 : 0;
        }
        QVERIFY(undecoded > 0 && undecoded < 20'000);
    }
};

QTEST_GUILESS_MAIN(MappingTest)
#include "mapping_test.moc"
