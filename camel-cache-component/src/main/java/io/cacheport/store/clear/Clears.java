package io.cacheport.store.clear;

import io.cacheport.store.TableClient;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One server's part in the clears of all its caches.
 *
 * <p>Where servers share a cache's shards, a clear is a commit: see {@link CommittedClears}. Only a cache with
 * {@code "scope": "node"} has no commits to follow, and needs the tokens of {@link SignalledClears}. A server hears of a
 * new token at once, and also looks on a timer in case it was paused or cut off. The same timer renews its report, from
 * which any server can tell its status.
 */
public final class Clears implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Clears.class);
    private static final Duration CHECK = Duration.ofMillis(500);

    private final ClearBoard board;
    private final Clock clock;
    private final ServerReports reports;
    private final Map<String, SignalledClears> signalled = new ConcurrentHashMap<>();
    private final Map<String, Supplier<TableClient>> shared = new ConcurrentHashMap<>();
    private final BackgroundTasks.@Nullable Task checks;

    /**
     * Takes over a board.
     *
     * @param serverId what this server is called in its status
     */
    public Clears(ClearBoard board, String serverId, Clock clock, BackgroundTasks tasks) {
        this.board = board;
        this.clock = clock;
        this.reports = new ServerReports(board, serverId, clock);
        this.checks = board.isShared() ? tasks.every(CHECK, this::check) : null;
        if (checks != null) {
            board.onRequest(checks::nudge);
            board.onAnnouncement(this::outdateReplicas);
        }
    }

    /** Returns the clears of a cache that is kept in a table whose shards all servers share. */
    public CacheClears ofShared(String cache, Supplier<TableClient> table) {
        signalled.remove(cache);
        CommittedClears clears = new CommittedClears(cache, table, reports, board);
        shared.put(cache, table);
        reports.add(cache, clears::standing);
        return clears;
    }

    /**
     * Returns the clears of a cache of which each server has its own table, and follows them from now on.
     *
     * @param clearOwnCopy empties this server's table, when another server has asked for a clear. It is told whether
     *     to forget request ids too
     */
    public CacheClears ofOwn(String cache, Consumer<Boolean> clearOwnCopy) {
        SignalledClears clears = new SignalledClears(cache, clearOwnCopy, board, reports, clock);
        shared.remove(cache);
        signalled.put(cache, clears);
        reports.add(cache, clears::standing);
        return clears;
    }

    /** Takes no more part in the clears of a cache that has stopped. */
    public void leave(String cache) {
        shared.remove(cache);
        signalled.remove(cache);
        reports.remove(cache);
    }

    private void outdateReplicas(String cache) {
        Supplier<TableClient> table = shared.get(cache);
        if (table != null) {
            table.get().outdateReplicas();
        }
    }

    private void check() {
        try {
            if (!signalled.isEmpty()) {
                board.lastRequests().forEach(this::follow);
            }
            reports.post();
        } catch (RuntimeException e) {
            LOG.debug("This server can't look for clear requests now, and will look again", e);
        }
    }

    private void follow(String cache, ClearRequest request) {
        SignalledClears clears = signalled.get(cache);
        if (clears != null && clears.isNews(request)) {
            clears.follow();
        }
    }

    @Override
    public void close() {
        if (checks != null) {
            checks.cancel();
        }
        reports.stop();
        board.close();
    }
}
