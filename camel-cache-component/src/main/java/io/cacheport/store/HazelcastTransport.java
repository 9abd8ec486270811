package io.cacheport.store;

import com.hazelcast.map.IMap;
import io.cacheport.shard.Call;
import io.cacheport.shard.CopyCommand;
import io.cacheport.shard.Extent;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.sheet.Sheet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reaches a shard in a cluster with one entry-processor call, which is retried while the cluster is getting over a
 * change.
 */
final class HazelcastTransport implements Journal.Owner {
    private final Store store;
    private final IMap<String, ShardValue> shards;
    private final String key;
    private final boolean isDisposable;
    private final TermKeeper terms;

    /** Reaches a shard that is kept in memory alone. */
    HazelcastTransport(Store store, Sheet sheet, String key) {
        this(store, sheet, key, null);
    }

    /** Reaches a shard whose terms may have to begin in a database too, given how far its owner's copy has come. */
    HazelcastTransport(Store store, Sheet sheet, String key, @Nullable Function<Position, Takeover> database) {
        this(store, sheet, key, database, false);
    }

    /** Reaches a shard that is given up as soon as its copies are out of reach. */
    static HazelcastTransport disposable(Store store, Sheet sheet, String key) {
        return new HazelcastTransport(store, sheet, key, null, true);
    }

    private HazelcastTransport(
            Store store,
            Sheet sheet,
            String key,
            @Nullable Function<Position, Takeover> database,
            boolean isDisposable) {
        this.isDisposable = isDisposable;
        this.store = store;
        this.shards = store.map(MapCheck.SHARDS);
        this.key = key;
        this.terms = new TermKeeper(
                store.hazelcast(),
                sheet,
                key,
                this::executeOnce,
                database,
                shard -> shards.executeOnKey(key, new ShardInstall(shard)));
    }

    @Override
    public Response send(Call call) {
        return store.call(() -> {
            Response response = executeOnce(call);
            if (response instanceof Response.Unclaimed unclaimed) {
                response = terms.beginTerm(
                                unclaimed.position(),
                                isDisposable || call.command().mayGiveUpShard())
                        ? executeOnce(call)
                        : new Response.Missing();
            }
            if (response instanceof Response.Unclaimed) {
                throw Unsettled.changingHands();
            }
            return response;
        });
    }

    @Override
    public void beginTerm() {
        Response.Commits now =
                (Response.Commits) send(new Call(new CopyCommand.ReadCommits(Position.NONE, Extent.TABLE)));
        store.call(() -> terms.beginTerm(now.position(), false));
    }

    @Override
    public boolean isWithinReach() {
        return store.isRunning() && Cluster.hasMajority(store.hazelcast());
    }

    private Response executeOnce(Call call) {
        ShardProcessor processor = ShardProcessor.of(call);
        Response response = processor.response(shards.executeOnKey(key, processor));
        if (response instanceof Response.AwaitsBackup) {
            throw new Unsettled("a shard is waiting for a new backup");
        }
        return response;
    }
}
