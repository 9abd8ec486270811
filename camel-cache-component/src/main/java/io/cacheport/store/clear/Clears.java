package io.cacheport.store.clear;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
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
 * which any server can tell its status, and which carries its part in the {@link SheetProposals}.
 */
public final class Clears implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Clears.class);
    private static final Duration CHECK = Duration.ofMillis(500);

    private final ClearBoard board;
    private final Clock clock;
    private final SheetProposals proposals;
    private final ServerReports reports;
    private final AtomicBoolean hasHeardNews = new AtomicBoolean();
    private final Map<String, SignalledClears> signalled = new ConcurrentHashMap<>();
    private final Map<String, Supplier<TableClient>> shared = new ConcurrentHashMap<>();
    private final BackgroundTasks.@Nullable Task checks;

    /**
     * Takes over a board.
     *
     * @param serverId what this server is called in its status
     * @param routes throws {@link SheetException} for a sheet that would break a route of this server's
     */
    public Clears(ClearBoard board, String serverId, Consumer<Sheet> routes, Clock clock, BackgroundTasks tasks) {
        this.board = board;
        this.clock = clock;
        this.proposals = new SheetProposals(board, clock, routes);
        this.reports = new ServerReports(board, serverId, proposals, clock);
        this.checks = board.isShared() ? tasks.every(CHECK, this::check) : null;
        BackgroundTasks.Task task = checks;
        if (task != null) {
            board.onRequest(task::nudge);
            board.onAnnouncement(this::outdateReplicas);
            board.onAnnouncement(cache -> {
                hasHeardNews.set(true);
                task.nudge();
            });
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

    /**
     * Asks the other servers that run a cache whether their routes would work with another sheet.
     *
     * @throws SheetException if one would not
     * @throws StoreException if a server does not answer
     */
    public void propose(Sheet sheet) {
        proposals.propose(sheet, reports::post);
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
            if (hasHeardNews.getAndSet(false)) {
                proposals.answer();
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
