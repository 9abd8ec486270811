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
final class NumberedCalls implements ForwardingTransport {
    private final Transport shard;
    private final Deque<CallId.Channel> idle = new ConcurrentLinkedDeque<>();

    NumberedCalls(Transport shard) {
        this.shard = shard;
    }

    @Override
    public Transport delegate() {
        return shard;
    }

    @Override
    public Response send(Call call) {
        return backedUp(call, identified(call));
    }

    @Override
    public Supplier<Response> enlist(Call call, CallBatch batch) {
        if (!needsNumber(call)) {
            Supplier<Response> rest = shard.enlist(call, batch);
            return () -> backedUp(call, rest.get());
        }
        CallId.Channel channel = takeChannel();
        Supplier<Response> rest = shard.enlist(numbered(call, channel), batch);
        return () -> {
            try {
                return backedUp(call, rest.get());
            } finally {
                idle.addFirst(channel);
            }
        };
    }

    private Response backedUp(Call call, Response response) {
        if (response instanceof Response.AppliedEarlier) {
            // A repeat normally sends its commit to the backup again. This commit was dropped with its reply, so wait
            // for the backup instead.
            identified(new Call(new Command.AwaitBackup(), call.epoch(), null));
            return call.id() == null ? response : shard.send(call);
        }
        return response;
    }

    private static boolean needsNumber(Call call) {
        return call.command().changes() && call.id() == null;
    }

    private CallId.Channel takeChannel() {
        CallId.Channel unused = idle.pollFirst();
        return unused != null ? unused : new CallId.Channel();
    }

    private static Call numbered(Call call, CallId.Channel channel) {
        return new Call(call.command(), call.epoch(), channel.next(), call.isFromFeed(), call.needsSource());
    }

    private Response identified(Call call) {
        if (!needsNumber(call)) {
            return shard.send(call);
        }
        CallId.Channel channel = takeChannel();
        try {
            return shard.send(numbered(call, channel));
        } finally {
            idle.addFirst(channel);
        }
    }
}
