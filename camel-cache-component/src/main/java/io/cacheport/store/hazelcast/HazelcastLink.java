package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNullElse;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionException;
import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.store.Cluster;
import io.cacheport.store.ClusterLink;
import io.cacheport.store.roster.Decider;
import io.cacheport.store.term.TermRegistry;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A cluster as a Hazelcast member or client reaches it. A call to a shard is one entry-processor call. */
final class HazelcastLink implements ClusterLink {
    private static final String NAMES = "cacheport.names";

    private final HazelcastInstance hazelcast;

    private final @Nullable Decider decider;
    private final Set<String> checkedMaps = ConcurrentHashMap.newKeySet();

    HazelcastLink(HazelcastInstance hazelcast) {
        this.hazelcast = hazelcast;

        this.decider = HazelcastMembership.deciderOf(hazelcast);
    }

    /**
     * Returns a map whose name starts with {@code cacheport.}, once every member is known to have our classes and to
     * keep its entries until they are removed, with a backup.
     */
    <K, V> IMap<K, V> map(String name) {
        if (!checkedMaps.contains(name)) {
            for (Member member : hazelcast.getCluster().getMembers()) {
                if (!member.isLiteMember()) {
                    MapSetup.prepare(hazelcast, member, name);
                }
            }
            checkedMaps.add(name);
        }
        IMap<K, V> map = hazelcast.getMap(name);
        HazelcastInternals.failOnStalledBackups(map);
        return map;
    }

    @Override
    public int members() {
        return hazelcast.getCluster().getMembers().size();
    }

    @Override
    public boolean isRunning() {
        return hazelcast.getLifecycleService().isRunning();
    }

    @Override
    public boolean hasMajority() {
        return Cluster.hasMajority(hazelcast);
    }

    @Override
    public Owner ownerOf(String shard) {
        IMap<String, ShardValue> shards = map(MapCheck.SHARDS);
        OwnShard own = Cluster.isMember(hazelcast) ? new OwnShard(hazelcast, shard) : null;
        return new Owner() {
            @Override
            public Response run(Call call) {
                Response direct = own == null ? null : own.run(call);
                if (direct != null) {
                    return direct;
                }
                ShardProcessor processor = ShardProcessor.of(call);
                return processor.response(shards.executeOnKey(shard, processor));
            }

            @Override
            public void install(Shard copy) {
                shards.executeOnKey(shard, new ShardInstall(copy));
            }
        };
    }

    @Override
    public Map<String, Response> runAll(Map<String, Call> byShard) {
        return MemberCalls.runAll(hazelcast, () -> map(MapCheck.SHARDS), byShard);
    }

    @Override
    public Answers askEveryMember(TermRegistry.Inquiry inquiry) {
        HazelcastSide side = HazelcastSide.of(hazelcast);
        return new Answers(
                side.name(),
                side.askAll(new InquiryTask(inquiry)),
                decider == null ? null : decider.witness(side, inquiry));
    }

    @Override
    public String agreeOnName(String proposed) {
        String given = decider == null ? null : decider.clusterName();
        return given != null
                ? given
                : requireNonNullElse(this.<String, String>map(NAMES).putIfAbsent("", proposed), proposed);
    }

    @Override
    public Failure failureOf(RuntimeException e) {
        if (e instanceof HazelcastSerializationException) {
            return Failure.UNREADABLE;
        }
        if (e instanceof SplitBrainProtectionException) {
            return Failure.MINORITY;
        }
        return e instanceof HazelcastException || e instanceof IllegalStateException
                ? Failure.TRANSIENT
                : Failure.OTHER;
    }
}
