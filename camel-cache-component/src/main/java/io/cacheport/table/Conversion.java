package io.cacheport.table;

import io.cacheport.sheet.Losses;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.SheetMigration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Turns what one table holds into what it is under another sheet, a piece at a time, and counts what that loses. Methods
 * throw {@link SheetException} for a value that does not fit.
 */
public final class Conversion {
    private final SheetMigration migration;
    private final Losses losses;
    private final long now;
    private final Key key;

    // Both stay empty, but for the one entry whose end is being worked out.
    private final Contents from;
    private final Contents to;

    /** Takes {@code now} for the start of any expiry that the new sheet adds. */
    public Conversion(SheetMigration migration, Losses losses, long now) {
        this.migration = migration;
        this.losses = losses;
        this.now = now;
        Sheet current = migration.current();
        key = new Key(migration.offered());
        from = new Contents(current, new Key(current));
        to = new Contents(migration.offered(), key);
    }

    /** Gives a sink each entry of a part with its times, which are in an array that it must not keep. */
    public void entries(TablePart part, Contents.Frozen piece, BiConsumer<Entry, long[]> sink) {
        boolean changesExpiry = migration.changesExpiry();
        piece.forEach((entry, times) -> {
            if (part == TablePart.DELETES) {
                Entry deleted = whatFits(entry);
                if (key.isIn(deleted)) {
                    sink.accept(deleted, times);
                }
                return;
            }
            Entry next = stored(entry);
            long[] nextTimes = to.timesFrom(from, times, now);
            if (changesExpiry) {
                losses.addExpiry(entry, from.endOf(entry, times), to.endOf(next, nextTimes), now);
            }
            sink.accept(next, nextTimes);
        });
    }

    /** Returns the changes that do to the new table what one has done to the old. */
    public List<Change> change(Change change) {
        ChangeKind kind = change.kind();
        if (kind == ChangeKind.UNHELD_DELETED) {
            return List.of(); // it touches only what was kept for a loader, which is not carried over
        }
        Entry next = kind.isWrite() ? stored(change.entry()) : whatFits(change.entry());
        if (!key.isIn(next)) {
            return List.of();
        }
        List<Change> changes = new ArrayList<>(2);
        Entry before = change.before() == null || !migration.changesKey() ? null : whatFits(change.before());
        // A data field that has joined the key may have been updated.
        if (before != null && !key.same(before, next)) {
            changes.add(new Change(ChangeKind.DELETED, before, null));
            kind = ChangeKind.ADDED;
        }
        changes.add(new Change(kind, next, null, change.life()));
        return changes;
    }

    /** Converts a row that no route has taken yet. That of a delete may have nothing but the old key. */
    public ChangeRow row(ChangeRow row) {
        return row.with(entry -> {
            losses.addValues(entry);
            return entry.size() == 0 ? entry : Entry.of(migration.convert(entry));
        });
    }

    private Entry stored(Entry entry) {
        losses.addValues(entry);
        return Entry.of(migration.convertWithKey(entry));
    }

    private Entry whatFits(Entry entry) {
        return Entry.of(migration.convertWhatFits(entry));
    }
}
