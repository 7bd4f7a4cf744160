import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Compares the requests of two clients in one scenario, but for what differences.txt allows. */
final class Comparison {
    /** A request that one side lacks costs as much as this many differing fields. */
    private static final int LACKING = 20;

    private record Allowance(Pattern subject, Pattern detail) {}

    private final List<Allowance> allowances = new ArrayList<>();

    Comparison(String scenario) throws IOException {
        this(scenario, Scenario.lines("differences.txt"));
    }

    Comparison(String scenario, List<String> table) {
        for (String row : table) {
            String[] columns = row.split(" {2,}");
            if (columns.length != 4) {
                throw new IllegalArgumentException("a difference needs three patterns and a reason: " + row);
            }
            if (scenario.matches(columns[0])) {
                allowances.add(new Allowance(Pattern.compile(columns[1]), Pattern.compile(columns[2])));
            }
        }
    }

    /** A line for each field that differs and each request that one side lacks. */
    List<String> differences(List<Request> ibm, List<Request> orchard) {
        Set<String> conversations = new TreeSet<>();
        Stream.concat(ibm.stream(), orchard.stream()).forEach(request -> conversations.add(request.conversation()));
        List<String> lines = new ArrayList<>();
        for (String conversation : conversations) {
            align(within(conversation, ibm), within(conversation, orchard), lines);
        }
        return lines;
    }

    private static List<Request> within(String conversation, List<Request> requests) {
        return requests.stream().filter(request -> request.conversation().equals(conversation)).toList();
    }

    /** Pairs the requests in order so that the least differs, as an edit distance does. */
    private void align(List<Request> ibm, List<Request> orchard, List<String> lines) {
        int[][] cost = new int[ibm.size() + 1][orchard.size() + 1];
        Move[][] best = new Move[ibm.size() + 1][orchard.size() + 1];
        for (int i = ibm.size(); i >= 0; i--) {
            for (int o = orchard.size(); o >= 0; o--) {
                List<Move> moves = new ArrayList<>();
                if (i < ibm.size() && o < orchard.size() && ibm.get(i).type().equals(orchard.get(o).type())) {
                    List<String> fields = differingFields(ibm.get(i), orchard.get(o), i);
                    moves.add(new Move(1, 1, Math.min(fields.size(), LACKING), fields));
                }
                if (i < ibm.size()) {
                    moves.add(alone("ibm", ibm.get(i), i, 1, 0));
                }
                if (o < orchard.size()) {
                    moves.add(alone("orchard", orchard.get(o), i, 0, 1));
                }
                for (Move move : moves) {
                    int total = move.cost + cost[i + move.ibm][o + move.orchard];
                    if (best[i][o] == null || total < cost[i][o]) {
                        best[i][o] = move;
                        cost[i][o] = total;
                    }
                }
            }
        }
        for (int i = 0, o = 0; best[i][o] != null; ) {
            Move move = best[i][o];
            lines.addAll(move.lines);
            i += move.ibm;
            o += move.orchard;
        }
    }

    /** Takes so many requests from each side. */
    private record Move(int ibm, int orchard, int cost, List<String> lines) {}

    private Move alone(String side, Request request, int index, int ibm, int orchard) {
        String text = request.toString();
        if (allowances.stream().anyMatch(
                row -> row.subject.pattern().equals("only " + side)
                       && (row.detail.matcher(text).lookingAt()
                           || row.detail.matcher(request.conversation() + " " + text).lookingAt()))) {
            return new Move(ibm, orchard, 0, List.of());
        }
        return new Move(ibm, orchard, LACKING,
                        List.of(place(request, index) + "only " + side + ": " + shortened(text)));
    }

    private List<String> differingFields(Request ibm, Request orchard, int index) {
        Set<String> names = new LinkedHashSet<>(ibm.fields().keySet());
        names.addAll(orchard.fields().keySet());
        return names.stream()
            .filter(name -> !ibm.get(name).equals(orchard.get(name))
                            && !masked(ibm, name).equals(masked(orchard, name)))
            .map(name -> "%s%s:%s  ibm [%s]  orchard [%s]".formatted(
                place(ibm, index), ibm.type(), name, shortened(ibm.get(name)), shortened(orchard.get(name))))
            .toList();
    }

    private String masked(Request request, String name) {
        String value = request.get(name);
        for (Allowance row : allowances) {
            if (row.subject.matcher(request.type() + ":" + name).matches()) {
                value = row.detail.matcher(value).replaceFirst("\0");
            }
        }
        return value;
    }

    private static String place(Request request, int index) {
        return request.conversation() + " #" + (index + 1) + " ";
    }

    private static String shortened(String text) {
        return text.length() > 200 ? text.substring(0, 200) + "..." : text;
    }
}
