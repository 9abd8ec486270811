package io.cacheport.store.clear;

import io.cacheport.shard.RequestId;
import io.cacheport.store.Answer;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.TableClient;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The clears of a cache whose shards all servers share. A clear is a commit of each shard, which backups and replicas
 * follow and whose repeat the request log recognises. The shards keep the time of the clear. It is also announced, only so that
 * replicas need not wait for their next poll.
 */
final class CommittedClears implements CacheClears {
    private final String cache;
    private final Supplier<TableClient> table;
    private final ServerReports reports;
    private final ClearBoard board;
    private final long startedAt;
    private final long clearedBeforeStart;

    /** The latest time that the shards have given. It stands in for a shard that is out of reach, or lost. */
    private final AtomicLong clearedAt = new AtomicLong();

    CommittedClears(String cache, Supplier<TableClient> table, ServerReports reports, ClearBoard board) {
        this.cache = cache;
        this.table = table;
        this.reports = reports;
        this.board = board;
        this.startedAt = table.get().clock().millis();
        this.clearedBeforeStart = table.get().clearedAt(startedAt);
    }

    ServerReport.Standing standing() {
        return new ServerReport.Standing(
                startedAt, clearedBeforeStart, table.get().replicasClearedAt());
    }

    @Override
    public Answer<Long> request(@Nullable RequestId id, boolean forgetsIds, Supplier<Answer<Long>> clear) {
        Answer<Long> cleared = clear.get();
        if (table.get().replicasClearedAt().isPresent()) {
            board.announce(cache);
        }
        reports.post();
        return cleared;
    }

    @Override
    public @Nullable Instant lastCleared() {
        long time = clearedAt();
        return time == 0 ? null : Instant.ofEpochMilli(time);
    }

    @Override
    public List<ServerStatus> servers() {
        return reports.statuses(cache, clearedAt());
    }

    private long clearedAt() {
        return clearedAt.accumulateAndGet(table.get().clearedAt(0), Math::max);
    }
}
