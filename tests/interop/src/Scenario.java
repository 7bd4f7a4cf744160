import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** A script of scenarios.txt, whose head describes the language. */
record Scenario(String name, List<String> definitions, List<Step> steps) {
    /** `expected` is the start of the report, or null for any but "error" and "nothing". */
    record Step(String text, String verb, Map<String, String> fields, String expected) {
        private static final Pattern FIELD = Pattern.compile(" ([^ =]+)=?((?<==)\"[^\"]*\"|\\S*)");

        static Step parse(String line) {
            String[] sides = line.split(" => ");
            Map<String, String> fields = new LinkedHashMap<>();
            FIELD.matcher(sides[0]).results()
                .forEach(field -> fields.put(field.group(1), field.group(2).replace("\"", "")));
            return new Step(line, line.split(" ")[0], fields, sides.length > 1 ? sides[1] : null);
        }

        Step with(Map<String, String> more) {
            Map<String, String> all = new LinkedHashMap<>(more);
            all.putAll(fields);
            return new Step(text, verb, all, expected);
        }

        boolean has(String name) {
            return fields.containsKey(name);
        }

        String get(String name) {
            return fields.get(name);
        }

        int number(String name, int otherwise) {
            return has(name) ? Integer.parseInt(get(name)) : otherwise;
        }

        boolean accepts(String report) {
            return expected == null ? !report.matches("(?s)(error|nothing).*") : report.startsWith(expected);
        }
    }

    static List<Scenario> all() throws IOException {
        List<Scenario> all = new ArrayList<>();
        for (String line : lines("scenarios.txt")) {
            if (line.startsWith("[")) {
                all.add(new Scenario(line.substring(1, line.length() - 1), new ArrayList<>(), new ArrayList<>()));
                line = "mqsc DEFINE QLOCAL($)";
            }
            Scenario last = all.get(all.size() - 1);
            line = line.replace("$", last.name.toUpperCase(Locale.ROOT).replace('-', '.'));
            if (line.startsWith("mqsc ")) {
                last.definitions.add(line.substring(5));
            } else {
                last.steps.add(Step.parse(line));
            }
        }
        return all;
    }

    /** The lines of a resource that are neither empty nor comments. */
    static List<String> lines(String resource) throws IOException {
        try (InputStream file = Scenario.class.getResourceAsStream(resource)) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8).lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#")).toList();
        }
    }

    boolean usesTls() {
        return steps.stream().anyMatch(step -> step.has("SSLCIPHERSUITE"));
    }

    @Override
    public String toString() {
        return name;
    }
}
