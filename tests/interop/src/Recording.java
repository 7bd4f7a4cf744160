import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** What one client did in one scenario. Safe from any thread. */
final class Recording {
    private final List<Request> requests = new ArrayList<>();
    private final StringBuilder trace = new StringBuilder();
    private final Map<String, String> headers = new HashMap<>();

    /** The trace gives a segment's header only when it is not that of the last request of its type. */
    synchronized void add(Request request) {
        requests.add(request);
        String header = request.fields().entrySet().stream().filter(field -> field.getKey().startsWith("TSH."))
            .map(field -> field.toString().substring(4)).collect(Collectors.joining(" "));
        boolean isNew = !header.isEmpty() && !header.equals(headers.put(request.type(), header));
        note(request.conversation() + " " + request + (isNew ? " TSH{" + header + "}" : ""));
        notifyAll();
    }

    /** A line for the trace alone. */
    synchronized void note(String line) {
        trace.append(line).append('\n');
    }

    /** Whether so many requests of this type have come in time. */
    synchronized boolean await(String type, int count) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(Fixture.PATIENCE);
        while (requests.stream().filter(request -> request.type().equals(type)).count() < count) {
            if (System.nanoTime() >= deadline) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return true;
    }

    synchronized List<Request> requests() {
        return List.copyOf(requests);
    }

    synchronized String trace() {
        return trace.toString();
    }
}
