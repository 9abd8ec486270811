package io.cacheport.store.change;

import io.cacheport.shard.Call;
import io.cacheport.shard.ChangeCommand;
import io.cacheport.shard.ChangeCommand.Wish;
import io.cacheport.shard.Response;
import io.cacheport.store.ShardTransports;
import io.cacheport.store.StoreException;
import io.cacheport.table.Change;
import io.cacheport.table.Row;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends a change of sheet: it has the first shard decide, and tells the others. Any server may, and many at once.
 *
 * @param departures takes the entries that the new sheet removes
 */
public record Settlement(ShardTransports transports, Consumer<List<Row>> departures) {
    private static final Logger LOG = LoggerFactory.getLogger(Settlement.class);

    /** What has become of a change. */
    enum Ending {
        UNDECIDED,
        SWITCHED,
        GIVEN_UP
    }

    /**
     * Ends a change, and throws {@link StoreException} if the first shard can't say how.
     *
     * @param hasSwitched whether some shard is known to have switched
     */
    Ending settle(Response.Described.Pending change, Wish wish, boolean hasSwitched) {
        Ending decided = tell(0, new ChangeCommand.Settle(change.version(), wish, change.span() > 1));
        if (decided == Ending.UNDECIDED) {
            return decided;
        }
        Wish forOthers = decided == Ending.SWITCHED || hasSwitched ? Wish.SWITCH : Wish.GIVE_UP;
        ChangeCommand.Settle word = new ChangeCommand.Settle(change.version(), forOthers, false);
        boolean allKnow = true;
        for (int shard = 1; shard < change.span(); shard++) {
            allKnow &= tryToTell(shard, word);
        }
        if (allKnow && change.span() > 1) {
            tryToTell(0, word);
        }
        return decided;
    }

    private boolean tryToTell(int shard, ChangeCommand.Settle word) {
        try {
            tell(shard, word);
            return true;
        } catch (StoreException e) {
            LOG.debug("A shard of {} will hear later how a change of its sheet has ended", transports.sheet(), e);
            return false;
        }
    }

    private Ending tell(int shard, ChangeCommand.Settle word) {
        Response response = transports.of(shard).send(new Call(word));
        if (response instanceof Response.Occupied) {
            return Ending.UNDECIDED;
        }
        if (response instanceof Response.Applied applied) {
            List<Row> departed = Change.departures(applied.commit().changes());
            if (!departed.isEmpty()) {
                departures.accept(departed);
            }
        }
        return Participants.countOf(response, transports.sheet()) == 1 ? Ending.SWITCHED : Ending.GIVEN_UP;
    }
}
