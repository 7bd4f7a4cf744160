import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQTopic;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class Jms2Test extends Fixture {
    @Test
    void theSimplifiedApi() {
        try (JMSContext context = factory.createContext()) {
            context.createProducer().setProperty("color", "red").send(queue, "apple");
            assertEquals("apple", context.createConsumer(queue, "color = 'red'").receiveBody(String.class, PATIENCE));
        }
    }

    @Test
    void aSharedSubscriptionLastsAsLongAsItsConsumers() throws Exception {
        Session session = session();
        MessageConsumer first = session.createSharedConsumer(topic, "workers");
        MessageConsumer second = session().createSharedConsumer(topic, "workers");
        send(session, topic, "a", "b", "c", "d");
        assertEquals("a", text(next(first)));
        assertEquals("b", text(next(second)));
        first.close();
        assertEquals("c", text(next(second)));
        second.close();
        expectOnly(session.createSharedConsumer(topic, "workers"));
    }

    @Test
    void aSharedDurableSubscriptionNeedsNoClientId() throws Exception {
        try (Connection connection = factory.createConnection()) {
            Session session = connection.createSession();
            session.createSharedDurableConsumer(topic, "workers").close();
            send(session, topic, "a", "b");
        }
        broker.restart();
        Session session = session();
        MessageConsumer first = session.createSharedDurableConsumer(topic, "workers");
        MessageConsumer second = session().createSharedDurableConsumer(topic, "workers");
        assertEquals("a", text(next(first)));
        expectOnly(second, "b");
        assertThrows(JMSException.class, () -> session.createSharedDurableConsumer(new MQTopic("Other"), "workers"));
        first.close();
        assertThrows(JMSException.class, () -> session.unsubscribe("workers"));
        second.close();
        send(session, topic, "dropped");
        session.unsubscribe("workers");
        expectOnly(session.createSharedDurableConsumer(topic, "workers"));
    }

    @Test
    void deliveryDelayHoldsAMessageBack() throws Exception {
        Session session = session();
        for (Destination destination : List.<Destination>of(queue, topic)) {
            MessageConsumer consumer = session.createConsumer(destination);
            MessageProducer producer = session.createProducer(destination);
            producer.setDeliveryDelay(500);
            Message sent = session.createTextMessage("delayed");
            producer.send(sent);
            Message received = next(consumer);
            assertTrue(System.currentTimeMillis() >= sent.getJMSTimestamp() + 500);
            assertEquals("delayed", text(received));
            assertEquals(sent.getJMSDeliveryTime(), received.getJMSDeliveryTime());

            producer.setDeliveryDelay(3_600_000);
            producer.send(session.createTextMessage("in an hour"));
            send(session, destination, "now");
            expectOnly(consumer, "now");
        }
    }

    @Test
    void deliveryDelayHoldsWithoutAJmsHeaderAndWithAsynchronousPut() throws Exception {
        queue.setTargetClient(WMQConstants.WMQ_CLIENT_NONJMS_MQ);
        queue.setPutAsyncAllowed(WMQConstants.WMQ_PUT_ASYNC_ALLOWED_ENABLED);
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        producer.setDeliveryDelay(3_600_000);
        producer.send(session.createTextMessage("in an hour"));
        producer.setDeliveryDelay(1);
        producer.send(session.createTextMessage("soon"));
        expectOnly(session.createConsumer(queue), "soon");
    }

    @Test
    void asynchronousSendReportsCompletion() throws Exception {
        BlockingQueue<Object> outcomes = new LinkedBlockingQueue<>();
        CompletionListener listener = new CompletionListener() {
            @Override
            public void onCompletion(Message message) {
                outcomes.add("completed");
            }

            @Override
            public void onException(Message message, Exception failure) {
                outcomes.add(failure);
            }
        };
        Session session = session();
        session.createProducer(queue).send(session.createTextMessage("sent"), listener);
        assertEquals("completed", next(outcomes));
        expectOnly(session().createConsumer(queue), "sent");
        assertNull(outcomes.poll());
    }

    @Test
    void aProducerWithoutADestinationDelaysAPublication() throws Exception {
        JMSContext context = closeLater(factory.createContext());
        // The string's length decides its padding.
        for (String name : new String[] {"news", "news1", "news12", "news123"}) {
            Topic news = context.createTopic(name);
            JMSConsumer consumer = context.createConsumer(news);
            // This leaves the client's buffers dirty, so that a reply which is too short shows.
            for (int count = 0; count < 8; count++) {
                context.createProducer().send(news, "p".repeat(3000));
            }
            for (int count = 0; count < 8; count++) {
                assertEquals(3000, text(consumer.receive()).length());
            }
            long began = System.currentTimeMillis();
            context.createProducer().setDeliveryDelay(GLANCE).send(news, name);
            assertEquals(name, text(consumer.receive()));
            assertTrue(System.currentTimeMillis() - began >= GLANCE - 10);
        }
    }
}
