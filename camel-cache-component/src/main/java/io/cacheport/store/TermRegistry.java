package io.cacheport.store;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import io.cacheport.shard.ClusterView;
import io.cacheport.shard.Codec;
import io.cacheport.shard.Registration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in the terms of shards, as {@link TermKeeper} tells it: its promises, and its view of the cluster.
 */
final class TermRegistry {
    private static final String KEY = "cacheport.terms";

    /** Has a member promise a term, unless that is 0, and register what is later than it knows. */
    record Inquiry(String shard, long term, Registration begun) {
        static final Codec<Inquiry> CODEC = Codec.<Inquiry>of(
                        (out, inquiry) -> {
                            Codec.TEXT.write(out, inquiry.shard);
                            out.writeLong(inquiry.term);
                            Registration.CODEC.write(out, inquiry.begun);
                        },
                        in -> new Inquiry(Codec.TEXT.read(in), in.readLong(), Registration.CODEC.read(in)))
                .versioned();
    }

    /** What a member had promised and known before an inquiry, and how it stands. */
    record Statement(
            long promised,
            Registration known,
            int size,
            boolean isMerging,
            @Nullable String mapFault) {
        static final Codec<Statement> CODEC = Codec.<Statement>of(
                        (out, statement) -> {
                            out.writeLong(statement.promised);
                            Registration.CODEC.write(out, statement.known);
                            out.writeInt(statement.size);
                            out.writeBoolean(statement.isMerging);
                            Codec.TEXT.writeOptional(out, statement.mapFault);
                        },
                        in -> new Statement(
                                in.readLong(),
                                Registration.CODEC.read(in),
                                in.readInt(),
                                in.readBoolean(),
                                Codec.TEXT.readOptional(in)))
                .versioned();
    }

    /** The view that goes with a list of members, and with so many lapses of the majority. */
    private record Seen(int listVersion, UUID self, long lapses, ClusterView view) {}

    private final HazelcastInstance member;
    private final @Nullable Majority majority;

    @GuardedBy("this")
    private final Map<String, Long> promises = new HashMap<>();

    @GuardedBy("this")
    private final Map<String, Registration> registrations = new HashMap<>();

    private final AtomicLong stamps = new AtomicLong(ClusterView.NO_MAJORITY);
    private final AtomicReference<@Nullable Seen> seen = new AtomicReference<>();
    private volatile boolean merging;

    private TermRegistry(HazelcastInstance member) {
        this.member = member;
        this.majority = Cluster.majorityOf(member);
        // Hazelcast tells of a merge before the member rejoins, and of its end when its copies have been merged.
        member.getLifecycleService()
                .addLifecycleListener(event -> merging = event.getState() == LifecycleState.MERGING);
    }

    static TermRegistry of(HazelcastInstance member) {
        Object registry = member.getUserContext().get(KEY);
        return (TermRegistry)
                (registry != null
                        ? registry
                        : member.getUserContext().computeIfAbsent(KEY, unused -> new TermRegistry(member)));
    }

    /** Returns a number that stands for just these members. One that rejoins is another member. */
    static long nameOf(Set<Member> members) {
        return members.stream()
                .mapToLong(each -> each.getUuid().getLeastSignificantBits())
                .reduce(0, (a, b) -> a ^ b);
    }

    /** Returns how the member sees its cluster now. It asks Hazelcast each time, as listeners hear too late. */
    ClusterView view() {
        long lapses = majority == null ? 0 : majority.lapses();
        if (lapses == Majority.LAPSED) {
            return new ClusterView(0, ClusterView.NO_MAJORITY);
        }
        int version = HazelcastInternals.memberListVersion(member);
        UUID self = member.getLocalEndpoint().getUuid();
        Seen last = seen.get();
        if (last != null && last.listVersion == version && last.lapses == lapses && last.self.equals(self)) {
            return last.view;
        }
        Set<Member> members = member.getCluster().getMembers();
        long stamp =
                majority == null || majority.isReachedBy(members) ? stamps.incrementAndGet() : ClusterView.NO_MAJORITY;
        seen.compareAndSet(last, new Seen(version, self, lapses, new ClusterView(nameOf(members), stamp)));
        return view();
    }

    private synchronized Statement answer(Inquiry inquiry) {
        long promised = promises.getOrDefault(inquiry.shard, 0L);
        Registration known = registrations.getOrDefault(inquiry.shard, Registration.NONE);
        promises.put(inquiry.shard, Math.max(promised, Math.max(inquiry.term, inquiry.begun.term())));
        registrations.put(inquiry.shard, known.latest(inquiry.begun));
        return new Statement(
                promised, known, Cluster.sizeOf(member), merging, MapCheck.faultOfLiveMap(member, MapCheck.SHARDS));
    }

    static final class Task extends MemberTask<Inquiry> implements Callable<Reply> {
        Task() {
            this(null);
        }

        Task(@Nullable Inquiry inquiry) {
            super(Inquiry.CODEC, inquiry);
        }

        @Override
        public Reply call() {
            return new Reply(TermRegistry.of(member()).answer(value()));
        }
    }

    static final class Reply extends Encoded<Statement> {
        Reply() {
            this(null);
        }

        Reply(@Nullable Statement statement) {
            super(Statement.CODEC, statement);
        }
    }
}
