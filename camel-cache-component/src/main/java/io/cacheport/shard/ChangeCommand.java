package io.cacheport.shard;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.PendingChange.Phase;
import io.cacheport.table.Outcome;
import io.cacheport.table.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator of a change of sheet asks of a shard. All but {@link Begin} name the change by its version, and are
 * answered {@link Response.SnapshotGone} if the shard no longer has what they need.
 */
public sealed interface ChangeCommand extends CoordinatorCommand {
    /**
     * Begins a change, unless another is under way or a new table is being built.
     *
     * @param bytes about how much heap the shard's copy will take
     * @param gives whether the shard has entries to give. A shard that only the new sheet has takes them
     */
    record Begin(ChangePlan plan, long bytes, boolean gives) implements ChangeCommand {
        @Override
        public boolean suitsAnyEpoch() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            if (shard.change() != null || !shard.stagingLease().isFree(context.now())) {
                return new Response.Occupied();
            }
            if (bytes > 0) {
                context.limit().check(bytes, shard.table().packedBytes());
            }
            Response response = shard.commit(
                    context, new Effect.ChangeBegun(plan, bytes, context.now()), 0, () -> shard.sweep(context.now()));
            if (gives && plan.copies()) {
                requireNonNull(shard.change()).openOutbox(shard.table());
            }
            return response;
        }
    }

    /**
     * Goes on to a phase, or stays in it and shows that the coordinator is alive. Its count is of the things that have
     * begun and not ended, for which {@link Phase#DRAINING} waits.
     *
     * @param parcels how many the shard has been given
     */
    record Advance(long version, Phase phase, int parcels) implements ChangeCommand {
        /** Only the seal is a promise, and the database takes all earlier commits with it. */
        @Override
        public boolean syncsLater() {
            return phase != Phase.SEALED;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            PendingChange change = undecided(shard, version);
            if (change == null || change.parcels() != parcels) {
                return new Response.SnapshotGone();
            }
            change.checkCopy();
            if (phase == Phase.FENCED) {
                // Shards are fenced in the order in which a transaction takes them, so none waits for one that is
                // fenced.
                shard.prepared().awaitAll();
            }
            int leases = change.plan.copies() ? shard.feeds().leases(context.now()) : 0;
            return shard.commit(context, new Effect.ChangeAdvanced(phase, context.now()), leases, List::of);
        }
    }

    /** Asks for the next parcel. See {@link Outbox#read}. */
    record Give(long version, int number, boolean withIds) implements ChangeCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            PendingChange change = undecided(shard, version);
            Outbox outbox = change == null ? null : change.outbox();
            List<Parcel> next = change == null || outbox == null
                    ? null
                    : outbox.read(number, shard, change.hasReached(Phase.FENCED), withIds);
            return next == null ? new Response.SnapshotGone() : new Response.Parcels(next);
        }
    }

    /** Adds a parcel to the shard's copy. {@code number} counts them, so that a shard that has missed one says so. */
    record Take(long version, int number, Parcel parcel) implements ChangeCommand {
        /** Entries are stored as they come, or writers would wait for them at the seal. */
        @Override
        public boolean syncsLater() {
            return !(parcel instanceof Parcel.Entries);
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            PendingChange change = undecided(shard, version);
            if (change == null || change.parcels() != number) {
                return new Response.SnapshotGone();
            }
            change.checkCopy();
            if (change.hasUsedItsRoom()) {
                context.limit().check(parcel.bytes(), shard.table().packedBytes());
            }
            change.take(parcel);
            return shard.commit(context, new Effect.ParcelTaken(parcel), new Outcome(List.of(), List.of()), 0);
        }
    }

    /** Asks what the new threshold would remove. */
    record CountSurplus(long version) implements ChangeCommand {
        @Override
        public boolean changes() {
            return false;
        }

        @Override
        public Response run(ShardState shard, CommandContext context) {
            PendingChange change = undecided(shard, version);
            if (change == null) {
                return new Response.SnapshotGone();
            }
            PendingCopy copy = change.copy();
            Table table = copy == null ? shard.table() : copy.table();
            return new Response.Surplus(
                    table.surplusUnder(change.plan.sheet(), context.now()), table.firstToGoUnder(change.plan.sheet()));
        }
    }

    /** What a caller would have become of a change that is not decided yet. */
    enum Wish {
        /** The shard switches, if it is {@link Phase#SEALED}. */
        SWITCH,
        /** The shard drops the change. */
        GIVE_UP,
        /** The same, but only if the coordinator has been silent. Otherwise the answer is {@link Response.Occupied}. */
        GIVE_UP_IF_SILENT
    }

    /**
     * Ends a change. Its count is 1 if the new sheet is in force. It commits even if the change has ended before, so that
     * its caller never acts on an ending that the backup or the database lacks.
     *
     * @param keepsRecord whether the change stays as {@link Phase#DECIDED}, until this is sent again without
     */
    record Settle(long version, Wish wish, boolean keepsRecord) implements ChangeCommand {
        @Override
        public Response run(ShardState shard, CommandContext context) {
            PendingChange change = undecided(shard, version);
            if (change != null && wish == Wish.GIVE_UP_IF_SILENT && !change.isSilent(context.now())) {
                return new Response.Occupied();
            }
            boolean switches = change != null && wish == Wish.SWITCH && change.phase() == Phase.SEALED;
            return shard.commit(
                    context,
                    new Effect.ChangeSettled(version, switches, keepsRecord),
                    switches || shard.version() == version ? 1 : 0,
                    () -> switches ? shard.table().sweep(context.now()) : List.of());
        }
    }

    private static @Nullable PendingChange undecided(ShardState shard, long version) {
        PendingChange change = shard.change();
        return change != null && change.plan.version() == version && change.phase() != Phase.DECIDED ? change : null;
    }
}
