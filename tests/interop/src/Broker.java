import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An `orchard serve` process on a free loopback port. */
final class Broker implements AutoCloseable {
    static final String HOST = "127.0.0.1";
    static final String NAME = "QM1";
    static final String CHANNEL = "JAVA.SVRCONN";

    private final List<String> command;
    private final Map<String, String> environment;
    private Child process;
    private int port;

    Broker(Path folder, String mqsc, Map<String, String> environment, String... options) throws Exception {
        this(NAME, folder, mqsc, environment, options);
    }

    Broker(String name, Path folder, String mqsc, Map<String, String> environment, String... options) throws Exception {
        Path script = Files.writeString(Files.createDirectories(folder).resolve("objects.mqsc"), mqsc);
        command = new ArrayList<>(List.of(Child.program("orchard"), "serve", name, "--data",
                                          folder.resolve("data").toString(), "--mqsc", script.toString()));
        command.addAll(List.of(options));
        if (Boolean.getBoolean("trace")) {
            command.add("--trace");
        }
        this.environment = environment;
        start();
    }

    /** A factory with nothing set but the address. */
    static MQConnectionFactory factory(int port) throws JMSException {
        MQConnectionFactory factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setHostName(HOST);
        factory.setPort(port);
        factory.setChannel(CHANNEL);
        factory.setQueueManager(NAME);
        return factory;
    }

    int port() {
        return port;
    }

    String log() {
        return process.errorText();
    }

    /** Starts it, on the same port as before if there was one. */
    void start() throws Exception {
        List<String> arguments = new ArrayList<>(command);
        arguments.addAll(List.of("--port", Integer.toString(port)));
        process = new Child(arguments, environment);
        String ready = process.nextLine();
        port = Integer.parseInt(ready.substring(ready.lastIndexOf(':') + 1));
    }

    void restart() throws Exception {
        process.terminate();
        start();
    }

    void crashAndRestart() throws Exception {
        process.close();
        start();
    }

    String mqsc(String commands) throws Exception {
        String server = HOST + "(" + port + ")";
        try (Child mqsc = new Child(List.of(Child.program("orchard"), "mqsc", "--server", server), Map.of())) {
            return String.join("\n", mqsc.finish(commands + "\n"));
        }
    }

    @Override
    public void close() {
        process.close();
        if (Boolean.getBoolean("trace")) {
            System.err.println(log());
        }
    }
}
