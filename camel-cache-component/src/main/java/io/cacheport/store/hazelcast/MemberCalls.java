package io.cacheport.store.hazelcast;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes calls to several shards with one {@link CallsTask} for each other member that owns more than one of them. */
final class MemberCalls {
    private static final Logger LOG = LoggerFactory.getLogger(MemberCalls.class);

    /** Hazelcast would wait for ever for a member that is alive. */
    private static final long PATIENCE_SECONDS = 20;

    private MemberCalls() {}

    /** Returns the responses of the calls that have not failed. */
    static Map<String, Response> runAll(
            HazelcastInstance hazelcast, Supplier<IMap<String, ShardValue>> shards, Map<String, Call> calls) {
        Map<String, Response> responses = new HashMap<>();
        try {
            Map<String, Call> direct = new HashMap<>();
            Map<Member, Map<String, Call>> byOwner = new HashMap<>();
            calls.forEach((shard, call) -> {
                Member owner =
                        hazelcast.getPartitionService().getPartition(shard).getOwner();
                (owner == null || owner.localMember() ? direct : byOwner.computeIfAbsent(owner, any -> new HashMap<>()))
                        .put(shard, call);
            });
            List<Future<CallsTask.Reply>> replies = new ArrayList<>();
            byOwner.forEach((owner, its) -> {
                if (its.size() == 1) {
                    direct.putAll(its);
                } else {
                    replies.add(hazelcast
                            .getExecutorService(CallsTask.CALLS_EXECUTOR)
                            .submitToMember(new CallsTask(its), owner));
                }
            });
            responses.putAll(CallsTask.runAll(hazelcast, shards.get(), direct));
            for (Future<CallsTask.Reply> reply : replies) {
                responses.putAll(await(reply));
            }
        } catch (RuntimeException e) {
            LOG.debug("Calls are left to be retried by themselves, which tells what is wrong", e);
        }
        return responses;
    }

    private static Map<String, Response> await(Future<CallsTask.Reply> reply) {
        try {
            return reply.get(PATIENCE_SECONDS, TimeUnit.SECONDS).value();
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("A member's calls are left to be retried by themselves", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Map.of();
    }
}
