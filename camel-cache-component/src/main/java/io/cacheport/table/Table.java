package io.cacheport.table;

import io.cacheport.sheet.Sheet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The table: a state machine with no clock, thread or lock of its own. A call that throws changes nothing, and one that
 * changes something returns its {@link Change}s, which make another table the same.
 *
 * <p>{@link #look} and the methods that only ask change nothing at all, so any number of threads may be in them at once.
 */
public final class Table {
    /** Says whether a table may grow. */
    public interface GrowthLimit {
        /** Lets a table have any size. */
        GrowthLimit NONE = (growth, packedBytes) -> {};

        /**
         * Returns if the table may take so many more bytes of heap, and have this {@link #packedBytes} size.
         *
         * @throws Rejection if not
         */
        void check(long growth, long packedBytes);
    }

    /** Takes an entry with the times from which each kind of expiry counts. The array is used again for the next. */
    public interface TimedEntrySink<E extends Exception> {
        /** Takes the next entry. */
        void accept(Entry entry, long[] times) throws E;
    }

    private final Key key;
    private final PendingLoads loads;
    private Settings settings;
    private Contents contents;

    /** Makes an empty table. */
    public Table(Sheet sheet) {
        key = new Key(sheet);
        loads = new PendingLoads(key);
        settings = Settings.of(sheet);
        contents = new Contents(sheet, key);
    }

    /** Whether a lookup changes a table with this sheet, by counting as an access. */
    public static boolean lookupsChange(Sheet sheet) {
        return Settings.of(sheet).lookupsChange();
    }

    /** Returns the sheet in force. */
    public Sheet sheet() {
        return settings.sheet();
    }

    /**
     * Answers a request that does not write, on a table whose lookups change nothing.
     *
     * @throws MoreRoomNeeded or {@link Rejection} if the reply would outgrow its room
     */
    public List<Row> look(Request request, long now) {
        Transaction transaction = begin(request, now);
        transaction.run(request.steps(), () -> {});
        return transaction.outcome().rows();
    }

    /**
     * Removes what has expired, and carries out a request, whole or not at all.
     *
     * @param now the time in milliseconds
     * @param version what the table is called afterwards; it must rise with every change
     * @throws Rejection if a computed field fails, or the table or the reply would outgrow its room
     * @throws MoreRoomNeeded if the reply would fit a larger room
     */
    public Outcome apply(Request request, long now, long version, GrowthLimit limit) {
        long before = contents.bytes();
        Outcome outcome = change(request, now, transaction -> {
            transaction.expire();
            transaction.run(request.steps(), () -> {
                if (contents.bytes() > before) {
                    limit.check(contents.bytes() - before, packedBytes());
                }
            });
        });
        for (Step step : request.steps()) {
            step.tell(loads, version);
        }
        return outcome;
    }

    /** Removes what has expired, and what is over the threshold. */
    public List<Change> sweep(long now) {
        return change(Request.NOTHING, now, transaction -> {
                    transaction.expire();
                    transaction.evictTo(settings.mostEntries());
                })
                .changes();
    }

    /** Makes the changes that another table made at this time, and returns them with the entries that they replaced. */
    public List<Change> replay(List<Change> changes, long now) {
        loads.clear(); // whoever made them has had the watching of the keys
        return change(Request.NOTHING, now, transaction -> changes.forEach(transaction::replay))
                .changes();
    }

    private Transaction begin(Request request, long now) {
        return new Transaction(settings, key, contents, loads, request, now);
    }

    private Outcome change(Request request, long now, Consumer<Transaction> work) {
        contents.forgetTimesAfter(now);
        Transaction transaction = begin(request, now);
        Outcome outcome;
        try {
            work.accept(transaction);
            outcome = transaction.outcome();
        } catch (OutOfMemoryError e) {
            contents.rollBack();
            throw e;
        } catch (RuntimeException e) {
            contents.rollBack();
            compact();
            throw e;
        }
        contents.commit();
        compact();
        return outcome;
    }

    /** Gives back the arrays that entries have grown and left. */
    private void compact() {
        if (contents.slots.isMostlyEmpty()) {
            Contents compacted = new Contents(sheet(), key);
            contents.forEach(compacted::restore);
            compacted.endRestore();
            contents = compacted;
        }
    }

    /** Takes up a sheet that adds data fields after the present ones, or changes the threshold. A sweep must follow. */
    public void adopt(Sheet sheet) {
        settings = Settings.of(sheet);
    }

    /** Removes every entry. */
    public void clear() {
        contents = new Contents(sheet(), key);
        loads.clear();
    }

    /** Returns the indexes that would serve a request. It depends on nothing that changes. */
    public Set<Integer> indexesFor(Request request) {
        Set<Integer> wanted = Set.of();
        for (Step step : request.steps()) {
            int subset = key.subsetIn(step.entry());
            if (subset != 0 && !key.isWhole(subset)) {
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
        return contents.millisUntilSweep(now);
    }

    /** Counts the entries that have not expired. */
    public int size(long now) {
        return contents.size(now);
    }

    /** Estimates the heap that the table takes, without its {@link #indexes}. */
    public long bytes() {
        return contents.bytes() + loads.bytes();
    }

    /** Returns the size of the entries and their times, laid end to end with their lengths. */
    public long packedBytes() {
        return contents.packedBytes();
    }

    /** Returns the page that follows a key in ascending order, or the first for no key. It is no access to its entries. */
    public Page page(@Nullable Entry after, int limit, long now) {
        return indexes().page(after, limit, slot -> !contents.isExpired(slot, now));
    }

    /** Returns the entries as they are now, in the order in which the threshold would remove them. */
    public List<Entry> snapshot(long now) {
        return contents.snapshot(now);
    }

    /** Returns how many times each entry has. */
    public int timesPerEntry() {
        return contents.timesPerEntry();
    }

    /** Gives a sink all that the table holds, expired or not, in the order in which {@link #restore} takes it. */
    public <E extends Exception> void forEach(TimedEntrySink<E> sink) throws E {
        contents.forEach(sink);
    }

    /** Adds an entry that {@link #forEach} gave. */
    public void restore(Entry entry, long[] times) {
        contents.restore(entry, times);
    }

    /** Readies the table after the last {@link #restore}. */
    public void endRestore() {
        contents.endRestore();
    }
}
