package io.cacheport.store.feed;

import io.cacheport.shard.FeedCommand;
import io.cacheport.shard.FeedKind;
import io.cacheport.shard.Response;
import io.cacheport.store.ShardClient;
import io.cacheport.store.StoreException;
import io.cacheport.table.ChangeRow;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;

/**
 * This server's side of one of a table's feeds. Every method throws {@link StoreException} if a shard can't be reached.
 */
public final class FeedClient {
    private final FeedKind kind;
    private final List<ShardClient> shards;
    private final FeedReaders readers;
    private final long name = ThreadLocalRandom.current().nextLong() | 1;

    public FeedClient(FeedKind kind, List<ShardClient> shards, FeedReaders readers) {
        this.kind = kind;
        this.shards = shards;
        this.readers = readers;
    }

    /** Registers a task to run whenever a call of this server's may have added rows. */
    public void onNews(Runnable nudge) {
        readers.add(kind, nudge);
    }

    /**
     * Returns how many rows a shard holds, and has it keep rows from now on if it does not yet.
     *
     * @param again whether this server has asked that shard before
     */
    public int follow(int shard, boolean again) {
        Response.Backlog backlog = peek(shard, true);
        if (backlog.isFollowed()) {
            return backlog.rows();
        }
        shards.get(shard).ask(new FeedCommand.Follow(kind, again), null);
        return peek(shard, true).rows();
    }

    /** Says that this server no longer has a route. */
    public void leave(int shard) {
        peek(shard, false);
    }

    private Response.Backlog peek(int shard, boolean isWanted) {
        return (Response.Backlog) shards.get(shard).ask(new FeedCommand.Peek(kind, isWanted), null);
    }

    /** Takes or renews a shard's lease, and returns false if another server has it. */
    public boolean hold(int shard) {
        return !(shards.get(shard).ask(new FeedCommand.Hold(kind, name), null) instanceof Response.Occupied);
    }

    /** Returns a shard's oldest rows, if this server has its lease. */
    public List<ChangeRow> read(int shard) {
        return shards.get(shard).rowsOf(new FeedCommand.Read(kind, name));
    }

    /**
     * Runs a route on some rows, and returns its result. The route's own calls to the table do not wait for the feed,
     * as the feed is waiting for the route.
     */
    public boolean deliver(BooleanSupplier route) {
        FeedReaders.Acting acting = readers.actAs(FeedReaders.Role.OWN_FEED);
        try (acting) {
            return route.getAsBoolean();
        }
    }

    /** Gives a shard's lease back, with its rows up to a number delivered. */
    public void release(int shard, long delivered) {
        shards.get(shard).ask(new FeedCommand.Release(kind, name, delivered), null);
    }
}
