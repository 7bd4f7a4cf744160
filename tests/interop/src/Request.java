import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a client sent in one call, as segments and as named fields. A field that is zero or blank is left out. */
record Request(String conversation, String type, List<Segment> parts, Map<String, String> fields) {
    Request(String conversation, String type) {
        this(conversation, type, List.of(), new LinkedHashMap<>());
    }

    void put(String name, String value) {
        if (fields.containsKey(name)) {
            put(name + "'", value);
        } else if (!value.isEmpty()) {
            fields.put(name, value);
        }
    }

    String get(String name) {
        return fields.getOrDefault(name, "");
    }

    /** The type and all fields but the segment's header, as in `MQPUT MD{Version=1 Priority=4} PMO{Version=2}`. */
    @Override
    public String toString() {
        Map<String, List<String>> structures = new LinkedHashMap<>();
        fields.forEach((name, value) -> {
            int dot = name.indexOf('.');
            String field = name.substring(dot + 1) + "=" + (value.contains(" ") ? '"' + value + '"' : value);
            structures.computeIfAbsent(name.substring(0, Math.max(dot, 0)), key -> new ArrayList<>()).add(field);
        });
        structures.remove("TSH");
        StringBuilder line = new StringBuilder(type);
        structures.forEach((name, list) -> line.append(
            name.isEmpty() ? " " + String.join(" ", list) : " " + name + "{" + String.join(" ", list) + "}"));
        return line.toString();
    }
}
