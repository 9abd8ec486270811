package io.cacheport.infer;

import io.cacheport.sheet.Sheet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds a small set of columns that tells a sample's records apart. Records that are the same in every column count as
 * one.
 */
final class KeySearch {
    private static final Pattern NAMED_AS_KEY =
            Pattern.compile("(?i)\\$name|(.*[-_ @/'])?(id|key|code|sku|no|number)('].*)?|.*[a-z](?-i:Id|Code)");
    private static final int MOST_TRIED_IN_PAIRS = 12;

    /** For each record, the number of its group among those that some columns can't tell apart. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Groups(int[] of, int count) {
        Groups splitBy(Column column) {
            Map<List<Object>, Integer> numbers = new HashMap<>();
            int[] split = new int[of.length];
            for (int record = 0; record < of.length; record++) {
                split[record] = numbers.computeIfAbsent(
                        Arrays.asList(of[record], column.values().get(record)), unused -> numbers.size());
            }
            return new Groups(split, numbers.size());
        }
    }

    private final Groups none;
    private final int distinct;

    /** The columns that could be key fields, the likeliest first. */
    private final List<Column> candidates;

    KeySearch(List<Column> columns, List<Column> allowed, int records) {
        none = new Groups(new int[records], 1);
        distinct = groups(columns).count;
        candidates = allowed.stream()
                .filter(Column::mayBeKey)
                .sorted(Comparator.comparingLong(Column::gaps)
                        .thenComparing(
                                column -> !NAMED_AS_KEY.matcher(column.name()).matches()))
                .toList();
    }

    private Groups groups(List<Column> columns) {
        Groups groups = none;
        for (Column column : columns) {
            groups = groups.count == groups.of.length ? groups : groups.splitBy(column);
        }
        return groups;
    }

    /** Whether some columns tell all the records apart. */
    boolean isUnique(List<Column> key) {
        return !key.isEmpty() && groups(key).count == distinct;
    }

    /** Returns a unique key, preferring columns without gaps. If no key is unique, returns the best one. */
    List<Column> find() {
        List<Column> whole =
                candidates.stream().filter(column -> column.gaps() == 0).toList();
        List<Column> few = whole.subList(0, Math.min(whole.size(), MOST_TRIED_IN_PAIRS));
        Stream<List<Column>> pairs = IntStream.range(0, few.size())
                .boxed()
                .flatMap(second -> few.subList(0, second).stream().map(first -> List.of(first, few.get(second))));
        return Stream.concat(whole.stream().map(List::of), pairs)
                .filter(this::isUnique)
                .findFirst()
                .orElseGet(this::pared);
    }

    /** Starts with all candidates, and drops each column that the key can do without, the least likely first. */
    private List<Column> pared() {
        List<Column> key = new ArrayList<>(candidates.subList(0, Math.min(candidates.size(), Sheet.MOST_KEY_FIELDS)));
        int best = groups(key).count;
        for (int place = key.size() - 1; place >= 0 && key.size() > 1; place--) {
            Column dropped = key.remove(place);
            if (groups(key).count < best) {
                key.add(place, dropped);
            }
        }
        return key;
    }
}
