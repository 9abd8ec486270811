package io.cacheport.store.term;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.ClusterView;
import io.cacheport.shard.TermRecord;
import io.cacheport.shard.codec.Codec;
import io.cacheport.store.Membership;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in the terms of shards, as {@link TermElection} describes it: its promises, and its view of the
 * cluster.
 */
public final class TermRegistry {
    /**
     * Asks a member to promise a term, unless {@code term} is 0, and to record {@code begun} if that is later than the
     * term it knows.
     */
    public record Inquiry(String shard, long term, TermRecord begun) {
        /** The inquiry's form as bytes. */
        public static final Codec<Inquiry> CODEC = Codec.<Inquiry>of(
                        (out, inquiry) -> {
                            Codec.TEXT.write(out, inquiry.shard);
                            out.writeLong(inquiry.term);
                            TermRecord.CODEC.write(out, inquiry.begun);
                        },
                        in -> new Inquiry(Codec.TEXT.read(in), in.readLong(), TermRecord.CODEC.read(in)))
                .versioned();
    }

    /** What a member had promised and known before an inquiry, and the member's state as {@link Membership} gives it. */
    public record Statement(
            long promised,
            List<TermRecord> known,
            long admittedSide,
            int size,
            boolean isMerging,
            @Nullable String mapFault) {
        /** The statement's form as bytes. */
        public static final Codec<Statement> CODEC = Codec.<Statement>of(
                        (out, statement) -> {
                            out.writeLong(statement.promised);
                            TermRecord.CODEC.list().write(out, statement.known);
                            out.writeLong(statement.admittedSide);
                            out.writeInt(statement.size);
                            out.writeBoolean(statement.isMerging);
                            Codec.TEXT.writeOptional(out, statement.mapFault);
                        },
                        in -> new Statement(
                                in.readLong(),
                                TermRecord.CODEC.list().read(in),
                                in.readLong(),
                                in.readInt(),
                                in.readBoolean(),
                                Codec.TEXT.readOptional(in)))
                .versioned();
    }

    /** A cached view, with the list of members and the count of majority lapses that it was made for. */
    private record Seen(int listVersion, UUID self, long lapses, ClusterView view) {}

    private final Membership member;

    @GuardedBy("this")
    private final Map<String, Long> promises = new HashMap<>();

    @GuardedBy("this")
    private final Map<String, TermRecord> records = new HashMap<>();

    /** What other members have known. It is kept apart, as an earlier history among {@link #records} may stand for a loss. */
    @GuardedBy("this")
    private final Map<String, TermRecord> inherited = new HashMap<>();

    private final AtomicLong stamps = new AtomicLong(ClusterView.NO_MAJORITY);
    private final AtomicReference<@Nullable Seen> seen = new AtomicReference<>();

    /** Makes the registry of a member that has just started, and so knows of no term. */
    public TermRegistry(Membership member) {
        this.member = member;
    }

    /** Returns how the member sees its cluster now. */
    public ClusterView view() {
        long lapses = member.lapses();
        if (lapses == Membership.LAPSED) {
            return new ClusterView(0, ClusterView.NO_MAJORITY);
        }
        int version = member.listVersion();
        UUID self = member.self();
        Seen last = seen.get();
        if (last != null && last.listVersion == version && last.lapses == lapses && last.self.equals(self)) {
            return last.view;
        }
        long side = member.admittedSide();
        long stamp = side != Membership.NOT_ADMITTED ? stamps.incrementAndGet() : ClusterView.NO_MAJORITY;
        seen.compareAndSet(last, new Seen(version, self, lapses, new ClusterView(side, stamp)));
        return view(); // the list may have changed while it was read
    }

    /** Makes the promise and records the term that an inquiry asks for. */
    public synchronized Statement answer(Inquiry inquiry) {
        long promised = promises.getOrDefault(inquiry.shard, 0L);
        TermRecord known = records.getOrDefault(inquiry.shard, TermRecord.NONE);
        promises.put(inquiry.shard, Math.max(promised, Math.max(inquiry.term, inquiry.begun.term())));
        (hidesLoss(inquiry.begun, known) ? inherited : records).merge(inquiry.shard, inquiry.begun, TermRecord::latest);
        return new Statement(
                promised,
                List.of(known, latest(inquiry.shard, known)),
                member.admittedSide(),
                member.size(),
                member.isMerging(),
                member.mapFault());
    }

    /**
     * Whether a term is of a later history that has not counted the end of the one that this member knew. A member that
     * rejoins between a poll and its registration is told of such a term, and may be the only witness of the loss.
     */
    private static boolean hidesLoss(TermRecord begun, TermRecord known) {
        return known.history() != 0 && begun.history() > known.history() && begun.losses() <= known.losses();
    }

    @GuardedBy("this")
    private TermRecord latest(String shard, TermRecord own) {
        return own.latest(inherited.getOrDefault(shard, TermRecord.NONE));
    }

    /** Returns all that the member has promised and knows, as one inquiry for each shard. */
    public synchronized List<Inquiry> all() {
        List<Inquiry> all = new ArrayList<>();
        for (Map.Entry<String, Long> promise : promises.entrySet()) {
            String shard = promise.getKey();
            all.add(new Inquiry(
                    shard, promise.getValue(), latest(shard, records.getOrDefault(shard, TermRecord.NONE))));
        }
        return all;
    }

    /** Takes on {@link #all} that another member has promised and knows. */
    public synchronized void inherit(List<Inquiry> all) {
        for (Inquiry each : all) {
            promises.merge(each.shard, each.term, Math::max);
            inherited.merge(each.shard, each.begun, TermRecord::latest);
        }
    }
}
