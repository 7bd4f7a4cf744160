import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One consumer changes between the ways to receive, with messages of mixed persistence and size.
 * `-Dpairs=81` has each way follow every other, and `-Dseed=` gives another order.
 */
class SequenceTest extends Fixture {
    private static final int[] SIZES = {0, 0, 0, 5_000, 70_000};

    enum Kind {
        QUEUE, QUEUE_READ_AHEAD, TEMPORARY_QUEUE, TOPIC, TEMPORARY_TOPIC, DURABLE, DURABLE_READ_AHEAD, SHARED,
        SHARED_DURABLE
    }

    enum Step {
        POLL_IN_VAIN, WAIT_IN_VAIN, POLL, RECEIVE, BLOCK, RESTART, LISTEN, LISTEN_TO_BACKLOG, LISTEN_OVER_RESTART
    }

    private final List<Step> done = new ArrayList<>();
    private final Deque<String> expected = new ArrayDeque<>();
    private final BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
    private Random random;
    private Connection connection;
    private Session session;
    private Callable<MessageConsumer> opening;
    private MessageConsumer consumer;
    private boolean hasListened;
    private Session sending;
    private MessageProducer producer;
    private int sent;

    static Stream<Arguments> consumers() {
        return Stream.of(Kind.values()).flatMap(kind -> Stream.of(
            Session.AUTO_ACKNOWLEDGE, Session.DUPS_OK_ACKNOWLEDGE, Session.CLIENT_ACKNOWLEDGE,
            Session.SESSION_TRANSACTED).map(mode -> Arguments.of(kind, mode)));
    }

    @ParameterizedTest
    @MethodSource("consumers")
    void everyMessageComesPromptlyAndOnce(Kind kind, int mode) throws Exception {
        random = new Random(Long.getLong("seed", 0) * 100 + kind.ordinal() * 4L + mode);
        open(kind, mode);
        List<List<Step>> pairs = new ArrayList<>();
        for (Step first : Step.values()) {
            for (Step second : Step.values()) {
                pairs.add(List.of(first, second));
            }
        }
        Collections.shuffle(pairs, random);
        try {
            for (List<Step> pair : pairs.subList(0, Integer.getInteger("pairs", 20))) {
                if (!followsAlready(pair)) {
                    perform(pair.get(0));
                    perform(pair.get(1));
                }
            }
            perform(Step.POLL_IN_VAIN);
        } catch (AssertionError | Exception failure) {
            List<Step> last = done.subList(Math.max(0, done.size() - 4), done.size());
            throw new AssertionError(kind + " in mode " + mode + ", after " + last, failure);
        }
        connection.close();
        assertFalse(broker.log().contains("gets no messages"), broker::log);
    }

    private boolean followsAlready(List<Step> pair) {
        return Collections.indexOfSubList(done, pair) >= 0;
    }

    private void open(Kind kind, int mode) throws Exception {
        sending = session();
        factory.setClientID("sequence");
        connection = connect();
        session = connection.createSession(mode);
        if (kind == Kind.QUEUE_READ_AHEAD || kind == Kind.DURABLE_READ_AHEAD) {
            queue.setReadAheadAllowed(WMQConstants.WMQ_READ_AHEAD_ALLOWED_ENABLED);
            topic.setReadAheadAllowed(WMQConstants.WMQ_READ_AHEAD_ALLOWED_ENABLED);
        }
        Destination destination = switch (kind) {
            case QUEUE, QUEUE_READ_AHEAD -> queue;
            case TEMPORARY_QUEUE -> session.createTemporaryQueue();
            case TEMPORARY_TOPIC -> session.createTemporaryTopic();
            default -> topic;
        };
        opening = () -> switch (kind) {
            case DURABLE, DURABLE_READ_AHEAD -> session.createDurableConsumer(topic, "audit");
            case SHARED -> session.createSharedConsumer(topic, "audit");
            case SHARED_DURABLE -> session.createSharedDurableConsumer(topic, "audit");
            default -> session.createConsumer(destination);
        };
        consumer = opening.call();
        producer = sending.createProducer(destination);
    }

    private void perform(Step step) throws Exception {
        done.add(step);
        switch (step) {
            case POLL_IN_VAIN -> assertNull(consumer.receiveNoWait());
            case WAIT_IN_VAIN -> assertNull(consumer.receive(1));
            case POLL -> {
                sendSome();
                while (!expected.isEmpty()) {
                    check(settle(consumer.receiveNoWait()));
                }
            }
            case RECEIVE -> {
                sendSome();
                receiveAll();
            }
            case BLOCK -> block();
            case RESTART -> {
                restart();
                receiveAll();
            }
            default -> listen(step);
        }
    }

    /** The receive has no timeout, and waits before the message is sent. */
    private void block() throws Exception {
        FutureTask<Message> receiving = new FutureTask<>(() -> settle(consumer.receive()));
        Thread thread = new Thread(receiving);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() == Thread.State.RUNNABLE) {
            Thread.yield();
        }
        sendSome();
        check(receiving.get(PATIENCE, TimeUnit.MILLISECONDS));
        receiveAll();
    }

    private void listen(Step step) throws Exception {
        // IBM's client does not call a listener that is set after another was removed, though it has the message.
        if (hasListened) {
            consumer.close();
            consumer = opening.call();
            Step before = done.get(done.size() - 2);
            if (before.compareTo(Step.LISTEN) < 0) {
                perform(before);
                done.add(step);
            }
        }
        hasListened = true;
        if (step == Step.LISTEN_TO_BACKLOG) {
            sendSome();
        }
        consumer.setMessageListener(message -> heard.add(settle(message)));
        sendSome();
        hearAll();
        if (step == Step.LISTEN_OVER_RESTART) {
            restart();
            hearAll();
        }
        consumer.setMessageListener(null);
    }

    private void restart() throws JMSException {
        connection.stop();
        sendSome();
        assertNull(heard.peek());
        connection.start();
    }

    private void sendSome() throws JMSException {
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            expected.add(++sent + " ".repeat(SIZES[random.nextInt(SIZES.length)]));
            producer.setDeliveryMode(random.nextBoolean() ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
            producer.send(sending.createTextMessage(expected.getLast()));
        }
    }

    private void receiveAll() throws JMSException {
        while (!expected.isEmpty()) {
            check(settle(next(consumer)));
        }
    }

    private void hearAll() throws Exception {
        while (!expected.isEmpty()) {
            check(next(heard));
        }
    }

    private Message settle(Message message) {
        try {
            if (session.getTransacted()) {
                session.commit();
            } else if (message != null) {
                message.acknowledge();
            }
            return message;
        } catch (JMSException failure) {
            throw new AssertionError(failure);
        }
    }

    private void check(Message message) throws JMSException {
        String text = expected.remove();
        assertNotNull(message, "message " + text.trim() + " did not come");
        assertEquals(text.trim(), text(message).trim());
        assertEquals(text.length(), text(message).length());
        assertFalse(message.getJMSRedelivered());
    }
}
