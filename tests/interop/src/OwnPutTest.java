import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A unit of work can get what it has put. */
class OwnPutTest extends MqiFixture {
    private void put(String text, int priority) throws Exception {
        MQMessage message = message(text);
        message.priority = priority;
        message.persistence = MQPER_PERSISTENT;
        opened.put(message, putting(MQPMO_SYNCPOINT));
    }

    @Test
    void aTransactedSessionReceivesItsOwnSend() throws Exception {
        Session session = session(Session.SESSION_TRANSACTED);
        String large = "x".repeat(100_000);
        send(session, queue, "small", large, "kept");
        var consumer = session.createConsumer(queue);
        assertEquals(List.of("small", large), take(consumer, 2));
        expectNone(opened, MQGMO_SYNCPOINT);
        session.commit();
        assertEquals(List.of("kept"), getAll(opened, MQGMO_NO_WAIT));
    }

    @Test
    void itTakesItsPlaceByPriorityAndGoesWithARollback() throws Exception {
        put("committed", 4);
        manager.commit();
        put("later", 4);
        put("urgent", 9);
        assertEquals(List.of("committed"), getAll(opened, MQGMO_BROWSE_NEXT));
        assertEquals(List.of("urgent", "committed", "later"), getAll(opened, MQGMO_SYNCPOINT));
        manager.backout();
        assertEquals(List.of("committed"), getAll(opened, MQGMO_NO_SYNCPOINT));
        assertEquals(0, opened.getCurrentDepth());
    }

    @Test
    void aLargeUnitOfWorkCommitsOnlyWhatItHasNotGot() throws Exception {
        List<String> texts = numbers(4500);
        for (String text : texts) {
            put(text, 0);
        }
        for (String text : texts.subList(0, 2100)) {
            assertEquals(text, get(opened, MQGMO_SYNCPOINT));
        }
        manager.commit();
        crashAndReopen();
        assertEquals(texts.subList(2100, 4500), getAll(opened, MQGMO_SYNCPOINT));
    }
}
