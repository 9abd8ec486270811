package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNullElse;

import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.persist.Database;
import io.cacheport.persist.DatabaseException;
import io.cacheport.persist.ServerRows;
import io.cacheport.store.Cluster;
import io.cacheport.store.StoreException;
import io.cacheport.store.roster.Decider;
import io.cacheport.store.roster.RosterFile;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Hazelcast member or client that a server or a component has started itself, to share its caches. */
public final class ClusterMember implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterMember.class);
    private static final Duration TIME_FOR_BACKUPS = Duration.ofMinutes(1);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(100);

    /** A wait that is longer than any takeover or merge needs somebody's attention. */
    private static final Duration WARN_AGAIN = Duration.ofSeconds(20);

    private final HazelcastInstance hazelcast;
    private final @Nullable HazelcastMembership membership;
    private final @Nullable Database database;

    private ClusterMember(HazelcastInstance hazelcast, @Nullable Database database) {
        this.hazelcast = hazelcast;
        this.membership = Cluster.isMember(hazelcast) ? HazelcastMembership.of(hazelcast) : null;
        this.database = database;
    }

    /** Takes over a member or client that has been started from a configuration of the user's. */
    public static ClusterMember of(HazelcastInstance hazelcast) {
        return new ClusterMember(hazelcast, null);
    }

    /**
     * Gives a configuration's member an id, by which a majority counts it.
     *
     * @param rosters the folder in which it remembers the cluster's servers, or null to keep them in memory alone
     */
    public static void name(Config config, String id, @Nullable Path rosters) {
        config.getMemberAttributeConfig().setAttribute(HazelcastSide.ID, id);
        if (rosters != null) {
            HazelcastMembership.keepRosters(config, RosterFile.of(rosters, id));
        }
    }

    /**
     * Starts a member that goes by a majority.
     *
     * @param own where it listens, with a port that is not 0
     * @param size how many servers the cluster starts with, or null for as many as are listed
     * @param rosters see {@link #name}
     */
    public static ClusterMember byMajority(
            JoinOptions options,
            InetSocketAddress own,
            @Nullable Integer size,
            @Nullable String id,
            @Nullable Path rosters) {
        String address = HazelcastSide.addressOf(own.getAddress().getHostAddress(), own.getPort());
        List<String> join = options.peers().isEmpty() ? List.of(address) : options.peers();
        Config config = Cluster.member(own.getAddress(), own.getPort(), join, requireNonNullElse(size, join.size()));
        // A member that listens on every address has none to be known by, until Hazelcast has picked one.
        if (id != null || !own.getAddress().isAnyLocalAddress()) {
            name(config, requireNonNullElse(id, requireNonNullElse(options.ownEntry(), address)), rosters);
        }
        return new ClusterMember(start(config, options), null);
    }

    /** Starts a member that finds the others in a PostgreSQL, which also decides who serves. */
    public static ClusterMember byDatabase(JoinOptions options, DataSource source, @Nullable String id, Clock clock) {
        InetSocketAddress own = options.address();
        Config config = Cluster.member(own.getAddress(), own.getPort(), List.of(), 1);
        if (id != null) {
            name(config, id, null);
        }
        try {
            Database database = new Database(source, clock);
            try {
                if (!ServerRows.canBeShared(database)) {
                    throw new StoreException(
                            StoreException.Kind.MISCONFIGURED,
                            "join=database needs a PostgreSQL that all instances share, but the dataSource is SQLite");
                }
                DatabaseDiscovery.addTo(config, new ServerRows(database), clock);
                return new ClusterMember(start(config, options), database);
            } catch (RuntimeException e) {
                database.close();
                throw e;
            }
        } catch (DatabaseException e) {
            throw new StoreException(
                    e.kind() == DatabaseException.Kind.UNSUITABLE
                            ? StoreException.Kind.MISCONFIGURED
                            : StoreException.Kind.UNAVAILABLE,
                    "The cluster can't be joined through the database. " + e.getMessage(),
                    e);
        }
    }

    private static HazelcastInstance start(Config config, JoinOptions options) {
        try {
            return MemberLog.start(config);
        } catch (HazelcastException e) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "The cluster's member can't start (" + e.getMessage() + "); check "
                            + options.names().host() + " and " + options.names().port(),
                    e);
        }
    }

    public HazelcastInstance hazelcast() {
        return hazelcast;
    }

    /**
     * Waits until this server counts as one of the cluster, and then until every shard has its backup. So whoever restarts
     * servers one by one may stop the next as soon as this one is ready.
     */
    public void awaitServing(Clock clock) throws InterruptedException {
        if (membership == null) {
            return;
        }
        Decider decider = membership.decider();
        Deadline warnAt = clock.deadlineIn(WARN_AGAIN);
        for (String said = null; ; clock.pauseInterruptibly(LOOK_AGAIN)) {
            String why = decider.whyWaiting(HazelcastSide.of(hazelcast));
            if (why == null && Cluster.hasMajority(hazelcast)) {
                break;
            }
            if (why != null && warnAt.hasPassed()) {
                LOG.warn("{}", why);
                warnAt = clock.deadlineIn(WARN_AGAIN);
            } else if (why != null && !why.equals(said)) {
                LOG.info("{}", why);
            }
            said = why;
        }
        Deadline deadline = clock.deadlineIn(TIME_FOR_BACKUPS);
        while (!hazelcast.getPartitionService().isClusterSafe()) {
            if (deadline.hasPassed()) {
                LOG.warn("Some shards still have no backup; stop no other server yet");
                return;
            }
            clock.pauseInterruptibly(LOOK_AGAIN);
        }
    }

    /** Hands this member's shards to the others, and leaves. */
    @Override
    public void close() {
        try (database) {
            hazelcast.shutdown();
            if (database != null && membership != null) {
                membership.awaitLeaving();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
