import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQException;
import com.ibm.mq.MQMessage;
import com.ibm.mq.headers.MQDLH;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.jakarta.jms.MQDestination;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.Session;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** MQGMO_CONVERT. */
class ConversionTest extends MqiFixture {
    private void put(String format, int ccsid, byte[] data) throws Exception {
        MQMessage message = new MQMessage();
        message.format = format;
        message.characterSet = ccsid;
        message.write(data);
        opened.put(message);
    }

    /** The reason code, the character set and the data in hexadecimal. */
    private String convert(int ccsid) throws Exception {
        MQMessage message = new MQMessage();
        message.characterSet = ccsid;
        int reason = MQRC_NONE;
        try {
            opened.get(message, getting(MQGMO_CONVERT));
        } catch (MQException warning) {
            assertEquals(MQCC_WARNING, warning.getCompCode());
            reason = warning.getReason();
        }
        byte[] data = new byte[message.getDataLength()];
        message.readFully(data);
        return reason + " " + message.characterSet + " " + HexFormat.of().formatHex(data);
    }

    @Test
    void textComesInTheCharacterSetThatIsAskedFor() throws Exception {
        put(MQFMT_STRING, 500, "hé".getBytes("IBM500"));
        assertEquals("0 1208 68c3a9", convert(1208));
        put(MQFMT_STRING, 1208, "hé".getBytes("UTF-8"));
        assertEquals("0 500 8851", convert(500));
        put(MQFMT_STRING, 819, "hé".getBytes("ISO-8859-1"));
        assertEquals("0 1200 006800e9", convert(1200));
        put(MQFMT_STRING, 819, "é".repeat(3_000_000).getBytes("ISO-8859-1"));
        assertEquals("0 500 " + "51".repeat(3_000_000), convert(500));
        put(MQFMT_STRING, 819, "é".repeat(4000).getBytes("ISO-8859-1"));
        assertEquals("0 1208 " + "c3a9".repeat(4000), convert(1208));
    }

    @Test
    void whatCannotBeConvertedComesAsItIsWithAWarning() throws Exception {
        put(MQFMT_NONE, 500, new byte[] {1});
        assertEquals(MQRC_FORMAT_ERROR + " 500 01", convert(1208));
        put(MQFMT_STRING, 1208, "€".getBytes("UTF-8"));
        assertEquals(MQRC_NOT_CONVERTED + " 1208 e282ac", convert(819));
        put(MQFMT_STRING, 1208, new byte[] {0x41});
        assertEquals(MQRC_TARGET_CCSID_ERROR + " 1208 41", convert(64000));
        put(MQFMT_NONE, 1208, new byte[] {1});
        assertEquals("0 1208 01", convert(1208));
        assertEquals(0, opened.getCurrentDepth());
    }

    @Test
    void headersAreConvertedWithTheirText() throws Exception {
        MQMessage letter = new MQMessage();
        letter.format = MQFMT_DEAD_LETTER_HEADER;
        letter.characterSet = 819;
        letter.encoding = MQENC_REVERSED;
        MQDLH header = new MQDLH();
        header.setReason(MQRC_Q_FULL);
        header.setFormat(MQFMT_STRING);
        header.setCodedCharSetId(500);
        header.setEncoding(MQENC_REVERSED);
        header.write(letter);
        letter.write("hé".getBytes("IBM500"));
        opened.put(letter);

        MQMessage got = new MQMessage();
        got.characterSet = 1208;
        opened.get(got, getting(MQGMO_CONVERT));
        assertEquals(MQENC_NATIVE, got.encoding);
        MQDLH converted = new MQDLH(got);
        assertEquals(List.of(MQRC_Q_FULL, 1208), List.of(converted.getReason(), converted.getCodedCharSetId()));
        assertEquals("hé", got.readStringOfByteLength(got.getDataLength()));
    }

    @Test
    void pcfChangesItsByteOrder() throws Exception {
        PCFMessage command = new PCFMessage(13);
        command.addParameter(MQIA_MAX_Q_DEPTH, 77);
        command.addParameter(MQCA_Q_NAME, "ORDERS");
        MQMessage sent = new MQMessage();
        sent.format = MQFMT_PCF;
        sent.encoding = MQENC_REVERSED;
        sent.characterSet = 500;
        command.write(sent);
        opened.put(sent);
        MQMessage got = new MQMessage();
        got.characterSet = 1208;
        opened.get(got, getting(MQGMO_CONVERT));
        assertEquals(List.of(MQENC_NATIVE, 1208), List.of(got.encoding, got.characterSet));
        PCFMessage converted = new PCFMessage(got);
        assertEquals(77, converted.getIntParameterValue(MQIA_MAX_Q_DEPTH));
        assertEquals("ORDERS", converted.getStringParameterValue(MQCA_Q_NAME));
    }

    @Test
    void jmsCanLeaveItToTheQueueManager() throws Exception {
        Session session = session();
        MQDestination ebcdic = (MQDestination) session.createQueue("Q1");
        ebcdic.setCCSID(500);
        var sent = session.createTextMessage("hé");
        sent.setStringProperty("place", "Zürich");
        session.createProducer(ebcdic).send(sent);
        queue.setReceiveConversion(WMQConstants.WMQ_RECEIVE_CONVERSION_QMGR);
        var got = next(session.createConsumer(queue));
        assertEquals(List.of("hé", "Zürich", "UTF-8"),
                     List.of(text(got), got.getStringProperty("place"), got.getStringProperty("JMS_IBM_Character_Set")));
    }
}
