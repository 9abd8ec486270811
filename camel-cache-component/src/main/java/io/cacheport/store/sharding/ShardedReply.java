package io.cacheport.store.sharding;

import io.cacheport.sheet.Sheet;
import io.cacheport.store.Receipt;
import io.cacheport.store.ReplyForgotten;
import io.cacheport.store.ShardClient;
import io.cacheport.table.Action;
import io.cacheport.table.Limits;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyBuilder;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.table.reply.ReplySize;
import java.util.List;
import java.util.function.Supplier;

/** Collects one reply, within one room, from calls to several shards that change nothing: lookups, or a rehearsal. */
final class ShardedReply {
    private final ShardedRequest request;
    private final ReplyRoom room;
    private final ReplyBuilder reply;

    /** A miss of a partial key is a row from each shard and one in the reply, so misses are not counted yet. */
    private long hits;

    private ShardedReply(ShardedRequest request, ReplyRoom room) {
        this.request = request;
        this.room = room;
        this.reply = new ReplyBuilder(
                request.sheet().name(), room, request.whole().steps().size());
    }

    /** Answers a request that only looks. */
    static Receipt lookUp(ShardedRequest request, ShardCalls calls) {
        ReplyBuilder reply = new ShardedReply(request, request.whole().replyRoom()).collect(calls);
        List<Row> rows = request.merge(reply.build());
        if (rows.size() > Limits.ROWS) {
            throw Limits.tooManyRows(request.sheet().name());
        }
        return new Receipt(rows, 0, 0, 0, false);
    }

    /** Throws unless the reply to a request that writes fits its room. If need be it is rehearsed, which changes nothing. */
    static void checkFits(ShardedRequest request, ShardCalls calls) {
        List<Step> steps = request.whole().steps();
        ReplyRoom room = request.whole().replyRoom();
        if (request.answersItself()) {
            ReplyBuilder reply = new ReplyBuilder(request.sheet().name(), room, steps.size());
            steps.forEach(step -> reply.add(new Row(step.index(), Action.ADDED, step.entry())));
            reply.build();
            return;
        }
        ReplySize size =
                new ShardedReply(request, room.rehearsal()).collect(calls).size();
        if (room.heapFor(size) > room.bytes()) {
            throw new MoreRoomNeeded(size);
        }
    }

    private ReplyBuilder collect(ShardCalls calls) {
        List<ShardClient> shards = request.shards();
        if (calls.areRemote() && shards.size() > 1 && request.sheet().scope() != Sheet.Scope.REPLICATED) {
            callAtOnce(shards, calls);
        } else {
            shards.forEach(shard -> add(() -> callAlone(shard)));
        }
        return reply;
    }

    /** Calls a shard with all the room that the others have left. */
    private Receipt callAlone(ShardClient shard) {
        return request.applyOn(shard, room.holding(reply.left()));
    }

    /**
     * Calls shards with equal shares of the room. A shard that needs more is called again, if the others have left
     * more.
     */
    private void callAtOnce(List<ShardClient> shards, ShardCalls calls) {
        long share = Math.floorDiv(reply.left(), shards.size());
        for (ShardCalls.Outcome<Receipt> outcome : calls.make(
                shards,
                (shard, batch) -> request.enlistOn(shard, room.holding(share), batch),
                e -> e instanceof MoreRoomNeeded || e instanceof ReplyForgotten)) {
            boolean callsAgain = outcome.thrown() instanceof MoreRoomNeeded && reply.left() > share;
            add(() -> callsAgain ? callAlone(outcome.shard()) : outcome.get());
        }
    }

    /** Adds a shard's rows, or their size if they had no room. */
    private void add(Supplier<Receipt> answer) {
        try {
            for (Row row : answer.get().rows()) {
                reply.add(row);
                hits += row.action() == Action.MISSED ? 0 : 1;
            }
        } catch (MoreRoomNeeded e) {
            reply.add(e.size());
            hits += e.size().rows() - e.size().misses();
        } catch (ReplyForgotten e) {
            return; // that shard will apply nothing, and give no rows
        }
        if (hits > Limits.ROWS) {
            throw Limits.tooManyRows(request.sheet().name());
        }
    }
}
