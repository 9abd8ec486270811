package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.StoredCodecs.ENTRY;
import static io.cacheport.shard.codec.StoredCodecs.TABLE_PART;

import io.cacheport.shard.Image;
import io.cacheport.table.Contents;
import io.cacheport.table.Entry;
import io.cacheport.table.Table;
import io.cacheport.table.TablePart;
import java.io.DataInput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The stored form of a table within an {@link Image}: the tags of its parts, then each part's entries with their times. */
public final class TableImage {
    private TableImage() {}

    public static void add(Image image, Map<TablePart, Contents> parts) {
        image.add(out -> TABLE_PART.list().write(out, List.copyOf(parts.keySet())));
        for (Contents part : parts.values()) {
            Contents.Frozen frozen = part.freeze();
            int each = frozen.timesPerEntry();
            image.add(out -> {
                out.writeInt(each);
                out.writeInt(frozen.entries().size());
            });
            image.add(frozen.entries().size(), (out, entry) -> {
                ENTRY.write(out, Entry.ofPacked(frozen.entries().get(entry)));
                for (int i = 0; i < each; i++) {
                    out.writeLong(frozen.times()[entry * each + i]);
                }
            });
        }
    }

    /** Version 1 had no tags. It had the parts that the sheet calls for, in a fixed order. */
    public static void read(DataInput in, int version, Table empty) throws IOException {
        Map<TablePart, Contents> parts = empty.parts(true);
        List<TablePart> stored = version == 1
                ? Stream.of(TablePart.ENTRIES, TablePart.DELETES, TablePart.MISSES, TablePart.EXPIRED)
                        .filter(parts::containsKey)
                        .toList()
                : TABLE_PART.list().read(in);
        for (TablePart name : stored) {
            Contents part = parts.get(name);
            if (part == null) {
                throw new IOException("its sheet has no place for the stored part " + name);
            }
            long[] times = new long[in.readInt()];
            for (int left = in.readInt(); left > 0; left--) {
                Entry entry = ENTRY.read(in);
                for (int i = 0; i < times.length; i++) {
                    times[i] = in.readLong();
                }
                part.restore(entry, times);
            }
            part.endRestore();
        }
    }
}
