package io.cacheport.camel;

import io.cacheport.camel.operation.ExportStream;
import io.cacheport.engine.Counter;
import io.cacheport.engine.Cursors;
import io.cacheport.engine.OpenCache;
import io.cacheport.engine.RunningTable;
import io.cacheport.engine.SearchPage;
import io.cacheport.format.ExportFormat;
import io.cacheport.shard.LoadState;
import io.cacheport.shard.TopicPosition;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.table.Action;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** A running cache of entries. */
public final class TableCache extends Cache {
    /**
     * Entries in ascending key order.
     *
     * @param rows a {@code found} row for each
     * @param next the cursor of the next page, safe in a URL, or null if this is the last
     * @param total how many entries there are on all pages
     */
    public record EntryPage(CacheReply rows, @Nullable String next, long total) {}

    TableCache(OpenCache cache, PortRoutes portRoutes) {
        super(cache, portRoutes);
    }

    /**
     * Returns a page of entries. Following the cursors gives every entry that is there throughout, once.
     *
     * @param cursor the {@code next} of the page before, or null for the first
     * @param limit the most entries on the page, from 1; large entries make it fewer
     * @throws IllegalArgumentException if the cursor does not belong to this cache
     */
    public EntryPage page(@Nullable String cursor, int limit) {
        return search("", cursor, limit);
    }

    /**
     * As {@link #page}, for the entries that have each word of a text in some value, in any letter case. It reads the
     * whole table, so it is for people and not for messages.
     */
    public EntryPage search(String text, @Nullable String cursor, int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("A page must have room for an entry, but the limit is " + limit);
        }
        return run(running -> search(running, text, cursor, limit));
    }

    private static EntryPage search(RunningTable running, String text, @Nullable String cursor, int limit) {
        Sheet sheet = running.sheet();
        running.awaitSource();
        SearchPage matches =
                SearchPage.of(running.table(), text, cursor == null ? null : Cursors.read(sheet, cursor), limit);
        Page page = matches.page();
        List<Row> rows = new ArrayList<>();
        page.entries().forEach(entry -> rows.add(new Row(rows.size(), Action.FOUND, entry)));
        return new EntryPage(
                CacheReply.ofRows(sheet, rows),
                page.hasMore() ? Cursors.write(sheet, page.last()) : null,
                matches.total());
    }

    /**
     * Streams every entry, oldest first, as JSON Lines in UTF-8 that {@code input} takes back. Each shard's entries are
     * a snapshot of one instant.
     */
    public InputStream export() {
        return export(ExportFormat.JSONL);
    }

    /**
     * Streams every entry as {@link #export()} does, in any format. The first read of a workbook fails if the table has more
     * rows or longer values than a spreadsheet holds.
     */
    public InputStream export(ExportFormat format) {
        return run(running -> {
            running.awaitSource();
            return new ExportStream(running, format);
        });
    }

    /** Returns up to {@code limit} of the keys that this server has most often missed, and that the table still lacks. */
    public List<MissedKey> misses(int limit) {
        return run(running -> running.stillMissed(limit).stream()
                .map(count -> new MissedKey(
                        count.key().toMap(running.sheet()), count.times(), Instant.ofEpochMilli(count.lastMillis())))
                .toList());
    }

    /** Asks the store for the status of loading from the sheet's source. Returns null if the sheet has no source. */
    public @Nullable SourceStatus source() {
        if (sheet().source() == null) {
            return null;
        }
        LoadState state = run(running -> running.table().source());
        TopicPosition topic = state.topic();
        TopicPosition.Skips skips = topic == null ? TopicPosition.Skips.NONE : topic.skips();
        String ofSkips = skips.count() == 0 ? null : sheet().name() + " has skipped " + skips.example();
        return new SourceStatus(
                state.loadedAt() == 0 ? null : Instant.ofEpochMilli(state.loadedAt()),
                state.error().isEmpty() ? ofSkips : state.error(),
                state.detail().isEmpty() ? null : state.detail(),
                topic == null ? 0 : topic.behind(),
                skips.count());
    }

    /** Asks the store how many rows of the {@code changes} port no route has taken yet. */
    public long changesBehind() {
        return run(running -> running.table().changesBehind());
    }

    @Override
    RunningTable running() {
        return (RunningTable) super.running();
    }

    /** See {@link OpenCache#run}. */
    <T> T run(Function<RunningTable, T> work) {
        return open().run(running -> work.apply((RunningTable) running));
    }

    /** What an expression of a route asks a table. */
    interface ExpressionCall {
        @Nullable
        Object ask(RunningTable table) throws IOException;
    }

    /** Runs an expression's call. There is no message to hand to the error port, so a rejection is thrown. */
    @Nullable
    Object evaluate(Exchange exchange, ExpressionCall call) {
        FeedReaders.Acting acting = FeedConsumer.actFor(exchange, this);
        try (acting) {
            return open().run(running -> Optional.ofNullable(call.ask((RunningTable) running)))
                    .orElse(null);
        } catch (Rejection e) {
            running().count(Counter.REJECTIONS, 1);
            throw new CacheRejectedException(sheet(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
