import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQQueue;
import jakarta.jms.*;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class QueueTest extends Fixture {
    /** The queue is deeper than what one turn of the event loop searches. */
    @Test
    void aCallThatDoesNotWaitSearchesADeepQueueToItsEnd() throws Exception {
        Session session = session(Session.SESSION_TRANSACTED);
        send(session, queue, numbers(4500));
        Message last = session.createTextMessage("last");
        last.setBooleanProperty("last", true);
        session.createProducer(queue).send(last);
        session.commit();
        assertEquals("last", text(session.createConsumer(queue, "last = TRUE").receiveNoWait()));
    }

    /** After a restart every body is on disk, and is read in the background. */
    @Test
    void callsThatDoNotWaitFindMessagesThatAreOnDisk() throws Exception {
        try (Connection connection = factory.createConnection()) {
            Session session = connection.createSession(Session.SESSION_TRANSACTED);
            MessageProducer producer = session.createProducer(queue);
            for (String text : numbers(300)) {
                Message message = session.createTextMessage(text);
                message.setStringProperty("text", text);
                producer.send(message);
            }
            session.commit();
        }
        broker.crashAndRestart();
        try (Connection connection = connect()) {
            assertEquals("299", text(connection.createSession().createConsumer(queue, "text = '299'").receiveNoWait()));
        }
        broker.crashAndRestart();
        try (Connection connection = connect()) {
            assertEquals(299, Collections.list(
                (Enumeration<?>) connection.createSession().createBrowser(queue).getEnumeration()).size());
        }
        broker.crashAndRestart();
        MessageConsumer consumer = session().createConsumer(queue);
        for (String text : numbers(299)) {
            assertEquals(text, text(consumer.receiveNoWait()));
        }
    }

    private static List<String> browse(QueueBrowser browser) throws JMSException {
        List<String> texts = new ArrayList<>();
        for (Enumeration<?> messages = browser.getEnumeration(); messages.hasMoreElements();) {
            texts.add(text((Message) messages.nextElement()));
        }
        return texts;
    }

    @Test
    void sendsAndReceives() throws Exception {
        Session session = session();
        Message sent = session.createTextMessage("Äpfel 🍎");
        session.createProducer(queue).send(sent);
        Message received = next(session.createConsumer(queue));
        assertEquals("Äpfel 🍎", text(received));
        assertEquals(sent.getJMSMessageID(), received.getJMSMessageID());
        assertEquals(DeliveryMode.PERSISTENT, received.getJMSDeliveryMode());
        assertFalse(received.getJMSRedelivered());
    }

    @Test
    void anUnidentifiedProducerSendsAnywhere() throws Exception {
        Session session = session();
        MessageConsumer subscriber = session.createConsumer(topic);
        MessageProducer producer = session.createProducer(null);
        producer.send(queue, session.createTextMessage("queued"));
        producer.send(topic, session.createTextMessage("published"));
        expectOnly(session.createConsumer(queue), "queued");
        expectOnly(subscriber, "published");
    }

    @Test
    void aTimedReceiveOnAnEmptyQueueWaitsAndTakesNothingLater() throws Exception {
        Session session = session();
        MessageConsumer consumer = session.createConsumer(queue);
        long start = System.nanoTime();
        assertNull(consumer.receive(300));
        assertTrue(System.nanoTime() - start >= 290_000_000L);
        assertNull(consumer.receiveNoWait());

        Session other = session();
        send(other, queue, "late", "later");
        assertEquals("late", text(next(other.createConsumer(queue))));
        expectOnly(consumer, "later");
    }

    @Test
    void receivesThatTimeOutAsMessagesArriveLoseNothing() throws Exception {
        Session sender = session();
        FutureTask<Void> sending = new FutureTask<>(() -> {
            MessageProducer producer = sender.createProducer(queue);
            producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
            for (String text : numbers(300)) {
                producer.send(sender.createTextMessage(text));
                Thread.sleep(text.hashCode() % 3);
            }
            return null;
        });
        new Thread(sending).start();
        MessageConsumer consumer = session().createConsumer(queue);
        List<String> texts = new ArrayList<>();
        while (!sending.isDone()) {
            Message message = consumer.receive(1);
            if (message != null) {
                texts.add(text(message));
            }
        }
        sending.get();
        texts.addAll(take(consumer, 300 - texts.size()));
        assertEquals(numbers(300), texts);
    }

    @Test
    void aBlockedReceiveIsWokenByAMessageAndByClose() throws Exception {
        Connection connection = connect();
        MessageConsumer consumer = connection.createSession().createConsumer(queue);
        BlockingQueue<String> results = new LinkedBlockingQueue<>();
        FutureTask<Message> receiving = new FutureTask<>(() -> {
            results.add(text(consumer.receive()));
            return consumer.receive();
        });
        Thread receiver = new Thread(receiving);
        receiver.start();
        send(session(), queue, "wake");
        assertEquals("wake", next(results));
        await(() -> receiver.getState() != Thread.State.RUNNABLE);
        connection.close();
        assertNull(receiving.get());
    }

    @Test
    void browsingLeavesMessagesInPlace() throws Exception {
        Session session = session();
        QueueBrowser browser = session.createBrowser(queue);
        assertEquals(List.of(), browse(browser));
        send(session, queue, "a", "b", "c");
        assertEquals(List.of("a", "b", "c"), browse(browser));
        assertEquals(List.of("a", "b", "c"), browse(browser));
        expectOnly(session.createConsumer(queue), "a", "b", "c");
    }

    @Test
    void selectorsChooseByPropertyAndHeader() throws Exception {
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        for (int weight = 0; weight < 6; ++weight) {
            Message message = session.createTextMessage("w" + weight);
            message.setIntProperty("weight", weight);
            message.setStringProperty("color", weight % 2 == 0 ? "grün🍏" : "red");
            message.setJMSType(weight == 1 ? "odd" : "usual");
            producer.send(message);
        }
        assertEquals(List.of("w3", "w5"), browse(session.createBrowser(queue, "color = 'red' AND weight > 1")));
        expectOnly(session.createConsumer(queue, "color = 'grün🍏' AND weight BETWEEN 1 AND 4"), "w2", "w4");
        expectOnly(session.createConsumer(queue, "JMSType = 'odd' AND JMSDeliveryMode = 'PERSISTENT'"), "w1");
        expectOnly(session.createConsumer(queue), "w0", "w3", "w5");
    }

    @Test
    void selectorsChooseByMessageAndCorrelationId() throws Exception {
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        String hex = "ID:" + "0123456789abcdef".repeat(3);
        String longName = "an order number that is longer than twenty-four bytes: ";
        Message last = null;
        for (String id : List.of("other", "order-1", hex, "ID:0a0b", "ID:0c0d", longName + 1, longName + 2, "last")) {
            last = session.createTextMessage(id);
            last.setJMSCorrelationID(id);
            producer.send(last);
        }
        for (String id : List.of(longName + 2, "ID:0a0b", hex, "order-1")) {
            expectOnly(session.createConsumer(queue, "JMSCorrelationID = '" + id + "'"), id);
        }
        expectOnly(session.createConsumer(queue, "JMSCorrelationID = 'ID:0c0d' AND JMSPriority = 4"), "ID:0c0d");
        expectOnly(session.createConsumer(queue, "JMSMessageID = '" + last.getJMSMessageID() + "'"), "last");
        expectOnly(session.createConsumer(queue), "other", longName + 1);
    }

    @Test
    void requestAndReplyOverATemporaryQueue() throws Exception {
        Session server = session();
        MessageConsumer requests = server.createConsumer(queue);
        Session client = session();
        TemporaryQueue replies = client.createTemporaryQueue();
        Message request = client.createTextMessage("ping");
        request.setJMSReplyTo(replies);
        client.createProducer(queue).send(request);

        Message seen = next(requests);
        Message reply = server.createTextMessage("pong");
        reply.setJMSCorrelationID(seen.getJMSMessageID());
        server.createProducer(null).send(seen.getJMSReplyTo(), reply);
        try (MessageConsumer consumer = client.createConsumer(replies)) {
            Message answer = next(consumer);
            assertEquals("pong", text(answer));
            assertEquals(request.getJMSMessageID(), answer.getJMSCorrelationID());
        }
        replies.delete();
        expectReason(2085, () -> send(server, seen.getJMSReplyTo(), "too late"));
    }

    @Test
    void commitAndRollback() throws Exception {
        Session session = session(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        send(session, queue, "dropped");
        session.rollback();
        send(session, queue, "a", "b");
        assertNull(session().createConsumer(queue).receiveNoWait());
        session.commit();

        expectOnly(consumer, "a", "b");
        session.rollback();
        Message again = next(consumer);
        assertEquals("a", text(again));
        assertTrue(again.getJMSRedelivered());
        assertEquals(2, again.getIntProperty("JMSXDeliveryCount"));
        session.commit();
        session.close();
        expectOnly(session().createConsumer(queue), "b");
    }

    @Test
    void clientAcknowledgeAndRecover() throws Exception {
        Session session = session(Session.CLIENT_ACKNOWLEDGE);
        send(session, queue, "a", "b", "c");
        MessageConsumer consumer = session.createConsumer(queue);
        next(consumer).acknowledge();
        assertEquals("b", text(next(consumer)));
        session.recover();
        expectOnly(consumer, "b", "c");
        session.close();
        expectOnly(session().createConsumer(queue), "b", "c");
    }

    @Test
    void priorityAndExpiry() throws Exception {
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        producer.send(session.createTextMessage("low"), DeliveryMode.PERSISTENT, 1, 0);
        producer.send(session.createTextMessage("stale"), DeliveryMode.PERSISTENT, 5, 100);
        producer.send(session.createTextMessage("high"), DeliveryMode.PERSISTENT, 9, 0);
        QueueBrowser browser = session.createBrowser(queue);
        await(() -> browse(browser).size() == 2);
        expectOnly(session.createConsumer(queue), "high", "low");
    }

    @Test
    void aPoisonMessageGoesToTheBackoutQueue() throws Exception {
        broker.mqsc("ALTER QLOCAL(Q1) BOTHRESH(2) BOQNAME(Q2)");
        send(session(), queue, "poison", "good");
        Session session = session(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        for (int attempt = 0; attempt < 2; ++attempt) {
            assertEquals("poison", text(next(consumer)));
            session.rollback();
        }
        expectOnly(consumer, "good");
        session.commit();
        expectOnly(session.createConsumer(new MQQueue("Q2")), "poison");
    }

    @Test
    void aMessageOfThreeMegabytes() throws Exception {
        byte[] body = new byte[3 << 20];
        new Random(1).nextBytes(body);
        Session session = session();
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body);
        MessageProducer producer = session.createProducer(queue);
        producer.send(message);
        producer.send(message);
        Message browsed = (Message) session.createBrowser(queue).getEnumeration().nextElement();
        assertArrayEquals(body, browsed.getBody(byte[].class));
        MessageConsumer consumer = session.createConsumer(queue);
        assertArrayEquals(body, next(consumer).getBody(byte[].class));
        assertArrayEquals(body, next(listen(consumer)).getBody(byte[].class));
    }

    @Test
    void consumersThatCompeteForLongMessagesEachGetOne() throws Exception {
        List<FutureTask<Message>> receives = new ArrayList<>();
        for (int count = 0; count < 4; ++count) {
            MessageConsumer consumer = session().createConsumer(queue);
            receives.add(new FutureTask<>(() -> next(consumer)));
            new Thread(receives.get(count)).start();
        }
        // Longer than the client's first buffer, so that all are shown the start of the same one.
        List<String> texts = numbers(4).stream().map(number -> number.repeat(10_000)).toList();
        send(session(), queue, texts);
        List<String> received = new ArrayList<>();
        for (FutureTask<Message> receive : receives) {
            received.add(text(receive.get()));
        }
        assertEquals(texts, received.stream().sorted().toList());
    }
}
