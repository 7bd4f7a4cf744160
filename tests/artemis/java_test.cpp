#include "fixture.hpp"

#include <algorithm>

using namespace kit;

/// Against src/Peer.java, which uses Qpid JMS. Each side checks what it gets against values that it spells out itself.
class JavaTest : public QObject {
    Q_OBJECT

    Provider provider_;
    const jms::Queue toJava_ = provider_.queue(), fromJava_ = provider_.queue();
    const jms::Topic topic_ = provider_.topic();
    const std::string text_ = "gr\u00FCn \U0001F34E";
    const std::vector<jms::Value> values_{
        true,  std::int8_t{-8}, std::int16_t{300}, std::int32_t{-70000}, std::int64_t{1} << 40, 1.5F, 0.1,
        text_, jms::Value{},    u'\u20AC',         jms::Bytes{0, 255}};
    /// The first so many of the values can be properties.
    static constexpr std::size_t propertyCount = 9;
    /// Java's serialized form of the string "hi".
    const jms::Bytes object_{0xAC, 0xED, 0, 5, 0x74, 0, 2, 'h', 'i'};

    orchard::test::Process peer(const std::string& role) const {
        std::string topic = topic_.getTopicName();
        std::ranges::replace(topic, '/', '.');
        return orchard::test::Process{{{"java", "Peer", role, Artemis::shared()->address(), toJava_.getQueueName(),
                                        fromJava_.getQueueName(), topic}}};
    }

private slots:
    void initTestCase() { SKIP_WITHOUT_ARTEMIS(); }

    void javaReadsOurMessagesAndReplies() {
        const Client client{provider_.factory()};
        const jms::MessageProducer producer = client.session.createProducer(toJava_);
        const jms::TemporaryQueue replyQueue = client.session.createTemporaryQueue();
        const jms::TemporaryTopic replyTopic = client.session.createTemporaryTopic();
        const jms::MessageConsumer queued = client.session.createConsumer(replyQueue),
                                   published = client.session.createConsumer(replyTopic);
        jms::TextMessage text{text_};
        jms::MapMessage map;
        jms::StreamMessage stream;
        for (std::size_t at = 0; at < values_.size(); ++at) {
            if (at < propertyCount) {
                text.setObjectProperty("p" + std::to_string(at), values_[at]);
            }
            map.setObject("p" + std::to_string(at), values_[at]);
            stream.writeObject(values_[at]);
        }
        text.setJMSType("price");
        text.setJMSCorrelationID("order 7");
        text.setStringProperty("JMSXGroupID", "group");
        text.setIntProperty("JMSXGroupSeq", 3);
        text.setJMSReplyTo(replyQueue);
        map.setJMSReplyTo(replyTopic);
        stream.setJMSReplyTo(topic_);
        jms::BytesMessage bytes;
        bytes.writeInt(7);
        bytes.writeUTF(text_);
        producer.send(text, DeliveryMode::NonPersistent, 7, 1h);
        for (const jms::Message& message : std::initializer_list<jms::Message>{
                 map, stream, bytes, jms::ObjectMessage{object_}, jms::Message{}, jms::TextMessage{}}) {
            producer.send(message);
        }

        VERIFY_EXIT(peer("read").wait(3 * patience), 0);
        const jms::Message reply = take(queued);
        QVERIFY(reply.getJMSCorrelationID() == text.getJMSMessageID());
        QCOMPARE(reply.getLongProperty("timestamp"), text.getJMSTimestamp().time_since_epoch().count());
        QCOMPARE(next(published), "reply");
    }

    void weReadJavasMessagesAndReply() {
        const Client client{provider_.factory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(fromJava_);
        orchard::test::Process java = peer("write");
        QVERIFY2(java.waitForOut("sent", 3 * patience), java.err().c_str());
        const jms::Message text = take(consumer);
        const auto map = take(consumer).as<jms::MapMessage>();
        auto stream = take(consumer).as<jms::StreamMessage>();
        auto bytes = take(consumer).as<jms::BytesMessage>();
        for (std::size_t at = 0; at < values_.size(); ++at) {
            const std::string name = "p" + std::to_string(at);
            QVERIFY2(at >= propertyCount || text.getObjectProperty(name) == values_[at], name.c_str());
            QVERIFY2(map.getObject(name) == values_[at] && stream.readObject() == values_[at], name.c_str());
        }
        QCOMPARE(text.getBody<std::string>(), text_);
        QVERIFY(text.getJMSType() == "price" && text.getJMSCorrelationID() == "order 7");
        QVERIFY(text.getStringProperty("JMSXGroupID") == "group" && text.getIntProperty("JMSXGroupSeq") == 3);
        QVERIFY(text.getJMSDeliveryMode() == DeliveryMode::NonPersistent && text.getJMSPriority() == 7);
        QVERIFY(text.getJMSExpiration() == text.getJMSTimestamp() + 1h && text.getJMSDestination() == fromJava_);
        QVERIFY(text.getJMSMessageID().starts_with("ID:AMQP_UUID:"));
        QVERIFY(stream.getJMSReplyTo() == topic_);
        QVERIFY(bytes.readInt() == 7 && bytes.readUTF() == text_);
        QVERIFY(take(consumer).as<jms::ObjectMessage>().getObject() == object_);
        QCOMPARE(take(consumer).getBodyType(), jms::BodyType::None);
        QVERIFY(take(consumer).is<jms::TextMessage>());

        for (const jms::Message& request : std::initializer_list<jms::Message>{text, map}) {
            jms::TextMessage reply{"reply"};
            reply.setJMSCorrelationID(request.getJMSMessageID());
            client.session.createProducer(request.getJMSReplyTo().value()).send(reply);
        }
        VERIFY_EXIT(java.wait(), 0);
    }

    // They take turns, because Qpid JMS asks to be the only connection with its client id.
    void javaFindsTheClonesSubscriptionAsASharedDurableOne() {
        const jms::ConnectionFactory cloned = with(provider_.factoryWithClientId("mixed"), {{"CLONESUP", true}});
        Client{cloned}.session.createDurableSubscriber(topic_, "audit");
        Client{provider_.factory()}.send(topic_, "a b");
        VERIFY_PRINTS(peer("clone").wait(3 * patience), "a\n");
        QCOMPARE(drain(Client{cloned}.session.createDurableSubscriber(topic_, "audit")), "b");
    }
};

QTEST_GUILESS_MAIN(JavaTest)
#include "java_test.moc"
