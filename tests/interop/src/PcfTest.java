import static com.ibm.mq.constants.CMQC.*;
import static com.ibm.mq.constants.CMQCFC.*;
import static com.ibm.mq.constants.CMQXC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import java.net.ServerSocket;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** PCF commands, as monitoring and administration tools send them. */
class PcfTest extends PcfFixture {
    private static final int[] ALL = {MQIACF_ALL};

    @Test
    void namesAreListed() throws Exception {
        run("DEFINE QALIAS(Q3) TARGET(Q1)\nDEFINE TOPIC(PRICES) TOPICSTR('Preise/Äpfel/€')");
        PCFMessage queues = one(MQCMD_INQUIRE_Q_NAMES, MQCA_Q_NAME, "Q*");
        assertEquals(List.of("Q1", "Q2", "Q3"), texts(queues, MQCACF_Q_NAMES));
        assertArrayEquals(new int[] {MQQT_LOCAL, MQQT_LOCAL, MQQT_ALIAS}, queues.getIntListParameterValue(MQIACF_Q_TYPES));
        assertEquals(List.of("Q3"), texts(one(MQCMD_INQUIRE_Q_NAMES, MQCA_Q_NAME, "Q*", MQIA_Q_TYPE, MQQT_ALIAS), MQCACF_Q_NAMES));
        assertEquals(List.of(), texts(one(MQCMD_INQUIRE_Q_NAMES, MQCA_Q_NAME, "NONE*"), MQCACF_Q_NAMES));
        assertEquals(List.of("PRICES"), texts(one(MQCMD_INQUIRE_TOPIC_NAMES, MQCA_TOPIC_NAME, "P*"), MQCACF_TOPIC_NAMES));
        expect(one(MQCMD_INQUIRE_TOPIC, MQCA_TOPIC_NAME, "PRICES"), MQCA_TOPIC_STRING, "Preise/Äpfel/€");
        assertEquals(List.of(Broker.CHANNEL), texts(one(MQCMD_INQUIRE_CHANNEL_NAMES, MQCACH_CHANNEL_NAME, "J*"), MQCACH_CHANNEL_NAMES));
    }

    @Test
    void aLongListComesWhole() throws Exception {
        run(String.join("\n", numbers(1500).stream().map(each -> "DEFINE QLOCAL(MANY." + each + ")").toList()));
        assertEquals(1500, send(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "MANY.*").length);
        assertEquals(1500, texts(one(MQCMD_INQUIRE_Q_NAMES, MQCA_Q_NAME, "MANY.*"), MQCACF_Q_NAMES).size());
    }

    @Test
    void theQueueManagerIsDescribed() throws Exception {
        expect(one(MQCMD_INQUIRE_Q_MGR, MQIACF_Q_MGR_ATTRS, ALL), MQCA_Q_MGR_NAME, Broker.NAME, MQIA_PLATFORM, MQPL_UNIX,
               MQIA_COMMAND_LEVEL, 900, MQIA_STATISTICS_INTERVAL, 1800);
        PCFMessage status = one(MQCMD_INQUIRE_Q_MGR_STATUS, MQIACF_Q_MGR_STATUS_ATTRS, ALL);
        expect(status, MQIACF_Q_MGR_STATUS, MQQMSTA_RUNNING, MQIACF_CONNECTION_COUNT, 1, MQIACF_RESTART_LOG_SIZE, 0,
               MQIACF_REUSABLE_LOG_SIZE, 0, MQIACF_ARCHIVE_LOG_SIZE, 0);
        String started = status.getStringParameterValue(MQCACF_Q_MGR_START_DATE) + " " + status.getStringParameterValue(MQCACF_Q_MGR_START_TIME);
        assertTrue(started.matches("2\\d{3}-\\d\\d-\\d\\d \\d\\d\\.\\d\\d\\.\\d\\d"), started);
        one(MQCMD_PING_Q_MGR);
        expect(one(MQCMD_INQUIRE_PUBSUB_STATUS), MQIACF_PUBSUB_STATUS, MQPS_STATUS_ACTIVE);
    }

    @Test
    void queuesAreMeasured() throws Exception {
        for (String text : numbers(3)) {
            opened.put(message(text));
        }
        get(opened, MQGMO_NO_WAIT);
        get(opened, MQGMO_SYNCPOINT);
        int[] wanted = {MQIA_USAGE, MQIA_CURRENT_Q_DEPTH, MQIA_MAX_Q_DEPTH, MQIA_OPEN_INPUT_COUNT, MQIA_OPEN_OUTPUT_COUNT,
                        MQIA_Q_SERVICE_INTERVAL, MQIA_Q_SERVICE_INTERVAL_EVENT, MQCA_STORAGE_CLASS};
        PCFMessage described = one(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "Q1", MQIA_Q_TYPE, MQQT_ALL, MQIACF_Q_ATTRS, wanted);
        expect(described, MQCA_Q_NAME, "Q1", MQIA_Q_TYPE, MQQT_LOCAL, MQIA_USAGE, MQUS_NORMAL, MQIA_CURRENT_Q_DEPTH, 2,
               MQIA_MAX_Q_DEPTH, 5000, MQIA_OPEN_INPUT_COUNT, 1, MQIA_OPEN_OUTPUT_COUNT, 1, MQIA_Q_SERVICE_INTERVAL, 999999999,
               MQIA_Q_SERVICE_INTERVAL_EVENT, MQQSIE_NONE);
        assertEquals(9, described.getParameterCount());

        PCFMessage status = one(MQCMD_INQUIRE_Q_STATUS, MQCA_Q_NAME, "Q1", MQIACF_Q_STATUS_ATTRS, ALL);
        expect(status, MQIA_CURRENT_Q_DEPTH, 2, MQIACF_OLDEST_MSG_AGE, null, MQIACF_UNCOMMITTED_MSGS, 1, MQIACF_EXPIRY_Q_COUNT, 0,
               MQIACF_CUR_Q_FILE_SIZE, 1, MQIACF_CUR_MAX_FILE_SIZE, null);
        assertArrayEquals(new int[] {MQMON_NOT_AVAILABLE, MQMON_NOT_AVAILABLE}, status.getIntListParameterValue(MQIACF_Q_TIME_INDICATOR));
        expect(one(MQCMD_INQUIRE_Q_STATUS, MQCA_Q_NAME, "Q1", MQIACF_Q_STATUS_TYPE, MQIACF_Q_HANDLE),
               MQIACF_OPEN_INPUT_TYPE, MQQSO_SHARED, MQCACH_CHANNEL_NAME, Broker.CHANNEL);

        manager.commit();
        expect(one(MQCMD_RESET_Q_STATS, MQCA_Q_NAME, "Q1"), MQIA_HIGH_Q_DEPTH, 3, MQIA_MSG_ENQ_COUNT, 3, MQIA_MSG_DEQ_COUNT, 2);
        expect(one(MQCMD_RESET_Q_STATS, MQCA_Q_NAME, "Q1"), MQIA_HIGH_Q_DEPTH, 1, MQIA_MSG_ENQ_COUNT, 0, MQIA_MSG_DEQ_COUNT, 0);
        one(MQCMD_MOVE_Q, MQCACF_FROM_Q_NAME, "Q1", MQCACF_TO_Q_NAME, "Q2");
        expect(one(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "Q2"), MQIA_CURRENT_Q_DEPTH, 1);
        one(MQCMD_CLEAR_Q, MQCA_Q_NAME, "Q2");
        expect(one(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "Q2"), MQIA_CURRENT_Q_DEPTH, 0);
    }

    @Test
    void channelsListenersAndConnectionsHaveAStatus() throws Exception {
        expect(one(MQCMD_INQUIRE_CHANNEL, MQCACH_CHANNEL_NAME, Broker.CHANNEL, MQIACF_CHANNEL_ATTRS, ALL),
               MQIACH_MAX_INSTANCES, 999999999, MQIACH_MAX_INSTS_PER_CLIENT, 999999999);
        expect(one(MQCMD_INQUIRE_CHANNEL, MQCACH_CHANNEL_NAME, "SYSTEM.DEF.RECEIVER"), MQIACH_MR_COUNT, 10);
        opened.put(message("x".repeat(50_000)));
        PCFMessage running = one(MQCMD_INQUIRE_CHANNEL_STATUS, MQCACH_CHANNEL_NAME, "J*", MQIACH_CHANNEL_INSTANCE_TYPE,
                                 MQOT_CURRENT_CHANNEL, MQIACH_CHANNEL_INSTANCE_ATTRS, ALL);
        expect(running, MQIACH_CHANNEL_STATUS, MQCHS_RUNNING, MQIACH_CHANNEL_TYPE, MQCHT_SVRCONN, MQCACH_CONNECTION_NAME, null,
               MQIACH_CURRENT_SHARING_CONVS, 1, MQIACH_MAX_SHARING_CONVS, 10, MQCACH_CHANNEL_START_DATE, null,
               MQCACH_CHANNEL_START_TIME, null, MQCACH_MCA_JOB_NAME, null);
        assertTrue(running.getIntParameterValue(MQIACH_BYTES_RCVD) > 50_000);
        for (int counter : new int[] {MQIACH_MSGS, MQIACH_BYTES_SENT, MQIACH_BUFFERS_RCVD, MQIACH_BUFFERS_SENT}) {
            assertTrue(running.getIntParameterValue(counter) > 5);
        }
        expectFailure(MQRCCF_CHL_STATUS_NOT_FOUND, MQCMD_INQUIRE_CHANNEL_STATUS, MQCACH_CHANNEL_NAME, "SYSTEM.DEF.SENDER");
        one(MQCMD_STOP_CHANNEL, MQCACH_CHANNEL_NAME, "SYSTEM.DEF.RECEIVER");
        expect(one(MQCMD_INQUIRE_CHANNEL_STATUS, MQCACH_CHANNEL_NAME, "SYSTEM.DEF.RECEIVER"), MQIACH_CHANNEL_STATUS, MQCHS_STOPPED);
        one(MQCMD_START_CHANNEL, MQCACH_CHANNEL_NAME, "SYSTEM.DEF.RECEIVER");
        one(MQCMD_RESET_CHANNEL, MQCACH_CHANNEL_NAME, "SYSTEM.DEF.RECEIVER", MQIACH_MSG_SEQUENCE_NUMBER, 5);

        int port;
        try (ServerSocket free = new ServerSocket(0)) {
            port = free.getLocalPort();
        }
        one(MQCMD_CREATE_LISTENER, MQCACH_LISTENER_NAME, "L", MQIACH_XMIT_PROTOCOL_TYPE, MQXPT_TCP, MQIACH_PORT, port);
        one(MQCMD_START_CHANNEL_LISTENER, MQCACH_LISTENER_NAME, "L");
        expect(one(MQCMD_INQUIRE_LISTENER_STATUS, MQCACH_LISTENER_NAME, "*", MQIACF_LISTENER_STATUS_ATTRS, ALL),
               MQIACH_LISTENER_STATUS, MQSVC_STATUS_RUNNING, MQIACH_PORT, port);
        one(MQCMD_STOP_CHANNEL_LISTENER, MQCACH_LISTENER_NAME, "L");
        expectFailure(MQRCCF_LSTR_STATUS_NOT_FOUND, MQCMD_INQUIRE_LISTENER_STATUS, MQCACH_LISTENER_NAME, "L");

        PCFMessage connection = one(MQCMD_INQUIRE_CONNECTION, MQBACF_GENERIC_CONNECTION_ID, new byte[0]);
        byte[] id = connection.getBytesParameterValue(MQBACF_CONNECTION_ID);
        assertEquals(24, id.length);
        PCFMessage handles = command(MQCMD_INQUIRE_CONNECTION, MQBACF_CONNECTION_ID, id, MQIACF_CONN_INFO_TYPE, MQIACF_CONN_INFO_HANDLE);
        handles.addFilterParameter(MQCACF_OBJECT_NAME, MQCFOP_EQUAL, "Q1");
        assertEquals(ANY_USE, agent.send(handles)[0].getIntParameterValue(MQIACF_OPEN_OPTIONS) & ANY_USE);
    }

    @Test
    void topicsAndSubscriptionsHaveAStatus() throws Exception {
        one(MQCMD_CREATE_SUBSCRIPTION, MQCACF_SUB_NAME, "Ann's", MQCA_TOPIC_STRING, "t", MQCACF_DESTINATION, "Q1");
        manager.accessTopic("t", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT).put(message("x"), putting(MQPMO_RETAIN));
        expect(one(MQCMD_INQUIRE_TOPIC_STATUS, MQCA_TOPIC_STRING, "t"), MQIA_PUB_COUNT, 1, MQIA_SUB_COUNT, 1,
               MQIACF_RETAINED_PUBLICATION, MQQSO_YES);
        expect(one(MQCMD_INQUIRE_TOPIC_STATUS, MQCA_TOPIC_STRING, "t", MQIACF_TOPIC_STATUS_TYPE, MQIACF_TOPIC_PUB), MQIACF_PUBLISH_COUNT, 1);
        expect(one(MQCMD_INQUIRE_TOPIC_STATUS, MQCA_TOPIC_STRING, "t", MQIACF_TOPIC_STATUS_TYPE, MQIACF_TOPIC_SUB), MQIACF_MESSAGE_COUNT, 1);
        expect(one(MQCMD_INQUIRE_SUB_STATUS, MQCACF_SUB_NAME, "A*"), MQIACF_MESSAGE_COUNT, 1, MQIACF_SUB_TYPE, MQSUBTYPE_ADMIN);
        one(MQCMD_CLEAR_TOPIC_STRING, MQCA_TOPIC_STRING, "t", MQIACF_CLEAR_TYPE, MQCLRT_RETAINED);
        expect(one(MQCMD_INQUIRE_TOPIC_STATUS, MQCA_TOPIC_STRING, "t"), MQIACF_RETAINED_PUBLICATION, MQQSO_NO);
        byte[] id = one(MQCMD_INQUIRE_SUBSCRIPTION, MQCACF_SUB_NAME, "Ann's").getBytesParameterValue(MQBACF_SUB_ID);
        one(MQCMD_DELETE_SUBSCRIPTION, MQBACF_SUB_ID, id);
        expectFailure(MQRC_NO_SUBSCRIPTION, MQCMD_INQUIRE_SUBSCRIPTION, MQCACF_SUB_NAME, "Ann's");
    }

    @Test
    void whatIsNotThereFailsAsToolsExpect() throws Exception {
        expectFailure(MQRCCF_SERV_STATUS_NOT_FOUND, MQCMD_INQUIRE_SERVICE_STATUS, MQCA_SERVICE_NAME, "*");
        expectFailure(MQRC_UNKNOWN_OBJECT_NAME, MQCMD_INQUIRE_CLUSTER_Q_MGR, MQCA_CLUSTER_Q_MGR_NAME, "*");
        expectFailure(MQRCCF_CFH_COMMAND_ERROR, MQCMD_INQUIRE_USAGE);
        expectFailure(MQRC_UNKNOWN_OBJECT_NAME, MQCMD_INQUIRE_Q, MQCA_Q_NAME, "MISSING");
    }

    @Test
    void objectsAreCreatedCopiedChangedAndDeleted() throws Exception {
        Object[] local = {MQCA_Q_NAME, "new.queue", MQIA_Q_TYPE, MQQT_LOCAL, MQCA_Q_DESC, "it's') MAXDEPTH(1", MQIA_MAX_Q_DEPTH, 7};
        one(MQCMD_CREATE_Q, local);
        expectFailure(MQRCCF_OBJECT_ALREADY_EXISTS, MQCMD_CREATE_Q, local);
        one(MQCMD_COPY_Q, MQCACF_FROM_Q_NAME, "new.queue", MQCACF_TO_Q_NAME, "Q2", MQIA_Q_TYPE, MQQT_LOCAL, MQIACF_REPLACE, MQRP_YES);
        expect(one(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "Q2"), MQCA_Q_DESC, "it's') MAXDEPTH(1", MQIA_MAX_Q_DEPTH, 7);
        expectFailure(MQRCCF_OBJECT_WRONG_TYPE, MQCMD_CHANGE_Q, MQCA_Q_NAME, "Q2", MQIA_Q_TYPE, MQQT_ALIAS);
        expectFailure(MQRCCF_OBJECT_OPEN, MQCMD_DELETE_Q, MQCA_Q_NAME, "Q1");
        manager.put("Q2", message("x"));
        expectFailure(MQRC_Q_NOT_EMPTY, MQCMD_DELETE_Q, MQCA_Q_NAME, "Q2");
        one(MQCMD_DELETE_Q, MQCA_Q_NAME, "Q2", MQIACF_PURGE, MQPO_YES);
        expectFailure(MQRC_UNKNOWN_OBJECT_NAME, MQCMD_DELETE_Q, MQCA_Q_NAME, "Q2");
    }

    @Test
    void aFilterChoosesObjects() throws Exception {
        run("ALTER QLOCAL(Q2) DESCR('Orders of today') PUT(DISABLED)");
        opened.put(message("x"));
        Map<String, Consumer<PCFMessage>> filters = Map.of(
            "Q1 by depth", each -> each.addFilterParameter(MQIA_CURRENT_Q_DEPTH, MQCFOP_GREATER, 0),
            "Q2 by keyword", each -> each.addFilterParameter(MQIA_INHIBIT_PUT, MQCFOP_EQUAL, MQQA_PUT_INHIBITED),
            "Q2 by text", each -> each.addFilterParameter(MQCA_Q_DESC, MQCFOP_LIKE, "Orders*"));
        for (var filter : filters.entrySet()) {
            PCFMessage inquiry = command(MQCMD_INQUIRE_Q, MQCA_Q_NAME, "Q*");
            filter.getValue().accept(inquiry);
            PCFMessage[] found = agent.send(inquiry);
            assertEquals(1, found.length, filter.getKey());
            expect(found[0], MQCA_Q_NAME, filter.getKey().substring(0, 2), MQIA_MAX_Q_DEPTH, 5000);
        }
    }

    @Test
    void authorityIsThatOfMqsc() throws Exception {
        one(MQCMD_SET_AUTH_REC, MQCACF_AUTH_PROFILE_NAME, "Q1", MQIACF_OBJECT_TYPE, MQOT_Q, MQIACF_AUTH_ADD_AUTHS,
            new int[] {MQAUTH_DISPLAY, MQAUTH_SET}, MQCACF_PRINCIPAL_ENTITY_NAMES, new String[] {"viewer"});
        PCFMessage record = one(MQCMD_INQUIRE_AUTH_RECS, MQIACF_AUTH_OPTIONS, MQAUTHOPT_NAME_EXPLICIT | MQAUTHOPT_ENTITY_EXPLICIT,
                                MQCACF_AUTH_PROFILE_NAME, "Q1", MQIACF_OBJECT_TYPE, MQOT_Q);
        expect(record, MQCACF_ENTITY_NAME, "viewer");
        assertArrayEquals(new int[] {MQAUTH_DISPLAY, MQAUTH_SET}, record.getIntListParameterValue(MQIACF_AUTHORIZATION_LIST));
        run("""
            DEFINE CHANNEL(VIEW) CHLTYPE(SVRCONN) MCAUSER('viewer')
            SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('viewer') AUTHADD(CONNECT,INQ,DSP)
            SET AUTHREC PROFILE(SYSTEM.ADMIN.COMMAND.QUEUE) OBJTYPE(QUEUE) PRINCIPAL('viewer') AUTHADD(PUT,INQ)
            SET AUTHREC PROFILE(SYSTEM.DEFAULT.MODEL.QUEUE) OBJTYPE(QUEUE) PRINCIPAL('viewer') AUTHADD(GET,INQ)
            """);
        MQQueueManager viewer = new MQQueueManager(Broker.NAME, new Hashtable<>(Map.of(
            HOST_NAME_PROPERTY, Broker.HOST, PORT_PROPERTY, broker.port(), CHANNEL_PROPERTY, "VIEW")));
        closeLater(viewer::disconnect);
        agent = new PCFMessageAgent(viewer);
        assertEquals(List.of("Q1"), texts(one(MQCMD_INQUIRE_Q_NAMES, MQCA_Q_NAME, "Q*"), MQCACF_Q_NAMES));
        expectFailure(MQRC_NOT_AUTHORIZED, MQCMD_INQUIRE_Q, MQCA_Q_NAME, "Q2");
        expectFailure(MQRC_NOT_AUTHORIZED, MQCMD_CLEAR_Q, MQCA_Q_NAME, "Q1");
        expectFailure(MQRC_NOT_AUTHORIZED, MQCMD_RESET_Q_STATS, MQCA_Q_NAME, "Q1");
        expectFailure(MQRC_NOT_AUTHORIZED, MQCMD_CHANGE_Q, MQCA_Q_NAME, "Q1", MQIA_Q_TYPE, MQQT_LOCAL, MQIA_MAX_Q_DEPTH, 1);

        MQQueue settable = viewer.accessQueue("Q1", MQOO_SET);
        settable.setInhibitGet(MQQA_GET_INHIBITED);
        expectReason(MQRC_NOT_AUTHORIZED, () -> settable.set(new int[] {MQIA_MAX_Q_DEPTH}, new int[] {1}, new byte[0]));
        expectReason(MQRC_INHIBIT_VALUE_ERROR, () -> settable.setInhibitPut(7));
    }

    @Test
    void aWrongCommandGetsItsReasonAndChangesNothing() throws Exception {
        String before = run("DUMP QMGR");
        expectFailure(MQRCCF_CFH_COMMAND_ERROR, 9999);
        expectFailure(MQRCCF_PARM_COUNT_TOO_SMALL, MQCMD_INQUIRE_Q);
        expectFailure(MQRCCF_PARM_COUNT_TOO_SMALL, MQCMD_CREATE_Q, MQCA_Q_NAME, "X");
        expectFailure(MQRC_SELECTOR_ERROR, MQCMD_INQUIRE_Q, MQCA_Q_NAME, "Q1", MQIACF_Q_ATTRS, new int[] {-5});
        expectFailure(MQRCCF_CFIN_PARM_ID_ERROR, MQCMD_CHANGE_Q_MGR, MQCA_Q_MGR_DESC, "x", MQIA_MAX_Q_DEPTH, 1);
        expectFailure(MQRCCF_CFIN_PARM_ID_ERROR, MQCMD_CHANGE_Q_MGR, MQIA_COMMAND_LEVEL, 1);
        expectFailure(MQRCCF_CFST_PARM_ID_ERROR, MQCMD_CHANGE_Q_MGR, MQIA_MAX_HANDLES, "text");
        expectFailure(MQRCCF_CFST_DUPLICATE_PARM, MQCMD_CHANGE_Q_MGR, MQCA_Q_MGR_DESC, "x", MQCA_Q_MGR_DESC, "y");
        expectFailure(MQRCCF_CFST_STRING_LENGTH_ERR, MQCMD_CHANGE_Q_MGR, MQCA_Q_MGR_DESC, "x".repeat(65));
        expectFailure(MQRCCF_ATTR_VALUE_ERROR, MQCMD_CHANGE_Q_MGR, MQCA_Q_MGR_DESC, "x", MQIA_PUBSUB_MODE, 77);

        // Each changes one word of a command that would set the description: the word's place, its value, the reason.
        int[][] faults = {{0, 2, MQRCCF_CFH_TYPE_ERROR}, {1, 40, MQRCCF_CFH_LENGTH_ERROR}, {2, 9, MQRCCF_CFH_VERSION_ERROR},
                          {4, 2, MQRCCF_CFH_MSG_SEQ_NUMBER_ERR}, {5, 0, MQRCCF_CFH_CONTROL_ERROR},
                          {8, -1, MQRCCF_CFH_PARM_COUNT_ERROR}, {8, Integer.MAX_VALUE, MQRCCF_MSG_LENGTH_ERROR},
                          {9, 99, MQRCCF_STRUCTURE_TYPE_ERROR}, {10, 4000, MQRCCF_CFST_LENGTH_ERROR},
                          {12, 64000, MQRCCF_CCSID_ERROR}, {13, 4000, MQRCCF_CFST_STRING_LENGTH_ERR}};
        MQQueue commands = manager.accessQueue("SYSTEM.ADMIN.COMMAND.QUEUE", MQOO_OUTPUT);
        for (int[] fault : faults) {
            int[] words = {MQCFT_COMMAND, 36, 1, MQCMD_CHANGE_Q_MGR, 1, 1, 0, 0, 1, MQCFT_STRING, 24, MQCA_Q_MGR_DESC, 0, 4, 0x61626364};
            words[fault[0]] = fault[1];
            MQMessage request = new MQMessage();
            request.format = MQFMT_ADMIN;
            request.replyToQueueName = "Q1";
            for (int word : words) {
                request.writeInt(word);
            }
            commands.put(request);
            assertEquals(fault[2], new PCFMessage(fetch(opened, MQGMO_WAIT)).getReason());
            PCFMessage last = new PCFMessage(fetch(opened, MQGMO_WAIT));
            assertEquals(List.of(MQRCCF_COMMAND_FAILED, MQCFC_LAST), List.of(last.getReason(), last.getControl()));
        }
        assertEquals(before, run("DUMP QMGR"));
    }
}
