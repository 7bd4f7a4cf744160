#include "kit/kit.hpp"

using namespace kit;

class ContextTest : public QObject {
    Q_OBJECT

    Provider provider_;

private slots:
    // There is one family of exceptions, so the kinds are the same as elsewhere.
    void j133_aContextIsAConnectionAndASession() {
        const jms::Queue queue = provider_.queue();
        QCOMPARE(provider_.factory().createContext().getSessionMode(), SessionMode::AutoAcknowledge);
        VERIFY_THROWS(JMSException, provider_.factory().createContext(SessionMode{9}));
        const jms::JMSContext context = provider_.factory().createContext(SessionMode::ClientAcknowledge);
        VERIFY_THROWS(IllegalStateException, context.commit());
        context.createProducer().send(queue, "a").send(queue, "b").send(queue, "c");
        QCOMPARE(next(context.createConsumer(queue)), "a");
        QCOMPARE(next(context.createConsumer(queue)), "b");
        context.acknowledge();
        QCOMPARE(next(context.createConsumer(queue)), "c");
        context.close();
        VERIFY_THROWS(IllegalStateException, context.createProducer());
        QCOMPARE(drain(provider_.factory(), queue), "c*");
    }

    void j134_aConsumerStartsTheConnectionUnlessToldNotTo() {
        const jms::Queue queue = provider_.queue(), second = provider_.queue();
        Log log;
        const jms::JMSContext manual = provider_.factory().createContext();
        QVERIFY(manual.getAutoStart());
        manual.setAutoStart(false);
        manual.createProducer().send(queue, "a").send(queue, "b").send(second, "c");
        const jms::JMSConsumer waiting = manual.createConsumer(queue);
        QVERIFY(!waiting.receiveNoWait());
        manual.start();
        QCOMPARE(next(waiting), "a");
        manual.close();

        const jms::JMSContext automatic = provider_.factory().createContext();
        const jms::JMSConsumer one = automatic.createConsumer(queue);
        one.setMessageListener(log.listener());
        QCOMPARE(log.await(1), "b");
        const jms::JMSConsumer two = automatic.createConsumer(second);
        two.setMessageListener(log.listener());
        QCOMPARE(log.await(2), "b c");
    }

    void j135_contextsShareAConnectionButNotASession() {
        const jms::JMSContext first = provider_.factory().createContext();
        first.setClientID("j135");
        jms::JMSContext second;
        QVERIFY(Task{[&] { second = first.createContext(SessionMode::Transacted); }}.finishes());
        QVERIFY(second.getClientID() == "j135");
        QVERIFY(second.getTransacted() && !first.getTransacted());

        const jms::TemporaryQueue queue = first.createTemporaryQueue();
        first.createProducer().send(queue, "a");
        second.setAutoStart(false);
        const jms::JMSConsumer consumer = second.createConsumer(queue);
        QVERIFY(!consumer.receiveNoWait());
        first.start();
        first.close();
        QCOMPARE(next(consumer), "a");
        VERIFY_THROWS(InvalidClientIDException, provider_.factoryWithClientId("j135").createConnection());
        second.close();
        QVERIFY(provider_.factoryWithClientId("j135").createConnection().getClientID() == "j135");
    }

    void j136_aContextsProducerChainsAndCanSendAsynchronously() {
        const jms::Queue queue = provider_.queue(), other = provider_.queue();
        Log log;
        const jms::JMSContext context = provider_.factory().createContext();
        jms::JMSProducer producer = context.createProducer();
        producer.setPriority(7).setDeliveryMode(DeliveryMode::NonPersistent).setTimeToLive(1h).send(queue, "a");
        const jms::Message got = take(context.createConsumer(queue));
        QCOMPARE(got.getJMSPriority(), 7);
        QCOMPARE(got.getJMSDeliveryMode(), DeliveryMode::NonPersistent);
        QVERIFY(got.getJMSExpiration() == got.getJMSTimestamp() + 1h);
        QCOMPARE(context.createProducer().getPriority(), 4);

        producer.setAsync({log.listener()}).send(other, "b").setAsync({}).send(other, "c");
        context.close();
        QCOMPARE(log.entries(), "b");
        QCOMPARE(drain(provider_.factory(), other), "b c");
    }

    void j137_theProducersHeadersAndPropertiesWin() {
        const jms::Queue queue = provider_.queue();
        const jms::Topic replies = provider_.topic();
        const jms::JMSContext context = provider_.factory().createContext();
        jms::Message message;
        message.setIntProperty("n", 1);
        message.setIntProperty("kept", 1);
        message.setJMSCorrelationID("own");
        message.setJMSType("own");
        message.setJMSReplyTo(queue);
        jms::JMSProducer producer = context.createProducer();
        producer.setProperty("n", 2).setJMSCorrelationID("c").setJMSType("t").setJMSReplyTo(replies).send(queue,
                                                                                                          message);
        jms::Message got = take(context.createConsumer(queue));
        QVERIFY(got.getIntProperty("n") == 2 && got.getIntProperty("kept") == 1);
        QVERIFY(got.getJMSCorrelationID() == "c" && got.getJMSType() == "t" && got.getJMSReplyTo() == replies);
        VERIFY_THROWS(MessageNotWriteableException, producer.send(queue, got));
        producer.clearProperties().send(queue, got);
        QCOMPARE(take(context.createConsumer(queue)).getIntProperty("n"), 2);
    }

    void j138_aBareBodyBecomesTheMatchingKindOfMessage() {
        const jms::Queue queue = provider_.queue();
        const jms::JMSContext context = provider_.factory().createContext();
        const jms::Bytes bytes{1, 2};
        const jms::ValueMap map{{"n", 1}};
        context.createProducer()
            .send(queue, "a")
            .send(queue, bytes)
            .send(queue, map)
            .send(queue, jms::Bytes{})
            .send(queue, jms::ValueMap{});
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        QVERIFY(take(consumer).as<jms::TextMessage>().getText() == "a");
        QVERIFY(take(consumer).as<jms::BytesMessage>().getBody<jms::Bytes>() == bytes);
        QVERIFY(take(consumer).as<jms::MapMessage>().getBody<jms::ValueMap>() == map);
        QCOMPARE(take(consumer).as<jms::BytesMessage>().getBodyLength(), 0);
        QVERIFY(take(consumer).as<jms::MapMessage>().getMapNames().empty());
    }

    void j139_receiveBodyRefusesOtherKinds() {
        const jms::Queue queue = provider_.queue();
        const jms::JMSContext context = provider_.factory().createContext();
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        for (const jms::Message& other :
             std::vector<jms::Message>{jms::StreamMessage{}, jms::Message{}, jms::BytesMessage{"a"}}) {
            context.createProducer().send(queue, other);
            VERIFY_THROWS(MessageFormatException, consumer.receiveBody<std::string>(patience));
            QCOMPARE(take(consumer).getBodyType(), other.getBodyType());
        }
        context.createProducer().send(queue, "a");
        QVERIFY(consumer.receiveBody<std::string>() == "a");
        QVERIFY(!consumer.receiveBodyNoWait<std::string>());
    }

    void j140_aRefusedBodyStaysNextOnlyUnderAutomaticAcknowledgement() {
        for (const SessionMode mode : {SessionMode::AutoAcknowledge, SessionMode::DupsOkAcknowledge,
                                       SessionMode::ClientAcknowledge, SessionMode::Transacted}) {
            const jms::Queue queue = provider_.queue();
            Client{provider_.factory()}.send(queue, "a b");
            const jms::JMSContext context = provider_.factory().createContext(mode);
            const jms::JMSConsumer consumer = context.createConsumer(queue);
            VERIFY_THROWS(MessageFormatException, consumer.receiveBody<jms::Bytes>(patience));
            if (mode == SessionMode::AutoAcknowledge || mode == SessionMode::DupsOkAcknowledge) {
                const jms::Message again = take(consumer);
                QCOMPARE(label(again), "a");
                QCOMPARE(again.getIntProperty("JMSXDeliveryCount"), 1);
            } else {
                QCOMPARE(drain(consumer), "b");
                mode == SessionMode::Transacted ? context.rollback() : context.recover();
                QCOMPARE(drain(consumer), "a* b*");
            }
        }
    }
};

QTEST_GUILESS_MAIN(ContextTest)
#include "context_test.moc"
