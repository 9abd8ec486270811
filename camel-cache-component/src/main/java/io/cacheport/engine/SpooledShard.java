package io.cacheport.engine;

import io.cacheport.memory.Spool;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Page;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One shard's entries while they wait to be exported, which can be read again and again in small pages. If nobody
 * discards them, the garbage collector closes their spool.
 */
final class SpooledShard implements Iterable<Page> {
    private static final int MOST_IN_HEAP = 1 << 20;
    private static final int PAGE_BYTES = 64 << 10;

    private final Sheet sheet;
    private ByteArrayOutputStream packed = new ByteArrayOutputStream();
    private @Nullable Spool file;
    private long entries;

    SpooledShard(Sheet sheet) {
        this.sheet = sheet;
    }

    void add(Page page) {
        try {
            DataOutputStream out = new DataOutputStream(packed);
            for (int place = 0; place < page.entries().size(); place++) {
                byte[] entry = page.entries().get(place).packed();
                out.writeLong(page.lives().isEmpty() ? 0 : page.lives().get(place));
                out.writeInt(entry.length);
                out.write(entry);
            }
            entries += page.entries().size();
            if (file == null && packed.size() > MOST_IN_HEAP / sheet.shards()) {
                file = new Spool();
            }
            if (file != null) {
                packed.writeTo(file.output());
                packed = new ByteArrayOutputStream();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Drops what has been added, and returns this. */
    SpooledShard discard() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
        file = null;
        packed.reset();
        entries = 0;
        return this;
    }

    @Override
    public Iterator<Page> iterator() {
        DataInputStream in = new DataInputStream(
                file == null
                        ? new ByteArrayInputStream(packed.toByteArray())
                        : new BufferedInputStream(file.open(), PAGE_BYTES));
        return new Iterator<>() {
            private long left = entries;

            @Override
            public boolean hasNext() {
                return left > 0;
            }

            @Override
            public Page next() {
                List<Entry> page = new ArrayList<>();
                List<Long> lives = new ArrayList<>();
                try {
                    for (int bytes = 0; left > 0 && bytes < PAGE_BYTES; left--) {
                        lives.add(in.readLong());
                        byte[] entry = new byte[in.readInt()];
                        in.readFully(entry);
                        page.add(Entry.ofPacked(entry));
                        bytes += Long.BYTES + entry.length;
                    }
                } catch (IOException e) {
                    throw failure(e);
                }
                return new Page(page, lives, left > 0);
            }
        };
    }

    private UncheckedIOException failure(IOException e) {
        return new UncheckedIOException("The export of " + sheet.name() + " can't be kept in the temporary folder", e);
    }
}
