package io.cacheport.store.hazelcast;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import io.cacheport.memory.Account;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.time.Clock;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps a budget in step with what one member holds. Calls charge the budget as they go, but Hazelcast adds and drops
 * copies without notice when members come and go. So every second of traffic, and before anything is refused, the
 * budget is corrected from what the member's maps really hold.
 */
final class MemberMemory implements Account.Holder {
    private static final String KEY = "cacheport.memory";
    private static final long AUDIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final HazelcastInstance member;
    private final ShardEnvironment environment;
    private final Account chunks;
    private final Runnable auditor = this::audit;

    /** Weak, so that a copy that Hazelcast has dropped is not kept until the next audit. */
    private final Set<Shard> charged = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    @GuardedBy("this")
    private boolean closed;

    private final AtomicLong nextAudit;

    private MemberMemory(HazelcastInstance member, ShardEnvironment base) {
        this.member = member;
        this.environment = new ShardEnvironment(
                base.budget(), base.inCluster(), base.clock(), HazelcastMembership.registryOf(member)::view);
        this.nextAudit = new AtomicLong(environment.clock().nanos());
        this.chunks = environment.budget().open(this);
        environment.budget().addAuditor(auditor);
        member.getLifecycleService().addLifecycleListener(event -> {
            if (event.getState() == LifecycleState.SHUTTING_DOWN) {
                close();
            }
        });
    }

    /** Gives a member its budget, unless it has one. */
    static MemberMemory install(HazelcastInstance member, ShardEnvironment environment) {
        HazelcastMembership.registryOf(member); // first, as it can't be added to the map inside computeIfAbsent
        return (MemberMemory)
                member.getUserContext().computeIfAbsent(KEY, unused -> new MemberMemory(member, environment));
    }

    /**
     * Returns a member's instance. A member that runs no component of ours, and only holds shards for clients, gets its
     * JVM's budget.
     */
    static MemberMemory of(HazelcastInstance member) {
        return member.getUserContext().get(KEY) instanceof MemberMemory memory
                ? memory
                : install(member, new ShardEnvironment(MemoryBudget.ofJvm(), true, Clock.SYSTEM));
    }

    /**
     * Returns the environment of the member's shards, after an audit of the budget if one is due. The caller must hold
     * no shard's lock.
     */
    ShardEnvironment environment() {
        long due = nextAudit.get();
        long now = environment.clock().nanos();
        if (now - due >= 0 && nextAudit.compareAndSet(due, now + AUDIT_NANOS)) {
            environment.budget().audit();
        }
        return environment;
    }

    /** Remembers a copy that a call is about to charge, so that it can be released once Hazelcast has dropped it. */
    void track(Shard copy) {
        charged.add(copy);
    }

    /** Returns whether chunks may take this many more bytes. */
    boolean hasRoomForChunks(long bytes) {
        if (bytes > environment().room(0)) {
            environment.budget().audit();
        }
        return bytes <= environment.room(0);
    }

    void chunksGrew(long bytes) {
        chunks.add(bytes);
        environment.budget().trimSpare();
    }

    private synchronized void audit() {
        if (closed) {
            return;
        }
        Set<Shard> held = new HashSet<>();
        for (Object value : HazelcastInternals.valuesOf(member, MapCheck.SHARDS)) {
            if (value instanceof ShardValue copy) {
                held.add(copy.value());
            }
        }
        List<Shard> dropped = List.copyOf(charged).stream()
                .filter(shard -> !held.contains(shard))
                .toList();
        dropped.forEach(charged::remove);
        dropped.forEach(Shard::release);
        charged.addAll(held);
        held.forEach(shard -> shard.charge(environment));
        chunks.set(HazelcastInternals.heapOfMaps(member, MapCheck.CHUNKS), 0, 0);
    }

    private synchronized void close() {
        closed = true;
        environment.budget().removeAuditor(auditor);
        List.copyOf(charged).forEach(Shard::release);
        chunks.close();
    }
}
