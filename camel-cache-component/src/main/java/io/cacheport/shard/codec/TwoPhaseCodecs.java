package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.Codec.single;

import io.cacheport.shard.Effect;
import io.cacheport.shard.PreparedPart;
import io.cacheport.shard.Response;
import io.cacheport.shard.Response.Unsettled;
import io.cacheport.shard.codec.Codec.Case;
import java.util.List;

/** The stored forms of the parts and decisions of messages for several shards. */
public final class TwoPhaseCodecs {
    static final Codec<List<Integer>> SHARDS = Codec.INT.list();
    static final Codec<List<Long>> TRANSACTIONS = Codec.LONG.list();

    /** The decisions that a shard keeps. */
    public static final Codec<List<Unsettled.Decision>> DECISIONS = Codec.<Unsettled.Decision>of(
                    (out, decision) -> {
                        out.writeLong(decision.transaction());
                        SHARDS.write(out, decision.others());
                    },
                    in -> new Unsettled.Decision(in.readLong(), SHARDS.read(in)))
            .list();

    static final Case<Effect.Committed> COMMITTED = new Case<>(
            Effect.Committed.class,
            (out, committed) -> {
                out.writeLong(committed.transaction());
                SHARDS.write(out, committed.others());
                TRANSACTIONS.write(out, committed.finished());
            },
            in -> new Effect.Committed(in.readLong(), SHARDS.read(in), TRANSACTIONS.read(in)));

    static final Case<Effect.Aborted> ABORTED =
            single(Effect.Aborted.class, Codec.LONG, Effect.Aborted::transaction, Effect.Aborted::new);

    static final Case<Effect.Finished> FINISHED =
            single(Effect.Finished.class, TRANSACTIONS, Effect.Finished::transactions, Effect.Finished::new);

    private TwoPhaseCodecs() {}

    /** Returns the form of a part, given that of a commit in some version. */
    public static Codec<PreparedPart> part(Codec<Response.Applied> applied) {
        return Codec.of(
                (out, part) -> {
                    out.writeLong(part.transaction());
                    out.writeInt(part.decider());
                    out.writeLong(part.leaseMillis());
                    applied.write(out, part.outcome());
                },
                in -> new PreparedPart(in.readLong(), in.readInt(), in.readLong(), applied.read(in)));
    }

    static Case<Effect.Prepared> prepared(Codec<Response.Applied> applied) {
        return single(Effect.Prepared.class, part(applied), Effect.Prepared::part, Effect.Prepared::new);
    }
}
