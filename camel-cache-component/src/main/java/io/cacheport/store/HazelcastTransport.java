package io.cacheport.store;

import com.hazelcast.map.IMap;
import io.cacheport.shard.Call;
import io.cacheport.shard.CallId;
import io.cacheport.shard.Response;
import io.cacheport.sheet.Sheet;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Reaches a shard in a cluster, with one entry-processor call. A call can be applied and its answer lost, so each one that
 * changes the shard carries an id, its sender's or a channel's, and is retried under it.
 */
final class HazelcastTransport implements Transport {
    private final Store store;
    private final IMap<String, ShardValue> shards;
    private final String key;
    private final TermKeeper terms;
    private final Deque<CallId.Channel> idleChannels = new ConcurrentLinkedDeque<>();

    HazelcastTransport(Store store, Sheet sheet, String key) {
        this.store = store;
        this.shards = store.map(MapCheck.SHARDS);
        this.key = key;
        this.terms = new TermKeeper(store.hazelcast(), sheet, key, this::executeOnce);
    }

    @Override
    public Response send(Call call) {
        if (!call.command().changes() || call.id() != null) {
            return execute(call);
        }
        CallId.Channel idle = idleChannels.pollFirst();
        CallId.Channel channel = idle != null ? idle : new CallId.Channel();
        try {
            return execute(new Call(call.command(), call.epoch(), channel.next()));
        } finally {
            idleChannels.addFirst(channel);
        }
    }

    private Response execute(Call call) {
        return store.call(() -> {
            Response response = executeOnce(call);
            if (response instanceof Response.Unclaimed unclaimed) {
                response = terms.beginTerm(unclaimed.term(), call.command().mayGiveUpShard())
                        ? executeOnce(call)
                        : new Response.Missing();
            }
            if (response instanceof Response.Unclaimed) {
                throw new Unsettled("a shard is changing hands");
            }
            return response;
        });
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
