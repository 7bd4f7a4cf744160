import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Picks few combinations of settings, among which every two values that can meet do. */
final class Pairwise {
    private record Pair(int factor, Object value, int otherFactor, Object otherValue) {}

    /** Each row has one value of each factor. The result is the same at every run. */
    static List<List<Object>> cover(List<List<?>> factors, Predicate<List<Object>> isPossible) {
        List<List<Object>> candidates = product(factors).stream().filter(isPossible).toList();
        Set<Pair> missing = new HashSet<>();
        candidates.forEach(row -> missing.addAll(pairsOf(row)));
        List<List<Object>> rows = new ArrayList<>();
        while (!missing.isEmpty()) {
            List<Object> best = candidates.stream()
                .max(Comparator.comparingLong(row -> pairsOf(row).stream().filter(missing::contains).count()))
                .orElseThrow();
            pairsOf(best).forEach(missing::remove);
            rows.add(best);
        }
        return rows;
    }

    private static List<List<Object>> product(List<List<?>> factors) {
        List<List<Object>> rows = List.of(List.of());
        for (List<?> values : factors) {
            rows = rows.stream()
                .flatMap(row -> values.stream().map(value -> Stream.concat(row.stream(), Stream.of(value)).toList()))
                .toList();
        }
        return rows;
    }

    private static List<Pair> pairsOf(List<Object> row) {
        List<Pair> pairs = new ArrayList<>();
        for (int one = 0; one < row.size(); ++one) {
            for (int other = one + 1; other < row.size(); ++other) {
                pairs.add(new Pair(one, row.get(one), other, row.get(other)));
            }
        }
        return pairs;
    }
}
