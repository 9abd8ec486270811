package io.cacheport.store.hazelcast;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import io.cacheport.store.Cluster;
import io.cacheport.store.Membership;
import io.cacheport.store.term.TermRegistry;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a Hazelcast member knows of its cluster. It asks Hazelcast each time, as listeners are told too late. */
final class HazelcastMembership implements Membership {
    private static final String KEY = "cacheport.terms";

    private final HazelcastInstance member;
    private final @Nullable Majority majority;
    private volatile boolean merging;

    private HazelcastMembership(HazelcastInstance member) {
        this.member = member;
        this.majority = Majority.of(member);
        // Hazelcast reports MERGING before the member rejoins, and another state once its copies have been merged.
        member.getLifecycleService()
                .addLifecycleListener(event -> merging = event.getState() == LifecycleState.MERGING);
    }

    /** Returns a member's one registry, which is made at the first call. */
    static TermRegistry registryOf(HazelcastInstance member) {
        if (member.getUserContext().get(KEY) instanceof TermRegistry registry) {
            return registry;
        }
        return (TermRegistry) member.getUserContext()
                .computeIfAbsent(KEY, unused -> new TermRegistry(new HazelcastMembership(member)));
    }

    static long nameOf(Set<Member> members) {
        return members.stream()
                .mapToLong(each -> each.getUuid().getLeastSignificantBits())
                .reduce(0, (a, b) -> a ^ b);
    }

    @Override
    public long lapses() {
        return majority == null ? 0 : majority.lapses();
    }

    @Override
    public UUID self() {
        return member.getLocalEndpoint().getUuid();
    }

    @Override
    public int listVersion() {
        return HazelcastInternals.memberListVersion(member);
    }

    @Override
    public long name() {
        return nameOf(member.getCluster().getMembers());
    }

    @Override
    public boolean listsMajority() {
        return majority == null || majority.isReachedBy(member.getCluster().getMembers());
    }

    @Override
    public int size() {
        return Cluster.sizeOf(member);
    }

    @Override
    public boolean isMerging() {
        return merging;
    }

    @Override
    public @Nullable String mapFault() {
        return MapCheck.faultOfLiveMap(member, MapCheck.SHARDS);
    }
}
