import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.*;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CLIENTRECONNECTOPTIONS across a takeover by a standby, with the queue manager in PostgreSQL. */
class StandbyTest {
    @TempDir Path folder;
    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    private <T extends AutoCloseable> T closeLater(T resource) {
        open.push(resource);
        return resource;
    }

    private static void run(List<String> command) throws Exception {
        try (Child child = new Child(command, Map.of())) {
            child.finish("");
        }
    }

    /** PostgreSQL refuses to run as root, and Debian keeps its programs off PATH. */
    private List<String> postgres(String program, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("env", "-C", folder.toString()));
        if (System.getProperty("user.name").equals("root")) {
            run(List.of("chown", "65534", folder.toString()));
            command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        try (var versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            command.add(versions.max(Comparator.naturalOrder()).orElseThrow().resolve("bin/" + program).toString());
        }
        command.addAll(List.of("-D", "database"));
        command.addAll(List.of(arguments));
        return command;
    }

    /** Returns its URL. It has no port, only a socket in the test's folder. */
    private String startDatabase() throws Exception {
        run(postgres("initdb", "--username=orchard", "--auth=trust", "--locale=C", "--no-sync"));
        Child server = new Child(postgres("postgres", "-k", folder.toString(), "-h", "", "-p", "5432"), Map.of());
        closeLater(server::terminate);
        Fixture.await(() -> server.errorText().contains("ready to accept"));
        return "postgresql:///postgres?user=orchard&port=5432&host=" + folder;
    }

    /** The socket keeps others from the port, and lets the queue manager listen there. */
    private int reservePort() throws Exception {
        Socket socket = closeLater(new Socket());
        socket.setReuseAddress(true);
        socket.bind(new InetSocketAddress(Broker.HOST, 0));
        return socket.getLocalPort();
    }

    private Child serve(String url, int port) throws Exception {
        Path script = Files.writeString(folder.resolve(port + ".mqsc"), Fixture.OBJECTS);
        // The shell leaves the process id behind, for signals that Java cannot send.
        return closeLater(new Child(List.of("sh", "-c", "echo $$; exec \"$@\"", "sh", Child.program("orchard"), "serve",
                                            "--store", url, "--port", Integer.toString(port), "--mqsc",
                                            script.toString()), Map.of()));
    }

    private static String consumersAt(int port) throws Exception {
        List<String> command = List.of(Child.program("orchard"), "mqsc", "--server", Broker.HOST + ":" + port);
        try (Child mqsc = new Child(command, Map.of())) {
            return String.join("\n", mqsc.finish("DISPLAY QSTATUS(Q1) IPPROCS\n"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL", "STOP"})
    void theClientFollowsTheQueueManager(String signal) throws Exception {
        String url = startDatabase();
        int first = reservePort(), second = reservePort();
        Child active = serve(url, first);
        String activeId = active.nextLine();
        assertTrue(active.nextLine().startsWith("ready "));
        Child standby = serve(url, second);
        standby.nextLine();
        Fixture.await(() -> standby.errorText().contains("stands by"));

        MQConnectionFactory factory = Broker.factory(first);
        factory.setConnectionNameList("%1$s(%2$d),%1$s(%3$d)".formatted(Broker.HOST, first, second));
        // With QMGR it comes back only to a queue manager of the same identity.
        factory.setClientReconnectOptions(WMQConstants.WMQ_CLIENT_RECONNECT_Q_MGR);
        Connection connection = closeLater(factory.createConnection());
        connection.start();
        Session session = connection.createSession(Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(new MQQueue("Q1"));
        MessageConsumer consumer = session.createConsumer(new MQQueue("Q1"));
        producer.send(session.createTextMessage("before"));
        session.commit();
        assertEquals("before", consumer.receive(Fixture.PATIENCE).getBody(String.class));

        run(List.of("sh", "-c", "kill -" + signal + " " + activeId));
        assertTrue(standby.nextLine().startsWith("ready "));
        if (signal.equals("STOP")) {
            run(List.of("sh", "-c", "kill -CONT " + activeId));
        }
        // JMS reports no reconnection. A call made before the client has noticed the break may fail with 2549.
        Fixture.await(() -> consumersAt(second).contains("IPPROCS(1)"));
        assertThrows(TransactionRolledBackException.class, session::commit);
        producer.send(session.createTextMessage("after"));
        session.commit();
        Message again = consumer.receive(Fixture.PATIENCE);
        assertEquals("before", again.getBody(String.class));
        assertTrue(again.getJMSRedelivered());
        assertEquals("after", consumer.receive(Fixture.PATIENCE).getBody(String.class));
        session.commit();
    }
}
