package io.cacheport.store;

import com.hazelcast.cluster.Member;
import com.hazelcast.splitbrainprotection.HeartbeatAware;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionFunction;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * Tells whether a member has lately heard from a majority of its cluster.
 *
 * <p>It goes by when a heartbeat arrived. Hazelcast's own function holds the sender's cluster time against the local
 * clock, so two seconds between clocks, or one late heartbeat before the master changes, make a majority look absent.
 */
final class Majority implements SplitBrainProtectionFunction, HeartbeatAware {
    /** Fewer than it takes the others to go on without a silent member. */
    private static final int MISSED_HEARTBEATS = 3;

    private final int needed;
    private final long silenceNanos;
    private final LongSupplier nanoTime;
    private final Map<Member, Long> heard = new ConcurrentHashMap<>();

    Majority(int needed, Duration heartbeat, LongSupplier nanoTime) {
        this.silenceNanos = heartbeat.toNanos() * MISSED_HEARTBEATS;
        this.needed = needed;
        this.nanoTime = nanoTime;
    }

    @Override
    public void onHeartbeat(Member member, long sendersTime) {
        heard.put(member, nanoTime.getAsLong());
    }

    @Override
    public boolean apply(Collection<Member> members) {
        long now = nanoTime.getAsLong();
        heard.values().removeIf(time -> now - time >= silenceNanos);
        return members.stream()
                        .filter(member -> member.localMember() || heard.containsKey(member))
                        .count()
                >= needed;
    }
}
