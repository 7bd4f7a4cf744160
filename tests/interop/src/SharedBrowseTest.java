import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.ServerSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** Browse marks and locks, with which application servers share a queue. */
class SharedBrowseTest extends MqiFixture {
    private static final int UNMARKED = MQGMO_BROWSE_FIRST | MQGMO_UNMARKED_BROWSE_MSG;

    private void fill(int count) throws Exception {
        for (String text : numbers(count)) {
            opened.put(message(text));
        }
    }

    private MQQueue cooperating() throws Exception {
        return newManager().accessQueue("Q1", MQOO_BROWSE | MQOO_CO_OP);
    }

    @Test
    void aHandlesMarksHideMessagesFromItAlone() throws Exception {
        fill(2);
        assertEquals(numbers(2), getAll(opened, UNMARKED | MQGMO_MARK_BROWSE_HANDLE));
        assertEquals("0", get(open("Q1"), UNMARKED));
        MQMessage urgent = message("urgent");
        urgent.priority = 9;
        opened.put(urgent);
        assertEquals(List.of("urgent"), getAll(opened, UNMARKED | MQGMO_MARK_BROWSE_HANDLE));
        assertEquals("urgent", get(opened, MQGMO_BROWSE_FIRST | MQGMO_UNMARK_BROWSE_HANDLE));
        assertEquals("urgent", get(opened, UNMARKED));
    }

    @Test
    void cooperatingHandlesShareTheirMarks() throws Exception {
        run("ALTER QMGR MARKINT(NOLIMIT)");
        fill(3);
        MQQueue one = cooperating(), other = cooperating();
        int options = UNMARKED | MQGMO_MARK_BROWSE_CO_OP;
        expectReason(MQRC_OPTIONS_ERROR, () -> get(opened, options));
        assertEquals(numbers(3), List.of(get(one, options), get(other, options), get(one, options)));
        expectNone(other, options);

        assertEquals("0", get(opened, MQGMO_SYNCPOINT));
        manager.backout();
        assertEquals(List.of("0"), getAll(other, options));
        one.close();
        expectNone(other, options);
        other.close();
        assertEquals(numbers(3), getAll(cooperating(), options));
    }

    @Test
    void aSharedMarkLapses() throws Exception {
        run("ALTER QMGR MARKINT(50)");
        fill(1);
        MQQueue browser = cooperating();
        assertEquals("0", get(browser, UNMARKED | MQGMO_MARK_BROWSE_CO_OP));
        assertEquals("0", get(browser, UNMARKED | MQGMO_WAIT));
    }

    @Test
    void aLockOutlastsARollbackAndTheGetOfAnotherMessage() throws Exception {
        fill(3);
        get(opened, MQGMO_BROWSE_FIRST);
        assertEquals("1", get(opened, MQGMO_BROWSE_NEXT | MQGMO_LOCK));
        assertEquals("0", get(opened, MQGMO_SYNCPOINT));
        manager.backout();
        assertEquals(List.of("0", "2"), getAll(newManager().accessQueue("Q1", ANY_USE), MQGMO_NO_WAIT));
        assertEquals("1", get(opened, MQGMO_MSG_UNDER_CURSOR));
    }

    @Test
    void connectionConsumersShareAQueue() throws Exception {
        BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
        for (int server = 0; server < 2; ++server) {
            Connection connection = connect();
            connection.createConnectionConsumer(queue, null, poolOf(connection, heard), 3);
        }
        send(session(), queue, numbers(200));
        assertEquals(new HashSet<>(numbers(200)), new HashSet<>(take(heard, 200)));
        await(() -> opened.getCurrentDepth() == 0);
        assertEquals(0, heard.size());
    }

    private static ServerSessionPool poolOf(Connection connection, BlockingQueue<Message> heard) throws JMSException {
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        session.setMessageListener(heard::add);
        return () -> new ServerSession() {
            public Session getSession() {
                return session;
            }

            public void start() {
                session.run();
            }
        };
    }
}
