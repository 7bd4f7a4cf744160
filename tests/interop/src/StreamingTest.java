import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Read ahead and asynchronous put. */
class StreamingTest extends Fixture {
    private static void sendNonPersistent(Session session, Destination destination, List<String> texts)
        throws JMSException {
        MessageProducer producer = session.createProducer(destination);
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        for (String text : texts) {
            producer.send(session.createTextMessage(text));
        }
    }

    @Test
    void readAheadKeepsOrder() throws Exception {
        topic.setReadAheadAllowed(WMQConstants.WMQ_READ_AHEAD_ALLOWED_ENABLED);
        MessageConsumer consumer = session().createConsumer(topic);
        BlockingQueue<Message> heard = listen(session(Session.DUPS_OK_ACKNOWLEDGE).createConsumer(topic));
        assertNull(consumer.receive(GLANCE));
        sendNonPersistent(session(), topic, numbers(1000));
        send(session(), topic, "persistent");
        sendNonPersistent(session(), topic, List.of("last"));
        assertEquals(numbers(1000), take(consumer, 1000));
        expectOnly(consumer, "persistent", "last");
        assertEquals(numbers(1000), take(heard, 1000));
        assertEquals(List.of("persistent", "last"), take(heard, 2));
    }

    @Test
    void readAheadTakesMessagesBeforeTheyAreAskedFor() throws Exception {
        topic.setReadAheadAllowed(WMQConstants.WMQ_READ_AHEAD_ALLOWED_ENABLED);
        MessageConsumer consumer = session().createConsumer(topic);
        sendNonPersistent(session(), topic, numbers(10));
        assertEquals(numbers(1), take(consumer, 1));
        await(() -> broker.mqsc("DISPLAY QLOCAL(SYSTEM.MANAGED.NDURABLE.*) CURDEPTH").contains("CURDEPTH(0)"));
        expectOnly(consumer, numbers(10).subList(1, 10));
    }

    @ParameterizedTest
    @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
    void readAheadLosesNoMessageOfAQueueAtClose(int mode) throws Exception {
        queue.setPersistence(mode);
        send(session(), queue, numbers(10));
        queue.setReadAheadAllowed(WMQConstants.WMQ_READ_AHEAD_ALLOWED_ENABLED);
        try (MessageConsumer consumer = session().createConsumer(queue)) {
            assertEquals(numbers(3), take(consumer, 3));
        }
        expectOnly(session().createConsumer(new MQQueue("Q1")), numbers(10).subList(3, 10));
    }

    @Test
    void asynchronousPutsArriveInOrderWithIdsOfTheirOwn() throws Exception {
        topic.setPutAsyncAllowed(WMQConstants.WMQ_PUT_ASYNC_ALLOWED_ENABLED);
        factory.setSendCheckCount(100);
        MessageConsumer consumer = session().createConsumer(topic);
        sendNonPersistent(session(), topic, numbers(500));
        Set<String> ids = new HashSet<>();
        for (String expected : numbers(500)) {
            Message message = next(consumer);
            assertEquals(expected, text(message));
            assertTrue(ids.add(message.getJMSMessageID()));
        }
    }

    @Test
    void aFailedAsynchronousPutShowsAtTheNextCheck() throws Exception {
        broker.mqsc("ALTER QLOCAL(Q1) MAXDEPTH(2)");
        queue.setPutAsyncAllowed(WMQConstants.WMQ_PUT_ASYNC_ALLOWED_ENABLED);
        factory.setSendCheckCount(5);
        factory.setAsyncExceptions(WMQConstants.ASYNC_EXCEPTIONS_ALL);
        Connection connection = connect();
        BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
        connection.setExceptionListener(failures::add);
        sendNonPersistent(connection.createSession(), queue, numbers(5));
        assertEquals(2053, reasonOf(next(failures)));
    }

    @Test
    void aFailedAsynchronousPutSpoilsItsTransaction() throws Exception {
        broker.mqsc("ALTER QLOCAL(Q1) MAXDEPTH(2)");
        queue.setPutAsyncAllowed(WMQConstants.WMQ_PUT_ASYNC_ALLOWED_ENABLED);
        Session session = session(Session.SESSION_TRANSACTED);
        send(session, queue, numbers(3));
        assertThrows(TransactionRolledBackException.class, session::commit);
        send(session, queue, "fits");
        session.commit();
        expectOnly(session.createConsumer(queue), "fits");
    }
}
