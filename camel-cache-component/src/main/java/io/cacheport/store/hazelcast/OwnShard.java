package io.cacheport.store.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.splitbrainprotection.SplitBrainProtection;
import io.cacheport.shard.Call;
import io.cacheport.shard.ClusterView;
import io.cacheport.shard.Command;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a message on the caller's thread, if the caller's member owns the shard and no backup has to hear of it. Handing it
 * to the partition's thread and back takes several times as long as the work.
 *
 * <p>What that thread would have ensured is checked under the shard's lock, as part of the member's view of the cluster: the
 * member is running and has its majority, it owns the partition, which is not moving, and its map holds this very copy. The
 * copy's permit is checked there too, as for any call.
 *
 * <p>A call that {@linkplain ShardProcessor#needsBackup needs a backup} runs here only while the member is alone. One that
 * joins later is sent an image, which waits for the lock, and so has the write.
 */
final class OwnShard {
    private static final ClusterView NOT_HERE = new ClusterView(0, ClusterView.NO_MAJORITY);

    private final HazelcastInstance member;
    private final MemberMemory memory;
    private final Supplier<@Nullable Object> owned;
    private final @Nullable SplitBrainProtection guard;

    OwnShard(HazelcastInstance member, String key) {
        this.member = member;
        this.memory = MemberMemory.of(member);
        this.owned = HazelcastInternals.ownedValue(member, MapCheck.SHARDS, key);
        this.guard = SplitGuard.isIn(member.getConfig())
                ? member.getSplitBrainProtectionService().getSplitBrainProtection(SplitGuard.NAME)
                : null;
    }

    /** Returns null if the call has done nothing, and must go through Hazelcast. */
    @Nullable
    Response run(Call call) {
        Shard copy = call.command() instanceof Command.Apply ? copyFor(call) : null;
        if (copy == null) {
            return null;
        }
        ShardEnvironment environment = memory.environment();
        memory.track(copy);
        Response response = copy.run(call, environment.seenAs(view -> copy.equals(copyFor(call)) ? view : NOT_HERE));
        return response instanceof Response.Unclaimed ? null : response;
    }

    private @Nullable Shard copyFor(Call call) {
        return owned.get() instanceof ShardValue held
                        && (!ShardProcessor.needsBackup(call) || HazelcastInternals.isAlone(member))
                        && (guard == null || guard.hasMinimumSize())
                ? held.value()
                : null;
    }
}
