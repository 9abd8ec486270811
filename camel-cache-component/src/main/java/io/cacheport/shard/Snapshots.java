package io.cacheport.shard;

import io.cacheport.table.Page;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that callers are fetching from one copy of a shard. They are no part of its state: a caller whose
 * snapshot is gone, as after a move, starts again. Callers fetch without pausing, so one that is left alone has died.
 */
final class Snapshots {
    private static final int PAGE_ENTRIES = 20_000;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private record Snapshot(Page whole, long lastRead) {}

    private final Map<Long, Snapshot> open = new ConcurrentHashMap<>();

    /** Returns a page, or null if the snapshot is gone. The last page ends it. */
    @Nullable
    Page page(long name, int from, Supplier<Page> take) {
        dropAbandoned();
        Snapshot earlier = open.remove(name);
        if (from > 0 && earlier == null) {
            return null;
        }
        Page whole = earlier == null ? take.get() : earlier.whole;
        Page page = whole.from(from, PAGE_ENTRIES);
        if (page.hasMore()) {
            open.put(name, new Snapshot(whole, System.nanoTime()));
        }
        return page;
    }

    void dropAbandoned() {
        if (!open.isEmpty()) {
            long now = System.nanoTime();
            open.values().removeIf(snapshot -> now - snapshot.lastRead > PATIENCE_NANOS);
        }
    }
}
