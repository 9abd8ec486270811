package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.sheet.Threshold;
import io.cacheport.table.reply.MoreRoomNeeded;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The table: a state machine with no clock or thread of its own. A call that throws changes nothing, and one that
 * changes something returns its {@link Change}s, which another table can replay.
 *
 * <p>{@link #look} and the methods that only ask change no entry, so any number of threads may be in them at once.
 */
public final class Table {
    /** Says whether a table may grow. */
    public interface GrowthLimit {
        /** Lets a table have any size. */
        GrowthLimit NONE = (growth, packedBytes) -> {};

        /**
         * Checks that the table may take {@code growth} more bytes of heap, and have this {@link #packedBytes} size.
         *
         * @throws Rejection if not
         */
        void check(long growth, long packedBytes);
    }

    private final Key key;
    private final PendingLoads loads;
    private final Tombstones tombstones;
    private @Nullable Staging staging;
    private TableRules rules;
    private Contents contents;

    /** Makes an empty table. */
    public Table(Sheet sheet) {
        key = new Key(sheet);
        tombstones = new Tombstones(sheet, key);
        loads = new PendingLoads(key);
        rules = TableRules.of(sheet);
        contents = new Contents(sheet, key);
    }

    /**
     * Whether a lookup in a table with this sheet must be {@linkplain #apply applied} as a change. Otherwise {@link #look}
     * counts its accesses in passing.
     *
     * @param isFollowed whether another copy follows the table's changes, and must come to the same order of access
     */
    public static boolean lookupsChange(Sheet sheet, boolean isFollowed) {
        Threshold threshold = sheet.threshold();
        return sheet.expireAfterAccess() != null
                || (isFollowed && threshold != null && threshold.remove() == Threshold.Remove.LEAST_RECENTLY_ACCESSED);
    }

    /** Returns the key of the sheet in force. */
    public Key key() {
        return key;
    }

    /** Returns the sheet in force. */
    public Sheet sheet() {
        return rules.sheet();
    }

    /**
     * Answers a request that does not write, on a table whose lookups {@linkplain #lookupsChange are no changes}.
     *
     * @throws MoreRoomNeeded or {@link Rejection} if the reply would outgrow its room
     */
    public List<Row> look(Request request, long now) {
        Transaction transaction = begin(request, now);
        SlotList accessed = rules.countsAccesses() ? transaction.editor.deferAccesses() : null;
        List<Row> rows = answer(transaction, request);
        if (accessed != null) {
            contents.count(accessed, now, rules);
        }
        return rows;
    }

    /** Does as {@link #look} on any table, and counts no access. */
    public List<Row> glance(Request request, long now) {
        Transaction transaction = begin(request, now);
        transaction.editor.deferAccesses();
        return answer(transaction, request);
    }

    private static List<Row> answer(Transaction transaction, Request request) {
        transaction.run(request.steps(), () -> {});
        return transaction.outcome().rows();
    }

    /**
     * Removes what has expired, and carries out a request, whole or not at all.
     *
     * @param now the time in milliseconds
     *
     * @throws Rejection if a computed field fails, or the table or the reply would outgrow its room
     * @throws MoreRoomNeeded if the reply would fit a larger room
     */
    public Outcome apply(Request request, long now, GrowthLimit limit) {
        return apply(request, now, limit, null, changes -> {});
    }

    /** As {@link #apply}, but first shows the changes to a veto, which undoes them by throwing. */
    public Outcome applyUnless(Request request, long now, GrowthLimit limit, Consumer<List<Change>> veto) {
        return apply(request, now, limit, null, veto);
    }

    /** Returns what {@link #apply} would do, or throws as that would, and leaves the entries as they are. */
    public Outcome rehearse(Request request, long now, GrowthLimit limit) {
        Runnable check = growthCheck(limit);
        Transaction transaction = beginChange(request, now);
        try {
            transaction.editor.expire();
            transaction.run(request.steps(), check);
            request.steps().forEach(step -> step.tell(loads));
            return transaction.outcome();
        } finally {
            rollBack();
            compact();
        }
    }

    /** Makes the changes of a rehearsal, whose keys nothing has touched since, and returns them as they were made. */
    public List<Change> redo(List<Change> rehearsed, long now) {
        rehearsed.forEach(change -> loads.disturb(change.entry()));
        return change(Request.NOTHING, now, transaction -> rehearsed.forEach(transaction.editor::replay))
                .changes();
    }

    private Outcome apply(
            Request request,
            long now,
            GrowthLimit limit,
            @Nullable Consumer<String> skipped,
            Consumer<List<Change>> veto) {
        Runnable check = growthCheck(limit);
        Outcome outcome = change(request, now, transaction -> {
            transaction.editor.expire();
            transaction.run(request.steps(), check, skipped);
            veto.accept(transaction.editor.changes);
        });
        for (int i = 0; i < request.steps().size(); i++) {
            request.steps().get(i).tell(loads);
        }
        return outcome;
    }

    /** Returns what holds the table's growth from now on to a limit. */
    private Runnable growthCheck(GrowthLimit limit) {
        long before = bytes();
        return () -> {
            long growth = bytes() - before;
            if (growth > 0) {
                limit.check(growth, packedBytes());
            }
        };
    }

    /**
     * As {@link #apply}, but skips each step that the sheet's rules refuse.
     *
     * @param skipped is told the key and the fault of each
     */
    public List<Change> applyEach(Request request, long now, GrowthLimit limit, Consumer<String> skipped) {
        return apply(request, now, limit, skipped, changes -> {}).changes();
    }

    /** As {@link #applyEach}, on the table that is being built. */
    public List<Change> stageEach(Request request, long now, GrowthLimit limit, Consumer<String> skipped) {
        Runnable check = growthCheck(limit);
        return requireNonNull(staging)
                .change(request, now, transaction -> transaction.run(request.steps(), check, skipped));
    }

    /** Makes the changes that {@link #stageEach} has made in another table at this time. */
    public void replayStaged(List<Change> changes, long now) {
        requireNonNull(staging)
                .change(Request.NOTHING, now, transaction -> changes.forEach(transaction.editor::replay));
    }

    /** Removes what has expired, and what is over the threshold. */
    public List<Change> sweep(long now) {
        return change(Request.NOTHING, now, transaction -> {
                    transaction.editor.expire();
                    transaction.editor.evictSurplus();
                })
                .changes();
    }

    /** Makes the changes that another table made at this time, and returns them with the entries that they replaced. */
    public List<Change> replay(List<Change> changes, long now) {
        loads.clear(); // the table that made these changes was the one that watched the keys
        return change(Request.NOTHING, now, transaction -> changes.forEach(transaction.editor::replay))
                .changes();
    }

    private Transaction begin(Request request, long now) {
        return new Transaction(rules, key, contents, tombstones, loads, request, now);
    }

    private Transaction beginChange(Request request, long now) {
        contents.lifetimes.forgetTimesAfter(now);
        if (!tombstones.isOff()) {
            tombstones.tidy(now);
        }
        return begin(request, now);
    }

    private Outcome change(Request request, long now, Consumer<Transaction> work) {
        Transaction transaction = beginChange(request, now);
        Outcome outcome;
        try {
            work.accept(transaction);
            outcome = transaction.outcome();
        } catch (OutOfMemoryError e) {
            rollBack();
            throw e;
        } catch (RuntimeException e) {
            rollBack();
            compact();
            throw e;
        }
        contents.commit();
        if (!tombstones.isOff()) {
            tombstones.parts().forEach(Contents::commit);
        }
        compact();
        if (staging != null && outcome.changes().stream().anyMatch(change -> change.kind() != ChangeKind.ACCESSED)) {
            staging.disturb();
        }
        return outcome;
    }

    private void rollBack() {
        contents.rollBack();
        tombstones.parts().forEach(Contents::rollBack);
    }

    /** Shrinks the arrays, if most of their entries have gone. */
    private void compact() {
        if (contents.slots.isMostlyEmpty()) {
            contents = contents.copyTo(new Contents(sheet(), key));
        }
    }

    /** Puts the table under a sheet that {@linkplain SheetMigration#keepsLayout keeps its layout}. A sweep must follow. */
    public void takeRules(Sheet next) {
        rules = TableRules.of(next);
        contents.takeRules(rules);
    }

    /** Returns how many entries the threshold of a sheet would remove. */
    public long surplusUnder(Sheet next, long now) {
        return TableRules.of(next).surplus(size(now), 0);
    }

    /** Returns the entry that the threshold of a sheet would remove first, or an empty one if it has room for all. */
    public Entry firstToGoUnder(Sheet next) {
        TableRules theirs = TableRules.of(next);
        return theirs.surplus(contents.slots.size(), 0) == 0
                ? Entry.EMPTY
                : contents.slots.entry(contents.firstToGo(1, theirs).get(0));
    }

    /** Changes a table that nobody uses yet. Unlike a request's, the time may be earlier than that of some entries. */
    void edit(long time, BiConsumer<Editor, Contents> edit) {
        edit.accept(begin(Request.NOTHING, time).editor, contents);
        contents.commit();
        tombstones.parts().forEach(Contents::commit);
    }

    /** Removes every entry. */
    public void clear() {
        contents = new Contents(sheet(), key);
        tombstones.clear(true);
        loads.clear();
        if (staging != null) {
            staging.disturb();
        }
    }

    /** Begins a new table to replace this one, and returns it. Any new table that was begun earlier is dropped. */
    public Staging beginStaging() {
        staging = new Staging(rules, key);
        return staging;
    }

    /** Returns the table that is being built to replace this one, if any. */
    public @Nullable Staging staging() {
        return staging;
    }

    /** Drops the table that is being built. */
    public void dropStaging() {
        staging = null;
    }

    /**
     * Checks that there is room to add entries to the table that is being built.
     *
     * @throws Rejection if not
     */
    public void checkRoom(List<StagedEntry> batch, GrowthLimit limit) {
        long growth = batch.stream()
                .mapToLong(staged -> contents.bytesFor(staged.entry()))
                .sum();
        if (growth > 0) {
            limit.check(growth, packedBytes() + growth);
        }
    }

    /**
     * Adds entries to the table that is being built.
     *
     * @throws Rejection if one can't be in it
     */
    public void stage(List<StagedEntry> batch, long now) {
        requireNonNull(staging).add(batch, contents, now);
    }

    /**
     * Returns what {@link #swap} would do now.
     *
     * @throws Rejection if the new table gives another entry the unique value of an entry that stays
     */
    public Replaced prepareSwap(List<Entry> newerKeys, long now) {
        return requireNonNull(staging).finish(contents, tombstones, newerKeys, now);
    }

    /** Returns what {@link #swap} would do now. Unlike {@link #prepareSwap}, it changes nothing. */
    public ReplacePreview previewSwap(List<Entry> newerKeys, long now) {
        return requireNonNull(staging).preview(contents, tombstones, newerKeys, now);
    }

    /** Gives a sink what {@link #swap} would do now to the entries that have not expired.  */
    public void differences(long now, Consumer<Change> sink) {
        requireNonNull(staging).differences(contents, now, sink);
    }

    /** Gives a sink the entries whose time is up, and that nothing has removed yet. */
    public void expired(long now, Consumer<Change> sink) {
        if (contents.lifetimes.anyExpired(now) != SlotOrder.END) {
            contents.slots.forEach(slot -> {
                if (contents.lifetimes.isExpired(slot, now)) {
                    sink.accept(new Change(ChangeKind.EXPIRED, contents.slots.entry(slot), null));
                }
            });
        }
    }

    /**
     * Puts the table that has been built in the place of this one's entries. A sweep must follow.
     *
     * @param newerKeys the keys whose entries stay even if the new table lacks them
     * @param before runs just before the swap, and may ask for the {@link #differences}
     */
    public void swap(List<Entry> newerKeys, long now, Runnable before) {
        prepareSwap(newerKeys, now);
        before.run();
        Contents next = requireNonNull(staging).contents();
        next.lifetimes.startAt(now, contents.lifetimes);
        contents = next;
        staging = null;
        tombstones.clear(false);
        loads.clear();
    }

    /** Returns the indexes that would serve a request. It depends on nothing but the sheet. */
    public Set<Integer> indexesFor(Request request) {
        Set<Integer> wanted = Set.of();
        for (int i = 0; i < request.steps().size(); i++) {
            Step step = request.steps().get(i);
            int subset = step instanceof Step.Where ? indexes().forWhere(step.entry()) : key.subsetIn(step.entry());
            if (subset != 0 && (step instanceof Step.Where || !key.isWhole(subset))) {
                wanted = wanted.isEmpty() ? new HashSet<>() : wanted;
                wanted.add(subset);
            }
        }
        return wanted;
    }

    /** Returns the indexes that the table can do without. */
    public Indexes indexes() {
        return contents.slots.indexes;
    }

    /** Returns the milliseconds for which a sweep would find nothing to do, whatever is written meanwhile. */
    public long millisUntilSweep(long now) {
        long soonest = contents.lifetimes.millisUntilSweep(now);
        for (Contents part : tombstones.parts()) {
            soonest = Math.min(soonest, part.lifetimes.millisUntilSweep(now));
        }
        return soonest;
    }

    /** Counts the entries that have not expired. */
    public int size(long now) {
        return contents.size(now);
    }

    /** Estimates the heap that the table takes, without its {@link #indexes}. */
    public long bytes() {
        return sum(Contents::bytes) + loads.bytes() + (staging == null ? 0 : staging.bytes());
    }

    /** Returns the size of the entries and their times, laid end to end with their lengths. */
    public long packedBytes() {
        return sum(Contents::packedBytes)
                + (staging == null ? 0 : staging.contents().packedBytes());
    }

    private long sum(ToLongFunction<Contents> size) {
        return size.applyAsLong(contents)
                + (tombstones.isOff()
                        ? 0
                        : tombstones.parts().stream().mapToLong(size).sum());
    }

    /**
     * Returns the page that follows a key in ascending order, or the first page for null. It does not count as an
     * access.
     */
    public Page page(@Nullable Entry after, int limit, long now) {
        return indexes().page(after, limit, slot -> !contents.lifetimes.isExpired(slot, now));
    }

    /** Returns the entries as they are now, in the order of adding, or else of the threshold's recency. */
    public Page snapshot(long now) {
        return contents.snapshot(now);
    }

    /**
     * Returns all the parts that another table needs to be a copy of this one.
     *
     * @param withStaging whether to include a table that is being built
     */
    public Map<TablePart, Contents> parts(boolean withStaging) {
        Map<TablePart, Contents> parts = new EnumMap<>(Map.of(TablePart.ENTRIES, contents));
        parts.putAll(tombstones.byKind());
        if (staging != null && withStaging) {
            parts.put(TablePart.STAGING, staging.contents());
        }
        return parts;
    }
}
