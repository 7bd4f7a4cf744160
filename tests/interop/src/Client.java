import java.util.Map;

/** One connection with one consumer, in either language. Settings have JMSAdmin's names and values. */
interface Client extends AutoCloseable {
    enum Sharing { NONE, DURABLE, NON_DURABLE }

    record Topic(String name, Map<String, String> settings) {}

    /** Without sharing it is durable. An empty selector is none. */
    record Subscription(String name, Sharing sharing, String selector, boolean noLocal) {}

    void subscribe(Topic topic, Subscription subscription) throws Exception;

    void publish(Topic topic, String text, boolean ripe, boolean persistent) throws Exception;

    /** The next text, or null if none comes in time. */
    String receive(int milliseconds) throws Exception;

    /** Closes the consumer. */
    void leave() throws Exception;

    void unsubscribe(String name) throws Exception;

    /** Listens to the topic, or to a temporary one for null, and sends Q1 a request that names it. */
    void ask(Topic replyTo) throws Exception;

    /** Answers one request from Q1 with "pong". */
    void answer() throws Exception;
}
