import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQQueue;
import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenerTest extends Fixture {
    @Test
    void startStopAndClose() throws Exception {
        Session sender = session();
        Connection connection = closeLater(factory.createConnection());
        MessageConsumer consumer = connection.createSession().createConsumer(queue);
        BlockingQueue<Message> heard = listen(consumer);
        send(sender, queue, "a", "b");
        assertNull(heard.poll(GLANCE, TimeUnit.MILLISECONDS));
        connection.start();
        assertEquals(List.of("a", "b"), take(heard, 2));

        connection.stop();
        send(sender, queue, "c");
        assertNull(heard.poll(GLANCE, TimeUnit.MILLISECONDS));
        connection.start();
        assertEquals("c", text(next(heard)));

        consumer.close();
        send(sender, queue, "d");
        expectOnly(sender.createConsumer(queue), "d");
        assertTrue(heard.isEmpty());
    }

    @ParameterizedTest
    @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
    void stoppingInMidStreamLosesAndRepeatsNothing(int mode) throws Exception {
        queue.setPersistence(mode);
        send(session(), queue, numbers(200));
        Connection connection = connect();
        BlockingQueue<Message> heard = listen(connection.createSession().createConsumer(queue));
        List<String> texts = new ArrayList<>();
        for (int round = 0; round < 10; ++round) {
            texts.addAll(take(heard, 5));
            connection.stop();
            connection.start();
        }
        connection.close();
        texts.addAll(take(heard, heard.size()));
        MessageConsumer rest = session().createConsumer(queue);
        texts.addAll(take(rest, 200 - texts.size()));
        assertEquals(numbers(200), texts);
        assertNull(rest.receiveNoWait());
    }

    @Test
    void twoListenersShareASession() throws Exception {
        Queue second = new MQQueue("Q2");
        Session sender = session();
        send(sender, queue, numbers(20));
        send(sender, second, numbers(20));
        Connection connection = closeLater(factory.createConnection());
        Session session = connection.createSession();
        BlockingQueue<Message> fromFirst = listen(session.createConsumer(queue));
        BlockingQueue<Message> fromSecond = listen(session.createConsumer(second));
        connection.start();
        assertEquals(numbers(20), take(fromFirst, 20));
        assertEquals(numbers(20), take(fromSecond, 20));
    }

    @Test
    void aListenerRollsBackAndCommitsOnlyWhatItSaw() throws Exception {
        send(session(), queue, "a", "b");
        Session session = session(Session.SESSION_TRANSACTED);
        MessageProducer forward = session.createProducer(new MQQueue("Q2"));
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        session.createConsumer(queue).setMessageListener(message -> {
            try {
                String attempt = text(message) + message.getIntProperty("JMSXDeliveryCount");
                forward.send(session.createTextMessage(attempt));
                if (message.getJMSRedelivered()) {
                    session.commit();
                } else {
                    session.rollback();
                }
                seen.add(attempt);
            } catch (JMSException failure) {
                seen.add(failure.toString());
            }
        });
        assertEquals(List.of("a1", "a2", "b1", "b2"), List.of(next(seen), next(seen), next(seen), next(seen)));
        expectOnly(session().createConsumer(new MQQueue("Q2")), "a2", "b2");
    }

    @Test
    void aMessageWhoseListenerThrowsComesAgain() throws Exception {
        BlockingQueue<Boolean> redelivered = new LinkedBlockingQueue<>();
        session().createConsumer(queue).setMessageListener(message -> {
            boolean again;
            try {
                again = message.getJMSRedelivered();
            } catch (JMSException failure) {
                throw new IllegalArgumentException(failure);
            }
            redelivered.add(again);
            if (!again) {
                throw new IllegalArgumentException("the first attempt fails");
            }
        });
        send(session(), queue, "once more");
        assertFalse(next(redelivered));
        assertTrue(next(redelivered));
    }

    @Test
    void aListenerCanGiveWayToReceive() throws Exception {
        Session sender = session();
        MessageConsumer consumer = session().createConsumer(queue);
        BlockingQueue<Message> heard = listen(consumer);
        send(sender, queue, "heard");
        assertEquals("heard", text(next(heard)));
        consumer.setMessageListener(null);
        send(sender, queue, "received");
        expectOnly(consumer, "received");
    }

    @Test
    void theExceptionListenerHearsOfALostBroker() throws Exception {
        Connection connection = factory.createConnection();
        BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
        connection.setExceptionListener(failures::add);
        listen(connection.createSession().createConsumer(queue));
        connection.start();
        broker.close();
        assertEquals(2009, reasonOf(next(failures)));
    }
}
