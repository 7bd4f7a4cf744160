import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQException;
import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.mq.jakarta.jms.MQTopic;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a queue manager of its own, with the queues Q1 and Q2. */
abstract class Fixture {
    /** Milliseconds to wait for what must happen. */
    static final int PATIENCE = Integer.getInteger("patience", 30_000);
    /** Milliseconds to watch for what must not. */
    static final int GLANCE = 150;
    static final String OBJECTS = """
        DEFINE CHANNEL(JAVA.SVRCONN) CHLTYPE(SVRCONN)
        DEFINE QLOCAL(Q1)
        DEFINE QLOCAL(Q2)
        """;

    @TempDir Path folder;
    Broker broker;
    MQConnectionFactory factory;
    MQQueue queue;
    MQTopic topic;
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    Broker newBroker() throws Exception {
        return new Broker(folder, OBJECTS, Map.of());
    }

    @BeforeEach
    void startBroker() throws Exception {
        broker = newBroker();
        factory = Broker.factory(broker.port());
        queue = new MQQueue("Q1");
        topic = new MQTopic("Price/Fruit/Apples");
    }

    @AfterEach
    void stopBroker() throws Exception {
        try (Broker stopping = broker) {
            while (!open.isEmpty()) {
                open.pop().close();
            }
        }
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        open.push(resource);
        return resource;
    }

    Connection connect(ConnectionFactory from) throws JMSException {
        Connection connection = closeLater(from.createConnection());
        connection.start();
        return connection;
    }

    Connection connect() throws JMSException {
        return connect(factory);
    }

    /** A session on a new, started connection. */
    Session session(int mode) throws JMSException {
        return connect().createSession(mode == Session.SESSION_TRANSACTED, mode);
    }

    Session session() throws JMSException {
        return session(Session.AUTO_ACKNOWLEDGE);
    }

    static void send(Session session, Destination destination, List<String> texts) throws JMSException {
        try (MessageProducer producer = session.createProducer(destination)) {
            for (String text : texts) {
                producer.send(session.createTextMessage(text));
            }
        }
    }

    static void send(Session session, Destination destination, String... texts) throws JMSException {
        send(session, destination, List.of(texts));
    }

    static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    static Message next(MessageConsumer consumer) throws JMSException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE);
        Message message = consumer.receive(2L * PATIENCE);
        assertNotNull(message, "no message came");
        // IBM's client looks once more when its time is up, which would hide a message that was never offered.
        assertTrue(System.nanoTime() < deadline, "the message came only when the timeout ended");
        return message;
    }

    static String text(Message message) throws JMSException {
        return ((TextMessage) message).getText();
    }

    static List<String> take(MessageConsumer consumer, int count) throws JMSException {
        List<String> texts = new ArrayList<>();
        while (texts.size() < count) {
            texts.add(text(next(consumer)));
        }
        return texts;
    }

    /** Requires these messages, in order, and no more. */
    static void expectOnly(MessageConsumer consumer, List<String> texts) throws JMSException {
        assertEquals(texts, take(consumer, texts.size()));
        assertNull(consumer.receiveNoWait());
    }

    static void expectOnly(MessageConsumer consumer, String... texts) throws JMSException {
        expectOnly(consumer, List.of(texts));
    }

    static BlockingQueue<Message> listen(MessageConsumer consumer) throws JMSException {
        BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
        consumer.setMessageListener(heard::add);
        return heard;
    }

    static <T> T next(BlockingQueue<T> heard) throws InterruptedException {
        T item = heard.poll(PATIENCE, TimeUnit.MILLISECONDS);
        assertNotNull(item, "nothing came");
        return item;
    }

    static List<String> take(BlockingQueue<Message> heard, int count) throws Exception {
        List<String> texts = new ArrayList<>();
        while (texts.size() < count) {
            texts.add(text(next(heard)));
        }
        return texts;
    }

    static void await(Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE);
        while (!condition.call()) {
            assertTrue(System.nanoTime() < deadline, "the condition never held");
            Thread.sleep(20);
        }
    }

    /** The MQ reason code behind an exception. */
    static int reasonOf(Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof MQException failure) {
                return failure.getReason();
            }
        }
        throw new AssertionError("no reason code", thrown);
    }

    static void expectReason(int reason, Executable call) {
        Exception thrown = assertThrows(Exception.class, call);
        if (reasonOf(thrown) != reason) {
            throw new AssertionError("expected reason " + reason + ", not " + reasonOf(thrown), thrown);
        }
    }
}
