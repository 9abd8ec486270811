package io.cacheport.table;

import io.cacheport.sheet.Threshold.Remove;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The rules of a table with three int key fields and two data fields, as a list and linear scans. */
final class Model {
    static final int KEYS = 3;

    private static final class Item {
        Integer[] values;
        long added;
        long written;
        long accessed;
        long writtenAt;
        long accessedAt;
    }

    /** The settings, with 0 for no expiry. */
    record Rules(int threshold, Remove remove, boolean merge, int afterWrite, int afterAccess) {}

    final List<String> departed = new ArrayList<>();
    private final Rules rules;
    private final List<Item> items = new ArrayList<>();
    private long ticks;

    Model(Rules rules) {
        this.rules = rules;
    }

    void expire(long now) {
        for (Item item : List.copyOf(items)) {
            if ((rules.afterWrite > 0 && now >= item.writtenAt + rules.afterWrite)
                    || (rules.afterAccess > 0 && now >= item.accessedAt + rules.afterAccess)) {
                depart(item, "expired");
            }
        }
    }

    List<String> input(Integer[] given, boolean unsetLast, long now) {
        List<Item> matches = matches(given);
        long keys = Arrays.stream(given, 0, KEYS).filter(value -> value != null).count();
        if (keys < KEYS || (given[KEYS] == null && given[KEYS + 1] == null && !unsetLast)) {
            for (Item item : keys == 0 ? List.<Item>of() : matches) {
                item.accessed = ++ticks;
                item.accessedAt = now;
            }
            return rows("found", matches, given);
        }
        Item item = matches.isEmpty() ? add() : matches.get(0);
        Integer[] before = rules.merge && !matches.isEmpty() ? item.values : new Integer[given.length];
        item.values = IntStream.range(0, given.length)
                .mapToObj(i -> given[i] != null || (unsetLast && i == KEYS + 1) ? given[i] : before[i])
                .toArray(Integer[]::new);
        item.written = item.accessed = ++ticks;
        item.writtenAt = item.accessedAt = now;
        return rows(matches.isEmpty() ? "added" : "updated", List.of(item), given);
    }

    private Item add() {
        if (items.size() == rules.threshold) {
            oldestFirst().stream()
                    .limit(rules.remove == Remove.ALL ? items.size() : 1)
                    .forEach(item -> depart(item, "evicted"));
        }
        Item item = new Item();
        item.added = ++ticks;
        items.add(item);
        return item;
    }

    List<String> delete(Integer[] given) {
        List<Item> matches = matches(given);
        items.removeAll(matches);
        return rows("deleted", matches, given);
    }

    List<String> byAge() {
        return oldestFirst().stream().map(item -> show(item.values)).toList();
    }

    List<String> byKey() {
        return matches(new Integer[KEYS]).stream()
                .map(item -> show(item.values))
                .toList();
    }

    private List<Item> oldestFirst() {
        return items.stream()
                .sorted(Comparator.comparingLong(item -> switch (rules.remove) {
                    case LEAST_RECENTLY_UPDATED -> item.written;
                    case LEAST_RECENTLY_ACCESSED -> item.accessed;
                    case LEAST_RECENTLY_ADDED, ALL -> item.added;
                }))
                .toList();
    }

    private void depart(Item item, String action) {
        items.remove(item);
        departed.add(action + " " + show(item.values));
    }

    private List<Item> matches(Integer[] given) {
        return items.stream()
                .filter(item ->
                        IntStream.range(0, KEYS).allMatch(i -> given[i] == null || given[i].equals(item.values[i])))
                .sorted((a, b) -> Arrays.compare(a.values, 0, KEYS, b.values, 0, KEYS))
                .toList();
    }

    private static List<String> rows(String action, List<Item> matches, Integer[] given) {
        Integer[] key = Arrays.copyOf(Arrays.copyOf(given, KEYS), given.length);
        return matches.isEmpty() && Arrays.stream(key).anyMatch(value -> value != null)
                ? List.of("missed " + show(key))
                : matches.stream().map(item -> action + " " + show(item.values)).toList();
    }

    private static String show(Integer[] values) {
        return Arrays.stream(values)
                .map(value -> value == null ? "-" : value.toString())
                .collect(Collectors.joining(","));
    }
}
