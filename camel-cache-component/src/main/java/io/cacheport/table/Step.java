package io.cacheport.table;

import io.cacheport.sheet.Sheet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one entry of a message asks of the table. Each kind of step has all its own behaviour here. */
public sealed interface Step {
    /** Returns the entry's place in its message. */
    int index();

    /** Returns the key, whole or in part, and any data to store. {@link Entry#EMPTY} stands for every entry. */
    Entry entry();

    /** Whether the step is more than a lookup. */
    boolean writes();

    /**
     * Whether the step is a sender's change, which the sender would miss if it were lost. A lost load is simply done
     * again.
     */
    default boolean isSendersChange() {
        return writes();
    }

    /**
     * Whether the step is answered as a lookup when it can't be done, and may then be tried again under its request id.
     */
    default boolean isConditional() {
        return false;
    }

    /** Whether the step has an {@code $if}, which may no longer hold once the step has been done. */
    default boolean hasCondition() {
        return (asSent() instanceof Write write && write.options().condition() != null)
                || (asSent() instanceof Delete delete && delete.options().condition() != null);
    }

    /** Returns the step without what a loader has added, which may differ from one repeat to the next. */
    default Step asSent() {
        return this;
    }

    /** Whether its reply is one row, no larger than its own entry, whatever a table with this sheet holds. */
    default boolean answersItself(Sheet sheet) {
        return false;
    }

    /** Carries the step out. */
    void runIn(Transaction transaction);

    /** Updates the pending loads, once the step has taken effect. */
    default void tell(PendingLoads loads) {
        if (writes()) {
            loads.disturb(entry());
        }
    }

    /**
     * Adds or updates the entry with a full key.
     *
     * @param unset the positions of the stored data fields to drop
     */
    record Write(int index, Entry entry, List<Integer> unset, WriteOptions options) implements Step {
        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public boolean answersItself(Sheet sheet) {
            return sheet.formulas().isEmpty()
                    && sheet.checks().isEmpty()
                    && sheet.versioning() == null
                    && !sheet.lookups().hasRanges()
                    && options.condition() == null
                    && entry.hasAll(sheet.fields().size());
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.write(this, null);
        }
    }

    /**
     * A write to a key that a loader may know. The loaded entry may be evicted or expire before the write, so the step
     * carries it.
     *
     * @param base what the write builds on if no entry is stored, or null if the loader has no entry either
     */
    record WriteOver(Write write, @Nullable Entry base) implements Step {
        @Override
        public int index() {
            return write.index();
        }

        @Override
        public Entry entry() {
            return write.entry();
        }

        @Override
        public Step asSent() {
            return write;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.writeOver(write, base);
        }
    }

    /**
     * Looks up every entry that has the given key fields.
     *
     * @param ignored what the rows report as not stored
     */
    record Find(int index, Entry entry, List<String> ignored) implements Step {
        @Override
        public boolean writes() {
            return false;
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.find(this);
        }
    }

    /**
     * Deletes every entry that has the given key fields. A full key may come with the version of its delete.
     *
     * @param ignored what the rows report as not stored
     */
    record Delete(int index, Entry entry, List<String> ignored, WriteOptions options) implements Step {
        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.delete(this, null, false);
        }
    }

    /**
     * A delete of a full key that a loader may know. It is a change even if the table does not hold the key.
     *
     * @param base what its condition is checked against if no entry is stored
     */
    record DeleteThrough(Delete delete, @Nullable Entry base) implements Step {
        @Override
        public int index() {
            return delete.index();
        }

        @Override
        public Entry entry() {
            return delete.entry();
        }

        @Override
        public Step asSent() {
            return delete;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.deleteThrough(delete, base);
        }
    }

    /** Looks up or deletes every entry that has some values, of which at least one is of an indexed data field. */
    record Where(int index, Entry entry, boolean deletes) implements Step {
        @Override
        public boolean writes() {
            return deletes;
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.searchWhere(this);
        }
    }

    /** Looks up or deletes every entry whose first key field fits a {@link LikePattern}. No match gives no row. */
    record Like(int index, String pattern, boolean deletes) implements Step {
        @Override
        public Entry entry() {
            return Entry.EMPTY;
        }

        @Override
        public boolean writes() {
            return deletes;
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.searchLike(this, LikePattern.of(pattern), deletes ? Action.DELETED : Action.FOUND);
        }
    }

    /**
     * Replaces the data of an entry only if it is still as expected.
     *
     * @param expected the whole entry, or null if there should be none
     * @param deadline the last moment at which it may be done, by the table's clock
     */
    record Swap(int index, Entry entry, @Nullable Entry expected, long deadline) implements Step {
        /** A swap that may be done at any time. */
        public Swap(int index, Entry entry, @Nullable Entry expected) {
            this(index, entry, expected, Long.MAX_VALUE);
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public boolean isConditional() {
            return true;
        }

        @Override
        public void runIn(Transaction transaction) {
            if (transaction.now() <= deadline && Objects.equals(transaction.stored(this), expected)) {
                transaction.replace(this);
            } else {
                transaction.show(this);
            }
        }
    }

    /**
     * Looks up a full key, and has the table watch it for the {@link Fill} that follows. A miss that has an expired
     * entry to fall back on is answered with that entry.
     *
     * @param token the caller's id for this load
     */
    record Watch(int index, Entry entry, long token) implements Step {
        @Override
        public boolean isSendersChange() {
            return false;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.watch(this);
        }

        @Override
        public void tell(PendingLoads loads) {
            loads.watch(entry, token);
        }
    }

    /**
     * Stores a loader's answer, unless its key was written, deleted or cleared meanwhile.
     *
     * @param entry the entry, or if there is none its key
     * @param life the time to live that the loader has given it, in milliseconds, or 0
     * @param token the token of its {@link Watch}
     */
    record Fill(int index, Entry entry, boolean exists, long life, long token) implements Step {
        @Override
        public boolean isSendersChange() {
            return false;
        }

        @Override
        public boolean writes() {
            return true;
        }

        @Override
        public void runIn(Transaction transaction) {
            transaction.fill(this);
        }

        @Override
        public void tell(PendingLoads loads) {
            if (loads.isUndisturbed(entry, token)) {
                loads.disturb(entry);
            }
        }
    }
}
