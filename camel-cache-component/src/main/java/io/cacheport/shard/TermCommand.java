package io.cacheport.shard;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Sheet;
import java.util.List;

/** What a copy of a shard is asked before it may serve. {@code TermElection} describes the protocol. */
public sealed interface TermCommand extends Command {
    @Override
    default boolean changes() {
        return true;
    }

    @Override
    default boolean suitsAnyEpoch() {
        return true;
    }

    @Override
    default boolean opensTerm() {
        return true;
    }

    /**
     * Begins a term, if the copy has every write that was acknowledged. A blank copy becomes a new shard.
     *
     * @param sheet the sheet of a new shard
     * @param term the term, which the members have promised to nobody else
     * @param members those members, as a {@link ClusterView} names them
     * @param known what each of them knows of the shard
     * @param least how far a copy must have come to have every acknowledged write
     * @param mayBeLost whether to go on from this copy even if it is blank or outdated, and count the shard as lost
     */
    record Claim(Sheet sheet, long term, long members, List<TermRecord> known, Position least, boolean mayBeLost)
            implements TermCommand {
        /** The claim of a shard that the members alone know of. */
        public Claim(Sheet sheet, long term, long members, List<TermRecord> known, boolean mayBeLost) {
            this(sheet, term, members, known, TermRecord.latestOf(known).position(), mayBeLost);
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            ClusterView view = requireNonNull(context.view());
            if (view.members() != members
                    || view.stamp() == ClusterView.NO_MAJORITY
                    || term <= shard.position().term()) {
                return new Response.Unclaimed(shard.position());
            }
            boolean outdated = shard.position().compareTo(least) < 0;
            if (outdated && !mayBeLost) {
                return new Response.Missing();
            }
            shard.permit().claim(term, view);
            return shard.beginTerm(context, term, known, outdated);
        }
    }

    /** Lets the copy serve, now that every member has been told of the term that it has begun. */
    record Open(long term) implements TermCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            shard.permit().open(term, requireNonNull(context.view()));
            return new Describe().run(shard, context);
        }
    }

    /** Asks whichever copy the owner has for its sheet, even if that copy may not serve. It makes no shard. */
    record Peek() implements TermCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            return shard.describe(context.now());
        }
    }
}
