package io.cacheport.camel;

import io.cacheport.engine.Cursors;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Row;
import io.cacheport.table.TextSearch;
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
    private final TextSearch search;
    private volatile @Nullable String next;
    private volatile long total;

    /**
     * Asks for up to {@code limit} rows.
     *
     * @param search words that the entries must also have, as in {@link TableCache#search}
     * @param cursor the {@link #next} of the page before, or null for the first
     * @throws IllegalArgumentException if the cursor does not belong to this sheet
     */
    public LookupPage(Sheet sheet, String search, @Nullable String cursor, int limit) {
        this.search = new TextSearch(sheet, search);
        this.sheet = sheet;
        this.after = cursor == null ? null : Cursors.read(sheet, cursor);
        this.limit = limit;
    }

    /** Returns this page of a lookup's rows, which are in key order. Only the first page reports a miss. */
    public List<Row> cut(List<Row> all) {
        List<Row> rows = all.stream()
                .filter(row -> row.action() != Action.FOUND || search.test(row.entry()))
                .toList();
        total = rows.stream().filter(row -> row.action() == Action.FOUND).count();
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

    /** Returns how many entries there are on all pages, once the lookup is answered. */
    public long total() {
        return total;
    }

    /** Returns the cursor of the next page once the lookup is answered, or null if this is the last. */
    public @Nullable String next() {
        return next;
    }
}
