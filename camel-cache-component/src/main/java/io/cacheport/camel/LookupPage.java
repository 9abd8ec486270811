package io.cacheport.camel;

import io.cacheport.engine.Cursors;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a lookup of one entry, which a transport asks for in its {@link TransportContext}. Pages
 * go by key, so following the cursors gives every match that is there throughout, once.
 */
public final class LookupPage {
    private final Sheet sheet;
    private final @Nullable Entry after;
    private final int limit;
    private volatile @Nullable String next;

    /**
     * Asks for up to {@code limit} rows.
     *
     * @param cursor the {@link #next} of the page before, or null for the first
     * @throws IllegalArgumentException if the cursor does not belong to this sheet
     */
    public LookupPage(Sheet sheet, @Nullable String cursor, int limit) {
        this.sheet = sheet;
        this.after = cursor == null ? null : Cursors.read(sheet, cursor);
        this.limit = limit;
    }

    /** Returns this page of a lookup's rows, which are in key order. Only the first page reports a miss. */
    public List<Row> cut(List<Row> rows) {
        Key key = new Key(sheet);
        List<Row> left = after == null
                ? rows
                : rows.stream()
                        .filter(row -> row.action() == Action.FOUND && key.compare(row.entry(), after) > 0)
                        .toList();
        if (left.size() <= limit) {
            return left;
        }
        next = Cursors.write(sheet, left.get(limit - 1).entry());
        return List.copyOf(left.subList(0, limit));
    }

    /** Returns the cursor of the next page once the lookup is answered, or null if this is the last. */
    public @Nullable String next() {
        return next;
    }
}
