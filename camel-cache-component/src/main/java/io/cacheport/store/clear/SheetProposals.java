package io.cacheport.store.clear;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.StoreException;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Lets the routes of every server refuse a change of sheet, as only a server itself can tell what its routes need.
 *
 * <p>The server that would make the change puts the sheet in its report, under a random number, and announces the cache.
 * Each server that hears of it checks its routes, and puts its objections in its own report, under that number. The change
 * waits for every live server that runs the cache. Nothing is promised: a route that starts afterwards is not asked.
 */
final class SheetProposals {
    /** Longer than the report of a server that has died takes to lapse. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private static final Duration ANNOUNCE_AGAIN = Duration.ofMillis(500);
    private static final Duration PAUSE = Duration.ofMillis(20);

    private final ClearBoard board;
    private final Clock clock;
    private final Consumer<Sheet> routes;
    private final Map<Long, Sheet> own = new ConcurrentHashMap<>();
    private volatile Map<Long, List<String>> objections = Map.of();

    /** {@code routes} throws {@link SheetException} for a sheet that would break one of this server's. */
    SheetProposals(ClearBoard board, Clock clock, Consumer<Sheet> routes) {
        this.board = board;
        this.clock = clock;
        this.routes = routes;
    }

    /** Returns the proposals for which this server awaits answers. */
    Map<Long, Sheet> own() {
        return Map.copyOf(own);
    }

    /** Returns this server's answers to the proposals that it has last seen. */
    Map<Long, List<String>> objections() {
        return objections;
    }

    /** See {@link Clears#propose}. {@code post} posts this server's report. */
    void propose(Sheet sheet, Runnable post) {
        long number = ThreadLocalRandom.current().nextLong();
        own.put(number, sheet);
        try {
            List<String> faults = awaitAnswers(number, sheet.name(), post).stream()
                    .flatMap(report -> report.objections().getOrDefault(number, List.of()).stream()
                            .map(fault -> "On server " + report.serverId() + ", " + fault))
                    .toList();
            if (!faults.isEmpty()) {
                throw new SheetException(faults);
            }
        } finally {
            own.remove(number);
        }
    }

    private List<ServerReport> awaitAnswers(long number, String cache, Runnable post) {
        Deadline patience = clock.deadlineIn(PATIENCE);
        Deadline nextAnnouncement = clock.deadlineIn(Duration.ZERO);
        while (true) {
            post.run();
            List<ServerReport> reports = board.reports();
            List<String> silent = reports.stream()
                    .filter(report -> report.owesAnswer(number, cache))
                    .map(ServerReport::serverId)
                    .toList();
            if (silent.isEmpty()) {
                return reports;
            }
            if (patience.hasPassed() || Thread.currentThread().isInterrupted()) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE,
                        cache + " keeps its sheet, as server " + silent.get(0)
                                + " has not said whether its routes would work with the new one; try again later");
            }
            if (nextAnnouncement.hasPassed()) {
                nextAnnouncement = clock.deadlineIn(ANNOUNCE_AGAIN);
                board.announce(cache);
            }
            clock.pause(PAUSE);
        }
    }

    /** Checks this server's routes against the others' proposals, and forgets its answers to those that have ended. */
    void answer() {
        Map<Long, List<String>> answers = new HashMap<>();
        for (ServerReport report : board.reports()) {
            report.proposals().forEach((number, sheet) -> {
                if (!own.containsKey(number)) {
                    answers.put(number, objectionsTo(sheet));
                }
            });
        }
        objections = answers;
    }

    private List<String> objectionsTo(Sheet sheet) {
        try {
            routes.accept(sheet);
            return List.of();
        } catch (SheetException e) {
            return e.faults();
        }
    }
}
