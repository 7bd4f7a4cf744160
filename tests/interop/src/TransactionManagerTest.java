import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jakarta.jms.Connection;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Narayana moves messages between queues and a Derby database, while it and the queue manager are killed. */
class TransactionManagerTest extends Fixture {
    private Child startMover(String... halt) throws Exception {
        List<String> command = new ArrayList<>(List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp",
            System.getProperty("java.class.path"), "XaMover", Integer.toString(broker.port()), folder.resolve("mover").toString()));
        command.addAll(List.of(halt));
        return new Child(command, Map.of());
    }

    @Test
    void eachMessageMovesExactlyOnce() throws Exception {
        try (Connection filling = factory.createConnection()) {
            send(filling.createSession(), queue, numbers(20));
        }
        // Both are prepared and nothing is decided; the commit is decided; only the queue manager has committed.
        for (String halt : List.of("prepare 2", "commit 0", "commit 1")) {
            try (Child mover = startMover(halt.split(" "))) {
                assertEquals("halted", mover.nextLine());
            }
            broker.crashAndRestart();
            if (!halt.equals("commit 1")) {
                assertTrue(broker.mqsc("DISPLAY INDOUBT(*)").contains("STATE(PREPARED)"));
            }
        }
        try (Child mover = startMover()) {
            assertEquals(numbers(20).toString(), mover.nextLine());
        }
        Session session = session();
        expectOnly(session.createConsumer(session.createQueue("Q2")), numbers(20));
        assertTrue(broker.mqsc("DISPLAY QLOCAL(Q1) CURDEPTH").contains("CURDEPTH(0)"));
    }
}
