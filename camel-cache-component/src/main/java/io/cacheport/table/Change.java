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
 * @param life the milliseconds that a written entry has of its own, or 0
 */
public record Change(Kind kind, Entry entry, @Nullable Entry before, long life) {
    /** What happened to the entry. */
    public enum Kind {
        /** A write made it. */
        ADDED(Action.ADDED),
        /** A write changed it. */
        UPDATED(Action.UPDATED),
        /** A delete removed it. */
        DELETED(Action.DELETED),
        /** The threshold removed it. */
        EVICTED(Action.EVICTED),
        /** Its time was up. */
        EXPIRED(Action.EXPIRED),
        /** A lookup found it, and the sheet counts that as an access. */
        ACCESSED(Action.FOUND),
        /** Its key has no entry, as a loader or a delete with a version has said. See {@link Ghosts}. */
        ABSENCE_NOTED(Action.MISSED),
        /** A delete by its fields reached what the table does not hold: expired entries, or one that only a loader has. */
        UNHELD_DELETED(Action.DELETED);

        private final Action action;

        Kind(Action action) {
            this.action = action;
        }

        /** Returns what a row that tells of such a change says. */
        public Action action() {
            return action;
        }

        /** Whether an entry was stored. */
        public boolean isWrite() {
            return this == ADDED || this == UPDATED;
        }

        /** Whether an entry of the table was stored or deleted, as its sender asked. */
        public boolean isWriteOrDelete() {
            return isWrite() || this == DELETED;
        }
    }

    /** A change that gives no entry a life of its own. */
    public Change(Kind kind, Entry entry, @Nullable Entry before) {
        this(kind, entry, before, 0);
    }

    /** Whether the threshold or expiry removed the entry, so that no row of the reply tells of it. */
    public boolean isDeparture() {
        return kind == Kind.EVICTED || kind == Kind.EXPIRED;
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
