package io.cacheport.table;

import io.cacheport.sheet.Sheet;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a table holds: its entries, the order in which the threshold would remove them, and when each expires. */
final class Contents {
    /** The head and padding of an entry's array. */
    private static final int ENTRY_BYTES = 20;

    // For each slot, with the slack that growing arrays leave: its place in the slots, the key's index and the
    // removal order; and in the order of each way to expire.
    private static final int SLOT_BYTES = 44;
    private static final int LIFETIME_BYTES = 22;

    /** One way to expire: slots by the time from which their span is counted. */
    private record Lifetime(Order since, long millis, boolean renewedByLookup) {
        boolean isOver(int slot, long now) {
            return now - since.stamp(slot) >= millis;
        }
    }

    final Slots slots;

    final Order removal = new Order(false);

    private final Lifetime[] lifetimes;

    Contents(Sheet sheet, Key key) {
        slots = new Slots(key);
        List<Lifetime> all = new ArrayList<>();
        addLifetime(all, sheet.expireAfterWrite(), false);
        addLifetime(all, sheet.expireAfterAccess(), true);
        lifetimes = all.toArray(Lifetime[]::new);
    }

    private static void addLifetime(List<Lifetime> lifetimes, @Nullable Duration span, boolean renewedByLookup) {
        if (span != null) {
            lifetimes.add(new Lifetime(new Order(true), span.toMillis(), renewedByLookup));
        }
    }

    void written(int slot, long now) {
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.touch(slot, now);
        }
    }

    void found(int slot, long now) {
        for (Lifetime lifetime : lifetimes) {
            if (lifetime.renewedByLookup) {
                lifetime.since.touch(slot, now);
            }
        }
    }

    Entry remove(int slot) {
        Entry entry = slots.entry(slot);
        slots.set(slot, null);
        removal.remove(slot);
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.remove(slot);
        }
        return entry;
    }

    boolean isExpired(int slot, long now) {
        for (Lifetime lifetime : lifetimes) {
            if (lifetime.isOver(slot, now)) {
                return true;
            }
        }
        return false;
    }

    /** Returns a slot whose time is up, or {@link Order#END}. */
    int anyExpired(long now) {
        for (Lifetime lifetime : lifetimes) {
            int oldest = lifetime.since.oldest();
            if (oldest != Order.END && lifetime.isOver(oldest, now)) {
                return oldest;
            }
        }
        return Order.END;
    }

    /** Counts the entries whose time is not up. */
    int size(long now) {
        int size = slots.size();
        for (int i = 0; i < lifetimes.length; i++) {
            Order since = lifetimes[i].since;
            for (int slot = since.oldest();
                    slot != Order.END && lifetimes[i].isOver(slot, now);
                    slot = since.after(slot)) {
                size -= i > 0 && lifetimes[0].isOver(slot, now) ? 0 : 1;
            }
        }
        return size;
    }

    /** Estimates the heap that it takes. */
    long bytes() {
        return slots.valueBytes()
                + slots.slackBytes()
                + (long) slots.size() * ENTRY_BYTES
                + (long) slots.paidFor() * (SLOT_BYTES + LIFETIME_BYTES * lifetimes.length);
    }

    long packedBytes() {
        return slots.valueBytes() + (long) slots.size() * (Integer.BYTES + Long.BYTES * lifetimes.length);
    }

    /** Times to come are those of a clock that was ahead. Left alone, they would hold up the expiry of all that follows. */
    void forgetTimesAfter(long now) {
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.limitStamps(now);
        }
    }

    long millisUntilSweep(long now) {
        long soonest = Long.MAX_VALUE;
        for (Lifetime lifetime : lifetimes) {
            Order since = lifetime.since;
            long age = since.oldest() == Order.END ? 0 : now - since.stamp(since.oldest());
            boolean wasAhead = since.stamp(since.newest()) > now;
            soonest = Math.min(soonest, wasAhead ? 0 : Math.max(lifetime.millis - age, 0));
        }
        return soonest;
    }

    void commit() {
        slots.commit();
        removal.commit();
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.commit();
        }
    }

    void rollBack() {
        slots.rollBack();
        removal.rollBack();
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.rollBack();
        }
    }

    /** Copies only the references, as entries never change. */
    List<Entry> snapshot(long now) {
        List<byte[]> live = new ArrayList<>(slots.size());
        for (int slot = removal.oldest(); slot != Order.END; slot = removal.after(slot)) {
            if (!isExpired(slot, now)) {
                live.add(slots.entry(slot).bytes);
            }
        }
        return new AbstractList<>() {
            @Override
            public Entry get(int position) {
                return new Entry(live.get(position));
            }

            @Override
            public int size() {
                return live.size();
            }
        };
    }

    int timesPerEntry() {
        return lifetimes.length;
    }

    <E extends Exception> void forEach(Table.TimedEntrySink<E> sink) throws E {
        long[] times = new long[lifetimes.length];
        for (int slot = removal.oldest(); slot != Order.END; slot = removal.after(slot)) {
            for (int i = 0; i < times.length; i++) {
                times[i] = lifetimes[i].since.stamp(slot);
            }
            sink.accept(slots.entry(slot), times);
        }
    }

    void restore(Entry entry, long[] times) {
        int slot = slots.add(entry);
        removal.touch(slot, 0);
        for (int i = 0; i < lifetimes.length; i++) {
            lifetimes[i].since.touch(slot, times[i]);
        }
        commit();
    }

    void endRestore() {
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.sortByStamp();
        }
    }
}
