package io.cacheport.shard;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Change;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import java.io.DataInput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The writes to a table with versions while a load of the whole table is under way or waiting. What is written after a
 * load has begun is newer than the load, so it stays even if the load lacks it. Every copy makes the same list from the
 * commits.
 */
final class RecentWrites {

    private record Write(Entry entry, long sequence, long time) {}

    private final Key key;
    private final boolean hasVersions;

    /** The latest write of each key, oldest first. */
    private Map<String, Write> byKey = new LinkedHashMap<>();

    /** The latest commit when the present load began. */
    private long since;

    RecentWrites(Sheet sheet) {
        key = new Key(sheet);
        hasVersions = sheet.versioning() != null;
    }

    /**
     * Records the commit after which a load began, and forgets the writes that are too old for any load that is
     * waiting.
     */
    void beginLoad(long sequence, long oldestTime) {
        since = sequence;
        byKey.values().removeIf(write -> write.sequence <= sequence && write.time < oldestTime);
    }

    void record(Commit commit) {
        if (!hasVersions) {
            return;
        }
        if (commit.effect() instanceof Effect.Clearance) {
            clear();
        }
        for (Change change : commit.changes()) {
            if (change.kind().isWriteOrDelete() || change.isDeparture()) {
                String identity = key.identity(change.entry());
                byKey.remove(identity);
                if (change.kind().isWrite()) {
                    byKey.put(
                            identity,
                            new Write(change.entry(), commit.position().sequence(), commit.time()));
                }
            }
        }
    }

    /** Returns the entries that have been written since the present load began, oldest first. */
    List<Entry> sinceLoadBegan() {
        return byKey.values().stream()
                .filter(write -> write.sequence > since)
                .map(Write::entry)
                .toList();
    }

    void clear() {
        if (!byKey.isEmpty()) {
            byKey = new LinkedHashMap<>(); // a map never shrinks
        }
    }

    long bytes() {
        return HeapEstimates.RECENT_WRITE * byKey.size();
    }

    void addTo(Image image) {
        List<Write> frozen = List.copyOf(byKey.values());
        image.add(out -> {
            out.writeLong(since);
            out.writeInt(frozen.size());
        });
        image.add(frozen.size(), (out, item) -> {
            Write write = frozen.get(item);
            StoredCodecs.ENTRY.write(out, key.of(write.entry));
            out.writeLong(write.sequence);
            out.writeLong(write.time);
        });
    }

    void read(DataInput in) throws IOException {
        since = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            Write write = new Write(StoredCodecs.ENTRY.read(in), in.readLong(), in.readLong());
            byKey.put(key.identity(write.entry), write);
        }
    }
}
