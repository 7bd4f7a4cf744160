import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ErrorTest extends Fixture {
    @Test
    void anUnknownQueue() throws Exception {
        Session session = session();
        Queue missing = new MQQueue("MISSING");
        expectReason(2085, () -> session.createConsumer(missing));
        expectReason(2085, () -> session.createProducer(null).send(missing, session.createMessage()));
        assertThrows(InvalidDestinationException.class, () -> send(session, missing, "lost"));
    }

    @Test
    void anUnknownChannel() throws Exception {
        factory.setChannel("MISSING");
        expectReason(2540, factory::createConnection);
    }

    @Test
    void anUnknownQueueManager() throws Exception {
        factory.setQueueManager("MISSING");
        expectReason(2058, factory::createConnection);
    }

    @Test
    void aChannelAtItsLimit() throws Exception {
        broker.mqsc("ALTER CHANNEL(JAVA.SVRCONN) CHLTYPE(SVRCONN) MAXINST(0)");
        expectReason(2537, factory::createConnection);
    }

    @Test
    void aFullQueueAndAMessageTooLong() throws Exception {
        broker.mqsc("ALTER QLOCAL(Q1) MAXDEPTH(1) MAXMSGL(1000)");
        Session session = session();
        expectReason(2030, () -> send(session, queue, "x".repeat(1001)));
        expectReason(2053, () -> send(session, queue, "fits", "does not"));
    }

    @Test
    void aMalformedSelector() throws Exception {
        Session session = session();
        assertThrows(InvalidSelectorException.class, () -> session.createConsumer(queue, "color = = 'red'"));
        assertThrows(InvalidSelectorException.class, () -> session.createConsumer(topic, "color = = 'red'"));
    }

    @Test
    void inhibitingAQueueEndsABlockedReceive() throws Exception {
        MessageConsumer consumer = session().createConsumer(queue);
        FutureTask<Message> receiving = new FutureTask<>(consumer::receive);
        new Thread(receiving).start();
        broker.mqsc("ALTER QLOCAL(Q1) GET(DISABLED)");
        assertEquals(2016, reasonOf(assertThrows(ExecutionException.class, receiving::get)));
        expectReason(2016, consumer::receiveNoWait);
        broker.mqsc("ALTER QLOCAL(Q1) GET(ENABLED)");
        send(session(), queue, "again");
        expectOnly(consumer, "again");
    }

    @Test
    void aListenerOutlastsAnInhibitedQueue() throws Exception {
        BlockingQueue<Message> heard = listen(session().createConsumer(queue));
        broker.mqsc("ALTER QLOCAL(Q1) GET(DISABLED)");
        await(() -> broker.log().contains("gets no messages: queue Q1 has GET(DISABLED)"));
        send(session(), queue, "again");
        broker.mqsc("ALTER QLOCAL(Q1) GET(ENABLED)");
        assertEquals("again", text(next(heard)));
    }

    /** By default IBM's client reports only a broken connection. */
    private Session sessionReportingTo(BlockingQueue<JMSException> errors) throws JMSException {
        factory.setAsyncExceptions(WMQConstants.ASYNC_EXCEPTIONS_ALL);
        Connection connection = connect();
        connection.setExceptionListener(errors::add);
        return connection.createSession();
    }

    @Test
    void aListenerIsToldEachTimeItsQueueIsInhibited() throws Exception {
        BlockingQueue<JMSException> errors = new LinkedBlockingQueue<>();
        MessageConsumer consumer = sessionReportingTo(errors).createConsumer(queue);
        BlockingQueue<Message> heard = listen(consumer);
        for (String text : List.of("one", "two")) {
            broker.mqsc("ALTER QLOCAL(Q1) GET(DISABLED)");
            assertEquals(2016, reasonOf(next(errors)));
            send(session(), queue, text);
            broker.mqsc("ALTER QLOCAL(Q1) GET(ENABLED)");
            assertEquals(text, text(next(heard)));
            assertEquals(2494, reasonOf(next(errors))); // MQRC_GET_ENABLED
        }
        broker.mqsc("ALTER QLOCAL(Q1) GET(DISABLED)");
        assertEquals(2016, reasonOf(next(errors)));
        consumer.setMessageListener(null);
        broker.mqsc("ALTER QLOCAL(Q1) GET(ENABLED)");
        send(session(), queue, "three");
        expectOnly(consumer, "three");
    }

    @Test
    void aListenerThatReadsAheadIsToldAndGoesOn() throws Exception {
        BlockingQueue<JMSException> errors = new LinkedBlockingQueue<>();
        BlockingQueue<Message> heard = listen(sessionReportingTo(errors).createConsumer(topic));
        Matcher managed = Pattern.compile("SYSTEM\\.MANAGED\\.NDURABLE\\.\\w+").matcher(broker.mqsc("DISPLAY SUB(*) DEST"));
        assertTrue(managed.find());
        broker.mqsc("ALTER QLOCAL(" + managed.group() + ") GET(DISABLED)");
        assertEquals(2016, reasonOf(next(errors)));
        topic.setPersistence(DeliveryMode.NON_PERSISTENT);
        send(session(), topic, "one", "two");
        broker.mqsc("ALTER QLOCAL(" + managed.group() + ") GET(ENABLED)");
        assertEquals(List.of("one", "two"), take(heard, 2));
    }

    @Test
    void aListenerOutlastsAMessageThatItsChannelCannotCarry() throws Exception {
        send(session(), queue, "x".repeat(50_000), "short");
        broker.mqsc("DEFINE CHANNEL(NARROW) CHLTYPE(SVRCONN) MAXMSGL(40000)");
        MessageConsumer wide = session().createConsumer(queue);
        factory.setChannel("NARROW");
        BlockingQueue<Message> heard = listen(session().createConsumer(queue));
        await(() -> broker.log().contains("gets no messages: channel NARROW carries"));
        assertEquals(50_000, text(next(wide)).length());
        assertEquals("short", text(next(heard)));
    }

    @Test
    void aListenerIsToldThatItsQueueHasGone() throws Exception {
        Connection owner = connect();
        Queue temporary = new MQQueue(owner.createSession().createTemporaryQueue().getQueueName());
        BlockingQueue<JMSException> errors = new LinkedBlockingQueue<>();
        listen(sessionReportingTo(errors).createConsumer(temporary));
        owner.close();
        assertEquals(2052, reasonOf(next(errors)));
    }
}
