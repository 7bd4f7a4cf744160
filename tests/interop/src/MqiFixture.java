import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.MQDestination;
import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import java.util.ArrayList;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;

/** For tests with the classes for Java. `opened` is Q1. */
abstract class MqiFixture extends Fixture {
    static final int ANY_USE = MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_BROWSE | MQOO_INQUIRE;

    MQQueueManager manager;
    MQQueue opened;

    @BeforeEach
    void open() throws Exception {
        manager = newManager();
        opened = manager.accessQueue("Q1", ANY_USE);
    }

    MQQueueManager newManager() throws Exception {
        MQQueueManager connected = new MQQueueManager(Broker.NAME, new Hashtable<>(Map.of(
            HOST_NAME_PROPERTY, Broker.HOST, PORT_PROPERTY, broker.port(), CHANNEL_PROPERTY, Broker.CHANNEL)));
        closeLater(() -> {
            if (connected.isConnected()) {
                connected.disconnect();
            }
        });
        return connected;
    }

    /** Disconnects, kills the queue manager, starts it again and opens Q1. */
    void crashAndReopen() throws Exception {
        manager.disconnect();
        broker.crashAndRestart();
        open();
    }

    MQQueue open(String name) throws Exception {
        return manager.accessQueue(name, ANY_USE);
    }

    /** Runs MQSC that must succeed. */
    String run(String commands) throws Exception {
        String report = broker.mqsc(commands);
        assertTrue(report.contains("No commands have a syntax error") && report.contains("All valid"), report);
        return report;
    }

    static MQMessage message(String text) throws Exception {
        MQMessage message = new MQMessage();
        message.format = MQFMT_STRING;
        message.characterSet = 1208;
        message.writeString(text);
        return message;
    }

    static MQGetMessageOptions getting(int options) {
        MQGetMessageOptions result = new MQGetMessageOptions();
        result.options = options;
        result.waitInterval = PATIENCE;
        return result;
    }

    static MQPutMessageOptions putting(int options) {
        MQPutMessageOptions result = new MQPutMessageOptions();
        result.options = options;
        return result;
    }

    static MQMessage fetch(MQDestination from, int options) throws Exception {
        MQMessage message = new MQMessage();
        from.get(message, getting(options));
        return message;
    }

    static String textOf(MQMessage message) throws Exception {
        message.seek(0);
        return message.readStringOfByteLength(message.getDataLength());
    }

    static String get(MQDestination from, int options) throws Exception {
        return textOf(fetch(from, options));
    }

    /** All that gets with these options give now. */
    static List<String> getAll(MQDestination from, int options) throws Exception {
        List<String> texts = new ArrayList<>();
        try {
            while (true) {
                texts.add(get(from, options));
            }
        } catch (MQException failure) {
            assertEquals(MQRC_NO_MSG_AVAILABLE, failure.getReason());
            return texts;
        }
    }

    static void expectNone(MQDestination from, int options) {
        expectReason(MQRC_NO_MSG_AVAILABLE, () -> fetch(from, options));
    }
}
