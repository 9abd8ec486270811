package io.cacheport.engine;

import io.cacheport.format.common.ExportWriter;
import io.cacheport.memory.BulkInputStream;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.TableClient;
import io.cacheport.table.Page;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Every entry of a table as a file, under one sheet. The first read fetches them all, each shard as of one instant. A
 * large table waits in a private temporary file, and is formatted as it is read. So a slow reader holds no heap, and no
 * shard waits.
 */
public final class Export extends BulkInputStream {
    private final OpenCache cache;
    private final ExportWriter.Opener format;
    private final List<SpooledShard> shards = new ArrayList<>();
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private InputStream unread = InputStream.nullInputStream();
    private Iterator<Page> pages = Collections.emptyIterator();
    private @Nullable ExportWriter writer;
    private boolean isEnded;

    /** Starts an export. Nothing is fetched yet. */
    public Export(RunningTable cache, ExportWriter.Opener format) {
        this.cache = cache.cache();
        this.format = format;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int read;
        while ((read = unread.read(buffer, offset, length)) < 0 && !isEnded) {
            if (writer == null) {
                writer = begin();
            } else if (pages.hasNext()) {
                writer.write(pages.next());
            } else {
                writer.end();
                close();
            }
            unread = new ByteArrayInputStream(written.toByteArray());
            written.reset();
        }
        return read;
    }

    private ExportWriter begin() throws IOException {
        try {
            Sheet sheet = cache.run(running -> fetch(((RunningTable) running).table()));
            pages = allPages();
            return format.open(sheet, this::allPages, written);
        } catch (RuntimeException e) {
            discard();
            throw e;
        }
    }

    private Sheet fetch(TableClient table) {
        discard();
        for (int shard = 0; shard < table.shards(); shard++) {
            SpooledShard entries = new SpooledShard(table.sheet());
            shards.add(entries);
            table.snapshot(
                    shard,
                    Collector.<Page, SpooledShard>of(entries::discard, SpooledShard::add, (first, second) -> first));
        }
        return table.sheet();
    }

    /** A stream's {@code flatMap} would read a whole shard into the heap before it gave the first page. */
    private Iterator<Page> allPages() {
        Iterator<SpooledShard> rest = List.copyOf(shards).iterator();
        return new Iterator<>() {
            private Iterator<Page> ofShard = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                while (!ofShard.hasNext() && rest.hasNext()) {
                    ofShard = rest.next().iterator();
                }
                return ofShard.hasNext();
            }

            @Override
            public Page next() {
                return ofShard.next();
            }
        };
    }

    private void discard() {
        shards.forEach(SpooledShard::discard);
        shards.clear();
    }

    @Override
    public void close() {
        isEnded = true;
        unread = InputStream.nullInputStream();
        discard();
    }
}
