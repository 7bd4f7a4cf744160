import static com.ibm.mq.constants.CMQC.*;
import static com.ibm.mq.constants.CMQCFC.*;
import static com.ibm.mq.constants.CMQXC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.headers.pcf.MQCFGR;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFParameter;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Event messages and the activity trace, as IBM's classes read them. */
class EventTest extends PcfFixture {
    private PCFMessage nextEvent(String queue) throws Exception {
        return new PCFMessage(fetch(open("SYSTEM.ADMIN." + queue + ".EVENT"), MQGMO_WAIT));
    }

    private static PCFMessage membersOf(PCFParameter group) {
        PCFMessage members = new PCFMessage(0);
        for (Object each : Collections.list(((MQCFGR) group).getParameters())) {
            members.addParameter((PCFParameter) each);
        }
        return members;
    }

    @Test
    void aChangeIsToldBeforeAndAfter() throws Exception {
        run("ALTER QMGR CONFIGEV(ENABLED)");
        MQQueue events = open("SYSTEM.ADMIN.CONFIG.EVENT");
        assertEquals(MQRC_CONFIG_CHANGE_OBJECT, nextEvent("CONFIG").getReason());
        nextEvent("CONFIG");
        one(MQCMD_CREATE_Q, MQCA_Q_NAME, "NEW", MQIA_Q_TYPE, MQQT_LOCAL);
        PCFMessage created = nextEvent("CONFIG");
        assertEquals(List.of(MQCMD_CONFIG_EVENT, MQRC_CONFIG_CREATE_OBJECT), List.of(created.getCommand(), created.getReason()));
        expect(created, MQCACF_EVENT_USER_ID, null, MQIACF_EVENT_ORIGIN, MQEVO_MSG, MQCACF_EVENT_Q_MGR, Broker.NAME,
               MQBACF_EVENT_ACCOUNTING_TOKEN, null, MQCACF_EVENT_APPL_NAME, null, MQIACF_OBJECT_TYPE, MQOT_Q, MQCA_Q_NAME, "NEW",
               MQIA_Q_TYPE, MQQT_LOCAL, MQIA_MAX_Q_DEPTH, 5000);

        MQQueue settable = manager.accessQueue("NEW", MQOO_SET);
        settable.setInhibitPut(MQQA_PUT_INHIBITED);
        settable.close();
        MQMessage first = fetch(events, MQGMO_WAIT), second = fetch(events, MQGMO_WAIT);
        assertArrayEquals(first.correlationId, second.correlationId);
        PCFMessage before = new PCFMessage(first), after = new PCFMessage(second);
        assertEquals(List.of(1, MQCFC_NOT_LAST, 2, MQCFC_LAST),
                     List.of(before.getMsgSeqNumber(), before.getControl(), after.getMsgSeqNumber(), after.getControl()));
        expect(before, MQIACF_EVENT_ORIGIN, MQEVO_MQSET, MQIA_INHIBIT_PUT, MQQA_PUT_ALLOWED);
        expect(after, MQIA_INHIBIT_PUT, MQQA_PUT_INHIBITED);

        run("DELETE QLOCAL(NEW)");
        assertEquals(MQRC_CONFIG_DELETE_OBJECT, nextEvent("CONFIG").getReason());
        one(MQCMD_REFRESH_Q_MGR, MQIACF_REFRESH_TYPE, MQRT_CONFIGURATION, MQIACF_OBJECT_TYPE, MQOT_Q_MGR);
        PCFMessage refreshed = nextEvent("CONFIG");
        assertEquals(MQRC_CONFIG_REFRESH_OBJECT, refreshed.getReason());
        expect(refreshed, MQIA_MAX_HANDLES, 10000);
        expectNone(events, MQGMO_NO_WAIT);
    }

    @Test
    void aPcfCommandIsToldWithoutItsSecret() throws Exception {
        run("ALTER QMGR CMDEV(NODISPLAY)");
        expect(membersOf(nextEvent("COMMAND").getParameter(MQGACF_COMMAND_CONTEXT)), MQIACF_COMMAND, MQCMD_CHANGE_Q_MGR);
        one(MQCMD_CHANGE_Q_MGR, MQCA_Q_MGR_DESC, "new", MQCA_SSL_KEY_REPO_PASSWORD, "secret");
        PCFMessage event = nextEvent("COMMAND");
        assertEquals(MQRC_COMMAND_PCF, event.getReason());
        expect(membersOf(event.getParameter(MQGACF_COMMAND_CONTEXT)), MQCACF_EVENT_USER_ID, null, MQIACF_EVENT_ORIGIN, MQEVO_MSG,
               MQCACF_EVENT_Q_MGR, Broker.NAME, MQIACF_COMMAND, MQCMD_CHANGE_Q_MGR);
        PCFMessage data = membersOf(event.getParameter(MQGACF_COMMAND_DATA));
        expect(data, MQCA_Q_MGR_DESC, "new");
        assertEquals(1, data.getParameterCount());
    }

    @Test
    void eventsHaveTheFieldsThatAreAlwaysReturned() throws Exception {
        run("""
            ALTER QMGR LOCALEV(ENABLED) REMOTEEV(ENABLED) CHLEV(ENABLED)
            DEFINE QALIAS(DANGLING) TARGET(MISSING)
            DEFINE QREMOTE(FAR) RNAME(Q) RQMNAME(QM2) XMITQ(NO.XMITQ)
            CLEAR QLOCAL(SYSTEM.ADMIN.QMGR.EVENT)
            STOP CHANNEL(SYSTEM.DEF.RECEIVER)
            """);
        expectReason(MQRC_UNKNOWN_ALIAS_BASE_Q, () -> manager.put("DANGLING", message("x")));
        expect(nextEvent("QMGR"), MQCA_Q_MGR_NAME, Broker.NAME, MQCA_Q_NAME, "DANGLING", MQCA_BASE_OBJECT_NAME, "MISSING",
               MQIA_APPL_TYPE, null, MQCACF_APPL_NAME, null);
        expectReason(MQRC_UNKNOWN_XMIT_Q, () -> newManager().put("FAR", message("x")));
        expect(nextEvent("QMGR"), MQCA_Q_NAME, "FAR", MQCA_XMIT_Q_NAME, "NO.XMITQ");
        expect(nextEvent("CHANNEL"), MQIACF_REASON_QUALIFIER, null, MQCACH_CHANNEL_NAME, "SYSTEM.DEF.RECEIVER",
               MQIACF_ERROR_IDENTIFIER, 0, MQIACF_AUX_ERROR_DATA_INT_2, 0, MQCACF_AUX_ERROR_DATA_STR_3, "");
    }

    @Test
    void orchardMonitorShowsOneProgramsCallsByItsName() throws Exception {
        List<String> command = List.of(Child.program("orchard"), "monitor", "--server", Broker.HOST + "(" + broker.port() + ")",
                                       "--application", "pricing/eu");
        Child monitor = closeLater(new Child(command, Map.of()));
        await(() -> monitor.errorText().contains("listening"));
        opened.put(message("of another program"));
        factory.setAppName("pricing/eu");
        var session = session(jakarta.jms.Session.SESSION_TRANSACTED);
        send(session, session.createQueue("Q2"), "x");
        session.commit();
        next(session.createConsumer(session.createQueue("Q2")));
        expectReason(MQRC_UNKNOWN_OBJECT_NAME, () -> session.createConsumer(session.createQueue("MISSING")));

        for (String call : List.of("MQCONNX reason=0", "MQOPEN reason=0 .*\"Q2\"", "MQPUT reason=0 .*\"Q2\" length=", "MQCLOSE .*\"Q2\"",
                                   "MQCMIT reason=0", "MQGET reason=0 .*\"Q2\" length=", "MQOPEN reason=2085 .*MISSING")) {
            for (String line = ""; !line.matches(".* " + call + ".*");) {
                line = monitor.nextLine();
                assertTrue(line.contains("application=\"pricing/eu\""), line);
            }
        }
    }

    @Test
    void aTraceIsPcf() throws Exception {
        MQQueue traces = open("Q2");
        run("DEFINE SUB(TRACE) TOPICSTR('$SYS/MQ/INFO/QMGR/QM1/ActivityTrace/ChannelName/JAVA.SVRCONN') DEST(Q2) PSPROP(NONE)");
        opened.put(message("abc"));
        PCFMessage trace = new PCFMessage(fetch(traces, MQGMO_WAIT));
        assertEquals(List.of(MQCFT_APP_ACTIVITY, MQCMD_ACTIVITY_TRACE), List.of(trace.getType(), trace.getCommand()));
        expect(trace, MQCA_Q_MGR_NAME, Broker.NAME, MQCACH_CHANNEL_NAME, Broker.CHANNEL);
        expect(membersOf(trace.getParameter(MQGACF_ACTIVITY_TRACE)), MQIACF_OPERATION_ID, MQXF_PUT, MQCACF_OBJECT_NAME, "Q1",
               MQIACF_MSG_LENGTH, 3, MQIACF_COMP_CODE, MQCC_OK);
    }
}
