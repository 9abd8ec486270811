package io.cacheport.engine;

import io.cacheport.format.json.JsonRows;
import io.cacheport.memory.BulkInputStream;
import io.cacheport.memory.Spool;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.TableClient;
import io.cacheport.table.Page;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Every entry of a table as JSON Lines, under one sheet. The first read fetches them all, each shard as of one instant. A
 * large table waits in a private temporary file. So a slow reader holds no heap, and no shard waits.
 */
public final class Export extends BulkInputStream {
    private static final int MOST_IN_HEAP = 1 << 20;

    private final OpenCache cache;
    private @Nullable Deque<InputStream> shards;

    /** Starts an export. Nothing is fetched yet. */
    public Export(RunningTable cache) {
        this.cache = cache.cache();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (shards == null) {
            shards = cache.run(running -> fetch(((RunningTable) running).table()));
        }
        int read = -1;
        while (!shards.isEmpty() && (read = shards.getFirst().read(buffer, offset, length)) < 0) {
            shards.removeFirst().close();
        }
        return read;
    }

    private static Deque<InputStream> fetch(TableClient table) {
        List<Lines> all = new ArrayList<>();
        try {
            for (int shard = 0; shard < table.shards(); shard++) {
                Lines lines = new Lines(table.sheet());
                all.add(lines);
                table.snapshot(shard, Collector.<Page, Lines>of(lines::restart, Lines::add, (first, second) -> first));
            }
        } catch (RuntimeException e) {
            all.forEach(Lines::restart);
            throw e;
        }
        return new ArrayDeque<>(all.stream().map(Lines::open).toList());
    }

    @Override
    public void close() throws IOException {
        for (InputStream shard : shards == null ? List.<InputStream>of() : shards) {
            shard.close();
        }
        shards = new ArrayDeque<>();
    }

    /** One shard's lines. If a reader never closes the export, the garbage collector closes the spool. */
    private static final class Lines {
        private final Sheet sheet;
        private final ByteArrayOutputStream lines = new ByteArrayOutputStream();
        private @Nullable Spool file;

        Lines(Sheet sheet) {
            this.sheet = sheet;
        }

        void add(Page page) {
            try {
                JsonRows.writeLines(sheet, page, lines);
                if (file == null && lines.size() > MOST_IN_HEAP / sheet.shards()) {
                    file = new Spool();
                }
                if (file != null) {
                    lines.writeTo(file.output());
                    lines.reset();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(
                        "The export of " + sheet.name() + " can't be written to the temporary folder", e);
            }
        }

        Lines restart() {
            try {
                if (file != null) {
                    file.close();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            file = null;
            lines.reset();
            return this;
        }

        InputStream open() {
            return file == null ? new ByteArrayInputStream(lines.toByteArray()) : file.openOnce();
        }
    }
}
