package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.config.SplitBrainProtectionConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.splitbrainprotection.HeartbeatAware;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionFunction;
import io.cacheport.store.roster.Decider;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Connects a member's {@link Decider} to Hazelcast, which makes one guard for each member as that starts. The decider
 * gets the heartbeats, and Hazelcast refuses calls to our maps while the decider does. Members' own configurations name
 * this class.
 */
public final class SplitGuard implements SplitBrainProtectionFunction, HeartbeatAware, HazelcastInstanceAware {
    /** The name of its split-brain protection. */
    public static final String NAME = "cacheport.majority";

    private volatile @Nullable HazelcastMembership membership;

    /** Whether a configuration has the guard. */
    public static boolean isIn(Config config) {
        SplitBrainProtectionConfig protection =
                config.getSplitBrainProtectionConfigs().get(NAME);
        return protection != null
                && protection.isEnabled()
                && SplitGuard.class.getName().equals(protection.getFunctionClassName());
    }

    /** Returns what a member lacks that has no guard, and the mend; or null if it has one. */
    static @Nullable String faultOf(HazelcastInstance member) {
        return isIn(member.getConfig())
                ? null
                : "Hazelcast member " + member.getCluster().getLocalMember().getAddress()
                        + " has no protection against a split, so both sides would take writes. Pass its Config through"
                        + " io.cacheport.store.Cluster.prepare(config, SIZE), or give it the split-brain-protection "
                        + NAME
                        + " with function-class-name " + SplitGuard.class.getName()
                        + " and a majority as its minimum-cluster-size. To leave this Hazelcast out, set the component's"
                        + " option join=database, or for one instance alone autowiredEnabled=false";
    }

    @Override
    public void setHazelcastInstance(HazelcastInstance member) {
        HazelcastMembership started = HazelcastMembership.of(member);
        membership = started;
        started.startConferring();
    }

    @Override
    public void onHeartbeat(Member member, long sendersTime) {
        if (!member.localMember() && !member.isLiteMember()) {
            requireNonNull(membership)
                    .decider()
                    .hear(HazelcastSide.peerOf(member).seat());
        }
    }

    @Override
    public boolean apply(Collection<Member> members) {
        HazelcastMembership member = requireNonNull(membership);
        member.decider().tick();
        return member.mayServe();
    }
}
