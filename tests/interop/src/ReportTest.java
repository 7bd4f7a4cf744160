import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQMessage;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQTopic;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Reports of arrival, delivery, expiry and exception. Q2 takes them. */
class ReportTest extends MqiFixture {
    private static MQMessage asking(int report, String text) throws Exception {
        MQMessage message = message(text);
        message.report = report;
        message.replyToQueueName = "Q2";
        message.persistence = MQPER_PERSISTENT;
        return message;
    }

    @Test
    void anArrivalIsReportedWithTheCommitOfItsPut() throws Exception {
        MQQueue reports = newManager().accessQueue("Q2", ANY_USE);
        opened.put(asking(MQRO_COA, "rolled back"), putting(MQPMO_SYNCPOINT));
        manager.backout();
        MQMessage sent = asking(MQRO_COA, "kept");
        sent.priority = 6;
        opened.put(sent, putting(MQPMO_SYNCPOINT));
        expectNone(reports, MQGMO_NO_WAIT);
        manager.commit();

        MQMessage report = fetch(reports, MQGMO_NO_WAIT);
        assertEquals(List.of(MQMT_REPORT, MQFB_COA, MQRO_NONE, 6, MQPER_PERSISTENT, MQAT_QMGR, 0, 4),
                     List.of(report.messageType, report.feedback, report.report, report.priority, report.persistence,
                             report.putApplicationType, report.getMessageLength(), report.originalLength));
        assertArrayEquals(sent.messageId, report.correlationId);
        assertEquals("", report.replyToQueueName.trim());
        expectNone(reports, MQGMO_NO_WAIT);
    }

    @Test
    void aDeliveryIsReportedWithTheCommitOfItsGetAlsoAfterACrash() throws Exception {
        opened.put(asking(MQRO_COD_WITH_FULL_DATA, "first"));
        opened.put(asking(MQRO_COD_WITH_FULL_DATA, "second"));
        crashAndReopen();
        MQQueue reports = newManager().accessQueue("Q2", ANY_USE);
        assertEquals("first", get(opened, MQGMO_BROWSE_FIRST));
        get(opened, MQGMO_SYNCPOINT);
        manager.backout();
        get(opened, MQGMO_SYNCPOINT);
        expectNone(reports, MQGMO_NO_WAIT);
        manager.commit();
        get(opened, MQGMO_NO_SYNCPOINT);
        assertEquals(MQFB_COD, fetch(reports, MQGMO_BROWSE_FIRST).feedback);
        assertEquals(List.of("first", "second"), getAll(reports, MQGMO_NO_WAIT));
    }

    @Test
    void anExpiryIsReportedWithoutAReader() throws Exception {
        MQMessage sent = asking(MQRO_EXPIRATION_WITH_DATA | MQRO_PASS_MSG_ID | MQRO_PASS_CORREL_ID, "x".repeat(300));
        sent.correlationId = "order 7".getBytes();
        sent.expiry = 1;
        opened.put(sent);
        MQMessage report = fetch(open("Q2"), MQGMO_WAIT);
        assertEquals(List.of(MQFB_EXPIRATION, MQEI_UNLIMITED, 300), List.of(report.feedback, report.expiry, report.originalLength));
        assertEquals("x".repeat(100), textOf(report));
        assertArrayEquals(sent.messageId, report.messageId);
        assertEquals("order 7", new String(report.correlationId).trim());
    }

    @Test
    void aReportNeedsAReplyQueueAndOtherwiseBecomesADeadLetter() throws Exception {
        MQMessage sent = asking(MQRO_COA, "x");
        sent.replyToQueueName = "";
        expectReason(MQRC_MISSING_REPLY_TO_Q, () -> opened.put(sent));
        sent.replyToQueueName = "MISSING";
        opened.put(sent);
        MQQueue lastResort = open("SYSTEM.DEAD.LETTER.QUEUE");
        assertEquals(MQFMT_DEAD_LETTER_HEADER, fetch(lastResort, MQGMO_NO_WAIT).format);
        await(() -> broker.log().contains("a report message goes to the dead-letter queue"));

        sent.persistence = MQPER_NOT_PERSISTENT;
        opened.put(sent);
        await(() -> broker.log().contains("a report message is dropped"));
        run("ALTER QMGR DEADQ(Q2)");
        opened.put(sent);
        MQQueue named = open("Q2");
        assertEquals(MQFMT_DEAD_LETTER_HEADER, fetch(named, MQGMO_NO_WAIT).format);

        sent.persistence = MQPER_PERSISTENT;
        opened.put(sent);
        assertEquals(List.of(1, 0), List.of(named.getCurrentDepth(), lastResort.getCurrentDepth()));
        run("ALTER QLOCAL(Q2) MAXDEPTH(1)");
        opened.put(sent);
        assertEquals(List.of(1, 1), List.of(named.getCurrentDepth(), lastResort.getCurrentDepth()));
        assertEquals(5, opened.getCurrentDepth());
    }

    @Test
    void eachCopyOfAPublicationIsReported() throws Exception {
        run("DEFINE SUB(A) TOPICSTR('t') DEST(Q1)\nDEFINE SUB(B) TOPICSTR('t') DEST(Q1)");
        MQTopic published = manager.accessTopic("t", "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT);
        published.put(asking(MQRO_COA | MQRO_COD, "x"));
        assertEquals(2, open("Q2").getCurrentDepth());
        assertEquals(List.of("x", "x"), getAll(opened, MQGMO_NO_WAIT));
        assertEquals(4, open("Q2").getCurrentDepth());
    }

    @Test
    void messagesOnDiskWakeAndReportTheirExpiry() throws Exception {
        try (var context = factory.createContext()) {
            var producer = context.createProducer().setJMSReplyTo(context.createQueue("Q2"));
            producer.setProperty("JMS_IBM_Report_Expiration", MQRO_EXPIRATION_WITH_DATA);
            producer.setTimeToLive(2000).send(queue, "a").send(queue, "b");
            producer.setTimeToLive(0).setDeliveryDelay(2000).send(queue, "delayed");
        }
        crashAndReopen();
        MQQueue reports = open("Q2");
        assertEquals(List.of("a", "b"), List.of(get(reports, MQGMO_WAIT), get(reports, MQGMO_WAIT)));
        assertEquals("delayed", get(opened, MQGMO_WAIT));
    }

    @Test
    void jmsAsksWithItsProperties() throws Exception {
        Session session = session();
        Message sent = session.createTextMessage("x");
        sent.setJMSReplyTo(session.createQueue("Q2"));
        sent.setIntProperty("JMS_IBM_Report_COA", MQRO_COA);
        sent.setIntProperty("JMS_IBM_Report_COD", MQRO_COD_WITH_FULL_DATA);
        session.createProducer(queue).send(sent);
        next(session.createConsumer(queue));
        var reports = session.createConsumer(sent.getJMSReplyTo());
        assertEquals(sent.getJMSMessageID(), next(reports).getJMSCorrelationID());
        Message delivery = next(reports);
        assertEquals(MQFB_COD, delivery.getIntProperty("JMS_IBM_Feedback"));
        assertEquals("x", text(delivery));
    }

    @Test
    void anotherQueueManagerReportsArrivalAndException() throws Exception {
        String link = """
            DEFINE QLOCAL(%2$s) USAGE(XMITQ)
            DEFINE CHANNEL(TO.%1$s) CHLTYPE(RCVR)
            DEFINE CHANNEL(TO.%2$s) CHLTYPE(SDR) XMITQ(%2$s) CONNAME('127.0.0.1(%3$d)')
            START CHANNEL(TO.%2$s)
            """;
        String objects = link.formatted("QM2", "QM1", broker.port()) + "DEFINE QLOCAL(THERE)\nALTER QMGR DEADQ(THERE)\n";
        Broker other = closeLater(new Broker("QM2", folder.resolve("other"), objects, Map.of()));
        run(link.formatted("QM1", "QM2", other.port()));
        MQQueue reports = open("Q2");

        manager.put("THERE", "QM2", asking(MQRO_COA | MQRO_EXCEPTION, "x"));
        MQMessage arrival = fetch(reports, MQGMO_WAIT);
        assertEquals(List.of(MQFB_COA, "QM2"), List.of(arrival.feedback, arrival.replyToQueueManagerName.trim()));
        for (int fate : new int[] {MQRO_DISCARD_MSG, MQRO_DEAD_LETTER_Q}) {
            manager.put("MISSING", "QM2", asking(MQRO_COA | MQRO_EXCEPTION_WITH_FULL_DATA | fate, "lost"));
            MQMessage exception = fetch(reports, MQGMO_WAIT);
            assertEquals(List.of(MQRC_UNKNOWN_OBJECT_NAME, "lost"), List.of(exception.feedback, textOf(exception)));
        }
        assertTrue(other.mqsc("DISPLAY QLOCAL(THERE) CURDEPTH").contains("CURDEPTH(2)"));
    }
}
