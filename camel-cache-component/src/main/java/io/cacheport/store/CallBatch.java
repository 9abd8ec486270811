package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The first tries of calls to several shards, which go to each member together. A call that gets no usable answer is then
 * retried by itself, as any other.
 */
public final class CallBatch {
    private final Map<String, Call> calls = new LinkedHashMap<>();
    private @Nullable ClusterLink cluster;
    private Map<String, Response> responses = Map.of();

    void add(ClusterLink link, String shard, Call call) {
        cluster = link;
        calls.put(shard, call);
    }

    /** Sends the calls, if there are several, and returns whether it has an answer to each. */
    public boolean send() {
        if (cluster == null || calls.size() < 2) {
            return false;
        }
        responses = cluster.runAll(calls);
        return calls.keySet().stream().allMatch(shard -> responseOf(shard) != null);
    }

    @Nullable
    Response responseOf(String shard) {
        Response response = responses.get(shard);
        return response instanceof Response.Unclaimed || response instanceof Response.AwaitsBackup ? null : response;
    }
}
