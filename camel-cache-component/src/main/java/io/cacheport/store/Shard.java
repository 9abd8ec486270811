package io.cacheport.store;

import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import io.cacheport.table.Fault;
import io.cacheport.table.Outcome;
import io.cacheport.table.Rejection;
import io.cacheport.table.Step;
import io.cacheport.table.Table;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One part of a cache: the value that Hazelcast keeps, backs up and moves.
 *
 * <p>The owner decides what a call does, with its own clock and heap, and gives a {@link Stamp}. The backup replays the
 * call with that stamp and asks nothing of its own machine: Hazelcast compares only versions, and would call a backup
 * that had drifted safe. Calls come on a partition thread; the lock is for lookups that skip it, and for migration.
 */
final class Shard implements DataSerializable {
    private static final int OWNERS_REMEMBERED = 64;

    /**
     * The owner's part in a call that took effect.
     *
     * @param now the owner's time
     * @param owner which copy of the shard decided
     */
    record Stamp(long now, long owner) {}

    /** An answer, and the stamp with which the backup must replay the call, if it must. */
    record Result(Answer answer, @Nullable Stamp stamp) {}

    private final long copy = ThreadLocalRandom.current().nextLong();
    private final HeapBudget.Account account = HeapBudget.open(this);

    /** How many writes each recent owner has decided. Where two copies' counts differ, their histories have forked. */
    private final Map<Long, Long> writesByOwner = new LinkedHashMap<>();

    private Table table;
    private Ledger ledger;
    private long epoch;
    private long discardedWrites;

    @SuppressWarnings({"NullAway.Init", "UnusedMethod"}) // Hazelcast calls this, then readData
    private Shard() {}

    Shard(Command.Create create) {
        table = new Table(create.sheet());
        ledger = new Ledger(create.sheet().shards());
        epoch = create.epoch();
    }

    /** Runs a call as the owner. */
    synchronized Result run(Call call, long now, boolean alone) {
        Command command = call.command();
        if (command instanceof Command.Describe || command instanceof Command.Create) {
            boolean madeByThisCall = command instanceof Command.Create create && create.epoch() == epoch;
            return new Result(
                    new Answer.Described(epoch, table.sheet().toJson()), madeByThisCall ? new Stamp(now, copy) : null);
        }
        Ticket ticket = call.ticket();
        // The ledger comes first: a call that was applied under an earlier sheet must not be told to try again.
        Ledger.Receipt receipt = ticket == null ? null : ledger.find(ticket);
        if (ticket != null && receipt != null) {
            return repeat(ticket, receipt);
        }
        if (call.epoch() != epoch || (ticket != null && ledger.isEcho(ticket))) {
            return new Result(new Answer.Stale(), null);
        }
        Stamp stamp = new Stamp(now, copy);
        try {
            Answer answer = execute(call, stamp, HeapBudget.room(alone));
            return new Result(answer, command.changes() ? stamp : null);
        } catch (Rejection e) {
            boolean full = e.faults().get(0).code() == Fault.Code.CACHE_FULL;
            return full && HeapBudget.reclaim(alone)
                    ? run(call, now, alone)
                    : new Result(new Answer.Refused(e.faults()), null);
        }
    }

    /** Answers a call again. It is backed up again too, since the backup may be what failed the first time. */
    private Result repeat(Ticket ticket, Ledger.Receipt receipt) {
        Answer answer = receipt.answer;
        if (receipt.fingerprint != ticket.fingerprint()) {
            return idReused("was used for another message; give each message its own");
        }
        if (answer == null) {
            return idReused("was applied earlier, and has not been applied again; its reply is no longer kept");
        }
        if (answer instanceof Answer.Done done && receipt.delivery != ticket.delivery()) {
            answer = new Answer.Done(
                    new Outcome(done.outcome().rows(), List.of(), done.outcome().version()));
        }
        return new Result(answer, new Stamp(receipt.time, copy));
    }

    private Result idReused(String how) {
        String reason = table.sheet().name() + ": this request id " + how;
        return new Result(new Answer.Refused(List.of(new Fault(null, Fault.Code.ID_REUSED, null, reason))), null);
    }

    /** Runs a call as the backup. */
    synchronized void replay(Call call, Stamp stamp) {
        Ticket ticket = call.ticket();
        boolean seen = ticket != null && (ledger.find(ticket) != null || ledger.isEcho(ticket));
        if (!seen && call.epoch() == epoch && !(call.command() instanceof Command.Create)) {
            execute(call, stamp, Long.MAX_VALUE);
        }
    }

    private Answer execute(Call call, Stamp stamp, long room) {
        Command command = call.command();
        Answer answer = answer(command, stamp.now(), room);
        if (command.changes()) {
            if (call.ticket() != null && !isLostSwap(command, answer)) {
                ledger.record(call.ticket(), stamp.now(), answer);
            }
            if (command instanceof Command.Clear
                    || (command instanceof Command.Apply apply
                            && apply.request().writes())) {
                countWrite(stamp.owner());
            }
            account.set(bytes());
        }
        return answer;
    }

    /** A swap that found another value changed nothing, and is tried again under the same request id. */
    private static boolean isLostSwap(Command command, Answer answer) {
        return command instanceof Command.Apply apply
                && apply.request().steps().size() == 1
                && apply.request().steps().get(0) instanceof Step.Swap
                && answer instanceof Answer.Done done
                && !done.outcome().rows().get(0).action().isWrite();
    }

    private Answer answer(Command command, long now, long room) {
        if (command instanceof Command.Apply apply) {
            return new Answer.Done(table.apply(apply.request(), now, room));
        }
        if (command instanceof Command.Walk walk) {
            return new Answer.Paged(table.page(walk.after(), walk.limit(), now));
        }
        if (command instanceof Command.Measure) {
            return new Answer.Measured(new Size(table.size(now), bytes(), discardedWrites), table.hasExpired(now));
        }
        if (command instanceof Command.Adopt adopt) {
            epoch++;
            return new Answer.Done(table.adopt(adopt.sheet(), now));
        }
        return command instanceof Command.Clear
                ? new Answer.Cleared(table.clear(now))
                : new Answer.Done(table.sweep(now));
    }

    private long bytes() {
        return table.bytes() + ledger.bytes();
    }

    private void countWrite(long owner) {
        writesByOwner.merge(owner, 1L, Long::sum);
        if (writesByOwner.size() > OWNERS_REMEMBERED) {
            writesByOwner.remove(writesByOwner.keySet().iterator().next());
        }
    }

    /** Wins a merge against a copy that was cut off, and returns how many writes only that copy had. */
    synchronized long prevailOver(Shard loser) {
        long discarded = loser.writesByOwner.entrySet().stream()
                .mapToLong(owner -> Math.max(owner.getValue() - writesByOwner.getOrDefault(owner.getKey(), 0L), 0))
                .sum();
        discardedWrites += discarded;
        return discarded;
    }

    synchronized String name() {
        return table.sheet().name();
    }

    /** Gives the shard's heap back to the budget at once, for a holder that knows it is done with it. */
    void release() {
        account.close();
    }

    @Override
    public synchronized void writeData(ObjectDataOutput out) throws IOException {
        out.writeLong(epoch);
        out.writeLong(discardedWrites);
        out.writeInt(writesByOwner.size());
        for (Map.Entry<Long, Long> owner : writesByOwner.entrySet()) {
            out.writeLong(owner.getKey());
            out.writeLong(owner.getValue());
        }
        table.write(out);
        ledger.write(out);
    }

    @Override
    public synchronized void readData(ObjectDataInput in) throws IOException {
        epoch = in.readLong();
        discardedWrites = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            writesByOwner.put(in.readLong(), in.readLong());
        }
        table = Table.read(in);
        ledger = new Ledger(table.sheet().shards());
        ledger.read(in);
        account.set(bytes());
    }
}
