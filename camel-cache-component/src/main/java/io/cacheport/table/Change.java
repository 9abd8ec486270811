package io.cacheport.table;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a call did to a table. Making a call's changes again, in order, gives the same table whatever the
 * formulas, the threshold and the clock would now say.
 *
 * @param kind what happened
 * @param entry the entry as it now stands, or as it stood if it is gone
 * @param before the entry that an update replaced
 * @param life a written entry's own time to live in milliseconds, or 0
 */
public record Change(ChangeKind kind, Entry entry, @Nullable Entry before, long life) {
    /** A change that gives the entry no time to live of its own. */
    public Change(ChangeKind kind, Entry entry, @Nullable Entry before) {
        this(kind, entry, before, 0);
    }

    /** Whether the threshold or expiry removed the entry, so that no row of the reply reports it. */
    public boolean isDeparture() {
        return kind == ChangeKind.EVICTED || kind == ChangeKind.EXPIRED;
    }

    /** Returns how many of some changes are writes or deletes. */
    public static int countWrites(List<Change> changes) {
        int count = 0;
        for (int i = 0; i < changes.size(); i++) {
            count += changes.get(i).kind.isWriteOrDelete() ? 1 : 0;
        }
        return count;
    }

    /** Returns the departures among some changes, as rows numbered from 0. */
    public static List<Row> departures(List<Change> changes) {
        List<Row> rows = new ArrayList<>(0);
        for (Change change : changes) {
            if (change.isDeparture()) {
                rows.add(new Row(rows.size(), change.kind.action(), change.entry));
            }
        }
        return rows;
    }
}
