package io.cacheport.table;

/**
 * Chooses what {@code least-frequently-accessed} removes. Changes can be rolled back, and nothing is left to chance.
 *
 * <p>Each entry has a count of its uses, which halves whenever the table has had six uses for each entry of its
 * threshold (as in LRFU). The counts of evicted keys are kept in a history, and a key that comes back goes on from there.
 *
 * <p>A new entry joins a <i>window</i> in order of recency (as in W-TinyLFU), so it is always stored. To make room, the
 * window's oldest entry, the <i>candidate</i>, meets a <i>rival</i>: the least used of the next 16 entries outside the
 * window, which a hand passes in turn. The candidate stays only if its count is the higher without the use that added it.
 * So a scan evicts little but its own entries, and a loop that is larger than the table keeps a fixed part of itself.
 *
 * <p>The window finds its own size by what either side would gain from more room (as in ARC). It grows when a candidate
 * that has lately lost is added again, and shrinks when a rival that has lately won is used. In a loop both happen equally
 * often and a window is useless, so shrinking weighs a little more. "Lately" is counted in rounds of evictions.
 *
 * <p>This is advice, not state: evictions are recorded as changes, so copies that count differently hold the same entries.
 */
final class Frequencies {
    private static final int HALF_LIFE_PER_ENTRY = 6;
    private static final int SAMPLE = 16;

    /** The history has a bucket of so many keys for each entry of the threshold. The least used key gives way. */
    private static final int BUCKET = 4;

    private static final int MOST_BUCKETS = 1 << 28;

    /** Keys that a sender makes collide only share a count. */
    private static final long SEED = 0x5eed;

    // The window's size is in sixteenths of an entry.
    private static final int WHOLE = 16;
    private static final int GROWTH = 16;
    private static final int SHRINKAGE = 19;

    /** A round has one eviction for each so many entries of the threshold. */
    private static final int ENTRIES_PER_EVICTION = 24;

    private static final int LATE_ROUNDS = 2;
    private static final int NO_ROUND = 0;
    private static final int LOW_16 = 0xffff;

    private final Key key;
    private final Slots slots;
    private final UseClock clock = new UseClock();
    private final SlotOrder window = new SlotOrder(false);

    /** For each slot a {@link #cell}, or 0 if it is empty. Its note is 1 more than the times it has lately won as a rival. */
    private final UndoableLongs held = new UndoableLongs(1);

    /** A {@link #cell} for each key, whose note is a part of its hash. Empty until the table has been full. */
    private UndoableLongs history = new UndoableLongs(0);

    private final Gauges live = new Gauges();
    private final Gauges atCommit = new Gauges();
    private int capacity;

    private static final class Gauges {
        int inWindow;
        long windowSize = WHOLE;
        int hand;
        long evictions;

        void copy(Gauges other) {
            inWindow = other.inWindow;
            windowSize = other.windowSize;
            hand = other.hand;
            evictions = other.evictions;
        }
    }

    Frequencies(Key key, Slots slots, int capacity) {
        this.key = key;
        this.slots = slots;
        resize(capacity);
    }

    /** Takes another threshold, between two messages. */
    void resize(int entries) {
        if (entries != capacity) {
            capacity = entries;
            clock.setHalfLife((long) HALF_LIFE_PER_ENTRY * entries);
            history = new UndoableLongs(0);
            live.windowSize = WHOLE;
            commit();
        }
    }

    /** Counts a use of a slot's entry. The first is the write that has added it. */
    void use(int slot) {
        clock.advance();
        long cell = slot < held.length() ? held.get(slot) : 0;
        if (cell == 0) {
            add(slot);
            return;
        }
        if (isLate(cell)) {
            changeWindow(-(long) SHRINKAGE * (note(cell) - 1));
        }
        hold(slot, clock.plusOne(level(cell)));
        if (window.has(slot)) {
            window.touch(slot, 0);
        }
    }

    private void add(int slot) {
        hold(slot, recall(slot));
        window.touch(slot, 0);
        live.inWindow++;
        // Two, so that a window that has shrunk catches up, and no add has much to do.
        for (int moved = 0; moved < 2 && live.inWindow > live.windowSize / WHOLE; moved++) {
            leaveWindow(window.oldest());
        }
    }

    /** The use that added an entry counts from here on. */
    private void leaveWindow(int slot) {
        window.remove(slot);
        live.inWindow--;
        hold(slot, clock.plusOne(level(held.get(slot))));
    }

    private void hold(int slot, int level) {
        if (slot >= held.length()) {
            held.growTo(Slots.roomFor(slot));
        }
        held.set(slot, cell(level, NO_ROUND, 1));
    }

    /** Adds an entry with the {@link #weight} that it had in another table. */
    void restore(int slot, long weight) {
        hold(slot, clock.levelOf((int) weight));
    }

    /** Returns how much a slot's entry has been used, as {@link UseClock} weighs it. */
    int weight(int slot) {
        int level = level(held.get(slot));
        return clock.weightOf(window.has(slot) ? clock.plusOne(level) : level);
    }

    /** Returns the slot that is to make room for a new entry. The table must not be empty. */
    int victim() {
        int rival = (int) sample();
        int candidate = window.oldest();
        boolean candidateLoses = rival == KeyIndex.NONE
                || (live.inWindow >= live.windowSize / WHOLE
                        && weightIn(held.get(candidate)) <= weightIn(held.get(rival)));
        return candidateLoses ? candidate : rival;
    }

    /** Returns where the hand would stop in the high half, and the rival or {@link KeyIndex#NONE} in the low half. */
    private long sample() {
        int rival = KeyIndex.NONE;
        int least = Integer.MAX_VALUE;
        int at = live.hand;
        for (int left = Math.min(SAMPLE, slots.size() - live.inWindow); left > 0; ) {
            at = at + 1 == held.length() ? 1 : at + 1;
            long cell = held.get(at);
            if (cell != 0 && !window.has(at)) {
                left--;
                if (weightIn(cell) < least) {
                    least = weightIn(cell);
                    rival = at;
                }
            }
        }
        return (long) at << 32 | rival;
    }

    /**
     * Learns from the eviction of an entry that is still in its slot. It is apart from {@link #victim}, as an eviction may be
     * chosen in a rehearsal or by another copy.
     */
    void evicting(int slot) {
        // Any other eviction comes of a change of threshold. Below this one, the budget has not been charged for a
        // history.
        // Above it, hardly any entry may be left outside the window, and the hand would pass every slot for each
        // sample.
        if (slots.size() != capacity) {
            return;
        }
        long sample = sample();
        int rival = (int) sample;
        live.hand = (int) (sample >> 32);
        live.evictions++;
        if (window.has(slot) && rival != KeyIndex.NONE) {
            long cell = held.get(rival);
            held.set(rival, cell(level(cell), round(), isLate(cell) ? Math.min(note(cell) + 1, LOW_16) : 2));
        }
        remember(slot);
    }

    void remove(int slot) {
        if (window.has(slot)) {
            window.remove(slot);
            live.inWindow--;
        }
        held.set(slot, 0);
    }

    private void remember(int slot) {
        if (history.length() == 0) {
            history = new UndoableLongs(Math.min(capacity, MOST_BUCKETS) * BUCKET);
        }
        int hash = key.hash(slots.entry(slot), SEED);
        int first = bucketOf(hash);
        int least = first;
        for (int at = first + 1; at < first + BUCKET; at++) {
            least = weightIn(history.get(at)) < weightIn(history.get(least)) ? at : least;
        }
        history.set(least, cell(clock.levelOf(weight(slot)), window.has(slot) ? round() : NO_ROUND, tagOf(hash)));
    }

    /** Takes the key of a new entry out of the history, and returns its level. */
    private int recall(int slot) {
        if (history.length() > 0) {
            int hash = key.hash(slots.entry(slot), SEED);
            int first = bucketOf(hash);
            for (int at = first; at < first + BUCKET; at++) {
                long cell = history.get(at);
                if (note(cell) == tagOf(hash)) {
                    history.set(at, 0);
                    changeWindow(isLate(cell) ? GROWTH : 0);
                    return level(cell);
                }
            }
        }
        return clock.levelOf(UseClock.UNUSED);
    }

    private int bucketOf(int hash) {
        return (int) ((Integer.toUnsignedLong(hash) * (history.length() / BUCKET)) >>> 32) * BUCKET;
    }

    private static int tagOf(int hash) {
        return Math.max(hash & LOW_16, 1);
    }

    /** A tenth of the table stays outside the window, so that the hand soon finds its sample. */
    private void changeWindow(long by) {
        live.windowSize = Math.max(WHOLE, Math.min(live.windowSize + by, (long) WHOLE * capacity * 9 / 10));
    }

    /** Rounds are numbered from 1, and wrap around. */
    private int round() {
        return 1 + (int) (live.evictions / Math.max(capacity / ENTRIES_PER_EVICTION, 2) % LOW_16);
    }

    private boolean isLate(long cell) {
        int round = (int) cell >>> 16;
        return round != NO_ROUND && Math.floorMod(round() - round, LOW_16) <= LATE_ROUNDS;
    }

    /** Packs a level, the round in which the key last met a rival or a candidate, and a note that is not 0. */
    private static long cell(int level, int round, int note) {
        return (long) level << 32 | (long) round << 16 | note;
    }

    private static int level(long cell) {
        return (int) (cell >> 32);
    }

    private static int note(long cell) {
        return (int) cell & LOW_16;
    }

    private int weightIn(long cell) {
        return cell == 0 ? Integer.MIN_VALUE : clock.weightOf(level(cell));
    }

    void commit() {
        clock.commit();
        window.commit();
        held.commit();
        history.commit();
        atCommit.copy(live);
    }

    void rollBack() {
        clock.rollBack();
        window.rollBack();
        held.rollBack();
        history.rollBack();
        live.copy(atCommit);
    }
}
