package io.cacheport.table;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.Life;
import io.cacheport.sheet.Sheet;
import java.time.Duration;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** When the entry in each slot expires, or is due to be loaded again. Changes can be rolled back. */
final class Lifetimes {
    /** One kind of expiry: the slots, ordered by the time from which their span is counted. */
    private record Lifetime(SlotOrder since, long millis) {
        static @Nullable Lifetime of(@Nullable Duration span) {
            return span == null ? null : new Lifetime(new SlotOrder(true), span.toMillis());
        }

        long end(int slot) {
            return since.stamp(slot) + millis;
        }
    }

    private final Slots slots;

    /** Leaves out the slots that have a deadline of their own. */
    private final @Nullable Lifetime afterWrite;

    private final @Nullable Lifetime afterAccess;
    private final @Nullable Lifetime afterAdd;
    private final @Nullable Lifetime untilRefresh;

    /** Has no span. It keeps the time of each write, from which the seconds in {@link #lifeField} count. */
    private final @Nullable Lifetime sinceWrite;

    private final @Nullable LifeField lifeField;

    /** In the order in which an image has their times. */
    private final Lifetime[] all;

    /** The lifetimes at whose end an entry expires. */
    private final Lifetime[] endings;

    /** The ends that {@code $ttl} has set. */
    private final ExpiryHeap deadlines = new ExpiryHeap();

    /** The ends that {@link #lifeField} gives the other slots. They follow from the entries, so no image has them. */
    private final ExpiryHeap fieldEnds = new ExpiryHeap();

    /** Makes the lifetimes of a table's entries. */
    Lifetimes(Slots slots, Sheet sheet) {
        this(
                slots,
                sheet.expireAfterWrite(),
                sheet.expireAfterAccess(),
                Life.of(sheet).afterAdd(),
                sheet.loading().refreshAfter(),
                LifeField.of(sheet));
    }

    /** Makes those of entries that all last the same time. */
    Lifetimes(Slots slots, Duration span) {
        this(slots, span, null, null, null, null);
    }

    private Lifetimes(
            Slots slots,
            @Nullable Duration afterWrite,
            @Nullable Duration afterAccess,
            @Nullable Duration afterAdd,
            @Nullable Duration refreshAfter,
            @Nullable LifeField lifeField) {
        this.slots = slots;
        this.afterWrite = Lifetime.of(afterWrite);
        this.afterAccess = Lifetime.of(afterAccess);
        this.untilRefresh = Lifetime.of(refreshAfter);
        this.afterAdd = Lifetime.of(afterAdd);
        this.lifeField = lifeField;
        this.sinceWrite = Lifetime.of(lifeField == null ? null : Duration.ZERO);
        this.endings = Stream.of(this.afterWrite, this.afterAccess, this.afterAdd)
                .filter(Objects::nonNull)
                .toArray(Lifetime[]::new);
        this.all = Stream.of(everyKind()).filter(Objects::nonNull).toArray(Lifetime[]::new);
    }

    private @Nullable Lifetime[] everyKind() {
        return new @Nullable Lifetime[] {afterWrite, afterAccess, afterAdd, untilRefresh, sinceWrite};
    }

    /** Restarts a slot's lifetimes, but for one that counts from its add. A {@code life} other than 0 is the entry's own time to live. */
    void written(int slot, long now, long life) {
        for (Lifetime lifetime : all) {
            if (!lifetime.equals(afterAdd) || !lifetime.since.has(slot)) {
                lifetime.since.touch(slot, now);
            }
        }
        setDeadline(slot, life == 0 ? ExpiryHeap.NONE : now + life);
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

    void found(int slot, long now) {
        if (afterAccess != null) {
            afterAccess.since.touch(slot, now);
        }
    }

    void remove(int slot) {
        for (Lifetime lifetime : all) {
            lifetime.since.remove(slot);
        }
        deadlines.set(slot, ExpiryHeap.NONE);
        fieldEnds.set(slot, ExpiryHeap.NONE);
    }

    private long ownEnd(int slot) {
        long deadline = deadlines.of(slot);
        return deadline != ExpiryHeap.NONE ? deadline : fieldEnds.of(slot);
    }

    /** Returns the first moment at which a slot's entry is no longer served. */
    long end(int slot) {
        long own = ownEnd(slot);
        long end = own != ExpiryHeap.NONE ? own : afterWrite != null ? afterWrite.end(slot) : Long.MAX_VALUE;
        end = afterAdd == null ? end : Math.min(end, afterAdd.end(slot));
        return afterAccess == null ? end : Math.min(end, afterAccess.end(slot));
    }

    boolean isExpired(int slot, long now) {
        return end(slot) <= now;
    }

    boolean isDueForRefresh(int slot, long now) {
        return untilRefresh != null && untilRefresh.end(slot) <= now;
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

    int countExpired(long now) {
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
        return expired.cardinality();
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

    /**
     * Caps all times at now. A future time comes from a clock that was ahead, and would hold up the expiry of every
     * later entry.
     */
    void forgetTimesAfter(long now) {
        for (Lifetime lifetime : all) {
            lifetime.since.limitStamps(now);
        }
    }

    /**
     * Has every entry count as written now, over the entry with its key in the table that these replace. That is not
     * rolled back.
     */
    void startAt(long now, Lifetimes replaced) {
        for (Lifetime lifetime : all) {
            lifetime.since.setStamps(now);
        }
        if (afterAdd != null) {
            SlotOrder since = afterAdd.since;
            Lifetime running = replaced.afterAdd;
            slots.forEach(slot -> {
                int old = replaced.findLive(slots.entry(slot), now);
                since.touch(slot, old == KeyIndex.NONE || running == null ? now : running.since.stamp(old));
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

    /** Returns how many lifetimes each entry has. */
    int count() {
        return all.length;
    }

    /** Returns when one of a slot's lifetimes, numbered from 0, began. */
    long start(int slot, int lifetime) {
        return all[lifetime].since.stamp(slot);
    }

    /** Whether any entry has a {@link #deadline}. */
    boolean hasDeadlines() {
        return !deadlines.isEmpty();
    }

    /** Returns the end that {@code $ttl} has given a slot, or {@link ExpiryHeap#NONE}. */
    long deadline(int slot) {
        return deadlines.of(slot);
    }

    /** Gives an entry the starts here of those that it has in another table. A lifetime that is new to it starts now. */
    void convertStarts(Lifetimes other, long[] theirStarts, long[] ourStarts, long now) {
        @Nullable Lifetime[] ours = everyKind();
        @Nullable Lifetime[] theirs = other.everyKind();
        for (int kind = 0, from = 0, to = 0; kind < ours.length; kind++) {
            long start = theirs[kind] == null ? now : theirStarts[from++];
            if (ours[kind] != null) {
                ourStarts[to++] = start;
            }
        }
    }

    /** Gives a new slot the times that its entry had. An {@link #endRestore} must follow the last. */
    void restore(int slot, long[] starts, long deadline) {
        for (int i = 0; i < all.length; i++) {
            all[i].since.touch(slot, starts[i]);
        }
        setDeadline(slot, deadline);
    }

    void endRestore() {
        for (Lifetime lifetime : all) {
            lifetime.since.sortByStamp();
        }
    }

    /** Estimates the heap that the entries' own ends take. */
    long bytes() {
        return deadlines.bytes() + fieldEnds.bytes();
    }

    /** Estimates the heap that each slot takes beside that. */
    long slotBytes() {
        return (long) HeapEstimates.SLOT_LIFETIME * all.length;
    }

    void commit() {
        deadlines.commit();
        fieldEnds.commit();
        for (Lifetime lifetime : all) {
            lifetime.since.commit();
        }
    }

    void rollBack() {
        deadlines.rollBack();
        fieldEnds.rollBack();
        for (Lifetime lifetime : all) {
            lifetime.since.rollBack();
        }
    }
}
