package io.cacheport.store.sharding;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.shard.Response;
import io.cacheport.shard.TwoPhaseCommand;
import io.cacheport.store.ShardClient;
import io.cacheport.table.Step;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells whether the heaps of some shards are so far from full that a message need not reserve its room. In a cluster, a
 * shard's yes holds for all small messages of the next second.
 */
final class AmpleRoom {
    private static final long MARGIN_BYTES = 4 << 20;
    private static final long SMALL_BYTES = 256 << 10;
    private static final Duration TRUSTED = Duration.ofSeconds(1);

    private final ShardCalls calls;
    private final Clock clock;
    private final Map<ShardClient, Deadline> ampleUntil = new ConcurrentHashMap<>();

    AmpleRoom(ShardCalls calls, Clock clock) {
        this.calls = calls;
        this.clock = clock;
    }

    boolean isThereFor(ShardedRequest request) {
        long bytes = 0;
        for (Step step : request.whole().steps()) {
            bytes += step.entry().size() + HeapEstimates.STEP;
        }
        List<ShardClient> shards = request.shards();
        if (bytes <= SMALL_BYTES && calls.areRemote() && shards.stream().allMatch(this::isTrusted)) {
            return true;
        }
        Deadline until = clock.deadlineIn(TRUSTED);
        TwoPhaseCommand.HasRoom question = new TwoPhaseCommand.HasRoom(MARGIN_BYTES + 2 * bytes);
        boolean isAmple = calls.ask(shards, question).stream().allMatch(room -> ((Response.Room) room).isEnough());
        if (!isAmple) {
            doubt();
        } else if (calls.areRemote()) {
            shards.forEach(shard -> ampleUntil.put(shard, until));
        }
        return isAmple;
    }

    private boolean isTrusted(ShardClient shard) {
        Deadline until = ampleUntil.get(shard);
        return until != null && !until.hasPassed();
    }

    /** Has every shard asked again. */
    void doubt() {
        ampleUntil.clear();
    }
}
