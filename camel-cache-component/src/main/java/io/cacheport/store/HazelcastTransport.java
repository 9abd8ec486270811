package io.cacheport.store;

import com.hazelcast.map.IMap;
import io.cacheport.shard.Call;
import io.cacheport.shard.CallId;
import io.cacheport.shard.Response;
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
    private final Deque<CallId.Channel> idleChannels = new ConcurrentLinkedDeque<>();

    HazelcastTransport(Store store, String key) {
        this.store = store;
        this.shards = store.map(MapCheck.SHARDS);
        this.key = key;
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
            ShardProcessor processor = ShardProcessor.of(call);
            return processor.response(shards.executeOnKey(key, processor));
        });
    }
}
