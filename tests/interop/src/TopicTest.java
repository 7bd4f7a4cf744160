import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQTopic;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import org.junit.jupiter.api.Test;

class TopicTest extends Fixture {
    private static void sendColor(Session session, Topic topic, String text, String color) throws JMSException {
        Message message = session.createTextMessage(text);
        message.setStringProperty("color", color);
        session.createProducer(topic).send(message);
    }

    @Test
    void everySubscriberGetsACopy() throws Exception {
        Session session = session();
        send(session, topic, "too early");
        MessageConsumer first = session.createConsumer(topic);
        BlockingQueue<Message> second = listen(session().createConsumer(topic));
        Message sent = session.createTextMessage("1.25");
        session.createProducer(topic).send(sent);
        for (Message copy : List.of(next(first), next(second))) {
            assertEquals("1.25", text(copy));
            assertEquals(sent.getJMSMessageID(), copy.getJMSMessageID());
            assertEquals("topic://Price/Fruit/Apples", copy.getJMSDestination().toString());
        }
    }

    @Test
    void topicStringsOfAnyLengthAndScript() throws Exception {
        Session session = session();
        for (String name : List.of("a", "ab", "abc", "abcd", "Preis/Äpfel/林檎🍎", "x".repeat(5000))) {
            MessageConsumer consumer = session.createConsumer(session.createTopic(name), "color = 'red'");
            sendColor(session, session.createTopic(name), "unwanted", "green");
            sendColor(session, session.createTopic(name), name, "red");
            expectOnly(consumer, name);
        }
    }

    @Test
    void selectorsChooseByCorrelationId() throws Exception {
        Session session = session();
        List<String> ids = List.of("order-1", "ID:0a0b", "ID:" + "0123456789abcdef".repeat(3));
        List<MessageConsumer> consumers = new ArrayList<>();
        for (String id : ids) {
            consumers.add(session.createConsumer(topic, "JMSCorrelationID = '" + id + "'"));
        }
        for (String id : ids) {
            Message message = session.createTextMessage(id);
            message.setJMSCorrelationID(id);
            session.createProducer(topic).send(message);
        }
        for (int index = 0; index < ids.size(); ++index) {
            expectOnly(consumers.get(index), ids.get(index));
        }
    }

    @Test
    void wildcards() throws Exception {
        Session session = session();
        MessageConsumer subtree = session.createConsumer(new MQTopic("Price/#"));
        MessageConsumer level = session.createConsumer(new MQTopic("Price/+/Apples"));
        MQTopic byCharacter = new MQTopic("Price/Fr*s");
        byCharacter.setWildcardFormat(WMQConstants.WMQ_WILDCARD_CHAR_ONLY);
        MessageConsumer characters = session.createConsumer(byCharacter);
        for (String name : List.of("Price/Fruit/Apples", "Price/Fruit/Pears", "Price/Veg", "Stock/Fruit/Apples")) {
            send(session, new MQTopic(name), name);
        }
        expectOnly(subtree, "Price/Fruit/Apples", "Price/Fruit/Pears", "Price/Veg");
        expectOnly(level, "Price/Fruit/Apples");
        expectOnly(characters, "Price/Fruit/Apples", "Price/Fruit/Pears");
    }

    @Test
    void aDurableSubscriptionSurvivesARestart() throws Exception {
        factory.setClientID("pricing");
        try (Connection connection = factory.createConnection()) {
            Session session = connection.createSession();
            session.createDurableSubscriber(topic, "audit").close();
            send(session, topic, "before");
        }
        broker.crashAndRestart();
        Session session = session();
        send(session, topic, "after");
        expectOnly(session.createDurableSubscriber(topic, "audit"), "before", "after");
    }

    @Test
    void unsubscribeDropsTheSubscriptionAndItsBacklog() throws Exception {
        factory.setClientID("pricing");
        Session session = session();
        MessageConsumer consumer = session.createDurableSubscriber(topic, "audit");
        assertThrows(JMSException.class, () -> session.unsubscribe("audit"));
        consumer.close();
        send(session, topic, "dropped");
        session.unsubscribe("audit");
        assertThrows(InvalidDestinationException.class, () -> session.unsubscribe("audit"));
        expectOnly(session.createDurableSubscriber(topic, "audit"));
    }

    @Test
    void unsubscribeRemovesASubscriptionWithAProvidedQueue() throws Exception {
        broker.mqsc("DEFINE SUB('JMS:QM1:pricing:audit') TOPICSTR('Price/#') DEST(Q1) VARUSER(ANY)");
        factory.setClientID("pricing");
        Session session = session();
        send(session, topic, "before");
        session.unsubscribe("audit");
        send(session, topic, "after");
        expectOnly(session.createConsumer(queue), "before");
    }

    @Test
    void aChangedDurableSubscriptionIsReplaced() throws Exception {
        factory.setClientID("pricing");
        Session session = session();
        session.createDurableSubscriber(topic, "audit", "color = 'red'", false).close();
        sendColor(session, topic, "old", "red");
        session.createDurableSubscriber(topic, "audit", "color LIKE 'r%'", false).close();
        sendColor(session, topic, "kept", "rose");
        try (MessageConsumer same = session.createDurableSubscriber(topic, "audit", "color LIKE 'r%'", false)) {
            expectOnly(same, "kept");
        }
        Topic pears = new MQTopic("Price/Fruit/Pears");
        MessageConsumer moved = session.createDurableSubscriber(pears, "audit");
        send(session, topic, "apple");
        send(session, pears, "pear");
        expectOnly(moved, "pear");
    }

    @Test
    void noLocalLeavesOutTheOwnConnection() throws Exception {
        Session other = session();
        factory.setClientID("pricing");
        Connection connection = connect();
        Session session = connection.createSession();
        String either = "color = 'red' OR color = 'green'";
        List<MessageConsumer> consumers = List.of(session.createConsumer(topic, null, true),
                                                  session.createConsumer(topic, either, true),
                                                  session.createDurableSubscriber(topic, "audit", null, true),
                                                  session.createDurableSubscriber(topic, "colors", either, true));
        for (String color : List.of("red", "green")) {
            sendColor(session, topic, "own session", color);
            sendColor(connection.createSession(), topic, "own connection", color);
            sendColor(other, topic, color, color);
        }
        for (MessageConsumer consumer : consumers) {
            expectOnly(consumer, "red", "green");
        }
    }

    @Test
    void noLocalNeedsNoClientId() throws Exception {
        Connection connection = connect();
        MessageConsumer consumer = connection.createSession().createConsumer(topic, null, true);
        send(connection.createSession(), topic, "own");
        send(session(), topic, "other");
        expectOnly(consumer, "other");
    }

    @Test
    void temporaryTopicsTakeTheirPrefix() throws Exception {
        factory.setTempTopicPrefix("pricing");
        Session session = session();
        TemporaryTopic temporary = session.createTemporaryTopic();
        assertTrue(temporary.getTopicName().contains("TEMP/pricing/"), temporary.getTopicName());
        MessageConsumer consumer = session.createConsumer(temporary);
        MessageConsumer watcher = session.createConsumer(new MQTopic("TEMP/pricing/#"));
        send(session(), temporary, "reply");
        expectOnly(consumer, "reply");
        expectOnly(watcher, "reply");
        consumer.close();
        temporary.delete();
    }

    @Test
    void brokerPubQueueAnchorsTopics() throws Exception {
        broker.mqsc("DEFINE TOPIC(FRUIT.ANCHOR) TOPICSTR('Price/Fruit')");
        MQConnectionFactory anchoring = Broker.factory(broker.port());
        anchoring.setBrokerPubQueue("FRUIT.ANCHOR");
        Session anchored = connect(anchoring).createSession();
        Session plain = session();
        MessageConsumer byShortName = anchored.createConsumer(new MQTopic("Apples"));
        MessageConsumer byFullName = plain.createConsumer(topic);
        send(anchored, new MQTopic("Apples"), "short");
        send(plain, topic, "full");
        send(plain, new MQTopic("Apples"), "elsewhere");
        expectOnly(byShortName, "short", "full");
        expectOnly(byFullName, "short", "full");
    }

    @Test
    void aRetainedPublicationGreetsNewSubscribers() throws Exception {
        Session session = session();
        Message message = session.createTextMessage("last price");
        message.setIntProperty(WMQConstants.JMS_IBM_RETAIN, WMQConstants.RETAIN_PUBLICATION);
        session.createProducer(topic).send(message);
        expectOnly(session.createConsumer(topic), "last price");
    }

    @Test
    void aNonDurableSubscriptionEndsWithItsConsumer() throws Exception {
        MessageConsumer consumer = session().createConsumer(topic);
        String status = "DISPLAY TPSTATUS('Price/Fruit/Apples') SUBCOUNT";
        MessageProducer holdsTheTopic = session().createProducer(topic);
        assertTrue(broker.mqsc(status).contains("SUBCOUNT(1)"));
        consumer.close();
        assertFalse(broker.mqsc(status).contains("SUBCOUNT(1)"));
        holdsTheTopic.close();
    }
}
