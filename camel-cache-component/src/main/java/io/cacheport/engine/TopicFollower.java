package io.cacheport.engine;

import io.cacheport.shard.LoadState;
import io.cacheport.shard.TopicPosition;
import io.cacheport.shard.TopicPosition.Skips;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.store.TopicClient;
import io.cacheport.store.TopicRecord;
import io.cacheport.table.Change;
import io.cacheport.table.Rejection;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a table up with its topic, between loads.
 *
 * <p>Reading a topic from its start is a load like any other: it builds a new table, so lookups never meet the old values
 * that an uncompacted topic still holds. The load leaves each shard with a {@link TopicPosition}. From there this class
 * applies each poll to the live table, in one commit for each shard that also moves its position. Kafka keeps no offsets
 * for it.
 *
 * <p>Every server runs a follower, and the one with the lease reads. A shard takes a poll only from the position that it
 * is at, so a reader that has lost the lease, or has been overtaken by a clear, a load or a restore, changes nothing and
 * starts again from what the shards say.
 *
 * <p>Where going on from the position could miss something, the table is loaded again instead: the topic is another one,
 * it no longer has that position, or the reader has been away or behind for longer than the broker keeps a tombstone.
 */
final class TopicFollower {
    private static final Logger LOG = LoggerFactory.getLogger(SourceRefresher.class);

    /** How often the reader renews its lease, and looks at the shards and at the topic as a whole. */
    private static final Duration LOOK = Duration.ofSeconds(1);

    private static final Duration STAND_BY = Duration.ofMillis(200);
    private static final Duration LOAD_AGAIN = Duration.ofSeconds(15);
    private static final Duration SHORT_PAUSE = Duration.ofMillis(10);

    /** Longer than a dead reader's lease, so that its last error does not end the wait of the server that takes over. */
    private static final Duration TAKEOVER = Duration.ofSeconds(5);

    /** The broker's cleaner pauses this long by default. With less, a busy topic could be loaded over and over. */
    private static final Duration LEAST_RETENTION = Duration.ofSeconds(15);

    private final Sheet sheet;
    private final RunningTable cache;
    private final SourceOrigin origin;
    private final Supplier<Topic> connections;
    private final SourceLoads loads;
    private final SourceReader reader;
    private final Clock clock;
    private final TopicClient shards;
    private volatile boolean isStarted;
    private volatile boolean isStopped;

    // Only the follower's thread uses these.
    private @Nullable Topic connection;
    private long behind;
    private boolean hasWarned;

    TopicFollower(
            RunningTable cache,
            SourceOrigin origin,
            Supplier<Topic> connections,
            SourceLoads loads,
            SourceReader reader) {
        this.sheet = cache.sheet();
        this.cache = cache;
        this.origin = origin;
        this.connections = connections;
        this.loads = loads;
        this.reader = reader;
        this.clock = cache.table().clock();
        this.shards = cache.table().topic();
    }

    synchronized void start() {
        if (!isStarted) {
            isStarted = true;
            origin.threads().execute(this::run);
        }
    }

    void stop() {
        isStopped = true;
    }

    /**
     * Returns once the table has all that the topic holds now, whichever server reads it.
     *
     * @throws LoadException if the topic can't be read, or the table makes no progress
     */
    void awaitEnd() {
        start();
        LoadState seen = cache.table().source();
        Deadline patience = clock.deadlineIn(TAKEOVER);
        Deadline silence = clock.deadlineIn(origin.longestSilence());
        try (Topic topic = connections.get()) {
            Topic.Bounds bounds = topic.bounds();
            while (!hasReached(seen, bounds, topic)) {
                clock.pauseInterruptibly(SHORT_PAUSE);
                LoadState state = cache.table().source();
                if (state.topic() == null) {
                    return; // cleared or lost meanwhile, and the shards themselves hold messages back
                }
                if (state.error().isEmpty() && !state.equals(seen)) {
                    patience = clock.deadlineIn(TAKEOVER);
                    silence = clock.deadlineIn(origin.longestSilence());
                } else if (state.error().isEmpty() ? silence.hasPassed() : patience.hasPassed()) {
                    throw new IllegalStateException("the topic's end was not reached. " + state.error());
                }
                if (state.loadedAt() != seen.loadedAt()) {
                    bounds = topic.bounds(); // the topic may have been made anew since, and never reach the first end
                }
                seen = state;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw reader.unreadable(e);
        } catch (StoreException e) {
            throw e;
        } catch (Exception e) {
            throw reader.unreadable(e);
        }
    }

    private static boolean hasReached(LoadState state, Topic.Bounds goal, Topic topic) throws Exception {
        TopicPosition at = state.topic();
        if (at == null || goal.after(at.offsets()) > 0) {
            return false;
        }
        // A position past the goal is either a later one, or one in a topic that has since been cut or made anew.
        boolean isGoal = at.topicId().equals(goal.id()) && at.offsets().equals(goal.ends());
        return isGoal || isWithin(at, topic.bounds());
    }

    private static boolean isWithin(TopicPosition at, Topic.Bounds bounds) {
        if (!at.topicId().equals(bounds.id())
                || at.offsets().size() > bounds.ends().size()) {
            return false;
        }
        for (int partition = 0; partition < at.offsets().size(); partition++) {
            if (at.offset(partition) < bounds.starts().get(partition)
                    || at.offset(partition) > bounds.ends().get(partition)) {
                return false;
            }
        }
        return true;
    }

    private void run() {
        try {
            while (isRunning()) {
                pause(takeTurn());
            }
        } finally {
            disconnect();
        }
    }

    private boolean isRunning() {
        return !isStopped && !Thread.currentThread().isInterrupted();
    }

    private void pause(Duration time) {
        for (Deadline end = clock.deadlineIn(time); isRunning() && !end.hasPassed(); ) {
            clock.pause(STAND_BY);
        }
    }

    private void disconnect() {
        Topic open = connection;
        connection = null;
        if (open != null) {
            open.close();
        }
    }

    /** Follows the topic for as long as this server can, and returns the pause before the next try. */
    private Duration takeTurn() {
        try {
            if (!shards.hold()) {
                disconnect();
                return STAND_BY;
            }
            shards.look();
            TopicPosition at = shards.state().topic();
            if (at == null) {
                return STAND_BY; // the refresher loads such a table
            }
            behind = at.behind();
            connection = connection != null ? connection : connections.get();
            try {
                follow(connection, at);
            } catch (Topic.Truncated e) {
                return loadAgain();
            }
            return STAND_BY;
        } catch (Exception e) {
            if (isRunning()) {
                noteFailure(e);
            }
            return LOOK;
        }
    }

    private Duration loadAgain() {
        TopicPosition outdated = shards.state().topic();
        LOG.info("Cache {} can't go on from where it is in its topic, and reads it from the start", sheet.name());
        try {
            loads.await(loads.start(state -> Objects.equals(state.topic(), outdated), Duration.ZERO, null));
            return Duration.ZERO;
        } catch (Rejection | LoadException e) {
            return LOAD_AGAIN; // the load has put its failure in the status
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.BUSY) {
                throw e;
            }
            return LOOK; // another server is loading it
        }
    }

    /** Returns when the lease or the position is no longer this reader's. */
    private void follow(Topic topic, TopicPosition start) throws Exception {
        Topic.Bounds bounds = topic.bounds();
        long lookedAt = clock.millis();
        behind = bounds.after(start.offsets());
        long retention = Math.max(topic.tombstoneRetention().toMillis(), LEAST_RETENTION.toMillis());
        if (behind > 0 && lookedAt - start.caughtUpAt() > retention) {
            throw new Topic.Truncated();
        }
        seek(topic, start.offsets(), bounds);
        long caughtUpAt = start.caughtUpAt();
        for (Deadline look = clock.deadlineIn(LOOK); isRunning(); ) {
            List<TopicRecord> records = topic.poll();
            List<Long> offsets = topic.offsets();
            long left = bounds.after(offsets);
            caughtUpAt = left == 0 ? lookedAt : caughtUpAt;
            if (!advance(records, new TopicPosition(bounds.id(), offsets, caughtUpAt, left, Skips.NONE), retention)) {
                return;
            }
            behind = left;
            if (look.hasPassed()) {
                if (!shards.hold() || !shards.look()) {
                    return;
                }
                lookedAt = clock.millis();
                bounds = topic.bounds();
                checkPositions(bounds);
                if (lookedAt - caughtUpAt > retention) {
                    throw new Topic.Truncated();
                }
                if (bounds.ends().size() > offsets.size()) {
                    seek(topic, offsets, bounds);
                }
                look = clock.deadlineIn(LOOK);
            }
        }
    }

    private void checkPositions(Topic.Bounds bounds) throws Topic.Truncated {
        if (!shards.positions().stream().allMatch(at -> isWithin(at, bounds))) {
            throw new Topic.Truncated();
        }
    }

    /** Goes on from some offsets, and in any partition that is new from its start. */
    private void seek(Topic topic, List<Long> known, Topic.Bounds bounds) throws Exception {
        checkPositions(bounds);
        List<Long> all = new ArrayList<>(known);
        all.addAll(bounds.starts().subList(known.size(), bounds.starts().size()));
        topic.seek(all);
    }

    /** Commits a poll, unless it has no news. An idle table's time is kept only recent enough to spare it a load. */
    private boolean advance(List<TopicRecord> records, TopicPosition reached, long retention) {
        LoadState before = shards.state();
        TopicPosition at = Objects.requireNonNull(before.topic());
        if (reached.offsets().equals(at.offsets())
                && reached.behind() == at.behind()
                && reached.caughtUpAt() - at.caughtUpAt() < retention / 2
                && before.error().isEmpty()) {
            return true;
        }
        if (!shards.advance(records, reached, this::count)) {
            return false;
        }
        hasWarned = false;
        logSkips(
                sheet,
                Objects.requireNonNull(shards.state().topic()).skips().count()
                        - at.skips().count());
        return true;
    }

    private void count(List<Change> changes) {
        for (Change change : changes) {
            switch (change.kind()) {
                case ADDED -> cache.count(Counter.ADDS, 1);
                case UPDATED -> cache.count(Counter.UPDATES, 1);
                case DELETED -> cache.count(Counter.DELETES, 1);
                default -> {}
            }
        }
    }

    static void logSkips(Sheet sheet, long count) {
        if (count > 0) {
            LOG.warn("Cache {} has skipped {} bad records of its topic; its status says more", sheet.name(), count);
        }
    }

    /** Nothing is skipped for a failure. The next turn reads the same records again. */
    private void noteFailure(Exception cause) {
        boolean isOurs = cause instanceof Rejection || cause instanceof StoreException;
        Exception failure = isOurs ? cause : reader.unreadable(cause);
        String detail = isOurs ? "" : LoadException.detailOf(failure);
        if (!hasWarned) {
            hasWarned = true;
            LOG.warn(
                    "Cache {} keeps the entries that it has, and waits until it can follow its topic again: {}",
                    sheet.name(),
                    isOurs ? failure.getMessage() : detail);
        }
        try {
            shards.look();
            shards.noteFailure(String.valueOf(failure.getMessage()), detail, behind);
        } catch (RuntimeException e) {
            LOG.debug("Cache {} can't put that in its status", sheet.name(), e);
        }
    }
}
