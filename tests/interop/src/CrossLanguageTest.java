import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.mq.jakarta.jms.MQTopic;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** IBM's client with Orchard's, which runs in peer.cpp and has the same samples, and with itself in another JVM. */
class CrossLanguageTest extends Fixture {
    private static final String AWKWARD_TEXT = " <Äpfel> & \"Birnen\" '林檎' 🍎\t\n";
    private static final byte[] SOME_BYTES = {0, 1, 127, -128, -1};
    private static final String SUBSCRIPTION = "Prüfung; \"a\\b\" 🍎";

    private static Map<String, Object> properties() {
        Map<String, Object> all = new TreeMap<>(Map.of(
            "aBoolean", true, "aByte", Byte.MIN_VALUE, "aShort", Short.MIN_VALUE, "anInt", Integer.MIN_VALUE,
            "aLong", Long.MAX_VALUE, "aFloat", 1.1f, "aDouble", -1.0e-300, "infinite", Double.POSITIVE_INFINITY,
            "aString", AWKWARD_TEXT, "empty", ""));
        all.put("nothing", null);
        return all;
    }

    private static Map<String, Object> items() {
        Map<String, Object> all = properties();
        all.putAll(Map.of("aChar", '林', "bytes", SOME_BYTES, "a <name> 🍎", "odd"));
        return all;
    }

    private static List<Message> samples(Session session) throws JMSException {
        BytesMessage bytes = session.createBytesMessage();
        bytes.writeInt(-2);
        bytes.writeDouble(0.1);
        bytes.writeUTF(AWKWARD_TEXT);
        bytes.writeBytes(SOME_BYTES);
        bytes.reset();
        MapMessage map = session.createMapMessage();
        StreamMessage stream = session.createStreamMessage();
        for (Map.Entry<String, Object> item : items().entrySet()) {
            map.setObject(item.getKey(), item.getValue());
            stream.writeObject(item.getValue());
        }
        List<Message> messages = List.of(session.createMessage(), session.createTextMessage(AWKWARD_TEXT), bytes, map,
                                         stream, session.createObjectMessage("hi"));
        for (int index = 0; index < messages.size(); ++index) {
            Message message = messages.get(index);
            for (Map.Entry<String, Object> property : properties().entrySet()) {
                message.setObjectProperty(property.getKey(), property.getValue());
            }
            message.setStringProperty("JMSXGroupID", "crate");
            message.setJMSType("sample");
            boolean isEven = index % 2 == 0;
            message.setJMSCorrelationID(isEven ? "Bestellung für mehr als 24 Bytes" : "ID:" + "a".repeat(48));
            message.setJMSReplyTo(isEven ? new MQQueue("Q2") : new MQTopic("Replies/Äpfel"));
        }
        return messages;
    }

    private static void assertSameValue(Object expected, Object actual, String name) {
        assertArrayEquals(new Object[] {expected}, new Object[] {actual}, name);
    }

    private static void checkBody(Message sample, Message received) throws JMSException {
        assertInstanceOf(sample.getClass(), received);
        if (received instanceof TextMessage text) {
            assertEquals(AWKWARD_TEXT, text.getText());
        } else if (received instanceof BytesMessage) {
            assertArrayEquals(sample.getBody(byte[].class), received.getBody(byte[].class));
        } else if (received instanceof MapMessage map) {
            assertEquals(items().keySet(), Set.copyOf(Collections.list(map.getMapNames())));
            for (Map.Entry<String, Object> item : items().entrySet()) {
                assertSameValue(item.getValue(), map.getObject(item.getKey()), item.getKey());
            }
        } else if (received instanceof StreamMessage stream) {
            for (Map.Entry<String, Object> item : items().entrySet()) {
                assertSameValue(item.getValue(), stream.readObject(), item.getKey());
            }
        } else if (received instanceof ObjectMessage object) {
            assertEquals("hi", object.getObject());
        }
    }

    private Child peer(String role) throws Exception {
        return closeLater(new Child(List.of(Child.program("interop-peer"), "" + broker.port(), role), Map.of()));
    }

    private Destination destination(String kind) {
        return kind.equals("topic") ? topic : queue;
    }

    /** Publishes twenty messages, and requires that the consumer and the other process get ten each. */
    private void expectShared(Session publisher, MessageConsumer consumer, Child other) throws Exception {
        assertEquals("ready", other.nextLine());
        send(publisher, topic, numbers(20));
        List<String> texts = take(consumer, 10);
        texts.addAll(other.finish(""));
        texts.sort(Comparator.comparing(Integer::valueOf));
        assertEquals(numbers(20), texts);
        assertNull(consumer.receiveNoWait());
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void everyTypeArrivesFromCpp(String kind) throws Exception {
        Session session = session();
        MessageConsumer consumer = session.createConsumer(destination(kind), "aByte = -128 AND JMSType = 'sample'");
        List<String> sentIds = peer("send-" + kind).finish("");
        List<String> receivedIds = new ArrayList<>();
        for (Message sample : samples(session)) {
            Message received = next(consumer);
            checkBody(sample, received);
            for (Map.Entry<String, Object> property : properties().entrySet()) {
                assertTrue(received.propertyExists(property.getKey()), property.getKey());
                assertEquals(property.getValue(), received.getObjectProperty(property.getKey()));
            }
            assertEquals("crate", received.getStringProperty("JMSXGroupID"));
            assertEquals(sample.getJMSCorrelationID(), received.getJMSCorrelationID());
            // The queue manager adds its name to a queue's.
            assertEquals(sample.getJMSReplyTo().toString().replace("queue:///", "queue://QM1/"),
                         received.getJMSReplyTo().toString());
            assertEquals(destination(kind).toString(), received.getJMSDestination().toString());
            assertEquals(7, received.getJMSPriority());
            assertEquals(DeliveryMode.NON_PERSISTENT, received.getJMSDeliveryMode());
            assertEquals(3_600_000, received.getJMSExpiration() - received.getJMSTimestamp());
            receivedIds.add(received.getJMSMessageID());
        }
        assertEquals(sentIds, receivedIds);
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue", "topic"})
    void everyTypeArrivesFromJava(String kind) throws Exception {
        Child checker = peer("check-" + kind);
        assertEquals("ready", checker.nextLine());
        Session session = session();
        List<String> sentIds = new ArrayList<>();
        for (Message sample : samples(session)) {
            session.createProducer(destination(kind)).send(sample, DeliveryMode.NON_PERSISTENT, 7, 3_600_000);
            sentIds.add(sample.getJMSMessageID());
        }
        assertEquals(sentIds, checker.finish(""));
    }

    @Test
    void eachAnswersTheOtherOverTemporaryDestinations() throws Exception {
        Child other = peer("converse");
        Session session = session();
        MessageConsumer requests = session.createConsumer(queue);
        for (int count = 0; count < 2; ++count) {
            Message request = next(requests);
            Message reply = session.createTextMessage("pong");
            reply.setJMSCorrelationID(request.getJMSMessageID());
            session.createProducer(request.getJMSReplyTo()).send(reply);
        }
        List<Destination> temporaries = List.of(session.createTemporaryQueue(), session.createTemporaryTopic());
        for (Destination replyTo : temporaries) {
            MessageConsumer replies = session.createConsumer(replyTo);
            Message request = session.createTextMessage("ping");
            request.setJMSReplyTo(replyTo);
            session.createProducer(new MQQueue("Q2")).send(request);
            assertEquals(request.getJMSMessageID(), next(replies).getJMSCorrelationID());
        }
        other.finish("");
    }

    @Test
    void aJavaCloneAndACppCloneShareADurableSubscription() throws Exception {
        Session publisher = session();
        factory.setClientID("pricing:eu");
        factory.setCloneSupport(WMQConstants.WMQ_CLONE_ENABLED);
        Session session = session();
        MessageConsumer consumer = session.createDurableSubscriber(topic, SUBSCRIPTION, "JMSPriority = 4", true);
        send(session, topic, "left out by noLocal");
        expectShared(publisher, consumer, peer("clone"));
    }

    @Test
    void javaAndCppShareASharedSubscription() throws Exception {
        factory.setClientID("pricing:eu");
        Session session = session();
        expectShared(session, session.createSharedConsumer(topic, SUBSCRIPTION), peer("share"));
    }

    @Test
    void clonesInTwoJvmsShareADurableSubscription() throws Exception {
        factory.setClientID("pricing");
        factory.setCloneSupport(WMQConstants.WMQ_CLONE_ENABLED);
        Session session = session();
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Child other = closeLater(new Child(List.of(java, "-XX:TieredStopAtLevel=1", "-cp",
                                                   System.getProperty("java.class.path"), "Clone", "" + broker.port()),
                                           Map.of()));
        expectShared(session, session.createDurableSubscriber(topic, "audit"), other);
    }

    @Test
    void withoutCloneSupportTheSecondConsumerIsRefused() throws Exception {
        assertEquals("ready", peer("clone").nextLine());
        factory.setClientID("pricing:eu");
        Session session = session();
        expectReason(2429, () -> session.createDurableSubscriber(topic, SUBSCRIPTION, "JMSPriority = 4", true));
    }
}
