import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQTopic;
import java.util.List;
import org.junit.jupiter.api.Test;

/** CAPEXPRY, STREAMQ, NPMCLASS and triggering. */
class QueueBehaviourTest extends MqiFixture {
    private void assertLife(int tenths, MQMessage message) {
        assertTrue(message.expiry <= tenths && message.expiry > tenths - PATIENCE / 100, "expiry " + message.expiry);
    }

    @Test
    void theLowestCapOnTheWayLimitsALife() throws Exception {
        run("""
            ALTER QLOCAL(Q1) CAPEXPRY(9000)
            DEFINE QALIAS(SHORT) TARGET(Q1) CUSTOM('CAPEXPRY(5000)')
            DEFINE TOPIC(T) TOPICSTR('t') CAPEXPRY(20000)
            DEFINE SUB(A) TOPICSTR('t/below') DEST(Q1)
            DEFINE SUB(B) TOPICSTR('t/below') DEST(Q2)
            """);
        opened.put(message("x"));
        assertLife(9000, fetch(opened, MQGMO_NO_WAIT));
        MQMessage brief = message("x");
        brief.expiry = 1000;
        opened.put(brief);
        assertLife(1000, fetch(opened, MQGMO_NO_WAIT));
        manager.put("SHORT", message("x"));
        assertLife(5000, fetch(opened, MQGMO_NO_WAIT));
        manager.accessTopic("t/below", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT).put(message("x"));
        assertLife(9000, fetch(opened, MQGMO_NO_WAIT));
        assertLife(20000, fetch(open("Q2"), MQGMO_NO_WAIT));

        run("ALTER QLOCAL(Q1) CAPEXPRY(1)");
        opened.put(message("x"));
        await(() -> opened.getCurrentDepth() == 0);
    }

    @Test
    void aStreamQueueGetsADuplicateWithoutExpiryOrReports() throws Exception {
        run("DEFINE QLOCAL(COPIES)\nALTER QLOCAL(Q1) STREAMQ(COPIES)");
        MQQueue copies = open("COPIES");
        opened.put(message("rolled back"), putting(MQPMO_SYNCPOINT));
        manager.backout();
        MQMessage sent = message("x");
        sent.expiry = 9000;
        sent.report = MQRO_COA | MQRO_PASS_MSG_ID;
        sent.replyToQueueName = "Q2";
        opened.put(sent);
        MQMessage copy = fetch(copies, MQGMO_NO_WAIT);
        assertEquals(List.of("x", MQEI_UNLIMITED, MQRO_PASS_MSG_ID), List.of(textOf(copy), copy.expiry, copy.report));
        assertArrayEquals(sent.messageId, copy.messageId);
        assertEquals(List.of(1, 1, 0), List.of(opened.getCurrentDepth(), open("Q2").getCurrentDepth(), copies.getCurrentDepth()));
    }

    @Test
    void aFailedDuplicateStopsThePutOnlyWithMustdup() throws Exception {
        run("ALTER QLOCAL(Q2) MAXDEPTH(0)\nALTER QLOCAL(Q1) STREAMQ(Q2)");
        opened.put(message("x"));
        run("ALTER QLOCAL(Q1) STRMQOS(MUSTDUP)");
        expectReason(MQRC_Q_FULL, () -> opened.put(message("refused")));
        run("ALTER QLOCAL(Q2) MAXDEPTH(9) STREAMQ(Q1) STRMQOS(MUSTDUP)");
        expectReason(MQRC_Q_TYPE_ERROR, () -> opened.put(message("would circle")));
        assertEquals(List.of("x"), getAll(opened, MQGMO_NO_WAIT));
    }

    @Test
    void duplicatesCanBePublishedEvenForTheCopiesOfAPublication() throws Exception {
        run("""
            DEFINE TOPIC(COPIES) TOPICSTR('copies')
            DEFINE QALIAS(COPIES) TARGTYPE(TOPIC) TARGET(COPIES)
            DEFINE SUB(COPIES) TOPICOBJ(COPIES) DEST(Q2)
            ALTER QLOCAL(Q1) STREAMQ(COPIES)
            DEFINE SUB(A) TOPICSTR('t') DEST(Q1)
            DEFINE SUB(B) TOPICSTR('t') DEST(Q1)
            """);
        MQTopic published = manager.accessTopic("t", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT);
        published.put(message("x"));
        assertEquals(List.of("x", "x"), getAll(opened, MQGMO_NO_WAIT));
        assertEquals(List.of("x", "x"), getAll(open("Q2"), MQGMO_NO_WAIT));
    }

    @Test
    void npmclassHighKeepsNonPersistentMessages() throws Exception {
        run("ALTER QLOCAL(Q1) NPMCLASS(HIGH)\nDEFINE SUB(A) TOPICSTR('t') DEST(Q1)\nDEFINE SUB(B) TOPICSTR('t') DEST(Q2)");
        opened.put(message("put"));
        manager.accessTopic("t", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT).put(message("published"));
        crashAndReopen();
        assertEquals(MQPER_NOT_PERSISTENT, fetch(opened, MQGMO_BROWSE_FIRST).persistence);
        assertEquals(List.of("put", "published"), getAll(opened, MQGMO_SYNCPOINT_IF_PERSISTENT));
        manager.backout();
        assertEquals(List.of(0, 0), List.of(opened.getCurrentDepth(), open("Q2").getCurrentDepth()));
    }

    /** Q1 is the initiation queue of WORK. */
    private void defineTriggered(String attributes) throws Exception {
        run("DEFINE PROCESS(P) APPLICID('/opt/worker') ENVRDATA('env') USERDATA('user')\n"
            + "DEFINE QLOCAL(WORK) TRIGGER INITQ(Q1) PROCESS(P) TRIGDATA('data') " + attributes);
    }

    private void putWork(int... priorities) throws Exception {
        for (int priority : priorities) {
            MQMessage message = message("x");
            message.priority = priority;
            manager.put("WORK", message);
        }
    }

    private int takeTriggers() throws Exception {
        return getAll(opened, MQGMO_NO_WAIT).size();
    }

    @Test
    void theFirstMessageTriggersAndSoDoesLeavingMessagesBehind() throws Exception {
        defineTriggered("TRIGTYPE(FIRST) TRIGMPRI(3)");
        putWork(2);
        assertEquals(0, takeTriggers());
        putWork(3, 3);
        MQMessage trigger = fetch(opened, MQGMO_NO_WAIT);
        assertEquals(MQFMT_TRIGGER, trigger.format);
        assertEquals(List.of("TM", 1, "WORK", "P", "data", MQAT_UNIX, "/opt/worker", "env", "user"),
                     List.of(field(trigger, 4), trigger.readInt(), field(trigger, 48), field(trigger, 48), field(trigger, 64),
                             trigger.readInt(), field(trigger, 256), field(trigger, 128), field(trigger, 128)));
        assertEquals(0, takeTriggers());

        MQQueue work = open("WORK");
        getAll(work, MQGMO_NO_WAIT);
        putWork(3);
        assertEquals(0, takeTriggers());
        work.close();
        assertEquals(1, takeTriggers());
    }

    private static String field(MQMessage message, int length) throws Exception {
        return message.readStringOfByteLength(length).trim();
    }

    @Test
    void everyMessageTriggersWhileAMonitorIsThere() throws Exception {
        defineTriggered("TRIGTYPE(EVERY)");
        putWork(0, 0, 0);
        assertEquals(3, takeTriggers());
        opened.close();
        putWork(0, 0);
        opened = open("Q1");
        assertEquals(1, takeTriggers());
    }

    @Test
    void aDepthTriggersOnceUntilItIsSetAgain() throws Exception {
        defineTriggered("TRIGTYPE(DEPTH) TRIGDPTH(3)");
        putWork(0, 0);
        assertEquals(0, takeTriggers());
        putWork(0, 0);
        assertEquals(1, takeTriggers());
        MQQueue work = manager.accessQueue("WORK", MQOO_SET | MQOO_INQUIRE);
        assertEquals(MQTC_OFF, work.getTriggerControl());
        work.setTriggerControl(MQTC_ON);
        assertEquals(1, takeTriggers());
    }
}
