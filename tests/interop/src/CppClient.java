import com.ibm.mq.MQException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Orchard's client, in a process that runs obey.cpp. */
final class CppClient implements Client {
    private final Child process;

    CppClient(int port, Map<String, String> settings) throws Exception {
        process = new Child(List.of(Child.program("interop-peer"), Integer.toString(port), "obey"), Map.of());
        run("connect", settings);
    }

    @Override
    public void subscribe(Topic topic, Subscription subscription) throws Exception {
        run("subscribe", with(topic, Map.of("name", subscription.name(), "sharing", subscription.sharing(), "selector",
                                            subscription.selector(), "noLocal", subscription.noLocal())));
    }

    @Override
    public void publish(Topic topic, String text, boolean ripe, boolean persistent) throws Exception {
        run("publish", with(topic, Map.of("text", text, "ripe", ripe, "persistent", persistent)));
    }

    @Override
    public String receive(int milliseconds) throws Exception {
        String text = run("receive", Map.of("wait", milliseconds));
        return text.isEmpty() ? null : text;
    }

    @Override
    public void leave() throws Exception {
        run("leave", Map.of());
    }

    @Override
    public void unsubscribe(String name) throws Exception {
        run("unsubscribe", Map.of("name", name));
    }

    @Override
    public void ask(Topic replyTo) throws Exception {
        run("ask", replyTo == null ? Map.of() : with(replyTo, Map.of()));
    }

    @Override
    public void answer() throws Exception {
        run("answer", Map.of());
    }

    @Override
    public void close() throws Exception {
        try (process) {
            process.finish("");
        }
    }

    private static Map<String, Object> with(Topic topic, Map<String, ?> fields) {
        Map<String, Object> all = new HashMap<>(fields);
        all.putAll(topic.settings());
        all.put("topic", topic.name());
        return all;
    }

    /** A failure has the cause that IBM's client would give it, so that one check serves both. */
    private String run(String verb, Map<String, ?> fields) throws Exception {
        StringBuilder line = new StringBuilder(verb);
        fields.forEach((name, value) -> line.append('\t').append(name).append('=').append(value));
        process.tell(line.toString());
        String[] answer = process.nextLine().split("\t", 2);
        if (!answer[0].equals("ok")) {
            throw new Exception("C++: " + answer[1], new MQException(2, Integer.parseInt(answer[0]), this));
        }
        return answer[1];
    }
}
