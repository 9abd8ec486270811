package io.cacheport.shard;

import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** What a {@link RequestLog} remembers of one source: its latest ids, and the replies of as many as fit its bytes. */
final class SourceLog {
    private static final int OWN_BYTES = 400;
    private static final int FEWEST_IDS = 1000;

    /**
     * A reply, without the entries that its updates replaced, which no repeat needs.
     *
     * @param rowBytes the heap of its rows
     * @param bytes the heap of its rows and its commit
     * @param sharedBytes how much of that it had in common with the table at first
     */
    record Kept(Response.Applied reply, long rowBytes, long bytes, long sharedBytes) {
        private static final int REPLY_BYTES = 450;
        private static final int ROW_BYTES = 72;
        private static final int CHANGE_BYTES = 32;

        static Kept of(Response.Applied reply) {
            long rows = REPLY_BYTES;
            long shared = 0;
            for (Row row : reply.rows()) {
                rows += row.entry().size() + ROW_BYTES;
                shared += row.action() == Action.DELETED || row.action() == Action.MISSED
                        ? 0
                        : row.entry().size();
            }
            long changes = 0;
            List<Change> kept = new ArrayList<>(reply.commit().changes().size());
            for (Change change : reply.commit().changes()) {
                changes += CHANGE_BYTES + (change.isDeparture() ? change.entry().size() + CHANGE_BYTES : 0);
                kept.add(change.before() == null ? change : new Change(change.action(), change.entry(), null));
            }
            return new Kept(reply.with(kept), rows, rows + changes, shared);
        }
    }

    final CallId.Kind kind;
    final IdWindow ids;

    /** Oldest first. */
    final Map<UUID, Kept> replies = new LinkedHashMap<>();

    /** When it last had a call, by {@link System#nanoTime}, which no setting of the clock moves. */
    long lastUsed = System.nanoTime();

    private final int mostRowBytes;
    private long rowBytes;
    private long replyBytes;

    /** Makes the log of one of so many shards, which share the memory of one cache between them. */
    SourceLog(CallId.Kind kind, int shards) {
        this.kind = kind;
        this.ids = new IdWindow(Math.max(kind.ids / shards, Math.min(kind.ids, FEWEST_IDS)));
        this.mostRowBytes = kind.replyBytes / shards;
    }

    void addId(UUID id, long fingerprint, int count, boolean mayGrow) {
        UUID dropped = ids.add(id, fingerprint, count, mayGrow || ids.size() < FEWEST_IDS);
        if (dropped != null) {
            dropReply(dropped);
        }
    }

    void keep(UUID id, Kept kept) {
        replies.put(id, kept);
        rowBytes += kept.rowBytes;
        replyBytes += kept.bytes;
        while (replies.size() > 1 && rowBytes > mostRowBytes) {
            dropOldestReply();
        }
    }

    void dropOldestReply() {
        dropReply(replies.keySet().iterator().next());
    }

    void dropReply(UUID id) {
        Kept kept = replies.remove(id);
        if (kept != null) {
            rowBytes -= kept.rowBytes;
            replyBytes -= kept.bytes;
        }
    }

    long idleMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastUsed);
    }

    long idBytes() {
        return OWN_BYTES + ids.bytes();
    }

    long replyBytes() {
        return replyBytes;
    }
}
