package io.cacheport.table;

import io.cacheport.sheet.Sheet;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a table holds: its entries, the order in which the threshold would remove them, and when each expires. */
final class Contents {
    // Heap for one entry, with the slack that growing arrays leave: its array and slot, and each link to it.
    private static final int ENTRY_BYTES = 30;
    private static final int ORDER_BYTES = 20;
    private static final int INDEX_BYTES = 24;

    /** One way to expire: slots by the time from which their span is counted. */
    private record Lifetime(Order since, long millis, boolean renewedByLookup) {
        boolean isOver(int slot, long now) {
            return now - since.stamp(slot) >= millis;
        }
    }

    final Slots slots;

    /** Stamped with the table's version. */
    final Order removal = new Order();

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
            lifetimes.add(new Lifetime(new Order(), span.toMillis(), renewedByLookup));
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

    /** Estimates the heap that a table of this make takes with so many entries and bytes of values. */
    long bytes(int size, long valueBytes) {
        return valueBytes
                + (long) size * (ENTRY_BYTES + ORDER_BYTES * (1 + lifetimes.length) + INDEX_BYTES * slots.indexes());
    }

    long bytes() {
        return bytes(slots.size(), slots.valueBytes());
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

    void write(DataOutput out) throws IOException {
        int[] renumbered = slots.write(out);
        removal.write(out, renumbered);
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.write(out, renumbered);
        }
    }

    void read(DataInput in) throws IOException {
        slots.read(in);
        removal.read(in, slots.size());
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.read(in, slots.size());
        }
    }
}
