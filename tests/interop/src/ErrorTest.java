import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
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
}
