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
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Every entry of a table as JSON Lines, shard after shard. Each shard is fetched whole, as of one instant, when the
 * reader comes to it. A large shard waits in a private temporary file. So a slow reader holds no heap, and no shard
 * waits.
 */
public final class Export extends BulkInputStream {
    private static final int MOST_IN_HEAP = 1 << 20;

    private final Sheet sheet;
    private final TableClient table;
    private InputStream current = InputStream.nullInputStream();
    private int nextShard;

    /** Starts an export. Nothing is fetched yet. */
    public Export(RunningTable cache) {
        this.sheet = cache.sheet();
        this.table = cache.table();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int read = current.read(buffer, offset, length);
        while (read < 0) {
            drop();
            if (nextShard == table.shards()) {
                return -1;
            }
            current = fetch(nextShard);
            nextShard++;
            read = current.read(buffer, offset, length);
        }
        return read;
    }

    private InputStream fetch(int shard) {
        Lines lines = new Lines();
        try {
            table.snapshot(shard, Collector.<Page, Lines>of(lines::restart, Lines::add, (first, second) -> first));
            return lines.open();
        } catch (RuntimeException e) {
            lines.restart();
            throw e;
        }
    }

    private void drop() throws IOException {
        current.close();
        current = InputStream.nullInputStream();
    }

    @Override
    public void close() throws IOException {
        nextShard = table.shards();
        drop();
    }

    /** One shard's lines. If a reader never closes the export, the garbage collector closes the spool. */
    private final class Lines {
        private final ByteArrayOutputStream lines = new ByteArrayOutputStream();
        private @Nullable Spool file;

        void add(Page page) {
            try {
                JsonRows.writeLines(sheet, page, lines);
                if (file == null && lines.size() > MOST_IN_HEAP) {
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
