import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.mq.jakarta.jms.MQTopic;
import jakarta.jms.*;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Routine work with IBM's client: clones, a bad message, a changed subscription and a moved anchor. */
class OperationTest extends Fixture {
    @ParameterizedTest
    @ValueSource(strings = {"queue:///Q1", "queue:///Q1?readAheadAllowed=1", "topic://Price"})
    void listenersKeepAGroupOfNonPersistentMessagesInOrder(String uri) throws Exception {
        int groups = 3, each = 60;
        Session sending = session();
        boolean isTopic = uri.startsWith("topic");
        Destination destination = isTopic ? sending.createTopic(uri) : sending.createQueue(uri);
        Connection connection = closeLater(factory.createConnection());
        BlockingQueue<Message> handled = new LinkedBlockingQueue<>();
        for (int clone = 0; clone < 6; clone++) {
            Session session = connection.createSession();
            (isTopic ? session.createSharedConsumer((Topic) destination, "clones") : session.createConsumer(destination))
                .setMessageListener(message -> {
                    // Uneven work lets a later message overtake, if two of a group are out at once.
                    LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(5_000_000));
                    handled.add(message);
                });
        }
        MessageProducer producer = sending.createProducer(destination);
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        for (String text : numbers(each)) {
            for (String group : numbers(groups)) {
                Message message = sending.createTextMessage(text);
                message.setStringProperty("JMSXGroupID", group);
                producer.send(message);
            }
        }
        connection.start();
        Map<String, List<String>> byGroup = new HashMap<>();
        for (int count = 0; count < groups * each; count++) {
            Message message = next(handled);
            byGroup.computeIfAbsent(message.getStringProperty("JMSXGroupID"), group -> new ArrayList<>()).add(text(message));
        }
        byGroup.values().forEach(texts -> assertEquals(numbers(each), texts));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void oneBadMessageOfAHundredIsAloneOnTheBackoutQueue(int threshold) throws Exception {
        broker.mqsc("DEFINE QALIAS(FAILED) TARGET(Q2)\nALTER QLOCAL(Q1) BOQNAME(FAILED) BOTHRESH(" + threshold + ")");
        List<String> healthy = new ArrayList<>(numbers(100));
        send(session(), queue, healthy);
        String bad = healthy.remove(37);
        Session session = session(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        List<String> committed = new ArrayList<>();
        await(() -> {
            List<String> batch = new ArrayList<>();
            for (Message message; (message = consumer.receiveNoWait()) != null;) {
                batch.add(text(message));
            }
            if (batch.contains(bad)) {
                session.rollback();
                return false;
            }
            session.commit();
            committed.addAll(batch);
            return batch.isEmpty() && broker.mqsc("DISPLAY QLOCAL(Q1) CURDEPTH").contains("CURDEPTH(0)");
        });
        assertEquals(healthy, committed);
        expectOnly(session().createConsumer(new MQQueue("Q2")), bad);
    }

    @Test
    void whatAThrowingListenerGivesUpOnCanBeReplayed() throws Exception {
        factory.setClientID("pricing");
        Session session = session();
        session.createDurableConsumer(topic, "audit").close();
        Matcher id = Pattern.compile("SUBID\\((\\w+)\\)").matcher(broker.mqsc("DISPLAY SBSTATUS('JMS:*')"));
        assertTrue(id.find());
        broker.mqsc("ALTER SUB SUBID(" + id.group(1) + ") BOTHRESH(3) BOQNAME(Q2)");
        send(session, topic, List.of("bad", "good"));
        BlockingQueue<Message> handled = new LinkedBlockingQueue<>();
        AtomicBoolean isMended = new AtomicBoolean();
        session.createDurableConsumer(topic, "audit").setMessageListener(message -> {
            if (!isMended.get() && bodyOf(message).equals("bad")) {
                throw new IllegalArgumentException("inedible");
            }
            handled.add(message);
        });
        assertEquals("good", text(next(handled)));
        await(() -> broker.mqsc("DISPLAY QSTATUS(Q2) ALL").contains("NUMPUTS(1)"));
        assertTrue(broker.mqsc("DISPLAY SBSTATUS('JMS:*') ALL").contains("SETASIDE(1)"));
        isMended.set(true);
        assertTrue(broker.mqsc("REPLAY QLOCAL(Q2)").contains("REPLAYED(1)"));
        assertEquals("bad", text(next(handled)));
    }

    private static String bodyOf(Message message) {
        try {
            return message.getBody(String.class);
        } catch (JMSException error) {
            throw new AssertionError(error);
        }
    }

    @Test
    void aMessageWithNowhereToGoKeepsComing() throws Exception {
        broker.mqsc("ALTER QMGR DEADQ(' ')\nALTER QLOCAL(Q1) BOTHRESH(2)");
        send(session(), queue, "bad");
        Session session = session(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        for (int time = 0; time < 4; time++) {
            assertEquals("bad", text(consumer.receiveNoWait()));
            session.rollback();
        }
    }

    @Test
    void aChangedSelectorSetsTheBacklogAside() throws Exception {
        factory.setClientID("pricing");
        Session session = session();
        session.createDurableConsumer(topic, "audit", "JMSPriority = 4", false).close();
        send(session, topic, numbers(5));

        MessageConsumer changed = session.createDurableConsumer(topic, "audit", "JMSPriority < 9", false);
        assertNull(changed.receiveNoWait());
        send(session, topic, "new");
        expectOnly(changed, "new");
        Matcher replaced = Pattern.compile("QUEUE\\((SYSTEM\\.REPLACED\\.[^)]+)\\)")
            .matcher(broker.mqsc("DISPLAY QLOCAL(SYSTEM.REPLACED.*)"));
        assertTrue(replaced.find());
        expectOnly(session.createConsumer(new MQQueue(replaced.group(1))), numbers(5));
    }

    @Test
    void aMovedAnchorLosesNothing() throws Exception {
        broker.mqsc("DEFINE TOPIC(PRICES) TOPICSTR('Old')");
        factory.setBrokerPubQueue("PRICES");
        MessageProducer producer = session().createProducer(new MQTopic("Apples"));
        factory.setClientID("pricing");
        Session session = session();
        MQTopic apples = new MQTopic("Apples");
        MessageConsumer plain = session.createConsumer(apples);
        MessageConsumer durable = session.createDurableConsumer(apples, "running");
        session.createDurableConsumer(apples, "stopped").close();

        producer.send(session.createTextMessage("0"));
        broker.mqsc("DELETE TOPIC(PRICES)");
        producer.send(session.createTextMessage("1"));
        broker.mqsc("DEFINE TOPIC(PRICES) TOPICSTR('New')");
        producer.send(session.createTextMessage("2"));
        MessageConsumer late = session.createConsumer(apples);
        MessageConsumer restarted = session.createDurableConsumer(apples, "stopped");
        producer.send(session.createTextMessage("3"));
        send(session, apples, "4");

        for (MessageConsumer consumer : List.of(plain, durable, restarted)) {
            expectOnly(consumer, numbers(5));
        }
        expectOnly(late, "3", "4");
        assertEquals(4, broker.mqsc("DISPLAY SUB(*) TOPICSTR").split("TOPICSTR\\(New/Apples\\)").length - 1);
    }
}
