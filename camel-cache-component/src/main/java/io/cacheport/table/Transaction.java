package io.cacheport.table;

import io.cacheport.sheet.Threshold.Remove;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Carries out the steps of one request on a table's contents. The table commits it or rolls it back. */
final class Transaction {
    // Steps are prefetched a block at a time, unless they are too few for their waits to overlap.
    private static final int BLOCK = 128;
    private static final int FEW = 8;

    private final Settings settings;
    private final Key key;
    private final Contents contents;
    private final Slots slots;
    private final Loads loads;
    private final long now;
    private final List<Row> rows;
    private final List<Row> departed = new ArrayList<>();
    private final ReplyRoom replyRoom;
    private long replyBytes;
    private long version;

    Transaction(Table table, long now, int steps, ReplyRoom replyRoom) {
        this.settings = table.settings;
        this.key = table.key;
        this.contents = table.contents;
        this.slots = contents.slots;
        this.loads = table.loads;
        this.version = table.version + 1;
        this.now = now;
        this.rows = new ArrayList<>(steps);
        this.replyRoom = replyRoom;
    }

    Outcome outcome() {
        return new Outcome(rows, departed, version);
    }

    void expire() {
        for (int slot = contents.anyExpired(now); slot != Order.END; slot = contents.anyExpired(now)) {
            depart(slot, Action.EXPIRED);
        }
    }

    /** Brings the table down to this many entries, as the threshold says. */
    void evictTo(int most) {
        int target = slots.size() > most && settings.remove() == Remove.ALL ? 0 : most;
        while (slots.size() > target) {
            depart(contents.removal.oldest(), Action.EVICTED);
        }
    }

    private void depart(int slot, Action action) {
        departed.add(new Row(departed.size(), action, contents.remove(slot)));
    }

    void run(List<Step> steps) {
        for (int i = 0; i < steps.size(); i++) {
            if (i % BLOCK == 0 && steps.size() - i >= FEW) {
                slots.prefetch(steps.subList(i, Math.min(i + BLOCK, steps.size())));
            }
            run(steps.get(i));
        }
    }

    private void run(Step step) {
        if (step instanceof Step.Write write) {
            int slot = slots.find(write.entry());
            store(write, slot, settings.written(write, slot == KeyIndex.NONE ? Entry.EMPTY : slots.entry(slot)));
        } else if (step instanceof Step.Find find) {
            search(step, Action.FOUND, find.ignored());
        } else if (step instanceof Step.Delete delete) {
            search(step, Action.DELETED, delete.ignored());
        } else if (!tryStore(step)) {
            search(step, Action.FOUND, List.of());
        }
    }

    /** Stores a swap or a fill if its condition holds. */
    private boolean tryStore(Step step) {
        int slot = slots.find(step.entry());
        Entry stored = slot == KeyIndex.NONE ? null : slots.entry(slot);
        if (step instanceof Step.Swap swap && Objects.equals(stored, swap.expected())) {
            store(step, slot, step.entry());
            return true;
        }
        if (step instanceof Step.Fill fill && stored == null && loads.isUndisturbed(fill.entry(), fill.version())) {
            run(new Step.Write(step.index(), step.entry(), List.of()));
            return true;
        }
        return false;
    }

    private void store(Step step, int found, Entry entry) {
        int slot = found;
        if (found == KeyIndex.NONE) {
            evictTo(settings.mostEntries() - 1);
            slot = slots.add(entry);
        } else {
            slots.set(slot, entry);
        }
        if (found == KeyIndex.NONE || settings.updatesReorder()) {
            contents.removal.touch(slot, ++version);
        }
        contents.written(slot, now);
        answer(step, found == KeyIndex.NONE ? Action.ADDED : Action.UPDATED, entry, List.of());
    }

    private void search(Step step, Action action, List<String> ignored) {
        int subset = key.subsetIn(step.entry());
        int rowsBefore = rows.size();
        if (key.isWhole(subset)) {
            int slot = slots.find(step.entry());
            if (slot != KeyIndex.NONE && !contents.isExpired(slot, now)) {
                answer(step, action, take(slot, action), ignored);
            }
        } else {
            List<Integer> matches = slots.match(step.entry(), subset);
            matches.removeIf(slot -> contents.isExpired(slot, now));
            if (rowsBefore + matches.size() > Limits.ROWS) {
                throw tooManyRows(); // before the sort, to be quick about it
            }
            matches.sort((a, b) -> key.compare(slots.entry(a), slots.entry(b)));
            for (int slot : matches) {
                answer(
                        step,
                        action,
                        subset == 0 && action == Action.FOUND ? slots.entry(slot) : take(slot, action),
                        ignored);
            }
        }
        if (rows.size() == rowsBefore && subset != 0) {
            answer(step, Action.MISSED, step.entry(), ignored);
        }
    }

    /** Deletes a matched entry, or counts it as accessed. */
    private Entry take(int slot, Action action) {
        if (action == Action.DELETED) {
            return contents.remove(slot);
        }
        if (settings.lookupsReorder()) {
            contents.removal.touch(slot, ++version);
        }
        contents.found(slot, now);
        return slots.entry(slot);
    }

    private void answer(Step step, Action action, Entry entry, List<String> ignored) {
        replyBytes += entry.size() + replyRoom.perRow();
        if (rows.size() == Limits.ROWS) {
            throw tooManyRows();
        }
        if (replyBytes > replyRoom.bytes()) {
            throw tooLarge("need more heap than this server can spare");
        }
        rows.add(new Row(step.index(), action, entry, ignored));
    }

    private Rejection tooManyRows() {
        return tooLarge("have more than 1,000,000 rows");
    }

    private Rejection tooLarge(String how) {
        return new Rejection(
                Fault.Code.TOO_LARGE,
                settings.sheet().name() + ": the reply would " + how
                        + "; send or ask for less at a time, or page through the export");
    }
}
