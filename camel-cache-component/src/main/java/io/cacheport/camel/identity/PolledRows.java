package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one consumer has polled, and is not done with. It gives equal rows a number each, so that each counts.
 *
 * <p>A row takes the lowest number that no equal row of this poll still holds. So the one row that a crash interrupts has
 * the number 0, which it takes again after the restart. Where several equal rows have failed, the next poll first takes
 * their numbers again, as the rows between them may have gone.
 */
final class PolledRows {
    record Row(String name, int number, PendingDelivery delivery) {}

    private final PendingDeliveries deliveries = new PendingDeliveries();

    /** The numbers that rows of this poll hold, by their name. */
    @GuardedBy("this")
    private final Map<String, BitSet> held = new HashMap<>();

    /** The numbers that equal rows of earlier polls were left with. */
    @GuardedBy("this")
    private final Map<String, BitSet> left = new HashMap<>();

    /** The rows of this poll whose route has succeeded. */
    @GuardedBy("this")
    private final List<Row> succeeded = new ArrayList<>();

    @GuardedBy("this")
    private @Nullable Row latest;

    synchronized void beginPoll() {
        held.forEach((name, numbers) -> {
            // A lone 0 is what the row would take anyway. Leaving it out keeps nothing of rows that never come back.
            if (numbers.length() > 1 || left.containsKey(name)) {
                left.computeIfAbsent(name, unused -> new BitSet()).or(numbers);
            }
        });
        held.clear();
        succeeded.clear();
    }

    /** Returns the next row of the poll, which has a name for its consumer and values. */
    synchronized Row take(String name) {
        BitSet taken = held.computeIfAbsent(name, unused -> new BitSet());
        BitSet earlier = left.get(name);
        int number = earlier == null ? taken.nextClearBit(0) : earlier.nextSetBit(0);
        taken.set(number);
        clear(left, name, number);
        latest = new Row(name, number, deliveries.begin(name + "\n" + number));
        return latest;
    }

    /** Takes note of a row that has no name, so that its {@code onConsume} is not taken for that of the row before. */
    synchronized void passOver() {
        latest = null;
    }

    synchronized void succeeded(Row row) {
        succeeded.add(row);
    }

    /** Returns what releases the latest row, if its route has succeeded. */
    @SuppressWarnings("ReferenceEquality") // equal rows are different ones
    synchronized Runnable consumeLatest() {
        int last = succeeded.size() - 1;
        return release(last >= 0 && succeeded.get(last) == latest ? List.of(succeeded.remove(last)) : List.of());
    }

    /** Returns what releases the rows of this poll whose route has succeeded. */
    synchronized Runnable consumeAll() {
        List<Row> rows = List.copyOf(succeeded);
        succeeded.clear();
        return release(rows);
    }

    private Runnable release(List<Row> rows) {
        return () -> rows.forEach(row -> {
            row.delivery.done();
            synchronized (this) {
                clear(held, row.name, row.number);
            }
        });
    }

    private static void clear(Map<String, BitSet> numbers, String name, int number) {
        numbers.computeIfPresent(name, (same, set) -> {
            set.clear(number);
            return set.isEmpty() ? null : set;
        });
    }
}
