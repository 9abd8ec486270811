package io.cacheport.store.clear;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.hazelcast.core.EntryEvent;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import com.hazelcast.map.listener.EntryUpdatedListener;
import io.cacheport.shard.RequestId;
import io.cacheport.store.Cluster;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.hazelcast.Store;
import io.cacheport.time.BackgroundTasks;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Clears caches on every server.
 *
 * <p>Hazelcast holds each cache's last clear request, as a token. A server clears when the token is not the one it last
 * acted on, so no clocks are compared. It hears of a new token at once, and also looks on a timer in case it was paused
 * or cut off. Nobody waits for anybody: each server reports its own status, which lapses unless it is renewed. One look
 * and one report serve all of a server's caches, so that idle caches cost nothing each.
 */
public final class ClearSignals implements AutoCloseable {
    public static final String REQUESTS = "cacheport.clears";

    private static final Logger LOG = LoggerFactory.getLogger(ClearSignals.class);
    private static final Duration CHECK = Duration.ofMillis(500);
    private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long STATUS_SECONDS = 7;

    private final Store store;
    private final String serverId;
    private final IMap<String, ClearRequest.Value> requests;

    /** By a name that each start of a server draws. */
    private final IMap<String, ServerReport.Value> reports;

    private final String reportKey = UUID.randomUUID().toString();
    private final Map<String, Subscription> subscriptions = new ConcurrentHashMap<>();
    private final UUID listener;
    private final BackgroundTasks.@Nullable Task checks;

    @GuardedBy("this")
    private long reported;

    @GuardedBy("this")
    private boolean closed;

    /**
     * Starts to follow requests.
     *
     * @param serverId what this server is called in its status
     */
    public ClearSignals(Store store, String serverId, BackgroundTasks tasks) {
        this.store = store;
        this.serverId = serverId;
        this.requests = store.map(REQUESTS);
        this.reports = store.map("cacheport.servers");
        // On the private member there is nobody else to ask for a clear, or to see a status lapse.
        this.checks = store.isAlone() ? null : tasks.every(CHECK, this::check);
        this.listener = requests.addEntryListener(new Listener(checks == null ? () -> {} : checks::nudge), false);
    }

    /**
     * Notes this server's copy of a cache clean, and follows its clears from now on.
     *
     * @param clearOwnCopy empties what only this server holds of the cache, when another server has asked for a clear
     */
    public Subscription subscribe(String cache, Runnable clearOwnCopy) {
        Subscription subscription = new Subscription(cache, clearOwnCopy, lastRequest(cache));
        subscriptions.put(cache, subscription);
        report(true);
        return subscription;
    }

    private ClearRequest lastRequest(String cache) {
        return ClearRequest.in(store.fetch(requests, cache));
    }

    private void check() {
        try {
            // A query, as a get might be answered by a client's near cache, which can be seconds behind.
            for (Map.Entry<String, ClearRequest.Value> request : store.call(requests::entrySet)) {
                Subscription subscription = subscriptions.get(request.getKey());
                if (subscription != null
                        && subscription.isNews(request.getValue().value())) {
                    subscription.follow();
                }
            }
            report(false);
        } catch (RuntimeException e) {
            LOG.debug("This server can't look for clear requests now, and will look again", e);
        }
    }

    private synchronized void report(boolean hasNews) {
        if (!closed && !store.isAlone() && (hasNews || store.clock().nanos() - reported >= REPORT_NANOS)) {
            ServerReport.Value report = new ServerReport.Value(ownReport());
            store.call(() -> {
                reports.set(reportKey, report, STATUS_SECONDS, TimeUnit.SECONDS);
                return report;
            });
            reported = store.clock().nanos();
        }
    }

    private ServerReport ownReport() {
        HazelcastInstance hazelcast = store.hazelcast();
        Map<String, ServerStatus> statuses = new HashMap<>();
        subscriptions.forEach((cache, subscription) -> statuses.put(cache, subscription.status));
        return new ServerReport(
                Cluster.isMember(hazelcast)
                        ? hazelcast.getLocalEndpoint().getUuid().toString()
                        : null,
                statuses);
    }

    private ServerStatus cleanNow(ServerStatus.Cause cause) {
        return new ServerStatus(serverId, Instant.ofEpochMilli(store.clock().millis()), cause);
    }

    @Override
    public void close() {
        if (checks != null) {
            checks.cancel();
        }
        synchronized (this) {
            closed = true;
        }
        try {
            requests.removeEntryListener(listener);
            reports.delete(reportKey);
        } catch (HazelcastException | IllegalStateException e) {
            LOG.debug("This server can't withdraw its status, which will lapse", e);
        }
    }

    /** One cache's part in the clearing. Its lock makes a request and the following of another take turns. */
    public final class Subscription {
        private final String cache;
        private final Runnable clearOwnCopy;
        private volatile ClearRequest actedOn;
        private volatile ServerStatus status = cleanNow(ServerStatus.Cause.STARTUP);

        private Subscription(String cache, Runnable clearOwnCopy, ClearRequest actedOn) {
            this.cache = cache;
            this.clearOwnCopy = clearOwnCopy;
            this.actedOn = actedOn;
        }

        /**
         * Clears the cache here, and asks every other server to follow.
         *
         * @param id makes a repeat of this request the same request
         * @param clear empties the cache as this server sees it
         * @return what {@code clear} returned, here or when the request was first made
         */
        public synchronized long request(@Nullable RequestId id, LongSupplier clear) {
            String token = (id == null
                            ? UUID.randomUUID()
                            : UUID.nameUUIDFromBytes((id.queue() + " " + id.id()).getBytes(UTF_8)))
                    .toString();
            ClearRequest earlier = lastRequest(cache);
            ClearRequest.Clear first = earlier.find(token);
            if (first != null) {
                follow();
                return first.count();
            }
            long cleared = clear.getAsLong();
            ClearRequest request = append(new ClearRequest.Clear(token, cleared), earlier);
            cleared(request);
            return cleared;
        }

        /** Adds a clear to the latest request, however many servers add theirs at once. */
        private ClearRequest append(ClearRequest.Clear clear, ClearRequest seen) {
            ClearRequest earlier = seen;
            while (earlier.find(clear.token()) == null) {
                if (!earlier.equals(seen)) {
                    clearOwnCopy.run(); // for a request that we are about to hide from ourselves
                }
                ClearRequest.Value expected = new ClearRequest.Value(earlier);
                ClearRequest.Value next =
                        new ClearRequest.Value(earlier.then(clear, store.clock().millis()));
                if (store.call(() -> expected.value().clears().isEmpty()
                        ? requests.putIfAbsent(cache, next) == null
                        : requests.replace(cache, expected, next))) {
                    return next.value();
                }
                earlier = lastRequest(cache);
            }
            if (!earlier.token().equals(clear.token())) {
                clearOwnCopy.run();
            }
            return earlier;
        }

        /** After a split, the cluster may for a moment hold a request that is older than the one acted on. */
        private boolean isNews(ClearRequest request) {
            return !request.token().isEmpty() && actedOn.find(request.token()) == null;
        }

        private synchronized void follow() {
            ClearRequest request = lastRequest(cache);
            if (isNews(request)) {
                clearOwnCopy.run();
                cleared(request);
            }
        }

        private void cleared(ClearRequest request) {
            actedOn = request;
            status = cleanNow(ServerStatus.Cause.REQUESTED);
            report(true);
        }

        /** Returns when the last clear was asked for, by the asking server's clock. */
        public @Nullable Instant lastCleared() {
            ClearRequest request = lastRequest(cache);
            return request.clears().isEmpty() ? null : Instant.ofEpochMilli(request.time());
        }

        /** Returns the status of each live server, by id. */
        public List<ServerStatus> servers() {
            if (store.isAlone()) {
                return List.of(status);
            }
            Set<String> members = store.hazelcast().getCluster().getMembers().stream()
                    .map(member -> member.getUuid().toString())
                    .collect(Collectors.toSet());
            return store.call(reports::values).stream()
                    .map(ServerReport.Value::value)
                    .filter(report -> report.member() == null || members.contains(report.member()))
                    .flatMap(report -> Stream.ofNullable(report.statuses().get(cache)))
                    .sorted(Comparator.comparing(ServerStatus::serverId))
                    .toList();
        }
    }

    private record Listener(Runnable heard)
            implements EntryAddedListener<String, ClearRequest.Value>,
                    EntryUpdatedListener<String, ClearRequest.Value> {
        @Override
        public void entryAdded(EntryEvent<String, ClearRequest.Value> event) {
            heard.run();
        }

        @Override
        public void entryUpdated(EntryEvent<String, ClearRequest.Value> event) {
            heard.run();
        }
    }
}
