package io.cacheport.store.sharding;

import io.cacheport.shard.Command;
import io.cacheport.shard.Response;
import io.cacheport.shard.Response.Unsettled;
import io.cacheport.shard.TwoPhaseCommand;
import io.cacheport.store.StoreException;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Settles the messages for several shards that their senders have left. Any server may, and at any time, as
 * {@link ShardedTransaction} explains.
 *
 * @param shards asks the shard with a number. A sweep asks through its table's clients, which tell of what a part has
 *     evicted. {@link HeldKeysWait} lies below those, and so asks through the bare transports
 */
public record TransactionRecovery(String cache, BiFunction<Integer, Command, Response> shards) {
    /**
     * Has a shard commit or drop a part, as the transaction's deciding shard says.
     *
     * @param mayGiveUp whether to give up that shard if its copies are out of reach
     */
    void settle(int shard, Unsettled.Part part, boolean mayGiveUp) {
        long transaction = part.transaction();
        if (isCommitted(transaction, part.decider(), mayGiveUp)) {
            ask(shard, new TwoPhaseCommand.CommitPart(transaction));
        } else if (shard != part.decider()) {
            ask(shard, new TwoPhaseCommand.AbortPart(transaction, false));
        }
    }

    /** Settles what is overdue on a shard, and returns whether it then has no prepared part. */
    boolean settleOverdue(int shard) {
        Unsettled unsettled = (Unsettled) ask(shard, new TwoPhaseCommand.ListUnsettled());
        unsettled.parts().forEach(part -> settle(shard, part, false));
        for (Unsettled.Decision decision : unsettled.decisions()) {
            // The list came from the heap, so the backup or the database may still lack the decision.
            if (isCommitted(decision.transaction(), shard, false)) {
                decision.others().forEach(other -> ask(other, new TwoPhaseCommand.CommitPart(decision.transaction())));
                ask(shard, new TwoPhaseCommand.Finish(List.of(decision.transaction())));
            }
        }
        return unsettled.prepared() == unsettled.parts().size();
    }

    /**
     * Asks the deciding shard, which drops its own part if it has not decided yet. So the answer is final, and it comes only
     * once the backup and the database have it.
     */
    private boolean isCommitted(long transaction, int decider, boolean mayGiveUp) {
        return TwoPhaseCommand.isCommitted(ask(decider, new TwoPhaseCommand.AbortPart(transaction, mayGiveUp)));
    }

    private Response ask(int shard, Command command) {
        Response response = shards.apply(shard, command);
        if (response instanceof Response.Missing) {
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    cache + ": an earlier message holds these keys until a shard that is out of reach is back;"
                            + " if it will not be, a clear gives it up");
        }
        return response;
    }
}
