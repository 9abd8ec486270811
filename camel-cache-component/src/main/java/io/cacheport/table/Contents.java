package io.cacheport.table;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Entries, the order in which the threshold would remove them, and when each expires.
 *
 * <p>Lookups run side by side and yet {@link #count} their accesses. So that method, and the others that read the order or
 * the counts beside a lookup, hold this object's monitor.
 */
public final class Contents {

    /**
     * Entries as of one instant, in the order in which {@link #restore} takes them.
     *
     * @param timesPerEntry how many elements of {@code times} belong to each entry: the start of each lifetime, its weight if
     *     uses are counted, and its own deadline if any entry has one
     */
    @SuppressWarnings("ArrayRecordComponent") // millions of boxes would double its heap
    public record Frozen(List<byte[]> entries, int timesPerEntry, long[] times) {
        /** Gives a sink each entry with its times, which are in an array that it must not keep. */
        void forEach(BiConsumer<Entry, long[]> sink) {
            long[] own = new long[timesPerEntry];
            for (int place = 0; place < entries.size(); place++) {
                System.arraycopy(times, place * own.length, own, 0, own.length);
                sink.accept(new Entry(entries.get(place)), own);
            }
        }
    }

    final Slots slots;
    final Lifetimes lifetimes;

    /** Lookups reorder it as they {@link #count}, so whoever runs beside them reads it only under this object's monitor. */
    final SlotOrder removal = new SlotOrder(false);

    /** If present, it chooses what the threshold removes, and {@link #removal} is the order of adding. */
    private final @Nullable Frequencies frequencies;

    /** Makes the contents of a table. */
    Contents(Sheet sheet, Key key) {
        Threshold threshold = sheet.threshold();
        slots = new Slots(key, sheet);
        lifetimes = new Lifetimes(slots, sheet);
        frequencies = threshold != null && threshold.countsUses()
                ? new Frequencies(key, slots, threshold.shareOf(sheet.shards()))
                : null;
    }

    /** Makes contents whose entries all last the same time. */
    Contents(Key key, Duration span) {
        slots = new Slots(key, null);
        lifetimes = new Lifetimes(slots, span);
        frequencies = null;
    }

    /** Stores an entry with a new key, as written now, and returns its slot. */
    int add(Entry entry, long now, long life) {
        int slot = slots.add(entry);
        removal.touch(slot, now);
        written(slot, now, life);
        return slot;
    }

    /** Records a write. A {@code life} other than 0 is the entry's own time to live. */
    void written(int slot, long now, long life) {
        lifetimes.written(slot, now, life);
        if (frequencies != null) {
            frequencies.use(slot);
        }
    }

    /** Records an access, under a sheet whose threshold or expiry goes by accesses. */
    void found(int slot, long now, TableRules rules) {
        if (rules.lookupsReorder()) {
            removal.touch(slot, now);
        }
        if (frequencies != null) {
            frequencies.use(slot);
        }
        lifetimes.found(slot, now);
    }

    /** Records the accesses of a message that has changed nothing else, while others may be looking up. */
    synchronized void count(SlotList accessed, long now, TableRules rules) {
        for (int i = 0; i < accessed.size(); i++) {
            found(accessed.get(i), now, rules);
            commitOrders();
        }
    }

    /** Returns the slot that is to make room for a new entry. */
    int victim() {
        return frequencies == null ? removal.oldest() : frequencies.victim();
    }

    /** Returns up to so many slots from the start of the {@link #removal} order, as of one instant. */
    synchronized SlotList oldest(int most) {
        SlotList oldest = new SlotList();
        for (int slot = removal.oldest(); slot != SlotOrder.END && oldest.size() < most; slot = removal.after(slot)) {
            oldest.add(slot);
        }
        return oldest;
    }

    /** Returns the slots that a lower threshold, with these rules, would remove first. */
    synchronized SlotList firstToGo(int count, TableRules rules) {
        Frequencies uses = rules.countsUses() ? frequencies : null;
        SlotList first = oldest(uses == null ? count : slots.size());
        if (uses != null) {
            first.sort((a, b) -> Integer.compare(uses.weight(a), uses.weight(b)));
            first.keep(count);
        }
        return first;
    }

    void takeRules(TableRules rules) {
        if (frequencies != null) {
            frequencies.resize(rules.mostEntries());
        }
    }

    Entry evict(int slot) {
        if (frequencies != null) {
            frequencies.evicting(slot);
        }
        return remove(slot);
    }

    void removeAll(SlotList doomed) {
        slots.emptyAll(doomed, this::remove);
    }

    Entry remove(int slot) {
        Entry entry = slots.entry(slot);
        if (frequencies != null) {
            frequencies.remove(slot);
        }
        slots.set(slot, null);
        removal.remove(slot);
        lifetimes.remove(slot);
        return entry;
    }

    /** Returns when an entry with these times would end, in contents that are empty. */
    long endOf(Entry entry, long[] times) {
        restore(entry, times);
        int slot = removal.oldest();
        long end = lifetimes.end(slot);
        remove(slot);
        commit();
        return end;
    }

    /** Returns the times that {@link #restore} takes, for an entry that has these in other contents. A lifetime that those lack starts now. */
    long[] timesFrom(Contents other, long[] theirTimes, long now) {
        long[] times = new long[placeOfDeadline() + 1];
        lifetimes.convertStarts(other.lifetimes, theirTimes, times, now);
        if (frequencies != null && other.frequencies != null) {
            times[lifetimes.count()] = theirTimes[other.lifetimes.count()];
        }
        int deadline = other.placeOfDeadline();
        times[placeOfDeadline()] = theirTimes.length > deadline ? theirTimes[deadline] : ExpiryHeap.NONE;
        return times;
    }

    /** Counts the entries whose time is not up. */
    int size(long now) {
        return slots.size() - lifetimes.countExpired(now);
    }

    /** Estimates the heap that the contents take. */
    long bytes() {
        return slots.valueBytes()
                + slots.slackBytes()
                + slots.declared.bytes()
                + lifetimes.bytes()
                + (long) slots.size() * HeapEstimates.ENTRY_ARRAY
                + slots.paidFor() * slotBytes();
    }

    private long slotBytes() {
        return HeapEstimates.SLOT + lifetimes.slotBytes() + (frequencies == null ? 0 : HeapEstimates.SLOT_FREQUENCY);
    }

    /** Estimates the heap that one more entry would take. */
    long bytesFor(Entry entry) {
        return entry.size() + HeapEstimates.ENTRY_ARRAY + slotBytes();
    }

    long packedBytes() {
        return slots.valueBytes() + (long) slots.size() * (Integer.BYTES + (long) Long.BYTES * timesPerEntry());
    }

    void commit() {
        slots.commit();
        commitOrders();
    }

    private void commitOrders() {
        removal.commit();
        if (frequencies != null) {
            frequencies.commit();
        }
        lifetimes.commit();
    }

    void rollBack() {
        slots.rollBack();
        removal.rollBack();
        if (frequencies != null) {
            frequencies.rollBack();
        }
        lifetimes.rollBack();
    }

    /** Returns all live entries as one page. It copies only the references, as entries never change. */
    synchronized Page snapshot(long now) {
        List<byte[]> live = new ArrayList<>(slots.size());
        List<Long> lives = new ArrayList<>(0);
        for (int slot = removal.oldest(); slot != SlotOrder.END; slot = removal.after(slot)) {
            if (!lifetimes.isExpired(slot, now)) {
                live.add(slots.entry(slot).bytes);
                if (lifetimes.hasDeadlines()) {
                    lives.add(lifetimes.lifeLeft(slot, now));
                }
            }
        }
        List<Entry> entries = new AbstractList<>() {
            @Override
            public Entry get(int position) {
                return new Entry(live.get(position));
            }

            @Override
            public int size() {
                return live.size();
            }
        };
        return new Page(entries, lives, false);
    }

    private int timesPerEntry() {
        return placeOfDeadline() + (lifetimes.hasDeadlines() ? 1 : 0);
    }

    private int placeOfDeadline() {
        return lifetimes.count() + (frequencies == null ? 0 : 1);
    }

    /** Returns one of the times that a slot has in a {@link Frozen}. */
    private long time(int slot, int place) {
        if (place < lifetimes.count()) {
            return lifetimes.start(slot, place);
        }
        return frequencies != null && place == lifetimes.count() ? frequencies.weight(slot) : lifetimes.deadline(slot);
    }

    /** Returns every entry, expired or not, with its times. It copies only the references, as entries never change. */
    public synchronized Frozen freeze() {
        int each = timesPerEntry();
        List<byte[]> entries = new ArrayList<>(slots.size());
        long[] times = new long[slots.size() * each];
        for (int slot = removal.oldest(); slot != SlotOrder.END; slot = removal.after(slot)) {
            for (int i = 0; i < each; i++) {
                times[entries.size() * each + i] = time(slot, i);
            }
            entries.add(slots.entry(slot).bytes);
        }
        return new Frozen(entries, each, times);
    }

    /** Adds an entry that {@link #freeze} gave. */
    public void restore(Entry entry, long[] times) {
        int slot = slots.add(entry);
        removal.touch(slot, 0);
        if (frequencies != null) {
            frequencies.restore(slot, times[lifetimes.count()]);
        }
        lifetimes.restore(slot, times, times.length > placeOfDeadline() ? times[placeOfDeadline()] : ExpiryHeap.NONE);
        commit();
    }

    /** Sorts the expiry orders, after the last {@link #restore}. */
    public void endRestore() {
        lifetimes.endRestore();
    }

    /** Copies these contents into empty ones of the same kind, and returns the copy. */
    Contents copyTo(Contents empty) {
        long[] times = new long[placeOfDeadline() + 1];
        for (int slot = removal.oldest(); slot != SlotOrder.END; slot = removal.after(slot)) {
            for (int i = 0; i < times.length; i++) {
                times[i] = time(slot, i);
            }
            empty.restore(slots.entry(slot), times);
        }
        empty.endRestore();
        return empty;
    }
}
