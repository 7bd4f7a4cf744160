import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A process whose output is read line by line, and which ends with the test. */
final class Child implements AutoCloseable {
    private final Process process;
    private final BlockingQueue<String> output = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> errors = new LinkedBlockingQueue<>();
    private final List<Thread> readers = new ArrayList<>();

    Child(List<String> command, Map<String, String> environment) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeAll(List.of("MQSERVER", "MQ_APP_PASSWORD", "ORCHARD_PASSWORD"));
        builder.environment().putAll(environment);
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        collect(process.getInputStream(), output);
        collect(process.getErrorStream(), errors);
    }

    /** The path of one of the build's programs. */
    static String program(String name) {
        String folder = System.getenv("ORCHARD_BIN");
        assertNotNull(folder, "set ORCHARD_BIN to the build's bin folder, or use tests/run.sh --interop");
        return Path.of(folder, name).toString();
    }

    String nextLine() throws InterruptedException {
        String line = output.poll(Fixture.PATIENCE, TimeUnit.MILLISECONDS);
        assertNotNull(line, this::errorText);
        return line;
    }

    void tell(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    String errorText() {
        return String.join("\n", errors);
    }

    /** Gives the process all its input, requires success, and returns the output not yet read. */
    List<String> finish(String input) throws Exception {
        try (var stream = process.getOutputStream()) {
            stream.write(input.getBytes(StandardCharsets.UTF_8));
        }
        assertTrue(process.waitFor(Fixture.PATIENCE, TimeUnit.MILLISECONDS), this::errorText);
        for (Thread reader : readers) {
            reader.join();
        }
        assertEquals(0, process.exitValue(), () -> String.join("\n", output) + "\n" + errorText());
        return List.copyOf(output);
    }

    /** Sends SIGTERM, and requires a clean exit. */
    void terminate() throws Exception {
        process.toHandle().destroy();
        finish("");
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    private void collect(InputStream stream, BlockingQueue<String> lines) {
        Thread reader = new Thread(() -> new BufferedReader(
            new InputStreamReader(stream, StandardCharsets.UTF_8)).lines().forEach(lines::add));
        reader.setDaemon(true);
        reader.start();
        readers.add(reader);
    }
}
