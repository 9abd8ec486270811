package io.cacheport.store;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.shard.ClusterView;
import io.cacheport.shard.Registration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What all the present members say of a shard.
 *
 * @param members who they are, as a {@link ClusterView} names them
 * @param present how many of them hold data
 * @param size how many they are set up to be
 * @param promised the greatest term that any had promised before it was asked
 * @param known what each knows of the shard
 */
record RollCall(long members, int present, int size, long promised, Set<Registration> known) {
    private static final long PATIENCE_SECONDS = 2;

    /**
     * Asks every member.
     *
     * @throws Unsettled if one does not answer, or is still merging what it held when it was cut off
     * @throws StoreException if one keeps shards in a way that can't work
     */
    static RollCall take(HazelcastInstance hazelcast, TermRegistry.Inquiry inquiry) {
        Set<Member> members = hazelcast.getCluster().getMembers();
        List<Member> holders =
                members.stream().filter(member -> !member.isLiteMember()).toList();
        if (holders.isEmpty()) {
            throw new Unsettled("no member holds data");
        }
        int size = 0;
        long promised = 0;
        Set<Registration> known = new HashSet<>();
        for (Map.Entry<Member, Future<TermRegistry.Reply>> asked : hazelcast
                .getExecutorService(MemberTask.EXECUTOR)
                .submitToMembers(new TermRegistry.Task(inquiry), holders)
                .entrySet()) {
            TermRegistry.Statement statement = await(asked.getKey(), asked.getValue());
            if (statement.isMerging()) {
                throw new Unsettled("a server that was cut off is rejoining");
            }
            if (statement.mapFault() != null) {
                throw new StoreException(StoreException.Kind.MISCONFIGURED, statement.mapFault());
            }
            size = Math.max(size, statement.size());
            promised = Math.max(promised, statement.promised());
            known.add(statement.known());
        }
        return new RollCall(TermRegistry.nameOf(members), holders.size(), size, promised, known);
    }

    private static TermRegistry.Statement await(Member member, Future<TermRegistry.Reply> reply) {
        try {
            return reply.get(PATIENCE_SECONDS, TimeUnit.SECONDS).value();
        } catch (ExecutionException | TimeoutException e) {
            throw new Unsettled("member " + member.getAddress() + " does not answer"
                    + (e.getCause() == null ? "" : ": " + e.getCause().getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Unsettled("interrupted");
        }
    }

    /** Returns this with what the caller itself knows of the shard. */
    RollCall and(Registration own) {
        return new RollCall(
                members,
                present,
                size,
                promised,
                Stream.concat(known.stream(), Stream.of(own)).collect(Collectors.toSet()));
    }

    /** Whether every member is back that may hold a copy of the shard. */
    boolean isWhole() {
        return present >= Math.max(size, Registration.latestOf(known).members());
    }
}
