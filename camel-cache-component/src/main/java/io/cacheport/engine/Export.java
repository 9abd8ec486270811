package io.cacheport.engine;

import io.cacheport.format.json.JsonRows;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoredTable;
import io.cacheport.table.Page;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Every entry of a table as JSON Lines, shard after shard. Each shard is fetched whole, as of one instant, when the reader
 * comes to it, and if it is large waits in a private temporary file. So a slow reader holds no heap, and no shard waits.
 */
public final class Export extends InputStream {
    private static final int MOST_IN_HEAP = 1 << 20;

    private final Sheet sheet;
    private final StoredTable table;
    private InputStream current = InputStream.nullInputStream();
    private int nextShard;

    /** Starts an export. Nothing is fetched yet. */
    public Export(RunningTable cache) {
        this.sheet = cache.sheet();
        this.table = cache.table();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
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

    private InputStream fetch(int shard) throws IOException {
        Spool spool = new Spool();
        try {
            table.snapshot(shard, Collector.<Page, Spool>of(spool::restart, Spool::add, (first, second) -> first));
            return spool.open();
        } catch (RuntimeException e) {
            spool.restart();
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

    /** The file goes with its channel, which the collector closes for a reader that never does. */
    private final class Spool {
        private final ByteArrayOutputStream lines = new ByteArrayOutputStream();
        private @Nullable FileChannel file;

        void add(Page page) {
            try {
                JsonRows.writeLines(sheet, page, lines);
                if (file == null && lines.size() > MOST_IN_HEAP) {
                    file = FileChannel.open(
                            Files.createTempFile("cacheport-export", null),
                            StandardOpenOption.READ,
                            StandardOpenOption.WRITE,
                            StandardOpenOption.DELETE_ON_CLOSE);
                }
                if (file != null) {
                    lines.writeTo(Channels.newOutputStream(file));
                    lines.reset();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(
                        "The export of " + sheet.name() + " can't be written to the temporary folder", e);
            }
        }

        Spool restart() {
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

        InputStream open() throws IOException {
            return file == null
                    ? new ByteArrayInputStream(lines.toByteArray())
                    : Channels.newInputStream(file.position(0));
        }
    }
}
