package io.cacheport.store.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import io.cacheport.shard.codec.Codec;
import io.cacheport.shard.codec.ShardWire;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries calls to the member that owns their shards, which makes them all at once and waits for their backups.
 * Hazelcast's own calls for several keys would return without waiting for those.
 */
final class CallsTask extends MemberTask<Map<String, Call>> implements Callable<CallsTask.Reply> {
    /** These tasks wait for backups, and must not hold up the inquiries that begin a term. */
    static final String CALLS_EXECUTOR = "cacheport.calls";

    private static final Logger LOG = LoggerFactory.getLogger(CallsTask.class);
    private static final Codec<Map<String, Call>> CALLS = Codec.TEXT.mapTo(ShardWire.CALL);
    private static final Codec<Map<String, Response>> RESPONSES = Codec.TEXT.mapTo(ShardWire.RESPONSE);

    static {
        HazelcastInternals.reuseCallbackThreads();
    }

    CallsTask() {
        this(null);
    }

    CallsTask(@Nullable Map<String, Call> calls) {
        super(CALLS, calls);
    }

    @Override
    public Reply call() {
        IMap<String, ShardValue> shards = member().getMap(MapCheck.SHARDS);
        HazelcastInternals.failOnStalledBackups(shards);
        return new Reply(runAll(member(), shards, value()));
    }

    /** Makes calls at once, and returns the responses of those that have not failed. */
    static Map<String, Response> runAll(
            HazelcastInstance hazelcast, IMap<String, ShardValue> shards, Map<String, Call> calls) {
        Map<String, Supplier<Response>> underWay = new HashMap<>();
        calls.forEach((shard, call) -> {
            ShardProcessor processor = ShardProcessor.of(call);
            Supplier<ShardProcessor.@Nullable Result> result =
                    HazelcastInternals.submit(hazelcast, shards, shard, processor);
            underWay.put(shard, () -> processor.response(result.get()));
        });
        Map<String, Response> responses = new HashMap<>();
        underWay.forEach((shard, response) -> {
            try {
                responses.put(shard, response.get());
            } catch (CompletionException e) {
                LOG.debug("The call to shard {} is left to be retried by itself", shard, e);
            }
        });
        return responses;
    }

    static final class Reply extends Encoded<Map<String, Response>> {
        Reply() {
            this(null);
        }

        Reply(@Nullable Map<String, Response> responses) {
            super(RESPONSES, responses);
        }
    }
}
