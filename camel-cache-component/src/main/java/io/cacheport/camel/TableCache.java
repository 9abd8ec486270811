package io.cacheport.camel;

import io.cacheport.sheet.Sheet;
import io.cacheport.store.Clearing;
import io.cacheport.store.RequestId;
import io.cacheport.store.Size;
import io.cacheport.store.Store;
import io.cacheport.store.StoredTable;
import io.cacheport.table.Action;
import io.cacheport.table.Page;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder.Intent;
import io.cacheport.table.Row;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running cache of entries. */
public final class TableCache extends Cache {
    private static final Logger LOG = LoggerFactory.getLogger(TableCache.class);
    private static final long SWEEP_MILLIS = 250;

    /**
     * Entries in ascending key order.
     *
     * @param rows a {@code found} row for each
     * @param next the cursor of the next page, safe in a URL, or null if this is the last
     */
    public record EntryPage(CacheReply rows, @Nullable String next) {}

    private final StoredTable table;
    private final Clearing clearing;
    private final Loader loader;
    private final MissLog missLog;
    private final @Nullable Future<?> sweeper;

    TableCache(
            Sheet sheet,
            Outlets outlets,
            Store store,
            String serverId,
            ScheduledExecutorService timer,
            ScheduledExecutorService sweeps) {
        super(sheet, outlets);
        table = store.open(sheet, this::departed);
        Runnable clearOwnCopy = sheet.scope() == Sheet.Scope.NODE ? () -> table.clear(null) : () -> {};
        clearing = new Clearing(store, sheet.name(), serverId, clearOwnCopy, timer);
        loader = new Loader(sheet, table);
        missLog = new MissLog(sheet);
        boolean expires = sheet.expireAfterWrite() != null || sheet.expireAfterAccess() != null;
        sweeper = expires
                ? sweeps.scheduleWithFixedDelay(this::sweep, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS)
                : null;
    }

    Object answer(Port port, Incoming message, Consumer<List<Row>> applied) throws IOException {
        if (port == Port.EXPORT) {
            return export();
        }
        Intent intent = switch (port) {
            case LOOKUP -> Intent.LOOKUP;
            case DELETE -> Intent.DELETE;
            case ENRICH -> Intent.ENRICH;
            default -> Intent.INPUT;
        };
        List<Row> rows = apply(port, message.withReplyRoom(message.read(intent)), message);
        applied.accept(rows);
        return port == Port.ENRICH ? message.enriched(rows) : message.reply(rows);
    }

    private List<Row> apply(Port port, Request request, Incoming message) {
        Loader.Source source = port == Port.INPUT || port == Port.ENRICH ? message.loader() : null;
        Loader.Answered answered = source == null
                ? new Loader.Answered(table.apply(request, message.requestId()).rows(), 0)
                : loader.apply(request, message.requestId(), source);
        tally(port, answered.rows(), answered.loaded());
        return answered.rows();
    }

    /** Counts rows, and logs the misses. A loaded entry was a miss, whatever its row says. */
    void tally(Port port, List<Row> rows, int loaded) {
        int hits = 0;
        int misses = 0;
        int adds = 0;
        int updates = 0;
        for (Row row : rows) {
            switch (row.action()) {
                case FOUND -> hits++;
                case ADDED -> adds++;
                case UPDATED -> updates++;
                case MISSED -> {
                    misses++;
                    missLog.missed(row.entry());
                }
                default -> {}
            }
        }
        count(Counter.HITS, hits - loaded);
        count(Counter.MISSES, port == Port.DELETE ? 0 : misses + loaded);
        count(Counter.ADDS, adds);
        count(Counter.UPDATES, updates);
        count(Counter.DELETES, rows.size() - hits - misses - adds - updates);
    }

    private void departed(List<Row> rows) {
        count(Counter.EVICTIONS, rows.size());
        outlets().announce(sheet(), rows);
    }

    private void sweep() {
        try {
            if (outlets().areSettled()) {
                table.sweep();
            }
        } catch (RuntimeException e) {
            LOG.debug("Cache {} can't free expired entries now, and will try again", sheet().name(), e);
        }
    }

    /**
     * Returns a page of entries. Following the cursors gives every entry that is there throughout, once.
     *
     * @param cursor the {@code next} of the page before, or null for the first
     * @param limit the most entries on the page, from 1; large entries make it fewer
     * @throws IllegalArgumentException if the cursor is none of this cache's
     */
    public EntryPage page(@Nullable String cursor, int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("A page must have room for an entry, but the limit is " + limit);
        }
        Page page = table.page(cursor == null ? Page.ByKey.START : Cursors.read(sheet(), cursor), limit);
        List<Row> rows = new ArrayList<>();
        page.entries().forEach(entry -> rows.add(new Row(rows.size(), Action.FOUND, entry)));
        return new EntryPage(
                new CacheReply(sheet(), rows, List.of()),
                page.next() instanceof Page.ByKey next ? Cursors.write(sheet(), next) : null);
    }

    /** Streams every entry, oldest first, as JSON Lines in UTF-8 that {@code input} takes back. */
    public InputStream export() {
        return new ExportStream(sheet(), table);
    }

    @Override
    public Size size() {
        return table.size();
    }

    StoredTable table() {
        return table;
    }

    @Override
    long removeAll(@Nullable RequestId id) {
        return table.clear(id);
    }

    @Override
    Clearing clearing() {
        return clearing;
    }

    @Override
    void close() {
        if (sweeper != null) {
            sweeper.cancel(false);
        }
        clearing.close();
        table.close();
    }
}
