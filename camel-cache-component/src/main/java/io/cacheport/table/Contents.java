package io.cacheport.table;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.Life;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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
    public record Frozen(List<byte[]> entries, int timesPerEntry, long[] times) {}

    /** One kind of expiry: the slots, ordered by the time from which their span is counted. */
    private record Lifetime(SlotOrder since, long millis) {
        static @Nullable Lifetime of(@Nullable Duration span) {
            return span == null ? null : new Lifetime(new SlotOrder(true), span.toMillis());
        }

        long end(int slot) {
            return since.stamp(slot) + millis;
        }
    }

    final Slots slots;

    /** Lookups reorder it as they {@link #count}, so whoever runs beside them reads it only under this object's monitor. */
    final SlotOrder removal = new SlotOrder(false);

    /** If present, it chooses what the threshold removes, and {@link #removal} is the order of adding. */
    private final @Nullable Frequencies frequencies;

    /** Leaves out the slots that have a deadline of their own. */
    private final @Nullable Lifetime afterWrite;

    private final @Nullable Lifetime afterAccess;
    private final @Nullable Lifetime afterAdd;
    private final @Nullable Lifetime untilRefresh;

    /** Has no span. It keeps the time of each write, from which the seconds in {@link #lifeField} count. */
    private final @Nullable Lifetime sinceWrite;

    private final @Nullable LifeField lifeField;

    /** In the order in which an image has their times. */
    private final Lifetime[] lifetimes;
    /** The lifetimes at whose end an entry expires. */
    private final Lifetime[] endings;

    /** The ends that {@code $ttl} has set. */
    private final ExpiryHeap deadlines = new ExpiryHeap();

    /** The ends that {@link #lifeField} gives the other slots. They follow from the entries, so no image has them. */
    private final ExpiryHeap fieldEnds = new ExpiryHeap();

    /** Makes the contents of a table. */
    Contents(Sheet sheet, Key key) {
        this(
                key,
                sheet,
                sheet.expireAfterWrite(),
                sheet.expireAfterAccess(),
                Life.of(sheet).afterAdd(),
                sheet.loading().refreshAfter(),
                LifeField.of(sheet));
    }

    /** Makes contents whose entries all last the same time. */
    Contents(Key key, Duration span) {
        this(key, null, span, null, null, null, null);
    }

    private Contents(
            Key key,
            @Nullable Sheet sheet,
            @Nullable Duration afterWrite,
            @Nullable Duration afterAccess,
            @Nullable Duration afterAdd,
            @Nullable Duration refreshAfter,
            @Nullable LifeField lifeField) {
        this.slots = new Slots(key, sheet);
        Threshold threshold = sheet == null ? null : sheet.threshold();
        this.frequencies = sheet != null && threshold != null && threshold.countsUses()
                ? new Frequencies(key, slots, threshold.shareOf(sheet.shards()))
                : null;
        this.afterWrite = Lifetime.of(afterWrite);
        this.afterAccess = Lifetime.of(afterAccess);
        this.untilRefresh = Lifetime.of(refreshAfter);
        this.afterAdd = Lifetime.of(afterAdd);
        this.lifeField = lifeField;
        this.sinceWrite = Lifetime.of(lifeField == null ? null : Duration.ZERO);
        this.endings = Stream.of(this.afterWrite, this.afterAccess, this.afterAdd)
                .filter(Objects::nonNull)
                .toArray(Lifetime[]::new);
        this.lifetimes = Stream.of(everyKind()).filter(Objects::nonNull).toArray(Lifetime[]::new);
    }

    private @Nullable Lifetime[] everyKind() {
        return new @Nullable Lifetime[] {afterWrite, afterAccess, afterAdd, untilRefresh, sinceWrite};
    }

    /** Restarts a slot's lifetimes, but for one that counts from its add. A {@code life} other than 0 is the entry's own time to live. */
    void written(int slot, long now, long life) {
        for (Lifetime lifetime : lifetimes) {
            if (afterAdd == null || !lifetime.equals(afterAdd) || !lifetime.since.has(slot)) {
                lifetime.since.touch(slot, now);
            }
        }
        setDeadline(slot, life == 0 ? ExpiryHeap.NONE : now + life);
        if (frequencies != null) {
            frequencies.use(slot);
        }
    }

    private void setDeadline(int slot, long deadline) {
        deadlines.set(slot, deadline);
        if (lifeField != null && sinceWrite != null) {
            fieldEnds.set(
                    slot,
                    deadline != ExpiryHeap.NONE
                            ? ExpiryHeap.NONE
                            : lifeField.end(slots.entry(slot), sinceWrite.since.stamp(slot)));
        }
        if (afterWrite != null && ownEnd(slot) != ExpiryHeap.NONE) {
            afterWrite.since.remove(slot);
        }
    }

    private long ownEnd(int slot) {
        long deadline = deadlines.of(slot);
        return deadline != ExpiryHeap.NONE ? deadline : fieldEnds.of(slot);
    }

    /** Whether an entry that is written now, with this time to live or 0, says itself that it has ended. */
    boolean endsAtOnce(Entry entry, long life, long now) {
        long end = lifeField == null || life != 0 ? ExpiryHeap.NONE : lifeField.end(entry, now);
        return end != ExpiryHeap.NONE && end <= now;
    }

    /** Returns the milliseconds left of a slot's own time to live, or 0 if it has none. */
    long lifeLeft(int slot, long now) {
        return deadlines.of(slot) == ExpiryHeap.NONE ? 0 : Math.max(deadlines.of(slot) - now, 1);
    }

    /** Records an access, under a sheet whose threshold or expiry goes by accesses. */
    void found(int slot, long now, TableRules rules) {
        if (rules.lookupsReorder()) {
            removal.touch(slot, now);
        }
        if (frequencies != null) {
            frequencies.use(slot);
        }
        if (afterAccess != null) {
            afterAccess.since.touch(slot, now);
        }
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
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.remove(slot);
        }
        deadlines.set(slot, ExpiryHeap.NONE);
        fieldEnds.set(slot, ExpiryHeap.NONE);
        return entry;
    }

    /** Returns the first moment at which a slot's entry is no longer served. */
    long end(int slot) {
        long own = ownEnd(slot);
        long end = own != ExpiryHeap.NONE ? own : afterWrite != null ? afterWrite.end(slot) : Long.MAX_VALUE;
        end = afterAdd == null ? end : Math.min(end, afterAdd.end(slot));
        return afterAccess == null ? end : Math.min(end, afterAccess.end(slot));
    }

    /** Returns when an entry with these times would end, in contents that are empty. */
    long endOf(Entry entry, long[] times) {
        restore(entry, times);
        int slot = removal.oldest();
        long end = end(slot);
        remove(slot);
        commit();
        return end;
    }

    /** Returns the times that {@link #restore} takes, for an entry that has these in other contents. A lifetime that those lack starts now. */
    long[] timesFrom(Contents other, long[] theirTimes, long now) {
        long[] times = new long[placeOfDeadline() + 1];
        @Nullable Lifetime[] ours = everyKind();
        @Nullable Lifetime[] theirs = other.everyKind();
        for (int kind = 0, from = 0, to = 0; kind < ours.length; kind++) {
            long start = theirs[kind] == null ? now : theirTimes[from++];
            if (ours[kind] != null) {
                times[to++] = start;
            }
        }
        if (frequencies != null && other.frequencies != null) {
            times[lifetimes.length] = theirTimes[other.lifetimes.length];
        }
        int deadline = other.placeOfDeadline();
        times[placeOfDeadline()] = theirTimes.length > deadline ? theirTimes[deadline] : ExpiryHeap.NONE;
        return times;
    }

    /** A lifetime that is not running yet starts now. */
    private static long startOf(@Nullable Lifetime running, int slot, long now) {
        return running == null ? now : running.since.stamp(slot);
    }

    boolean isExpired(int slot, long now) {
        return end(slot) <= now;
    }

    boolean isDueForRefresh(int slot, long now) {
        return untilRefresh != null && untilRefresh.end(slot) <= now;
    }

    /** Returns the slot of a full key whose time is not up, or {@link KeyIndex#NONE}. */
    int findLive(Entry fullKey, long now) {
        return ifLive(slots.find(fullKey), now);
    }

    /** Returns a slot unless its time is up, or else {@link KeyIndex#NONE}. */
    int ifLive(int slot, long now) {
        return slot == KeyIndex.NONE || isExpired(slot, now) ? KeyIndex.NONE : slot;
    }

    /** Returns a slot whose time is up, or {@link SlotOrder#END}. */
    int anyExpired(long now) {
        for (Lifetime lifetime : endings) {
            int oldest = lifetime.since.oldest();
            if (oldest != SlotOrder.END && lifetime.end(oldest) <= now) {
                return oldest;
            }
        }
        return deadlines.firstEnd() <= now
                ? deadlines.soonest()
                : fieldEnds.firstEnd() <= now ? fieldEnds.soonest() : SlotOrder.END;
    }

    /** Counts the entries whose time is not up. */
    int size(long now) {
        BitSet expired = new BitSet();
        for (Lifetime lifetime : endings) {
            for (int slot = lifetime.since.oldest();
                    slot != SlotOrder.END && lifetime.end(slot) <= now;
                    slot = lifetime.since.after(slot)) {
                expired.set(slot);
            }
        }
        deadlines.forEachOver(now, expired::set);
        fieldEnds.forEachOver(now, expired::set);
        return slots.size() - expired.cardinality();
    }

    /** Estimates the heap that the contents take. */
    long bytes() {
        return slots.valueBytes()
                + slots.slackBytes()
                + slots.declared.bytes()
                + deadlines.bytes()
                + fieldEnds.bytes()
                + (long) slots.size() * HeapEstimates.ENTRY_ARRAY
                + slots.paidFor() * slotBytes();
    }

    private long slotBytes() {
        return HeapEstimates.SLOT
                + (long) HeapEstimates.SLOT_LIFETIME * lifetimes.length
                + (frequencies == null ? 0 : HeapEstimates.SLOT_FREQUENCY);
    }

    /** Estimates the heap that one more entry would take. */
    long bytesFor(Entry entry) {
        return entry.size() + HeapEstimates.ENTRY_ARRAY + slotBytes();
    }

    long packedBytes() {
        return slots.valueBytes() + (long) slots.size() * (Integer.BYTES + (long) Long.BYTES * timesPerEntry());
    }

    /**
     * Caps all times at now. A future time comes from a clock that was ahead, and would hold up the expiry of every
     * later entry.
     */
    void forgetTimesAfter(long now) {
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.limitStamps(now);
        }
    }

    /**
     * Has every entry count as written now, over the entry with its key among the contents that these replace. That is
     * not rolled back.
     */
    void startAt(long now, Contents replaced) {
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.setStamps(now);
        }
        if (afterAdd != null) {
            SlotOrder since = afterAdd.since;
            slots.forEach(slot -> {
                int old = replaced.findLive(slots.entry(slot), now);
                since.touch(slot, old == KeyIndex.NONE ? now : startOf(replaced.afterAdd, old, now));
                since.commit();
            });
            since.sortByStamp();
        }
        if (lifeField != null) {
            slots.forEach(slot -> {
                setDeadline(slot, deadlines.of(slot));
                commit();
            });
        }
    }

    long millisUntilSweep(long now) {
        // Where entries have their own times to live, the next one written may have a short one, so look again soon.
        long soonest = deadlines.isEmpty() && lifeField == null
                ? Long.MAX_VALUE
                : Math.max(Math.min(Math.min(deadlines.firstEnd(), fieldEnds.firstEnd()), now + 500) - now, 0);
        for (Lifetime lifetime : endings) {
            SlotOrder since = lifetime.since;
            long age = since.oldest() == SlotOrder.END ? 0 : now - since.stamp(since.oldest());
            boolean wasAhead = since.stamp(since.newest()) > now;
            soonest = Math.min(soonest, wasAhead ? 0 : Math.max(lifetime.millis - age, 0));
        }
        return soonest;
    }

    void commit() {
        slots.commit();
        deadlines.commit();
        fieldEnds.commit();
        commitOrders();
    }

    private void commitOrders() {
        removal.commit();
        if (frequencies != null) {
            frequencies.commit();
        }
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.commit();
        }
    }

    void rollBack() {
        slots.rollBack();
        removal.rollBack();
        if (frequencies != null) {
            frequencies.rollBack();
        }
        deadlines.rollBack();
        fieldEnds.rollBack();
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.rollBack();
        }
    }

    /** Returns all live entries as one page. It copies only the references, as entries never change. */
    synchronized Page snapshot(long now) {
        List<byte[]> live = new ArrayList<>(slots.size());
        List<Long> lives = new ArrayList<>(0);
        for (int slot = removal.oldest(); slot != SlotOrder.END; slot = removal.after(slot)) {
            if (!isExpired(slot, now)) {
                live.add(slots.entry(slot).bytes);
                if (!deadlines.isEmpty()) {
                    lives.add(lifeLeft(slot, now));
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
        return placeOfDeadline() + (deadlines.isEmpty() ? 0 : 1);
    }

    private int placeOfDeadline() {
        return lifetimes.length + (frequencies == null ? 0 : 1);
    }

    /** Returns one of the times that a slot has in a {@link Frozen}. */
    private long time(int slot, int place) {
        if (place < lifetimes.length) {
            return lifetimes[place].since.stamp(slot);
        }
        return frequencies != null && place == lifetimes.length ? frequencies.weight(slot) : deadlines.of(slot);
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
        for (int i = 0; i < lifetimes.length; i++) {
            lifetimes[i].since.touch(slot, times[i]);
        }
        if (frequencies != null) {
            frequencies.restore(slot, times[lifetimes.length]);
        }
        setDeadline(slot, times.length > placeOfDeadline() ? times[placeOfDeadline()] : ExpiryHeap.NONE);
        commit();
    }

    /** Sorts the expiry orders, after the last {@link #restore}. */
    public void endRestore() {
        for (Lifetime lifetime : lifetimes) {
            lifetime.since.sortByStamp();
        }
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
