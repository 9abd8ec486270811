package io.cacheport.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.reply.ReplyBuilder;
import io.cacheport.table.reply.ReplySize;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out the steps of one request on a table's contents. The table commits it or rolls it back. */
final class Transaction {
    // Steps are prefetched a block at a time, unless they are too few for their cache misses to overlap.
    private static final int BLOCK = 128;
    private static final int FEW = 8;

    private final TableRules rules;
    private final Sheet sheet;
    private final Key key;
    private final Lifetimes lifetimes;
    private final Slots slots;
    private final Tombstones tombstones;
    private final PendingLoads loads;
    private final long now;
    private final ReplyBuilder reply;
    final Editor editor;
    private int hashOfStep;
    private boolean isLastStep;

    /** The entry that this request has left under each key that a loader knows, by the key's identity. */
    private @Nullable Map<String, @Nullable Entry> writtenOver;

    Transaction(
            TableRules rules,
            Key key,
            Contents contents,
            Tombstones tombstones,
            PendingLoads loads,
            Request request,
            long now) {
        this.rules = rules;
        this.sheet = rules.sheet();
        this.key = key;
        this.lifetimes = contents.lifetimes;
        this.slots = contents.slots;
        this.tombstones = tombstones;
        this.loads = loads;
        this.now = now;
        this.reply = new ReplyBuilder(
                sheet.name(), request.replyRoom(), request.steps().size());
        this.editor = new Editor(rules, contents, tombstones, now);
    }

    Outcome outcome() {
        return new Outcome(reply.build(), editor.changes);
    }

    long now() {
        return now;
    }

    /** Runs steps, and after each block of them a check, so that a message that is refused has not grown the table far. */
    void run(List<Step> steps, Runnable check) {
        run(steps, check, null);
    }

    /**
     * As the other {@code run}, but may skip the steps that the sheet's rules refuse.
     *
     * @param skipped is told the key and the fault of each, or null to refuse the whole request
     */
    void run(List<Step> steps, Runnable check, @Nullable Consumer<String> skipped) {
        for (int start = 0; start < steps.size(); start += BLOCK) {
            int[] hashes = new int[Math.min(BLOCK, steps.size() - start)];
            for (int i = 0; i < hashes.length; i++) {
                hashes[i] = slots.byKey.hash(steps.get(start + i).entry());
            }
            if (hashes.length >= FEW) {
                slots.byKey.prefetch(hashes);
            }
            for (int i = 0; i < hashes.length; i++) {
                hashOfStep = hashes[i];
                isLastStep = start + i == steps.size() - 1;
                try {
                    steps.get(start + i).runIn(this);
                } catch (Rejection e) {
                    // A fault that names its step is found before that step has changed anything.
                    if (skipped == null || e.faults().get(0).index() == null) {
                        throw e;
                    }
                    skipped.accept("the record for "
                            + key.describe(steps.get(start + i).entry()) + ": " + e.complaint());
                }
            }
            check.run();
        }
    }

    /** Returns the slot of the step under way, which has a full key; or {@link KeyIndex#NONE}. */
    private int slotOf(Step step) {
        return slots.byKey.first(step.entry(), hashOfStep);
    }

    @Nullable
    Entry stored(Step step) {
        return in(slotOf(step));
    }

    private @Nullable Entry in(int slot) {
        return slot == KeyIndex.NONE ? null : slots.entry(slot);
    }

    /**
     * Applies a write on top of the stored entry, or of {@code base} if none is stored. Returns the entry that the key
     * then has.
     */
    @Nullable
    Entry write(Step.Write write, @Nullable Entry base) {
        int slot = slotOf(write);
        Entry stored = slot == KeyIndex.NONE ? base : slots.entry(slot);
        if (!mayChange(write, write.options(), stored)) {
            return stored;
        }
        Entry before = stored == null ? Entry.EMPTY : stored;
        return store(write, slot, rules.written(write, before), write.options().life(), before);
    }

    /** Writes to a key that a loader knows, where an eviction must not undo what this request has written to it. */
    void writeOver(Step.Write write, @Nullable Entry loaded) {
        Map<String, @Nullable Entry> written = writtenOver();
        String identity = key.identity(write.entry());
        written.put(identity, write(write, written.getOrDefault(identity, loaded)));
    }

    void deleteThrough(Step.Delete delete, @Nullable Entry loaded) {
        Map<String, @Nullable Entry> written = writtenOver();
        String identity = key.identity(delete.entry());
        if (delete(delete, written.getOrDefault(identity, loaded), true)) {
            written.put(identity, null);
        }
    }

    private Map<String, @Nullable Entry> writtenOver() {
        if (writtenOver == null) {
            writtenOver = new HashMap<>();
        }
        return writtenOver;
    }

    /** Returns whether a write or delete is to be made. A stale one is answered here. */
    private boolean mayChange(Step step, WriteOptions options, @Nullable Entry stored) {
        if (rules.version() != null
                && rules.isStale(step.entry(), stored != null ? stored : tombstones.delete(step.entry(), now))) {
            answer(step, Action.STALE, stored != null ? stored : key.of(step.entry()));
            return false;
        }
        String unmet = options.condition() == null ? null : options.condition().faultOf(sheet, stored);
        if (unmet != null) {
            throw rejection(step, Fault.Code.CONFLICT, "$if", "\"$if\" does not hold: " + unmet);
        }
        return true;
    }

    /** Stores a step's entry just as it is. */
    void replace(Step step) {
        int slot = slotOf(step);
        store(step, slot, step.entry(), 0, requireNonNullElse(in(slot), Entry.EMPTY));
    }

    private Entry store(Step step, int slot, Entry written, long life, Entry before) {
        Entry entry = key.spelledAs(before, written);
        rules.checkRange(entry, step.index(), 0);
        String broken = rules.brokenCheck(entry, before);
        if (broken != null) {
            throw rejection(step, Fault.Code.CHECK_FAILED, null, broken);
        }
        Field taken = slots.declared.taken(entry, slot);
        if (taken != null) {
            throw rejection(
                    step,
                    Fault.Code.CONFLICT,
                    taken.name(),
                    "another entry has " + Key.of(taken).describe(entry) + ", which must be unique");
        }
        // An entry whose end has passed takes no live entry's room, and later steps do not build on it.
        boolean hasEnded = lifetimes.endsAtOnce(entry, life, now);
        if (slot == KeyIndex.NONE && !hasEnded) {
            editor.makeRoom();
        }
        answer(step, editor.put(slot, entry, life), entry);
        if (hasEnded) {
            editor.remove(slots.find(entry), ChangeKind.EXPIRED);
        }
        return entry;
    }

    private Rejection rejection(Step step, Fault.Code code, @Nullable String field, String reason) {
        return new Rejection(List.of(Fault.of(sheet, step.index(), code, field, reason)));
    }

    void find(Step.Find find) {
        Entry probe = find.entry();
        if (!key.isIn(probe)) {
            search(find, Action.FOUND, find.ignored());
        } else if (sheet.lookups().matching() != null) {
            show(find, slots.declared.match(probe, slot -> !lifetimes.isExpired(slot, now)));
        } else {
            show(find);
        }
    }

    /** Answers a step as a lookup of just its full key. */
    void show(Step step) {
        show(step, lifetimes.ifLive(slotOf(step), now));
    }

    private void show(Step step, int slot) {
        checkRows(1);
        if (slot == KeyIndex.NONE) {
            LoaderHint hint = !tombstones.isOff() && tombstones.isKnownMiss(step.entry(), now)
                    ? LoaderHint.KNOWN_MISS
                    : LoaderHint.NONE;
            reply.add(new Row(step.index(), Action.MISSED, step.entry(), List.of(), hint));
        } else {
            LoaderHint hint = lifetimes.isDueForRefresh(slot, now) ? LoaderHint.REFRESH : LoaderHint.NONE;
            reply.add(new Row(step.index(), Action.FOUND, editor.access(slot), List.of(), hint));
        }
    }

    /**
     * Deletes the stored entry, or {@code base} if none is stored. Returns false if the delete is stale, and so changes
     * nothing.
     */
    boolean delete(Step.Delete delete, @Nullable Entry base, boolean mayBeInSource) {
        Entry probe = delete.entry();
        if (!key.isIn(probe)) {
            search(delete, Action.DELETED, delete.ignored());
            editor.deleteUnheld(probe, false);
            return true;
        }
        int slot = slotOf(delete);
        if (!mayChange(delete, delete.options(), slot == KeyIndex.NONE ? base : slots.entry(slot))) {
            return false;
        }
        boolean hasVersion = rules.version() != null && rules.version().isIn(probe);
        if (slot == KeyIndex.NONE) {
            answer(
                    delete,
                    base == null ? Action.MISSED : Action.DELETED,
                    requireNonNullElse(base, hasVersion ? key.of(probe) : probe));
            editor.deleteUnheld(key.of(probe), mayBeInSource);
        } else {
            answer(delete, Action.DELETED, editor.remove(slot, ChangeKind.DELETED));
        }
        if (hasVersion) {
            editor.noteAbsence(probe);
        }
        return true;
    }

    void watch(Step.Watch watch) {
        Entry expired = tombstones.expired(watch.entry(), now);
        if (expired != null) {
            answer(watch, Action.EXPIRED, expired);
        } else {
            show(watch);
        }
    }

    /** A key that was changed during the load is answered {@code STALE} if it has no entry. */
    void fill(Step.Fill fill) {
        Entry given = fill.entry();
        int slot = slotOf(fill);
        Entry stored = in(slot);
        if (!loads.isUndisturbed(given, fill.token())) {
            answer(fill, stored == null ? Action.STALE : Action.FOUND, stored == null ? given : stored);
        } else if (!fill.exists()) {
            if (stored != null) {
                editor.remove(slot, ChangeKind.DELETED);
            }
            editor.noteAbsence(given);
            answer(fill, Action.MISSED, given);
        } else if (stored != null
                ? rules.isOlder(given, stored)
                : rules.isStale(given, tombstones.delete(given, now))) {
            answer(fill, stored == null ? Action.MISSED : Action.FOUND, stored == null ? key.of(given) : stored);
        } else {
            Entry entry = rules.written(new Step.Write(fill.index(), given, List.of(), WriteOptions.NONE), Entry.EMPTY);
            store(fill, slot, entry, fill.life(), stored == null ? Entry.EMPTY : stored);
        }
    }

    /** Finds or deletes the entries that have the part of a key that a step gives. */
    private void search(Step step, Action action, List<String> ignored) {
        int subset = key.subsetIn(step.entry());
        if (!answerAll(step, slots.indexes.match(step.entry(), subset), action, subset != 0, ignored) && subset != 0) {
            answer(step, Action.MISSED, step.entry(), ignored);
        }
    }

    void searchWhere(Step.Where where) {
        SlotList matches = slots.declared.where(where.entry(), sheet.fields());
        if (!answerAll(where, matches, where.deletes() ? Action.DELETED : Action.FOUND, true, List.of())) {
            answer(where, Action.MISSED, where.entry());
        }
        if (where.deletes()) {
            editor.deleteUnheld(where.entry(), false);
        }
    }

    void searchLike(Step step, LikePattern pattern, Action action) {
        int field = sheet.keyFields().get(0).position();
        answerAll(
                step,
                slots.select(entry -> pattern.matches(requireNonNull(entry.text(field)))),
                action,
                true,
                List.of());
    }

    /** Answers with the matches that are live, and returns whether there were any. */
    private boolean answerAll(Step step, SlotList matches, Action action, boolean isAccess, List<String> ignored) {
        SlotList live = new SlotList();
        long values = 0;
        for (int i = 0; i < matches.size(); i++) {
            if (!lifetimes.isExpired(matches.get(i), now)) {
                live.add(matches.get(i));
                values += slots.entry(matches.get(i)).size();
            }
        }
        checkRows(live.size());
        // Rows that can't fit will only be measured, so they need no sorting.
        if (values + (long) live.size() * HeapEstimates.MESSAGE_ENTRY <= reply.left()) {
            slots.sortByKey(live);
        } else if (isLastStep && live.size() > 0) {
            // Nor need they be deleted and put back, as no later step will look for them.
            for (int i = 0; i < live.size(); i++) {
                reply.add(ReplySize.of(action, slots.entry(live.get(i))));
            }
            return true;
        }
        if (action == Action.DELETED) {
            reply.addAll(
                    editor.deleteAll(live), entry -> new Row(step.index(), action, entry, ignored, LoaderHint.NONE));
        } else {
            for (int i = 0; i < live.size(); i++) {
                answer(step, action, isAccess ? editor.access(live.get(i)) : slots.entry(live.get(i)), ignored);
            }
        }
        return live.size() > 0;
    }

    private void answer(Step step, Action action, Entry entry) {
        answer(step, action, entry, List.of());
    }

    private void answer(Step step, Action action, Entry entry, List<String> ignored) {
        checkRows(1);
        reply.add(new Row(step.index(), action, entry, ignored, LoaderHint.NONE));
    }

    private void checkRows(int more) {
        if (reply.count() + more > Limits.ROWS) {
            throw Limits.tooManyRows(sheet.name());
        }
    }
}
