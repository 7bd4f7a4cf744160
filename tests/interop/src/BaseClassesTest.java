import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQAsyncStatus;
import com.ibm.mq.MQDestination;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.MQTopic;
import com.ibm.mq.constants.CMQCFC;
import com.ibm.mq.headers.MQRFH;
import com.ibm.mq.headers.pcf.PCFMessage;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The classes for Java, com.ibm.mq.MQQueueManager and its objects. */
class BaseClassesTest extends MqiFixture {
    @Test
    void putAndGet() throws Exception {
        String large = "x".repeat(100_000);
        opened.put(message("first"));
        manager.put("Q1", message(large));
        assertEquals("first", get(opened, MQGMO_WAIT));
        assertEquals(large, get(opened, MQGMO_NO_WAIT));
        expectReason(MQRC_NO_MSG_AVAILABLE, () -> get(opened, MQGMO_NO_WAIT));
    }

    @Test
    void getMatchesIds() throws Exception {
        MQMessage second = message("second");
        MQMessage third = message("third");
        third.correlationId = "order".getBytes();
        opened.put(message("first"));
        opened.put(second);
        opened.put(third);

        MQMessage byCorrelation = new MQMessage();
        byCorrelation.correlationId = "order".getBytes();
        opened.get(byCorrelation);
        assertArrayEquals(third.messageId, byCorrelation.messageId);
        MQMessage byId = new MQMessage();
        byId.messageId = second.messageId;
        opened.get(byId);
        assertEquals("second", byId.readLine());
        assertEquals("first", get(opened, MQGMO_NO_WAIT));
    }

    @Test
    void aShortBufferLeavesOrTruncatesTheMessage() throws Exception {
        opened.put(message("0123456789"));
        for (int room : new int[] {4, 9, 9, 2}) {
            expectReason(MQRC_TRUNCATED_MSG_FAILED, () -> opened.get(new MQMessage(), getting(MQGMO_NO_WAIT), room));
            assertEquals(1, opened.getCurrentDepth());
        }
        assertEquals("0123456789", get(opened, MQGMO_NO_WAIT));
        assertEquals(0, opened.getCurrentDepth());

        // On a handle, the client never asks for less than it has asked for before.
        open();
        opened.put(message("0123456789"));
        expectReason(MQRC_TRUNCATED_MSG_FAILED, () -> opened.get(new MQMessage(), getting(MQGMO_NO_WAIT), 3));
        MQMessage cut = new MQMessage();
        expectReason(MQRC_TRUNCATED_MSG_ACCEPTED, () -> opened.get(cut, getting(MQGMO_ACCEPT_TRUNCATED_MSG), 4));
        assertEquals("0123", cut.readLine());
        assertEquals(10, cut.getTotalMessageLength());
        assertEquals(0, opened.getCurrentDepth());
    }

    @Test
    void browseAndTakeUnderTheCursor() throws Exception {
        for (String text : numbers(3)) {
            opened.put(message(text));
        }
        assertEquals("0", get(opened, MQGMO_BROWSE_FIRST));
        assertEquals("1", get(opened, MQGMO_BROWSE_NEXT));
        assertEquals("1", get(opened, MQGMO_MSG_UNDER_CURSOR));
        assertEquals("2", get(opened, MQGMO_BROWSE_NEXT));
        expectReason(MQRC_NO_MSG_AVAILABLE, () -> get(opened, MQGMO_BROWSE_NEXT));
        assertEquals("0", get(opened, MQGMO_BROWSE_FIRST));
        assertEquals(2, opened.getCurrentDepth());
    }

    @Test
    void syncpointAndACommittingDisconnect() throws Exception {
        MQQueueManager other = newManager();
        MQQueue output = other.accessQueue("Q1", MQOO_OUTPUT);
        output.put(message("dropped"), putting(MQPMO_SYNCPOINT));
        other.backout();
        output.put(message("kept"), putting(MQPMO_SYNCPOINT));
        expectReason(MQRC_NO_MSG_AVAILABLE, () -> get(opened, MQGMO_NO_WAIT));
        other.disconnect();
        assertEquals("kept", get(opened, MQGMO_WAIT | MQGMO_SYNCPOINT));
        manager.backout();
        assertEquals("kept", get(opened, MQGMO_SYNCPOINT));
        manager.commit();
        assertEquals(0, opened.getCurrentDepth());
    }

    @Test
    void inquire() throws Exception {
        broker.mqsc("ALTER QLOCAL(Q1) MAXDEPTH(77) DESCR('Orders')");
        opened.put(message("one"));
        assertEquals(1, opened.getCurrentDepth());
        assertEquals(77, opened.getMaximumDepth());
        assertEquals(1, opened.getOpenInputCount());
        assertEquals(MQQT_LOCAL, opened.getQueueType());
        assertEquals("Orders", opened.getDescription().trim());
        assertEquals("QM1", manager.getName().trim());
        assertTrue(manager.getCommandLevel() >= 800);
        expectReason(MQRC_SELECTOR_ERROR, () -> opened.inquire(new int[] {1999}, new int[1], new byte[0]));
    }

    @Test
    void accessTopic() throws Exception {
        MQTopic subscriber = manager.accessTopic("Price/#", "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE);
        MQTopic publisher = manager.accessTopic("Price/Fruit", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT);
        publisher.put(message("1.25"));
        MQMessage received = new MQMessage();
        subscriber.get(received, getting(MQGMO_WAIT));
        assertEquals("1.25", received.readLine());
        subscriber.close();
        publisher.close();
    }

    @Test
    void aDurableSubscriptionResumesByName() throws Exception {
        int options = MQSO_CREATE | MQSO_RESUME | MQSO_DURABLE | MQSO_MANAGED;
        manager.accessTopic("Price", "", options, null, "audit").close();
        manager.put(MQOT_TOPIC, "", "", "Price", message("kept"));
        MQTopic resumed = manager.accessTopic("Price", "", options, null, "audit");
        expectReason(MQRC_SUBSCRIPTION_IN_USE, () -> newManager().accessTopic("Price", "", options, null, "audit"));
        assertEquals("kept", get(resumed, MQGMO_WAIT));
    }

    @Test
    void aSubscriptionFeedsAProvidedQueue() throws Exception {
        manager.accessTopic(opened, "Price", "", MQSO_CREATE);
        manager.put(MQOT_TOPIC, "", "", "Price", message("1.25"));
        assertEquals("1.25", get(opened, MQGMO_WAIT));
    }

    @Test
    void copiesHaveTheSubscriptionsIdAsTheirCorrelationId() throws Exception {
        manager.accessTopic(opened, "Price", "", MQSO_CREATE);
        manager.put(MQOT_TOPIC, "", "", "Price", message("1.25"));
        MQMessage copy = new MQMessage();
        opened.get(copy, getting(MQGMO_WAIT));
        String id = HexFormat.of().withUpperCase().formatHex(copy.correlationId);
        assertTrue(broker.mqsc("DISPLAY SUB(*)").contains("SUBID(" + id + ")"));
    }

    @Test
    void aCompatSubscriptionAddsAnRfh1() throws Exception {
        broker.mqsc("DEFINE SUB(OLD) TOPICSTR('Price/#') DEST(Q1) PSPROP(COMPAT)");
        manager.put(MQOT_TOPIC, "", "", "Price/Red apples", message("1.25"));
        MQMessage copy = new MQMessage();
        opened.get(copy, getting(MQGMO_WAIT));
        assertEquals(MQFMT_RF_HEADER_1, copy.format);
        MQRFH header = new MQRFH(copy);
        assertEquals("MQPSCommand Publish MQPSTopic \"Price/Red apples\"", header.getNameValueData().trim());
        assertEquals(MQFMT_STRING, header.getFormat());
        assertEquals("1.25", copy.readLine());

        jakarta.jms.Session session = session();
        send(session, topic, "from JMS");
        manager.put(MQOT_TOPIC, "", "", "Price", message("from the base classes"));
        expectOnly(session.createConsumer(queue), "from JMS", "from the base classes");
    }

    @Test
    void anAliasHasItsOwnPropertyControl() throws Exception {
        broker.mqsc("DEFINE QALIAS(RAW) TARGET(Q1) PROPCTL(FORCE)");
        send(session(), queue, "for the queue", "for the alias", "for JMS");
        assertEquals("for the queue", get(opened, MQGMO_WAIT));
        MQMessage received = new MQMessage();
        manager.accessQueue("RAW", MQOO_INPUT_SHARED).get(received, getting(MQGMO_WAIT));
        assertEquals(MQFMT_RF_HEADER_2, received.format);
        expectOnly(session().createConsumer(new com.ibm.mq.jakarta.jms.MQQueue("RAW")), "for JMS");
    }

    @Test
    void inquiriesAndListenersShowInStatus() throws Exception {
        MQTopic figures = manager.accessTopic("$SYS/MQ/INFO/QMGR/QM1/Monitor/STATQ/Q1/INQSET", "",
                                              MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE);
        broker.mqsc("ALTER QMGR MONINT(1)");
        opened.getCurrentDepth();
        manager.accessQueue("Q1", MQOO_SET).setInhibitGet(MQQA_GET_ALLOWED);
        long[] totals = new long[2];
        await(() -> {
            MQMessage publication = new MQMessage();
            figures.get(publication, getting(MQGMO_WAIT));
            PCFMessage counts = new PCFMessage(publication);
            totals[0] += counts.getInt64ParameterValue(0);
            totals[1] += counts.getInt64ParameterValue(1);
            return totals[0] > 0 && totals[1] == 1;
        });

        jakarta.jms.Connection connection = connect();
        listen(connection.createSession().createConsumer(queue));
        String display = "DISPLAY CONN(*) TYPE(HANDLE) ASTATE";
        await(() -> broker.mqsc(display).contains("ASTATE(ACTIVE)"));
        connection.stop();
        await(() -> broker.mqsc(display).contains("ASTATE(INACTIVE)"));
    }

    @Test
    void asynchronousPutsAreCounted() throws Exception {
        opened.put(message("a"), putting(MQPMO_ASYNC_RESPONSE));
        opened.put(message("b"), putting(MQPMO_ASYNC_RESPONSE));
        MQAsyncStatus status = manager.getAsyncStatus();
        assertEquals(2, status.putSuccessCount);
        assertEquals(0, status.putFailureCount);
    }

    @Test
    void propertiesPassToAndFromJms() throws Exception {
        MQMessage sent = message("from the base classes");
        sent.setIntProperty("weight", 7);
        opened.put(sent);
        jakarta.jms.Session session = session();
        jakarta.jms.Message received = next(session.createConsumer(queue, "weight = 7"));
        assertEquals("from the base classes", text(received));

        session.createProducer(queue).send(received);
        MQMessage back = new MQMessage();
        opened.get(back, getting(MQGMO_WAIT | MQGMO_PROPERTIES_IN_HANDLE));
        assertEquals(7, back.getIntProperty("weight"));
        assertEquals("from the base classes", back.readLine());
    }

    @Test
    void theMonitorsMetadataIsPcfWithDefaultOptions() throws Exception {
        MQTopic classes = manager.accessTopic("$SYS/MQ/INFO/QMGR/QM1/Monitor/METADATA/CLASSES", "",
                                              MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE | MQSO_MANAGED);
        MQMessage publication = new MQMessage();
        classes.get(publication, getting(MQGMO_WAIT));
        assertEquals(MQFMT_PCF, publication.format);
        assertEquals("QM1", new PCFMessage(publication).getStringParameterValue(MQCA_Q_MGR_NAME).trim());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10})
    void optionsThatAreNotServedAreRefused(int conversations) throws Exception {
        broker.mqsc("ALTER CHANNEL(JAVA.SVRCONN) CHLTYPE(SVRCONN) SHARECNV(" + conversations + ")");
        manager.disconnect();
        open();
        opened.put(message("stays"));
        for (int option : new int[] {MQGMO_SYNCPOINT | MQGMO_MARK_SKIP_BACKOUT, MQGMO_MARK_BROWSE_HANDLE, MQGMO_LOCK,
                                     0x80000}) {
            expectReason(MQRC_OPTIONS_ERROR, () -> get(opened, option));
        }
        for (int option : new int[] {MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT, 0x40000000}) {
            expectReason(MQRC_OPTIONS_ERROR, () -> opened.put(message("refused"), putting(option)));
        }
        expectReason(MQRC_OPTIONS_ERROR, () -> manager.accessQueue("Q1", MQOO_BROWSE | 0x8000000));
        assertEquals("stays", get(opened, MQGMO_NO_WAIT));
        assertEquals(0, opened.getCurrentDepth());
    }

    @Test
    void aLockedMessageIsHiddenFromOtherHandles() throws Exception {
        MQQueue other = newManager().accessQueue("Q1", MQOO_INPUT_SHARED);
        for (String text : numbers(4)) {
            opened.put(message(text));
        }
        assertEquals("0", get(opened, MQGMO_BROWSE_FIRST | MQGMO_LOCK));
        assertEquals("1", get(other, MQGMO_NO_WAIT));
        assertEquals("0", get(opened, MQGMO_MSG_UNDER_CURSOR));
        assertEquals("2", get(opened, MQGMO_BROWSE_NEXT | MQGMO_LOCK));
        opened.get(new MQMessage(), getting(MQGMO_UNLOCK));
        assertEquals("2", get(other, MQGMO_NO_WAIT));
        assertEquals("3", get(opened, MQGMO_BROWSE_NEXT | MQGMO_LOCK));
        opened.close();
        assertEquals("3", get(other, MQGMO_NO_WAIT));
    }

    @Test
    void aRequestNeedsAReplyQueue() throws Exception {
        MQMessage request = message("ping");
        request.messageType = MQMT_REQUEST;
        expectReason(MQRC_MISSING_REPLY_TO_Q, () -> opened.put(request));
        assertEquals(0, opened.getCurrentDepth());
    }

    @Test
    void aPriorityAboveNineIsPutWithAWarning() throws Exception {
        MQMessage urgent = message("urgent");
        urgent.priority = 12;
        opened.put(message("plain"));
        expectReason(MQRC_PRIORITY_EXCEEDS_MAXIMUM, () -> opened.put(urgent));
        assertEquals("urgent", get(opened, MQGMO_NO_WAIT));
    }

    @Test
    void aPublicationCanLeaveOutItsReplyQueue() throws Exception {
        MQTopic subscriber = manager.accessTopic("Price", "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE);
        MQMessage sent = message("1.25");
        sent.replyToQueueName = "Q2";
        manager.accessTopic("Price", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT)
            .put(sent, putting(MQPMO_SUPPRESS_REPLYTO));
        MQMessage received = new MQMessage();
        subscriber.get(received, getting(MQGMO_WAIT));
        assertEquals("", received.replyToQueueName.trim());
    }

    @Test
    void mqscUnderSyncpointRunsOnlyAtTheCommit() throws Exception {
        MQQueue commands = manager.accessQueue("SYSTEM.ADMIN.COMMAND.QUEUE", MQOO_OUTPUT);
        for (String name : new String[] {"DROPPED", "KEPT"}) {
            PCFMessage escape = new PCFMessage(CMQCFC.MQCMD_ESCAPE);
            escape.addParameter(CMQCFC.MQIACF_ESCAPE_TYPE, CMQCFC.MQET_MQSC);
            escape.addParameter(CMQCFC.MQCACF_ESCAPE_TEXT, "DEFINE QLOCAL(" + name + ")");
            MQMessage request = new MQMessage();
            escape.write(request);
            request.format = MQFMT_ADMIN;
            request.messageType = MQMT_REQUEST;
            request.replyToQueueName = "Q1";
            manager.backout();
            commands.put(request, putting(MQPMO_SYNCPOINT));
            expectReason(MQRC_UNKNOWN_OBJECT_NAME, () -> manager.accessQueue(name, MQOO_INQUIRE));
        }
        manager.commit();
        opened.get(new MQMessage(), getting(MQGMO_WAIT));
        manager.accessQueue("KEPT", MQOO_INQUIRE);
        expectReason(MQRC_UNKNOWN_OBJECT_NAME, () -> manager.accessQueue("DROPPED", MQOO_INQUIRE));
        assertEquals(0, opened.getCurrentDepth());
    }
}
