package io.cacheport.table;

import io.cacheport.memory.HeapEstimates;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One line of what the {@code changes} and {@code evicted} ports give.
 *
 * @param sequence its number among the rows of its shard and port
 * @param action what happened
 * @param entry the entry as it now stands, or as it stood if it is gone
 * @param before the entry that an update replaced
 * @param loaded whether a loader or the source made the change, and no sender
 * @param stamp when it was made, and by whom
 */
public record ChangeRow(
        long sequence, Action action, Entry entry, @Nullable Entry before, boolean loaded, Stamp stamp) {

    /** Estimates the heap that the row holds. */
    public long bytes() {
        return HeapEstimates.CHANGE_ROW + entry.size() + (before == null ? 0 : before.size()) + stamp.userBytes();
    }

    /** Returns the row with another number. */
    public ChangeRow numbered(long other) {
        return new ChangeRow(other, action, entry, before, loaded, stamp);
    }

    /** Returns the row with another stamp. */
    public ChangeRow stamped(Stamp other) {
        return new ChangeRow(sequence, action, entry, before, loaded, other);
    }

    /** Returns the row with its entries converted. */
    public ChangeRow with(UnaryOperator<Entry> form) {
        return new ChangeRow(
                sequence, action, form.apply(entry), before == null ? null : form.apply(before), loaded, stamp);
    }
}
