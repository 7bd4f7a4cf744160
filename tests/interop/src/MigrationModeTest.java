import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.BrokerCommandFailedException;
import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.mq.jakarta.jms.MQTopic;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** With PROVIDERVERSION 6 the client publishes and subscribes through commands on queues. */
class MigrationModeTest extends Fixture {
    private MQConnectionFactory old;

    int brokerVersion() {
        return WMQConstants.WMQ_BROKER_V2;
    }

    /** A pattern for the apples of any kind of goods. */
    String anyApples() {
        return "Price/+/Apples";
    }

    @Override
    Broker newBroker() throws Exception {
        Path sample = Path.of(System.getProperty("basedir"), "../../samples/migration-mode.mqsc");
        return new Broker(folder, OBJECTS + Files.readString(sample), Map.of());
    }

    @BeforeEach
    void chooseMigrationMode() throws Exception {
        old = Broker.factory(broker.port());
        old.setProviderVersion("6");
        old.setBrokerVersion(brokerVersion());
        topic.setBrokerVersion(brokerVersion());
    }

    private Session oldSession() throws JMSException {
        return connect(old).createSession(false, Session.AUTO_ACKNOWLEDGE);
    }

    private boolean isSubscribed() throws Exception {
        return broker.mqsc("DISPLAY SUB(*) DEST").contains("SUBSCRIBER.QUEUE");
    }

    @Test
    void oldAndNativeClientsReachEachOther() throws Exception {
        Session queued = oldSession();
        Session modern = session();
        List<MessageConsumer> consumers =
            List.of(queued.createConsumer(queued.createTopic(anyApples())), modern.createConsumer(topic));
        for (Session publisher : List.of(queued, modern)) {
            Message sent = publisher.createTextMessage("1.25");
            sent.setIntProperty("crates", 3);
            sent.setJMSCorrelationID("order 7");
            sent.setJMSReplyTo(queue);
            publisher.createProducer(topic).send(sent);
            for (MessageConsumer consumer : consumers) {
                Message got = next(consumer);
                assertEquals("1.25", text(got));
                assertEquals(3, got.getObjectProperty("crates"));
                assertEquals("order 7", got.getJMSCorrelationID());
                assertEquals("Q1", ((MQQueue) got.getJMSReplyTo()).getBaseQueueName());
            }
        }
        consumers.get(0).close();
        await(() -> !isSubscribed());
    }

    @Test
    void selectorsNoLocalAndListenersWork() throws Exception {
        Session own = oldSession();
        MessageConsumer others = own.createConsumer(topic, null, true);
        var heard = listen(oldSession().createConsumer(topic, "color = 'red'"));
        for (Session publisher : List.of(own, oldSession())) {
            for (String color : List.of("green", "red")) {
                Message message = publisher.createTextMessage(color + (publisher == own ? " own" : ""));
                message.setStringProperty("color", color);
                publisher.createProducer(topic).send(message);
            }
        }
        assertEquals(List.of("green", "red"), take(others, 2));
        assertEquals(List.of("red own", "red"), take(heard, 2));
    }

    @Test
    void aTransactionPublishesAtItsCommit() throws Exception {
        MessageConsumer consumer = oldSession().createConsumer(topic);
        Session session = connect(old).createSession(true, Session.SESSION_TRANSACTED);
        send(session, topic, "undone");
        session.rollback();
        send(session, topic, numbers(60));
        session.commit();
        expectOnly(consumer, numbers(60));
    }

    @Test
    void aDurableSubscriptionOutlivesItsConsumerAndACrash() throws Exception {
        old.setClientID("pricing");
        try (Connection connection = old.createConnection()) {
            connection.createSession(false, Session.AUTO_ACKNOWLEDGE).createDurableSubscriber(topic, "audit");
        }
        try (Connection connection = factory.createConnection()) {
            send(connection.createSession(), topic, "kept");
        }
        broker.crashAndRestart();
        Session session = oldSession();
        try (MessageConsumer consumer = session.createDurableSubscriber(topic, "audit")) {
            assertThrows(JMSException.class, () -> session.createDurableSubscriber(topic, "audit"));
            expectOnly(consumer, "kept");
        }
        MQTopic pears = new MQTopic("Price/Fruit/Pears");
        pears.setBrokerVersion(brokerVersion());
        try (MessageConsumer changed = session.createDurableSubscriber(pears, "audit")) {
            send(session(), topic, "apple");
            send(session(), pears, "pear");
            expectOnly(changed, "pear");
        }
        assertTrue(isSubscribed());
        session.unsubscribe("audit");
        assertThrows(JMSException.class, () -> session.unsubscribe("audit"));
        assertFalse(isSubscribed());
    }

    @Test
    void aSubscriberThatIsCutOffIsDeregistered() throws Exception {
        for (boolean crashes : List.of(false, true)) {
            // Its connection is never closed.
            old.createConnection().createSession(false, Session.AUTO_ACKNOWLEDGE).createConsumer(topic);
            assertTrue(isSubscribed());
            if (crashes) {
                broker.crashAndRestart();
            } else {
                broker.mqsc("STOP CHANNEL(JAVA.SVRCONN)\nSTART CHANNEL(JAVA.SVRCONN)");
            }
            await(() -> !isSubscribed());
        }
    }

    @Test
    void aRetainedPublicationReachesALateSubscriber() throws Exception {
        Session modern = session();
        Message message = modern.createTextMessage("last");
        message.setIntProperty(WMQConstants.JMS_IBM_RETAIN, WMQConstants.RETAIN_PUBLICATION);
        modern.createProducer(topic).send(message);
        expectOnly(oldSession().createConsumer(topic), "last");
    }

    @Test
    void brokerpubqNamesAStream() throws Exception {
        broker.mqsc("""
            DEFINE QLOCAL(MARKET)
            DEFINE TOPIC(MARKET) TOPICSTR('Market')
            ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(SYSTEM.BROKER.DEFAULT.STREAM, MARKET)""");
        old.setBrokerPubQueue("MARKET");
        Session session = oldSession();
        MessageConsumer modern = session().createConsumer(new MQTopic("Market/Price/Fruit/Apples"));
        // With V2, the client names no stream when it subscribes.
        String prefix = brokerVersion() == WMQConstants.WMQ_BROKER_V1 ? "" : "Market/";
        MessageConsumer queued = session.createConsumer(session.createTopic(prefix + "Price/Fruit/Apples"));
        send(session, topic, "streamed");
        expectOnly(modern, "streamed");
        expectOnly(queued, "streamed");
    }

    @Test
    void temporaryTopicsWorkOnASocketThatCannotBeShared() throws Exception {
        broker.mqsc("ALTER CHANNEL(JAVA.SVRCONN) CHLTYPE(SVRCONN) SHARECNV(0)");
        old.setProviderVersion("unspecified");
        Session session = oldSession();
        var temporary = session.createTemporaryTopic();
        MessageConsumer consumer = session.createConsumer(temporary);
        assertTrue(isSubscribed());
        send(session, temporary, "hello");
        expectOnly(consumer, "hello");
    }

    private static void expectRefusal(int reason, Executable call) {
        assertEquals(reason, assertThrows(BrokerCommandFailedException.class, call).getReason());
    }

    @Test
    void aRefusalReachesTheApplication() throws Exception {
        broker.mqsc("DEFINE TOPIC(SHUT) TOPICSTR('Price') PUB(DISABLED) SUB(DISABLED)");
        Session session = oldSession();
        expectRefusal(2503, () -> session.createConsumer(topic));
        expectRefusal(2051, () -> send(session, topic, "refused"));
    }
}
