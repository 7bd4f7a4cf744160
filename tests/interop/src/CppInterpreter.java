import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Orchard's client, in a process that runs interpret.cpp. */
final class CppInterpreter implements Interpreter {
    private final Child process;

    CppInterpreter() throws IOException {
        process = new Child(List.of(Child.program("interop-peer"), "0", "interpret"), Map.of());
    }

    @Override
    public String run(Scenario.Step step) throws Exception {
        StringBuilder line = new StringBuilder(step.verb());
        step.fields().forEach((name, value) -> line.append('\t').append(name).append('=').append(value));
        process.tell(line.toString());
        return process.nextLine();
    }

    @Override
    public void close() {
        process.close();
    }
}
