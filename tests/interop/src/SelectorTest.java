import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.mq.jakarta.jms.MQQueue;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A selector gives IBM's client and the `orchard` command the same answer. */
class SelectorTest extends Fixture {
    private static final String ZEROS = "0".repeat(44);

    /** Those selectors that do not find the one message of Q1 for both. */
    private List<String> missing(Session session, List<String> selectors) throws Exception {
        List<String> missed = new ArrayList<>();
        for (String selector : selectors) {
            try (var browser = session.createBrowser(queue, selector);
                 Child orchard = new Child(List.of(Child.program("orchard"), "browse", "Q1", "--json", "--selector",
                     selector, "--server", Broker.HOST + "(" + broker.port() + ")"), Map.of())) {
                if (!browser.getEnumeration().hasMoreElements() || orchard.finish("").size() != 1) {
                    missed.add(selector);
                }
            }
        }
        return missed;
    }

    @Test
    void anIdIsFoundInEachOfItsForms() throws Exception {
        Session session = session();
        for (String uri : List.of("queue:///Q1", "queue:///Q1?targetClient=1")) {
            for (String id : List.of("ID:4a4b", "JK")) {
                Message message = session.createMessage();
                message.setJMSCorrelationID(id);
                session.createProducer(new MQQueue(uri)).send(message);
                assertEquals(List.of(), missing(session, List.of(
                    "JMSCorrelationID='ID:4a4b'", "JMSCorrelationID='ID:4A4B" + ZEROS + "'",
                    "JMSCorrelationID = 'ID:4a4b' AND JMSPriority = 4",
                    "JMSMessageID IN ('" + message.getJMSMessageID().toUpperCase() + "')")));
                broker.mqsc("CLEAR QLOCAL(Q1)");
            }
        }
    }

    @Test
    void everyPropertyThatJavaShowsCanBeSelectedAsItIsShown() throws Exception {
        Session session = session();
        Message sent = session.createTextMessage("a");
        sent.setStringProperty("JMSXGroupID", "g");
        sent.setIntProperty("JMSXGroupSeq", 2);
        sent.setIntProperty("n", 7);
        session.createProducer(new MQQueue("queue:///Q1?CCSID=1025")).send(sent);
        Message shown = (Message) session.createBrowser(queue).getEnumeration().nextElement();
        List<String> selectors = new ArrayList<>(List.of(
            "JMSTimestamp = " + shown.getJMSTimestamp(), "JMSDestination = '" + shown.getJMSDestination() + "'",
            "usr.n = 7", "Root.MQMD.MsgId = 0x\"" + shown.getJMSMessageID().substring(3) + '"'));
        for (Object name : Collections.list(shown.getPropertyNames())) {
            if (name.equals("JMS_IBM_MsgToken")) { // Client 10 makes it from the delivery; the message has no such field.
                continue;
            }
            Object value = shown.getObjectProperty((String) name);
            selectors.add(name + " = " + (value instanceof String ? "'" + value + "'" : value));
        }
        assertEquals(List.of(), missing(session, selectors));
    }
}
