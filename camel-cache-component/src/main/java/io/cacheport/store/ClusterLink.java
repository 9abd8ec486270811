package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.store.term.TermRegistry;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a server's protocols ask of its cluster. Hazelcast implements it in the product, and a fake in the
 * simulation.
 *
 * <p>Each call is one attempt. One that throws may have taken effect, and {@link Retries} decides whether to repeat it.
 */
public interface ClusterLink {
    /** The member that owns a shard at the time of each call. A call returns once the backup has what it changed. */
    interface Owner {
        /** Has the owner {@linkplain ShardSlot#run run} a call, and the backup follow its commit. */
        Response run(Call call);

        /** Has the owner {@linkplain ShardSlot#install install} a copy, and the backup take it if the owner did. */
        void install(Shard copy);
    }

    /**
     * The answers of the members that hold data.
     *
     * @param members who was present, as {@link Membership#admittedSide} names them
     * @param statements each waits for one member's answer, and throws {@link RetryLater} if none comes
     * @param witness likewise for the database that decides who serves, if there is one
     */
    record Answers(
            long members,
            List<Supplier<TermRegistry.Statement>> statements,
            @Nullable Supplier<TermRegistry.Statement> witness) {}

    /** What an exception from a call says of the cluster. */
    enum Failure {
        /** The cluster is recovering from a change. */
        TRANSIENT,
        /** The call was made on a side that has no majority. */
        MINORITY,
        /** A member could not read the call. */
        UNREADABLE,
        /** The exception is not the cluster's. */
        OTHER
    }

    /** Returns how many members the cluster has. */
    int members();

    /** Whether this server's member or client has not shut down. */
    boolean isRunning();

    /** Whether this server is on a side that may serve. */
    boolean hasMajority();

    /** Returns the way to a shard's owner. */
    Owner ownerOf(String shard);

    /** Has the owners of several shards each {@linkplain Owner#run run} a call, and returns the responses that come. */
    Map<String, Response> runAll(Map<String, Call> byShard);

    /** Has every member's {@link TermRegistry} answer an inquiry. */
    Answers askEveryMember(TermRegistry.Inquiry inquiry);

    /** Returns the name that all servers of the cluster share, which is the first that any has proposed. */
    String agreeOnName(String proposed);

    /** Tells what an exception from a call means. */
    Failure failureOf(RuntimeException e);
}
