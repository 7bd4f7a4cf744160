import static org.junit.jupiter.api.Assertions.*;

import com.ibm.mq.headers.pcf.PCFException;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** For tests with IBM's PCFMessageAgent. */
abstract class PcfFixture extends MqiFixture {
    PCFMessageAgent agent;

    @BeforeEach
    void connectAgent() throws Exception {
        agent = new PCFMessageAgent(manager);
    }

    /** The parameters are ids and values in turn. */
    static PCFMessage command(int code, Object... parameters) {
        PCFMessage command = new PCFMessage(code);
        for (int at = 0; at < parameters.length; at += 2) {
            int id = (Integer) parameters[at];
            Object value = parameters[at + 1];
            if (value instanceof Integer number) {
                command.addParameter(id, number.intValue());
            } else if (value instanceof int[] numbers) {
                command.addParameter(id, numbers);
            } else if (value instanceof String[] texts) {
                command.addParameter(id, texts);
            } else if (value instanceof byte[] bytes) {
                command.addParameter(id, bytes);
            } else {
                command.addParameter(id, (String) value);
            }
        }
        return command;
    }

    PCFMessage[] send(int code, Object... parameters) throws Exception {
        return agent.send(command(code, parameters));
    }

    PCFMessage one(int code, Object... parameters) throws Exception {
        PCFMessage[] responses = send(code, parameters);
        assertEquals(1, responses.length);
        return responses[0];
    }

    void expectFailure(int reason, int code, Object... parameters) {
        assertEquals(reason, assertThrows(PCFException.class, () -> send(code, parameters)).getReason());
    }

    /** The parameters are ids and values in turn. Null stands for any value. */
    static void expect(PCFMessage response, Object... parameters) {
        for (int at = 0; at < parameters.length; at += 2) {
            Object value = response.getParameterValue((Integer) parameters[at]);
            assertNotNull(value, "parameter " + parameters[at]);
            if (parameters[at + 1] != null) {
                assertEquals(parameters[at + 1], value instanceof String text ? text.trim() : value, "parameter " + parameters[at]);
            }
        }
    }

    static List<String> texts(PCFMessage response, int id) throws Exception {
        return Arrays.stream(response.getStringListParameterValue(id)).map(String::trim).toList();
    }
}
