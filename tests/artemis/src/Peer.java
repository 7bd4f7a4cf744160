import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.Objects;
import org.apache.qpid.jms.JmsConnectionFactory;

/** The Java end of java_test.cpp: Peer read|write|clone HOST:PORT QUEUE-IN QUEUE-OUT TOPIC. */
public final class Peer {
    private static final String TEXT = "gr\u00FCn \uD83C\uDF4E";
    private static final Object[] VALUES = {
        true, (byte) -8, (short) 300, -70000, 1L << 40, 1.5f, 0.1, TEXT, null, '\u20AC', new byte[] {0, -1}};
    /** The first so many of the values can be properties. */
    private static final int PROPERTIES = 9;
    private static final long HOUR = 3_600_000;

    private final Session session;
    private final Topic topic;

    private Peer(Session session, String topic) throws JMSException {
        this.session = session;
        this.topic = session.createTopic(topic);
    }

    public static void main(String[] arguments) throws Exception {
        String options = "?jms.prefetchPolicy.all=0&jms.messageIDPolicy.messageIDType=UUID&jms.clientID=mixed"
            + "&jms.deserializationPolicy.allowList=java.lang";
        try (Connection connection = new JmsConnectionFactory("amqp://" + arguments[1] + options).createConnection()) {
            Session session = connection.createSession();
            connection.start();
            Peer peer = new Peer(session, arguments[4]);
            switch (arguments[0]) {
                case "read" -> peer.read(session.createQueue(arguments[2]));
                case "write" -> peer.write(session.createQueue(arguments[3]));
                default -> System.out.println(
                    take(session.createSharedDurableConsumer(peer.topic, "audit")).getBody(String.class));
            }
        }
    }

    private static Message take(MessageConsumer consumer) throws JMSException {
        return Objects.requireNonNull(consumer.receive(60_000), "no message arrived");
    }

    private static void expect(Object wanted, Object found) {
        if (!Objects.deepEquals(wanted, found)) {
            throw new AssertionError("expected " + wanted + ", found " + found);
        }
    }

    private void read(Queue queue) throws JMSException {
        MessageConsumer consumer = session.createConsumer(queue);
        TextMessage text = (TextMessage) take(consumer);
        MapMessage map = (MapMessage) take(consumer);
        StreamMessage stream = (StreamMessage) take(consumer);
        BytesMessage bytes = (BytesMessage) take(consumer);
        for (int at = 0; at < VALUES.length; at++) {
            expect(at < PROPERTIES ? VALUES[at] : null, text.getObjectProperty("p" + at));
            expect(VALUES[at], map.getObject("p" + at));
            expect(VALUES[at], stream.readObject());
        }
        expect(TEXT, text.getText());
        expect("price", text.getJMSType());
        expect("order 7", text.getJMSCorrelationID());
        expect("group", text.getStringProperty("JMSXGroupID"));
        expect(3, text.getIntProperty("JMSXGroupSeq"));
        expect(DeliveryMode.NON_PERSISTENT, text.getJMSDeliveryMode());
        expect(DeliveryMode.PERSISTENT, map.getJMSDeliveryMode());
        expect(7, text.getJMSPriority());
        expect(text.getJMSTimestamp() + HOUR, text.getJMSExpiration());
        expect(queue, text.getJMSDestination());
        expect(topic, stream.getJMSReplyTo());
        expect(7, bytes.readInt());
        expect(TEXT, bytes.readUTF());
        expect("hi", ((ObjectMessage) take(consumer)).getObject());
        expect("JmsMessage", take(consumer).getClass().getSimpleName());
        expect(null, ((TextMessage) take(consumer)).getText());

        Message reply = session.createTextMessage("reply");
        reply.setJMSCorrelationID(text.getJMSMessageID());
        reply.setLongProperty("timestamp", text.getJMSTimestamp());
        session.createProducer((TemporaryQueue) text.getJMSReplyTo()).send(reply);
        session.createProducer((TemporaryTopic) map.getJMSReplyTo()).send(reply);
    }

    private void write(Queue queue) throws JMSException {
        TextMessage text = session.createTextMessage(TEXT);
        MapMessage map = session.createMapMessage();
        StreamMessage stream = session.createStreamMessage();
        for (int at = 0; at < VALUES.length; at++) {
            if (at < PROPERTIES) {
                text.setObjectProperty("p" + at, VALUES[at]);
            }
            map.setObject("p" + at, VALUES[at]);
            stream.writeObject(VALUES[at]);
        }
        text.setJMSType("price");
        text.setJMSCorrelationID("order 7");
        text.setStringProperty("JMSXGroupID", "group");
        text.setIntProperty("JMSXGroupSeq", 3);
        stream.setJMSReplyTo(topic);
        BytesMessage bytes = session.createBytesMessage();
        bytes.writeInt(7);
        bytes.writeUTF(TEXT);
        MessageConsumer queued = awaitReplies(text, session.createTemporaryQueue());
        MessageConsumer published = awaitReplies(map, session.createTemporaryTopic());

        MessageProducer producer = session.createProducer(queue);
        producer.send(text, DeliveryMode.NON_PERSISTENT, 7, HOUR);
        Message[] rest = {
            map, stream, bytes, session.createObjectMessage("hi"), session.createMessage(), session.createTextMessage()
        };
        for (Message message : rest) {
            producer.send(message);
        }
        System.out.println("sent");
        expect(text.getJMSMessageID(), take(queued).getJMSCorrelationID());
        expect(map.getJMSMessageID(), take(published).getJMSCorrelationID());
    }

    private MessageConsumer awaitReplies(Message request, Destination replyTo) throws JMSException {
        request.setJMSReplyTo(replyTo);
        return session.createConsumer(replyTo);
    }
}
