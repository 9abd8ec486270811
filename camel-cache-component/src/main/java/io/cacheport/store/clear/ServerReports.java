package io.cacheport.store.clear;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.store.ServerStatus;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Posts this server's report, and reads those of all. One report serves all its caches, so an idle cache costs no call. */
final class ServerReports {
    private static final Duration RENEWAL = Duration.ofSeconds(2);

    private final ClearBoard board;
    private final String serverId;
    private final SheetProposals proposals;
    private final Clock clock;
    private final Map<String, Supplier<ServerReport.Standing>> caches = new ConcurrentHashMap<>();

    @GuardedBy("this")
    private @Nullable ServerReport posted;

    @GuardedBy("this")
    private Deadline renewal;

    @GuardedBy("this")
    private boolean stopped;

    ServerReports(ClearBoard board, String serverId, SheetProposals proposals, Clock clock) {
        this.board = board;
        this.serverId = serverId;
        this.proposals = proposals;
        this.clock = clock;
        this.renewal = clock.deadlineIn(RENEWAL);
    }

    /** Reports on a cache from now on. Its standing must be known without waiting. */
    void add(String cache, Supplier<ServerReport.Standing> standing) {
        caches.put(cache, standing);
        post();
    }

    void remove(String cache) {
        caches.remove(cache);
    }

    /** Posts the report if it has changed, or would soon lapse. */
    synchronized void post() {
        if (stopped || !board.isShared()) {
            return;
        }
        ServerReport report = own();
        if (!report.equals(posted) || renewal.hasPassed()) {
            board.post(report);
            posted = report;
            renewal = clock.deadlineIn(RENEWAL);
        }
    }

    private ServerReport own() {
        Map<String, ServerReport.Standing> standings = new HashMap<>();
        caches.forEach((cache, standing) -> standings.put(cache, standing.get()));
        return new ServerReport(serverId, standings, proposals.own(), proposals.objections());
    }

    /**
     * Returns the status of each live server that runs a cache, by id.
     *
     * @param shardsClearedAt the time of the last clear of the shards that the servers share, or 0
     */
    List<ServerStatus> statuses(String cache, long shardsClearedAt) {
        return (board.isShared() ? board.reports() : List.of(own()))
                .stream()
                        .flatMap(report -> report.status(cache, shardsClearedAt).stream())
                        .sorted(Comparator.comparing(ServerStatus::serverId))
                        .toList();
    }

    /** Posts no more, once a post that is under way has ended. */
    synchronized void stop() {
        stopped = true;
    }
}
