package io.cacheport.store;

import com.hazelcast.map.IMap;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * Reaches a shard in Hazelcast, with one entry-processor call.
 *
 * <p>In a cluster a call can be applied and its answer lost, so each one that changes the shard carries a ticket and is
 * retried under it. The private member has no peers and its shards never move: a call there needs no ticket, and one
 * that changes nothing runs on the caller's thread, under the shard's lock.
 */
final class HazelcastTransport implements Transport {
    private final Store store;
    private final IMap<String, Shard> shards;
    private final String key;
    private final Deque<Ticket.Channel> idleChannels = new ConcurrentLinkedDeque<>();
    private volatile @Nullable Shard privateShard;

    HazelcastTransport(Store store, IMap<String, Shard> shards, String key) {
        this.store = store;
        this.shards = shards;
        this.key = key;
    }

    @Override
    public Answer send(Call call) {
        boolean changes = call.command().changes();
        if (store.isAlone()) {
            Shard shard = privateShard;
            return shard != null && !changes
                    ? shard.run(call, System.currentTimeMillis(), true).answer()
                    : store.call(() -> execute(call));
        }
        if (!changes || call.ticket() != null) {
            return store.call(() -> execute(call));
        }
        Ticket.Channel idle = idleChannels.pollFirst();
        Ticket.Channel channel = idle != null ? idle : new Ticket.Channel();
        try {
            Call ticketed = new Call(call.command(), call.epoch(), channel.next());
            return store.call(() -> execute(ticketed));
        } finally {
            idleChannels.addFirst(channel);
        }
    }

    private Answer execute(Call call) {
        ShardProcessor processor = ShardProcessor.of(call, store.isAlone());
        Answer answer = processor.answer(shards.executeOnKey(key, processor));
        if (store.isAlone() && privateShard == null) {
            privateShard = processor.shard();
        }
        return answer;
    }

    @Override
    public void close() {
        Shard shard = privateShard;
        privateShard = null;
        if (shard != null) {
            shard.release();
        }
    }
}
