package io.cacheport.shard;

import io.cacheport.table.Page;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that callers are fetching, a part at a time, from one copy of a shard. They are not part of the shard's
 * state: a caller whose snapshot is gone, as after a move, starts again. Callers fetch without pausing, so a snapshot
 * that is left alone belongs to a caller that has died.
 */
final class Snapshots {
    private static final int PAGE_ENTRIES = 20_000;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private record Snapshot(Object whole, long lastRead) {}

    private final Map<Long, Snapshot> open = new ConcurrentHashMap<>();
    private final Uptime uptime;

    Snapshots(Uptime uptime) {
        this.uptime = uptime;
    }

    /** Answers with a page of entries. The page from 0 takes the snapshot, and the last page drops it. */
    Response page(long name, int from, Supplier<Page> take) {
        if (!(resume(name, from == 0 ? take : null) instanceof Page whole)) {
            return new Response.SnapshotGone();
        }
        Page page = whole.from(from, PAGE_ENTRIES);
        keepIf(page.hasMore(), name, whole);
        return new Response.Paged(page);
    }

    /** Takes an image, to be read by {@link #piece}. */
    Response begin(long name, Image image) {
        keepIf(true, name, image);
        return new Response.Piece(image.position, new byte[0], true);
    }

    /** Answers with the next piece of an image. The last piece drops the image. */
    Response piece(long name, int number) {
        if (resume(name, null) instanceof Image image) {
            byte[] piece = image.piece(number);
            if (piece != null) {
                keepIf(image.hasMore(), name, image);
                return new Response.Piece(image.position, piece, image.hasMore());
            }
        }
        return new Response.SnapshotGone();
    }

    private @Nullable Object resume(long name, @Nullable Supplier<?> take) {
        dropAbandoned();
        Snapshot earlier = open.remove(name);
        return earlier != null ? earlier.whole : take == null ? null : take.get();
    }

    private void keepIf(boolean hasMore, long name, Object whole) {
        if (hasMore) {
            open.put(name, new Snapshot(whole, uptime.nanos()));
        }
    }

    void dropAbandoned() {
        if (!open.isEmpty()) {
            long now = uptime.nanos();
            open.values().removeIf(snapshot -> now - snapshot.lastRead > PATIENCE_NANOS);
        }
    }
}
