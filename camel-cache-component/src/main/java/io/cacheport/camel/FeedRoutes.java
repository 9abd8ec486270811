package io.cacheport.camel;

import io.cacheport.engine.FeedDispatcher;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.ChangeRow;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** This server's routes on one cache's {@code changes} or {@code evicted} port. They take the same rows, one after the other. */
final class FeedRoutes implements FeedDispatcher.Routes {
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    private final CacheComponent component;
    private final String cache;
    private final FeedKind kind;
    private final List<FeedConsumer> consumers = new CopyOnWriteArrayList<>();
    private volatile @Nullable FeedDispatcher dispatcher;

    FeedRoutes(CacheComponent component, String cache, FeedKind kind) {
        this.component = component;
        this.cache = cache;
        this.kind = kind;
    }

    /** Adds a route's consumer, in place of the consumer that the route had before it was stopped. */
    synchronized void add(FeedConsumer consumer) {
        if (!consumers.contains(consumer)) {
            consumers.add(consumer);
            consumers.removeIf(other -> !other.equals(consumer)
                    && other.getRouteId() != null
                    && other.getRouteId().equals(consumer.getRouteId()));
        }
        follow();
    }

    /** Has the cache keep rows from now on, if it is running and there is a route for them. */
    void follow() {
        ComponentRuntime running = component.runningOrNull();
        if (running != null && !consumers.isEmpty() && running.get(cache) instanceof TableCache table) {
            dispatcher = running.follow(table, kind, this);
            nudge();
        }
    }

    void nudge() {
        FeedDispatcher current = dispatcher;
        if (current != null) {
            current.nudge();
        }
    }

    boolean endWithThisServer() {
        FeedDispatcher current = dispatcher;
        return current != null && current.isLocal();
    }

    boolean isDelivering() {
        FeedDispatcher current = dispatcher;
        return current != null && current.isBusy() && readiness() == FeedDispatcher.Readiness.READY;
    }

    @Override
    public FeedDispatcher.Readiness readiness() {
        consumers.removeIf(FeedConsumer::isRemoved);
        if (consumers.isEmpty()) {
            return FeedDispatcher.Readiness.NO_ROUTE;
        }
        // Wait until Camel has started, as these routes may send to routes that start later.
        boolean hasStarted = context().isStarted() || context().isStopping();
        return hasStarted && consumers.stream().allMatch(FeedConsumer::isReady)
                ? FeedDispatcher.Readiness.READY
                : FeedDispatcher.Readiness.PAUSED;
    }

    private CamelContext context() {
        return component.getCamelContext();
    }

    @Override
    public boolean take(Sheet sheet, int shard, List<ChangeRow> rows) {
        List<FeedConsumer> takers = List.copyOf(consumers);
        for (FeedConsumer consumer : takers) {
            long pause = 0;
            while (!consumer.isReady() || !consumer.take(sheet, shard, rows, pause == 0)) {
                pause = Math.min(Math.max(2 * pause, FIRST_PAUSE_MILLIS), LONGEST_PAUSE_MILLIS);
                if (!waitFor(consumer, pause)) {
                    consumer.giveUpIfStopping();
                    return false;
                }
            }
        }
        return !takers.isEmpty(); // the last route may just have been removed; another server may have one
    }

    /** Pauses, and returns whether the route is still there to be tried again. */
    private boolean waitFor(FeedConsumer consumer, long millis) {
        for (long waited = 0; waited < millis; waited += FIRST_PAUSE_MILLIS) {
            if (!consumer.isReady()
                    || !context().isStarted()
                    || Thread.currentThread().isInterrupted()) {
                return false;
            }
            component.clock().pause(Duration.ofMillis(FIRST_PAUSE_MILLIS));
        }
        return true;
    }
}
