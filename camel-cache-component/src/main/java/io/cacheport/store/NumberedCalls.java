package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.CallId;
import io.cacheport.shard.Command;
import io.cacheport.shard.Response;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;

/**
 * Gives an id to each call that changes a cluster's shard, unless the sender has given one. A call can be applied and
 * its answer lost, and is then retried under that id.
 */
final class NumberedCalls implements Transport {
    private final Transport shard;
    private final Deque<CallId.Channel> idle = new ConcurrentLinkedDeque<>();

    NumberedCalls(Transport shard) {
        this.shard = shard;
    }

    @Override
    public Response send(Call call) {
        Response response = identified(call);
        if (response instanceof Response.AppliedEarlier) {
            // A repeat normally sends its commit to the backup again. This commit was dropped with its reply, so wait
            // for the backup instead.
            identified(new Call(new Command.AwaitBackup(), call.epoch(), null));
            return call.id() == null ? response : shard.send(call);
        }
        return response;
    }

    private Response identified(Call call) {
        if (!call.command().changes() || call.id() != null) {
            return shard.send(call);
        }
        CallId.Channel unused = idle.pollFirst();
        CallId.Channel channel = unused != null ? unused : new CallId.Channel();
        try {
            return shard.send(
                    new Call(call.command(), call.epoch(), channel.next(), call.isFromFeed(), call.needsSource()));
        } finally {
            idle.addFirst(channel);
        }
    }

    @Override
    public <T> T confirmed(Supplier<T> look) {
        return shard.confirmed(look);
    }

    @Override
    public void close() {
        shard.close();
    }
}
