import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Message groups and segments: logical order, and gets that wait until all is there. */
class GroupTest extends MqiFixture {
    private static final int IN = MQMF_MSG_IN_GROUP, LAST = MQMF_LAST_MSG_IN_GROUP;

    private static MQMessage flagged(String text, int flags) throws Exception {
        MQMessage message = message(text);
        message.messageFlags = flags;
        return message;
    }

    /** The text's first letter names the group. */
    private void put(String text, int flags, int number, int offset) throws Exception {
        MQMessage message = flagged(text, flags);
        message.groupId = Arrays.copyOf(text.substring(0, 1).getBytes(), 24);
        message.messageSequenceNumber = number;
        message.offset = offset;
        opened.put(message);
    }

    @Test
    void putsInLogicalOrderAreNumbered() throws Exception {
        for (int flags : new int[] {IN, IN | MQMF_SEGMENT, IN | MQMF_LAST_SEGMENT, LAST, LAST, MQMF_NONE}) {
            opened.put(flagged("abc", flags), putting(MQPMO_LOGICAL_ORDER));
        }
        List<String> places = new ArrayList<>();
        List<String> groups = new ArrayList<>(List.of(Arrays.toString(MQGI_NONE)));
        for (int count = 0; count < 6; ++count) {
            MQMessage got = new MQMessage();
            MQGetMessageOptions options = getting(MQGMO_LOGICAL_ORDER);
            opened.get(got, options);
            String group = Arrays.toString(got.groupId);
            if (!groups.contains(group)) {
                groups.add(group);
            }
            places.add("%d/%d/%d/%c%c".formatted(groups.indexOf(group), got.messageSequenceNumber, got.offset,
                                                 options.groupStatus, options.segmentStatus));
        }
        assertEquals(List.of("1/1/0/G ", "1/2/0/GS", "1/2/3/GL", "1/3/0/L ", "2/1/0/L ", "0/1/0/  "), places);
    }

    @Test
    void aGroupStaysWholeHoweverOftenItIsRolledBack() throws Exception {
        run("ALTER QLOCAL(Q1) BOTHRESH(2) BOQNAME(Q2)");
        for (int number = 1; number <= 4; ++number) {
            put("g" + number, number == 4 ? LAST : IN, number, 0);
        }
        int options = MQGMO_SYNCPOINT | MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE;
        for (int rollbacks = 0; rollbacks < 8; ++rollbacks) {
            assertEquals(rollbacks, fetch(opened, options).backoutCount);
            assertEquals(List.of("g2", "g3", "g4"), getAll(opened, options));
            manager.backout();
        }
    }

    @Test
    void aNewBrowseMayHaveAnotherOrder() throws Exception {
        put("g2", LAST, 2, 0);
        put("g1", IN, 1, 0);
        assertEquals("g2", get(opened, MQGMO_BROWSE_FIRST));
        assertEquals("g1", get(opened, MQGMO_BROWSE_FIRST | MQGMO_LOGICAL_ORDER));
    }

    @Test
    void aPutThatBreaksTheLogicalOrderIsRefused() throws Exception {
        opened.put(flagged("a", IN), putting(MQPMO_LOGICAL_ORDER));
        expectReason(MQRC_INCOMPLETE_GROUP, () -> opened.put(message("x"), putting(MQPMO_LOGICAL_ORDER)));
        expectReason(MQRC_INCONSISTENT_UOW, () -> opened.put(flagged("x", IN), putting(MQPMO_LOGICAL_ORDER | MQPMO_SYNCPOINT)));
        MQMessage persistent = flagged("x", IN);
        persistent.persistence = MQPER_PERSISTENT;
        expectReason(MQRC_INCONSISTENT_PERSISTENCE, () -> opened.put(persistent, putting(MQPMO_LOGICAL_ORDER)));
        opened.put(flagged("b", IN | MQMF_SEGMENT), putting(MQPMO_LOGICAL_ORDER));
        expectReason(MQRC_INCOMPLETE_MSG, () -> opened.put(flagged("x", LAST), putting(MQPMO_LOGICAL_ORDER)));
        assertEquals(2, opened.getCurrentDepth());
    }

    @Test
    void getsAndBrowsesInLogicalOrderSortWhatArrivedMixed() throws Exception {
        put("b2", LAST, 2, 0);
        put("a1", IN, 1, 0);
        opened.put(message("alone"));
        put("b1", IN, 1, 0);
        put("a3", LAST, 3, 0);
        put("a2", IN, 2, 0);
        List<String> sorted = List.of("a1", "a2", "a3", "alone", "b1", "b2");
        assertEquals(sorted, getAll(opened, MQGMO_LOGICAL_ORDER | MQGMO_BROWSE_NEXT));
        expectReason(MQRC_INCONSISTENT_BROWSE, () -> get(opened, MQGMO_BROWSE_NEXT));
        assertEquals(sorted, getAll(opened, MQGMO_LOGICAL_ORDER));
    }

    @Test
    void aRollbackGoesBackInTheGroup() throws Exception {
        put("a1", IN, 1, 0);
        put("a2", IN, 2, 0);
        put("a3", LAST, 3, 0);
        int options = MQGMO_LOGICAL_ORDER | MQGMO_SYNCPOINT;
        assertEquals("a1", get(opened, options));
        manager.commit();
        assertEquals("a2", get(opened, options));
        manager.backout();
        assertEquals(List.of("a2", "a3"), getAll(opened, options));
    }

    @Test
    void aGetWaitsUntilItsGroupIsAllThere() throws Exception {
        int options = MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE;
        put("a1", IN, 1, 0);
        put("a3", LAST, 3, 0);
        put("b1", IN, 1, 0);
        MQQueue reader = newManager().accessQueue("Q1", ANY_USE);
        expectNone(reader, options);
        put("b2", LAST, 2, 0);
        assertEquals(List.of("b1", "b2"), getAll(reader, options));

        FutureTask<String> waiting = new FutureTask<>(() -> get(reader, options | MQGMO_WAIT));
        new Thread(waiting).start();
        await(() -> broker.mqsc("DISPLAY CONN(*) TYPE(HANDLE) HSTATE").contains("HSTATE(ACTIVE)"));
        put("a2", IN, 2, 0);
        assertEquals("a1", waiting.get(PATIENCE / 2, TimeUnit.MILLISECONDS));
        assertEquals(List.of("a2", "a3"), getAll(reader, options));
    }

    @Test
    void jmsGroupsAreReadInLogicalOrderToo() throws Exception {
        Session session = session();
        for (int number : new int[] {2, 1}) {
            var sent = session.createTextMessage("part " + number);
            sent.setStringProperty("JMSXGroupID", "order 7");
            sent.setIntProperty("JMSXGroupSeq", number);
            sent.setBooleanProperty("JMS_IBM_Last_Msg_In_Group", number == 2);
            session.createProducer(queue).send(sent);
        }
        assertEquals(List.of("part 1", "part 2"), getAll(opened, MQGMO_LOGICAL_ORDER | MQGMO_ALL_MSGS_AVAILABLE));
    }

    @Test
    void segmentsAreJoinedOnceAllAreThere() throws Exception {
        put("aaC", MQMF_LAST_SEGMENT, 1, 4);
        put("aA", MQMF_SEGMENT, 1, 0);
        expectNone(opened, MQGMO_COMPLETE_MSG);
        expectNone(opened, MQGMO_ALL_SEGMENTS_AVAILABLE);
        put("aB", MQMF_SEGMENT, 1, 2);
        assertEquals("aAaBaaC", get(opened, MQGMO_COMPLETE_MSG | MQGMO_BROWSE_FIRST));
        assertEquals("aAaBaaC", get(opened, MQGMO_COMPLETE_MSG | MQGMO_SYNCPOINT));
        manager.backout();
        assertEquals(List.of("aA", "aB", "aaC"), getAll(opened, MQGMO_LOGICAL_ORDER | MQGMO_ALL_SEGMENTS_AVAILABLE));
    }

    @Test
    void theQueueManagerCutsAMessageThatAllowsIt() throws Exception {
        run("ALTER QLOCAL(Q1) MAXMSGL(10000) MAXDEPTH(150) DEFPSIST(YES)");
        String text = String.join(",", numbers(150_000));
        expectReason(MQRC_MSG_TOO_BIG_FOR_Q, () -> opened.put(message(text)));
        MQQueue persistent = open("Q1");
        persistent.put(flagged(text, MQMF_SEGMENTATION_ALLOWED));
        expectReason(MQRC_Q_FULL, () -> persistent.put(flagged(text, MQMF_SEGMENTATION_ALLOWED)));
        assertEquals(text.length() / 10000 + 1, opened.getCurrentDepth());
        crashAndReopen();
        assertEquals(List.of(text), getAll(opened, MQGMO_COMPLETE_MSG));
        assertEquals(0, opened.getCurrentDepth());
    }

    @Test
    void aGetMatchesSequenceNumberAndOffset() throws Exception {
        put("a1", IN, 1, 0);
        put("a2", IN | MQMF_SEGMENT, 2, 0);
        put("a2+", IN | MQMF_LAST_SEGMENT, 2, 2);
        MQMessage wanted = new MQMessage();
        wanted.messageSequenceNumber = 2;
        wanted.offset = 2;
        MQGetMessageOptions options = getting(MQGMO_NO_WAIT);
        options.matchOptions = MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET;
        opened.get(wanted, options);
        assertEquals("a2+", textOf(wanted));
        options.matchOptions = MQMO_MATCH_MSG_SEQ_NUMBER;
        opened.get(wanted, options);
        assertEquals("a2", textOf(wanted));
    }
}
