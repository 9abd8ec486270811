package io.cacheport.store.hazelcast;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.SplitBrainProtectionConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.splitbrainprotection.HeartbeatAware;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionFunction;
import io.cacheport.store.Membership;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a member has lately heard from a majority of its cluster. Lite members hold nothing, and do not count.
 *
 * <p>It goes by when a heartbeat arrived. Hazelcast's own function compares the sender's cluster time with the local
 * clock, so two seconds between clocks, or one late heartbeat before the master changes, make a majority look absent.
 */
public final class Majority implements SplitBrainProtectionFunction, HeartbeatAware {
    /** Fewer heartbeats than the others miss before they go on without a silent member. */
    private static final int MISSED_HEARTBEATS = 3;

    /** The name of its split-brain protection. */
    public static final String NAME = "cacheport.majority";

    private final int needed;
    private final long silenceNanos;
    private final Clock clock;
    private final Map<Member, Long> heard = new ConcurrentHashMap<>();
    private volatile long lapses;
    private volatile long heardUntil;

    public Majority(int needed, Duration heartbeat, Clock clock) {
        this.silenceNanos = heartbeat.toNanos() * MISSED_HEARTBEATS;
        this.needed = needed;
        this.clock = clock;
        this.heardUntil = clock.nanos();
    }

    /** Returns a member's instance, or null if the member is set up to be alone. */
    public static @Nullable Majority of(HazelcastInstance member) {
        SplitBrainProtectionConfig protection =
                member.getConfig().getSplitBrainProtectionConfigs().get(NAME);
        return protection != null && protection.getFunctionImplementation() instanceof Majority majority
                ? majority
                : null;
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // only here, under the lock
    public synchronized void onHeartbeat(Member member, long sendersTime) {
        long now = clock.nanos();
        if (member.localMember() || member.isLiteMember()) {
            return;
        }
        if (now - heardUntil >= 0) {
            lapses++;
        }
        heard.put(member, now);
        heard.values().stream()
                .sorted(Comparator.comparingLong(time -> now - time))
                .skip(needed - 2L)
                .findFirst()
                .ifPresent(time -> heardUntil = time + silenceNanos);
    }

    /**
     * Returns a number that rises after any time in which no majority was heard, or {@link Membership#LAPSED} during one.
     * Hearing a majority again does not undo a lapse: a member that wakes reads heartbeats that were sent before the
     * others dropped it.
     */
    public long lapses() {
        return clock.nanos() - heardUntil >= 0 ? Membership.LAPSED : lapses;
    }

    public boolean isReachedBy(Collection<Member> members) {
        return members.stream().filter(member -> !member.isLiteMember()).count() >= needed;
    }

    @Override
    public boolean apply(Collection<Member> members) {
        long now = clock.nanos();
        heard.values().removeIf(time -> now - time >= silenceNanos);
        return members.stream()
                        .filter(member -> !member.isLiteMember())
                        .filter(member -> member.localMember() || heard.containsKey(member))
                        .count()
                >= needed;
    }
}
