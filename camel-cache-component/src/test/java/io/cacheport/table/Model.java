package io.cacheport.table;

import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Threshold.Remove;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The rules of a table with the key fields a, b and c and the data fields x and y, as a list and linear scans. */
final class Model {
    static final int KEYS = 3;
    static final int C = 2;
    static final int X = 3;
    static final int Y = 4;
    private static final int STAR = -7;

    /** The values of c by number, where it is matched as a prefix or a network. Each of the first four holds the next. */
    private static final List<String> PREFIXES = List.of("4", "44", "441", "4417", "5");

    private static final List<String> NETWORKS =
            List.of("10.0.0.0/8", "10.1.0.0/16", "10.1.2.0/24", "10.1.2.3", "2001:db8::1");

    private record Item(
            List<Integer> values, long added, long written, long accessed, long ends, long accessedAt, long addedAt) {}

    private record Deleted(List<Integer> key, int version, long at) {}

    /**
     * The settings, with 0 for no expiry.
     *
     * @param livesByY whether y gives an entry's life, in seconds
     * @param match how c is matched, if not exactly; with floor, y ends the range
     * @param through whether y itself is in the range
     * @param wildcards whether a and b are wildcards, in which the lowest number stands for the star
     * @param versioned whether x is the version
     * @param guarded whether y is unique, and x + y must not be 7
     */
    record Rules(
            int threshold,
            Remove remove,
            boolean merge,
            int afterWrite,
            int afterAccess,
            int afterAdd,
            boolean livesByY,
            Matching.Kind match,
            boolean through,
            boolean wildcards,
            boolean versioned,
            boolean guarded) {}

    /**
     * What an entry says beside its values.
     *
     * @param condition "absent", "present", a value of x, or null
     */
    record Extras(boolean unsetsY, Object condition, int ttl) {}

    /** Thrown with the code that the whole message is rejected with. */
    static final class Refusal extends RuntimeException {
        Refusal(Fault.Code code) {
            super(code.toString());
        }
    }

    /** The model's step of time, in milliseconds. */
    static final int TICK = 100;

    static final int DELETES_REMEMBERED = 30 * TICK;
    private static final long SECOND = 1000;

    final List<String> departed = new ArrayList<>();
    private final Rules rules;
    private final List<Item> items = new ArrayList<>();
    private final List<Deleted> deletes = new ArrayList<>();
    private long ticks;

    /** Names the entry that has been used least often. Which that is, is the table's own choice. */
    Supplier<String> leastUsed;

    Model(Rules rules) {
        this.rules = rules;
    }

    Model copy() {
        Model copy = new Model(rules);
        copy.departed.addAll(departed);
        copy.items.addAll(items);
        copy.deletes.addAll(deletes);
        copy.ticks = ticks;
        return copy;
    }

    void expire(long now) {
        for (Item item : List.copyOf(items)) {
            if (now >= item.ends
                    || (rules.afterAdd > 0 && now >= item.addedAt + rules.afterAdd)
                    || (rules.afterAccess > 0 && now >= item.accessedAt + rules.afterAccess)) {
                depart(item, "expired");
            }
        }
        deletes.removeIf(deleted -> now >= deleted.at + DELETES_REMEMBERED);
    }

    static boolean hasFullKey(List<Integer> given) {
        return given.subList(0, KEYS).stream().allMatch(Objects::nonNull);
    }

    /** Looks up by any of the key fields, and by x. */
    List<String> find(List<Integer> given, long now) {
        List<Item> matches =
                hasFullKey(given) && (rules.match != null || rules.wildcards) ? nearest(given) : matches(given);
        for (Item item : given.stream().allMatch(Objects::isNull) ? List.<Item>of() : matches) {
            items.set(
                    items.indexOf(item),
                    new Item(item.values, item.added, item.written, ++ticks, item.ends, now, item.addedAt));
        }
        return rows("found", matches, given);
    }

    private List<Item> nearest(List<Integer> given) {
        int asked = given.get(C);
        boolean isFloor = rules.match == Matching.Kind.FLOOR;
        // In key order, a star comes before a value and a wider match before a narrower, so the last one is the best.
        return matches(Arrays.asList(new Integer[Y + 1])).stream()
                .filter(item -> IntStream.range(0, C)
                        .allMatch(i -> item.values.get(i).equals(given.get(i))
                                || (rules.wildcards && item.values.get(i) == STAR)))
                .filter(item -> item.values.get(C) == asked
                        || (rules.match != null && item.values.get(C) < asked && (isFloor || asked < 4)))
                .filter(item ->
                        !isFloor || item.values.get(Y) == null || asked < item.values.get(Y) + (rules.through ? 1 : 0))
                .reduce((wider, narrower) -> narrower)
                .stream()
                .toList();
    }

    List<String> write(List<Integer> given, Extras extras, long now) {
        Item old = matches(keyOf(given)).stream().findAny().orElse(null);
        if (isStale(given, old)) {
            return List.of("stale " + show(old == null ? keyOf(given) : old.values));
        }
        checkCondition(extras, old);
        List<Integer> values = IntStream.range(0, given.size())
                .mapToObj(i -> given.get(i) != null || old == null || !rules.merge || (extras.unsetsY && i == Y)
                        ? given.get(i)
                        : old.values.get(i))
                .toList();
        checkGuards(values, old);
        long ends = extras.ttl > 0
                ? now + extras.ttl
                : rules.livesByY && values.get(Y) != null
                        ? now + values.get(Y) * SECOND
                        : rules.afterWrite > 0 ? now + rules.afterWrite : Long.MAX_VALUE;
        if (old == null && ends > now && items.size() == rules.threshold) {
            String chosen = rules.remove == Remove.LEAST_FREQUENTLY_ACCESSED ? leastUsed.get() : null;
            oldestFirst().stream()
                    .filter(item -> chosen == null || chosen.equals(show(item.values)))
                    .limit(rules.remove == Remove.ALL ? items.size() : 1)
                    .forEach(item -> depart(item, "evicted"));
        }
        items.remove(old);
        deletes.removeIf(deleted -> deleted.key.equals(keyOf(given)));
        ticks++;
        items.add(new Item(
                values, old == null ? ticks : old.added, ticks, ticks, ends, now, old == null ? now : old.addedAt));
        expire(now);
        return List.of((old == null ? "added " : "updated ") + show(values));
    }

    private boolean isStale(List<Integer> given, Item old) {
        return rules.versioned
                && given.get(X) != null
                && (old != null
                        ? given.get(X) <= old.values.get(X)
                        : deletes.stream()
                                .anyMatch(deleted ->
                                        deleted.key.equals(keyOf(given)) && given.get(X) <= deleted.version));
    }

    private static void checkCondition(Extras extras, Item old) {
        boolean holds = extras.condition == null
                || (old == null
                        ? extras.condition.equals("absent")
                        : extras.condition.equals("present") || extras.condition.equals(old.values.get(X)));
        if (!holds) {
            throw new Refusal(Fault.Code.CONFLICT);
        }
    }

    private void checkGuards(List<Integer> values, Item old) {
        Integer y = values.get(Y);
        if (rules.match == Matching.Kind.FLOOR && y != null && y < values.get(C)) {
            throw new Refusal(Fault.Code.INVALID_VALUE);
        }
        if (rules.guarded && y != null && values.get(X) != null && values.get(X) + y == 7) {
            throw new Refusal(Fault.Code.CHECK_FAILED);
        }
        if (rules.guarded
                && y != null
                && items.stream().anyMatch(item -> !item.equals(old) && y.equals(item.values.get(Y)))) {
            throw new Refusal(Fault.Code.CONFLICT);
        }
    }

    /** Deletes by any of the key fields, and by x; with the full key, x is a version or nothing. */
    List<String> delete(List<Integer> given, Extras extras, long now) {
        List<Integer> probe = hasFullKey(given) ? keyOf(given) : given;
        List<Item> matches = matches(probe);
        if (hasFullKey(given)) {
            Item old = matches.stream().findAny().orElse(null);
            if (isStale(given, old)) {
                return List.of("stale " + show(old == null ? probe : old.values));
            }
            checkCondition(extras, old);
            if (rules.versioned && given.get(X) != null) {
                deletes.add(new Deleted(probe, given.get(X), now));
            }
        }
        items.removeAll(matches);
        return rows("deleted", matches, probe);
    }

    List<String> byAge() {
        return oldestFirst().stream().map(item -> show(item.values)).toList();
    }

    List<String> byKey() {
        return matches(Arrays.asList(new Integer[Y + 1])).stream()
                .map(item -> show(item.values))
                .toList();
    }

    private List<Item> oldestFirst() {
        return items.stream()
                .sorted(Comparator.comparingLong(item -> switch (rules.remove) {
                    case LEAST_RECENTLY_UPDATED -> item.written;
                    case LEAST_RECENTLY_ACCESSED -> item.accessed;
                    case LEAST_RECENTLY_ADDED, LEAST_FREQUENTLY_ACCESSED, ALL -> item.added;
                }))
                .toList();
    }

    private void depart(Item item, String action) {
        items.remove(item);
        departed.add(action + " " + show(item.values));
    }

    private List<Item> matches(List<Integer> given) {
        return items.stream()
                .filter(item -> IntStream.range(0, given.size())
                        .allMatch(i -> given.get(i) == null || given.get(i).equals(item.values.get(i))))
                .sorted(Comparator.<Item, Integer>comparing(item -> item.values.get(0))
                        .thenComparing(item -> item.values.get(1))
                        .thenComparing(item -> item.values.get(C)))
                .toList();
    }

    private static List<Integer> keyOf(List<Integer> given) {
        return with(with(given, X, null), Y, null);
    }

    static List<Integer> with(List<Integer> values, int field, Integer value) {
        List<Integer> changed = new ArrayList<>(values);
        changed.set(field, value);
        return changed;
    }

    private List<String> rows(String action, List<Item> matches, List<Integer> given) {
        return matches.isEmpty() && given.stream().anyMatch(Objects::nonNull)
                ? List.of("missed " + show(given))
                : matches.stream().map(item -> action + " " + show(item.values)).toList();
    }

    String text(int field, int value) {
        if (field < C && rules.wildcards && value == STAR) {
            return "*";
        }
        return field != C || rules.match == null || rules.match == Matching.Kind.FLOOR
                ? Integer.toString(value)
                : (rules.match == Matching.Kind.PREFIX ? PREFIXES : NETWORKS).get(value);
    }

    private String show(List<Integer> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) == null ? "-" : text(i, values.get(i)))
                .collect(Collectors.joining(","));
    }
}
