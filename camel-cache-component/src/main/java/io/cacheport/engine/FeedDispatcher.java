package io.cacheport.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.store.feed.FeedClient;
import io.cacheport.table.ChangeRow;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives this server's routes the rows of one of a table's feeds, a batch at a time, whenever no other server is doing so. */
public final class FeedDispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(FeedDispatcher.class);
    private static final Duration RENEWAL = Duration.ofSeconds(2);
    private static final Duration DRAIN = Duration.ofSeconds(5);

    /**
     * The pause after a delivery that has caught up, in which rows gather for the next. Without it, each of a stream of writes
     * would wake this thread, and compete with it for the shard. A row that comes after a quiet time does not wait.
     */
    private static final Duration LINGER = Duration.ofMillis(1);

    private static final int NO_SHARD = -1;

    /** The state of a server's routes on a port. */
    public enum Readiness {
        /** The server has no route on the port. */
        NO_ROUTE,
        /** A route is yet to start, or is stopped or suspended, and will want the rows that it has missed. */
        PAUSED,
        /** All routes take rows. */
        READY
    }

    /** A server's routes on a port. */
    public interface Routes {
        /** Returns the state of the routes. */
        Readiness readiness();

        /** Gives every route some rows of a shard, and returns false if one stopped before it had taken them. */
        boolean take(Sheet sheet, int shard, List<ChangeRow> rows);
    }

    /** The feed under the sheet in force. A change to or from {@code "scope": "node"} makes it another table's. */
    private record View(Sheet sheet, FeedClient feed, boolean isLocal) {}

    private final FeedKind kind;
    private final Routes routes;

    private final Clock clock;
    private final Set<Integer> followed = ConcurrentHashMap.newKeySet();
    private final BackgroundTasks.Task delivery;
    private final BackgroundTasks.Task renewal;
    private final ReentrantLock lease = new ReentrantLock();
    private volatile View view;
    private volatile boolean closed;

    /** Whether a shard had more rows than a batch takes, in this round of the delivery task. */
    private volatile boolean isBehind;

    @GuardedBy("lease")
    private @Nullable FeedClient holder;

    @GuardedBy("lease")
    private int heldShard = NO_SHARD;

    /** Has the shards keep rows from now on. A shard that is out of reach is asked later. */
    public FeedDispatcher(Sheet sheet, TableClient table, FeedKind kind, Routes routes, BackgroundTasks tasks) {
        this.kind = kind;
        this.routes = routes;
        this.clock = table.clock();
        this.view = new View(sheet, table.feed(kind), table.isLocal());
        // This server's own writes wake the task at once. Polling covers the writes of servers that have no route, or
        // have died.
        this.delivery = tasks.every(Duration.ofMillis(kind == FeedKind.CHANGES ? 250 : 1000), this::deliverAll);
        this.renewal = tasks.every(RENEWAL, this::renew);
        view.feed.onNews(delivery::nudge);
        forEachShard(shard -> waiting(view, shard) > 0);
    }

    /** Switches to the table that has taken over after a change of sheet. */
    void moveTo(TableClient table) {
        View next = new View(table.sheet(), table.feed(kind), table.isLocal());
        next.feed.onNews(delivery::nudge);
        view = next;
    }

    /** Looks for rows now, rather than at the next poll. */
    public void nudge() {
        delivery.nudge();
    }

    /** Whether the rows are kept only in this server, and so must be delivered before it stops. */
    public boolean isLocal() {
        return view.isLocal;
    }

    /** Whether a delivery is running, or about to. */
    public boolean isBusy() {
        return delivery.isBusy();
    }

    private void deliverAll() {
        for (boolean more = true; more && !closed; ) {
            isBehind = false;
            more = forEachShard(this::deliver);
            if (more && !isBehind) {
                clock.pause(LINGER);
            }
        }
    }

    /** Returns whether a task returned true for any shard. A shard that is out of reach holds up no other. */
    private boolean forEachShard(IntPredicate task) {
        boolean any = false;
        for (int shard = 0; shard < view.sheet.shards(); shard++) {
            try {
                any |= task.test(shard);
            } catch (StoreException e) {
                LOG.debug("A shard of cache {} can't give its {} now", view.sheet.name(), kind, e);
            }
        }
        return any;
    }

    private int waiting(View current, int shard) {
        int rows = current.feed.follow(shard, followed.contains(shard));
        followed.add(shard);
        return rows;
    }

    private boolean deliver(int shard) {
        View current = view;
        Readiness readiness = routes.readiness();
        if (readiness == Readiness.NO_ROUTE) {
            if (followed.remove(shard)) {
                current.feed.leave(shard);
            }
            return false;
        }
        int waiting = waiting(current, shard);
        if (waiting == 0 || readiness != Readiness.READY || !current.feed.hold(shard)) {
            return false;
        }
        long delivered = 0;
        try {
            List<ChangeRow> rows = current.feed.read(shard);
            if (rows.size() < waiting) {
                isBehind = true;
            }
            hold(current.feed, shard); // not before, as a renewal publishes rows that may not be safe yet
            if (!rows.isEmpty() && current.feed.deliver(() -> routes.take(current.sheet, shard, rows))) {
                delivered = rows.get(rows.size() - 1).sequence();
            }
        } finally {
            hold(null, NO_SHARD);
            current.feed.release(shard, delivered);
        }
        return delivered > 0;
    }

    /**
     * Records which shard's lease to renew. It waits for a renewal that is under way, so that no renewal follows the
     * release.
     */
    private void hold(@Nullable FeedClient feed, int shard) {
        clock.beforeBlocking(() -> !lease.isLocked());
        lease.lock();
        try {
            holder = feed;
            heldShard = shard;
        } finally {
            lease.unlock();
        }
    }

    /** Renews the lease, and has the other shards keep their rows, however long a route takes. */
    private void renew() {
        lease.lock();
        try {
            FeedClient feed = holder;
            if (feed != null) {
                feed.hold(heldShard);
                forEachShard(shard -> waiting(view, shard) > 0);
            }
        } finally {
            lease.unlock();
        }
    }

    /** Stops, once the rows that would be lost with this server have been delivered or a few seconds have passed. */
    void close() {
        if (isLocal()) {
            delivery.nudge();
            Deadline deadline = clock.deadlineIn(DRAIN);
            while (delivery.isBusy() && !deadline.hasPassed()) {
                clock.pause(Duration.ofMillis(1));
            }
        }
        closed = true;
        delivery.stop();
        renewal.stop();
    }
}
