import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** IBM's client browses and locks a message for receiveBody(), and then takes or unlocks it. */
class ReceiveBodyTest extends Fixture {
    private JMSContext context() {
        return closeLater(factory.createContext());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLongBodyComesPromptly(boolean fromTopic) {
        JMSContext context = context();
        Destination destination = fromTopic ? topic : queue;
        JMSConsumer consumer = context.createConsumer(destination);
        for (int size : new int[] {3_000, 10_000, 100_000, 4_000_000, 5}) {
            String body = "x".repeat(size);
            context.createProducer().send(destination, body);
            assertTimeoutPreemptively(Duration.ofMillis(PATIENCE),
                                      () -> assertEquals(size, consumer.receiveBody(String.class).length()));
        }
        assertNull(consumer.receiveNoWait());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBodyOfAnotherTypeStays(boolean fromTopic) {
        JMSContext context = context();
        Destination destination = fromTopic ? topic : queue;
        JMSConsumer consumer = context.createConsumer(destination);
        for (String body : List.of("short", "x".repeat(10_000))) {
            context.createProducer().send(destination, body).send(destination, "next");
            assertThrows(MessageFormatRuntimeException.class, () -> consumer.receiveBody(Map.class, PATIENCE));
            assertEquals(body, consumer.receiveBodyNoWait(String.class));
            assertEquals("next", consumer.receiveBodyNoWait(String.class));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itTakesTurnsWithReceive(boolean fromTopic) throws Exception {
        // The client itself refuses to browse on a handle that has read ahead.
        topic.setReadAheadAllowed(WMQConstants.WMQ_READ_AHEAD_ALLOWED_DISABLED);
        JMSContext context = context();
        Destination destination = fromTopic ? topic : queue;
        JMSConsumer consumer = context.createConsumer(destination);
        JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        numbers(3).forEach(text -> producer.send(destination, text));
        assertEquals("0", text(consumer.receive(PATIENCE)));
        assertEquals("1", consumer.receiveBody(String.class, PATIENCE));
        assertEquals("2", text(consumer.receive(PATIENCE)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10_000})
    void rivalsEachGetTheirOwn(int padding) throws Exception {
        int rivals = 4, each = 50;
        send(session(), queue, numbers(rivals * each).stream().map(text -> text + " ".repeat(padding)).toList());
        List<Callable<List<Integer>>> jobs = new ArrayList<>();
        while (jobs.size() < rivals) {
            JMSConsumer consumer = context().createConsumer(queue);
            jobs.add(() -> {
                List<Integer> taken = new ArrayList<>();
                while (taken.size() < each) {
                    String body = consumer.receiveBody(String.class, PATIENCE);
                    assertNotNull(body);
                    taken.add(Integer.valueOf(body.trim()));
                }
                return taken;
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        closeLater(threads::shutdown);
        List<Integer> all = new ArrayList<>();
        for (Future<List<Integer>> job : threads.invokeAll(jobs)) {
            all.addAll(job.get());
        }
        assertEquals(numbers(rivals * each), all.stream().sorted().map(String::valueOf).toList());
    }

    @Test
    void itPassesAGroupThatAnotherConsumerHolds() throws Exception {
        JMSContext context = context();
        context.createProducer().setProperty("JMSXGroupID", "g").send(queue, "held").send(queue, "behind");
        context.createProducer().send(queue, "free");
        assertEquals("held", text(next(session(Session.SESSION_TRANSACTED).createConsumer(queue))));
        assertEquals("free", context.createConsumer(queue).receiveBody(String.class, PATIENCE));
    }
}
