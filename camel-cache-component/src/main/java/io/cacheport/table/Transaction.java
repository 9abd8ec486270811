package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Threshold;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the steps of one request on a table's contents, and notes each change. The table commits it or rolls it
 * back.
 */
final class Transaction {
    // Steps are prefetched a block at a time, unless they are too few for their waits to overlap.
    private static final int BLOCK = 128;
    private static final int FEW = 8;

    private final Settings settings;
    private final Key key;
    private final Contents contents;
    private final Slots slots;
    private final PendingLoads loads;
    private final long now;
    private final ReplyBuilder reply;
    private final List<Change> changes = new ArrayList<>();

    Transaction(Settings settings, Key key, Contents contents, PendingLoads loads, Request request, long now) {
        this.settings = settings;
        this.key = key;
        this.contents = contents;
        this.slots = contents.slots;
        this.loads = loads;
        this.now = now;
        this.reply = new ReplyBuilder(
                settings.sheet().name(), request.replyRoom(), request.steps().size());
    }

    Outcome outcome() {
        return new Outcome(reply.build(), changes);
    }

    long now() {
        return now;
    }

    void expire() {
        for (int slot = contents.anyExpired(now); slot != Order.END; slot = contents.anyExpired(now)) {
            remove(slot, Action.EXPIRED);
        }
    }

    /** Brings the table down to this many entries, as the threshold says. */
    void evictTo(int most) {
        int target = slots.size() > most && settings.remove() == Threshold.Remove.ALL ? 0 : most;
        while (slots.size() > target) {
            remove(contents.removal.oldest(), Action.EVICTED);
        }
    }

    /** Runs steps, and after each block of them a check, so that a message that is refused has not grown the table far. */
    void run(List<Step> steps, Runnable check) {
        for (int i = 0; i < steps.size(); i++) {
            if (i % BLOCK == 0 && steps.size() - i >= FEW) {
                slots.prefetch(steps.subList(i, Math.min(i + BLOCK, steps.size())));
            }
            steps.get(i).runIn(this);
            if (i % BLOCK == BLOCK - 1 || i == steps.size() - 1) {
                check.run();
            }
        }
    }

    /** Makes another table's change. */
    void replay(Change change) {
        int slot = slots.find(change.entry());
        if (change.action().isWrite()) {
            put(slot, change.entry());
        } else if (change.action() == Action.FOUND) {
            access(slot);
        } else {
            remove(slot, change.action());
        }
    }

    @Nullable
    Entry stored(Entry fullKey) {
        int slot = slots.find(fullKey);
        return slot == KeyIndex.NONE ? null : slots.entry(slot);
    }

    boolean isUndisturbed(Entry fullKey, long version) {
        return loads.isUndisturbed(fullKey, version);
    }

    /** Stores what a write makes of the stored entry, or with none of a base. */
    void write(Step.Write write, Entry base) {
        int slot = slots.find(write.entry());
        store(write, slot, settings.written(write, slot == KeyIndex.NONE ? base : slots.entry(slot)));
    }

    /** Stores a step's entry just as it is. */
    void replace(Step step) {
        store(step, slots.find(step.entry()), step.entry());
    }

    private void store(Step step, int slot, Entry entry) {
        if (slot == KeyIndex.NONE) {
            evictTo(settings.mostEntries() - 1);
        }
        answer(step, put(slot, entry), entry, List.of());
    }

    /** Finds or deletes the entries that have a step's key fields. */
    void search(Step step, Action action, List<String> ignored) {
        int subset = key.subsetIn(step.entry());
        long rowsBefore = reply.count();
        if (key.isWhole(subset)) {
            int slot = slots.find(step.entry());
            if (slot != KeyIndex.NONE && !contents.isExpired(slot, now)) {
                answer(step, action, action == Action.DELETED ? remove(slot, action) : access(slot), ignored);
            }
        } else {
            answerAll(step, slots.indexes.match(step.entry(), subset), action, subset != 0, ignored);
        }
        if (reply.count() == rowsBefore && subset != 0) {
            answer(step, Action.MISSED, step.entry(), ignored);
        }
    }

    void searchLike(Step step, LikePattern pattern, Action action) {
        int field = settings.sheet().keyFields().get(0).position();
        answerAll(
                step,
                slots.select(entry -> pattern.matches(requireNonNull(entry.text(field)))),
                action,
                true,
                List.of());
    }

    private void answerAll(Step step, SlotList matches, Action action, boolean isAccess, List<String> ignored) {
        SlotList live = new SlotList();
        long values = 0;
        for (int i = 0; i < matches.size(); i++) {
            if (!contents.isExpired(matches.get(i), now)) {
                live.add(matches.get(i));
                values += slots.entry(matches.get(i)).size();
            }
        }
        checkRows(live.size());
        // Rows that can't fit will only be measured, in any order.
        if (values + (long) live.size() * Limits.HEAP_BYTES_PER_ENTRY <= reply.left()) {
            slots.sortByKey(live);
        }
        for (int i = 0; i < live.size(); i++) {
            int slot = live.get(i);
            Entry entry = action == Action.DELETED ? remove(slot, action) : isAccess ? access(slot) : slots.entry(slot);
            answer(step, action, entry, ignored);
        }
    }

    private void answer(Step step, Action action, Entry entry, List<String> ignored) {
        checkRows(1);
        reply.add(new Row(step.index(), action, entry, ignored));
    }

    private void checkRows(int more) {
        if (reply.count() + more > Limits.ROWS) {
            throw Limits.tooManyRows(settings.sheet().name());
        }
    }

    // The three ways in which a table changes.

    private Action put(int found, Entry entry) {
        Entry before = found == KeyIndex.NONE ? null : slots.entry(found);
        int slot = found;
        if (before == null) {
            slot = slots.add(entry);
        } else {
            slots.set(slot, entry);
        }
        if (before == null || settings.updatesReorder()) {
            contents.removal.touch(slot, now);
        }
        contents.written(slot, now);
        Action action = before == null ? Action.ADDED : Action.UPDATED;
        changes.add(new Change(action, entry, before));
        return action;
    }

    private Entry access(int slot) {
        Entry entry = slots.entry(slot);
        if (settings.lookupsChange()) {
            if (settings.lookupsReorder()) {
                contents.removal.touch(slot, now);
            }
            contents.found(slot, now);
            changes.add(new Change(Action.FOUND, entry, null));
        }
        return entry;
    }

    private Entry remove(int slot, Action action) {
        Entry entry = contents.remove(slot);
        changes.add(new Change(action, entry, null));
        return entry;
    }
}
