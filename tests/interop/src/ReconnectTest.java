import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CLIENTRECONNECTOPTIONS across a restart of the queue manager. */
class ReconnectTest extends Fixture {
    private Connection connection;

    @BeforeEach
    void connectWithReconnection() throws Exception {
        // With QMGR it comes back only to a queue manager of the same identity.
        factory.setClientReconnectOptions(WMQConstants.WMQ_CLIENT_RECONNECT_Q_MGR);
        factory.setClientReconnectTimeout(PATIENCE / 1000);
        factory.setClientID("pricing");
        connection = connect();
    }

    private void restart(String how) throws Exception {
        if (how.equals("crash")) {
            broker.crashAndRestart();
        } else {
            broker.restart();
        }
        // JMS reports no reconnection. A call made before the client has noticed the break may fail with 2549.
        await(() -> broker.mqsc("DISPLAY QSTATUS(Q1) IPPROCS").contains("IPPROCS(1)"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"stop", "crash"})
    void consumersAndProducersCarryOn(String how) throws Exception {
        Session session = connection.createSession();
        MessageProducer producer = session.createProducer(topic);
        MessageConsumer durable = session.createDurableSubscriber(topic, "audit");
        MessageConsumer plain = session.createConsumer(topic);
        Queue temporary = session.createTemporaryQueue();
        MessageConsumer replies = session.createConsumer(temporary);
        BlockingQueue<Message> heard = listen(connection.createSession().createConsumer(queue));
        MessageConsumer blocked = connection.createSession().createConsumer(new MQQueue("Q2"));
        FutureTask<Message> receiving = new FutureTask<>(blocked::receive);
        new Thread(receiving).start();
        producer.send(session.createTextMessage("before"));
        assertEquals("before", text(next(plain)));

        restart(how);
        producer.send(session.createTextMessage("after"));
        expectOnly(durable, "before", "after");
        expectOnly(plain, "after");
        send(session, temporary, "reply");
        expectOnly(replies, "reply");
        send(session, queue, numbers(3));
        assertEquals(numbers(3), take(heard, 3));
        send(session, new MQQueue("Q2"), "awaited");
        assertEquals("awaited", text(receiving.get()));
    }

    @Test
    void anOpenTransactionIsRolledBack() throws Exception {
        send(connection.createSession(), queue, "order");
        Session session = connection.createSession(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        assertEquals(List.of("order"), take(consumer, 1));
        send(session, new MQQueue("Q2"), "lost half");

        restart("crash");
        assertThrows(TransactionRolledBackException.class, session::commit);
        Message again = next(consumer);
        assertTrue(again.getJMSRedelivered());
        send(session, new MQQueue("Q2"), "whole");
        session.commit();
        expectOnly(session.createConsumer(new MQQueue("Q2")), "whole");
    }
}
