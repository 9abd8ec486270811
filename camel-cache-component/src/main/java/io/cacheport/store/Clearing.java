package io.cacheport.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.core.EntryEvent;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import com.hazelcast.map.listener.EntryUpdatedListener;
import io.cacheport.store.ServerStatus.Cause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Clears one cache on every server.
 *
 * <p>Hazelcast holds the cache's last clear request, as a token. A server clears when the token is not the one it last
 * acted on, so no clocks are compared. It hears of a new token at once, and also looks on a timer in case it was
 * paused or cut off. Nobody waits for anybody: each server reports its own status, which lapses unless it is renewed.
 */
public final class Clearing implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Clearing.class);
    private static final long CHECK_MILLIS = 500;
    private static final long STATUS_SECONDS = 6;
    private static final int TOKENS_REMEMBERED = 100;
    private static final String CLIENT = "client";

    private final Store store;
    private final String cache;
    private final String serverId;
    private final Runnable clearOwnCopy;

    /** By cache: {@code token millis}, and then the tokens of earlier requests, latest first. */
    private final IMap<String, String> requests;

    /** By {@code cache/uuid}: {@code millis cause member serverId}. */
    private final IMap<String, String> statuses;

    private final String statusKey;
    private final UUID listener;
    private final Future<?> timer;
    private @Nullable String actedOn;
    private ServerStatus status;
    private boolean closed;

    /**
     * Notes this server clean, and starts to follow requests.
     *
     * @param clearOwnCopy empties what only this server holds of the cache, when another server has asked for a clear
     */
    public Clearing(
            Store store, String cache, String serverId, Runnable clearOwnCopy, ScheduledExecutorService executor) {
        this.store = store;
        this.cache = cache;
        this.serverId = serverId;
        this.clearOwnCopy = clearOwnCopy;
        this.requests = store.map("cacheport.clears");
        this.statuses = store.map("cacheport.servers");
        this.statusKey = cache + "/" + UUID.randomUUID();
        this.status = new ServerStatus(serverId, now(), Cause.STARTUP);
        this.actedOn = token(lastRequest());
        report();
        this.listener = requests.addEntryListener(new Signal(() -> executor.execute(this::check)), cache, false);
        this.timer = executor.scheduleWithFixedDelay(this::check, CHECK_MILLIS, CHECK_MILLIS, TimeUnit.MILLISECONDS);
    }

    /**
     * Clears the cache here, and asks every other server to follow.
     *
     * @param id makes a repeat of this request the same request
     * @param clear empties the cache as this server sees it
     * @return what {@code clear} returned
     */
    public synchronized long request(@Nullable RequestId id, LongSupplier clear) {
        String token =
                (id == null ? UUID.randomUUID() : UUID.nameUUIDFromBytes(id.id().getBytes(UTF_8))).toString();
        List<String> earlier = tokens(lastRequest());
        long cleared = clear.getAsLong();
        if (!earlier.contains(token)) {
            String request = token + " " + now().toEpochMilli() + " " + String.join(" ", earlier);
            String replaced = token(store.call(() -> Objects.toString(requests.put(cache, request), "")));
            if (!Objects.equals(replaced, actedOn)) {
                clearOwnCopy.run(); // for a request that we have just hidden from ourselves
            }
            cleared(token);
        }
        return cleared;
    }

    private synchronized void check() {
        try {
            String token = closed ? null : token(lastRequest());
            if (token != null && !token.equals(actedOn)) {
                clearOwnCopy.run();
                cleared(token);
            } else if (!closed) {
                report();
            }
        } catch (RuntimeException e) {
            LOG.debug("Cache {} can't look for a clear request now, and will look again", cache, e);
        }
    }

    private void cleared(String token) {
        actedOn = token;
        status = new ServerStatus(serverId, now(), Cause.REQUESTED);
        report();
    }

    private void report() {
        HazelcastInstance hazelcast = store.hazelcast();
        String report = String.join(
                " ",
                Long.toString(status.clearedAt().toEpochMilli()),
                status.cause().name(),
                Cluster.isMember(hazelcast)
                        ? hazelcast.getLocalEndpoint().getUuid().toString()
                        : CLIENT,
                serverId);
        store.call(() -> {
            statuses.set(statusKey, report, STATUS_SECONDS, TimeUnit.SECONDS);
            return report;
        });
    }

    /** Returns when the last clear was asked for, by the asking server's clock. */
    public @Nullable Instant lastCleared() {
        String request = lastRequest();
        return request.isEmpty() ? null : Instant.ofEpochMilli(Long.parseLong(request.split(" ", 3)[1]));
    }

    /** Returns the status of each live server, by id. */
    public List<ServerStatus> servers() {
        Set<String> members = store.hazelcast().getCluster().getMembers().stream()
                .map(member -> member.getUuid().toString())
                .collect(Collectors.toSet());
        return store.call(statuses::entrySet).stream()
                .filter(report -> report.getKey().startsWith(cache + "/"))
                .map(report -> report.getValue().split(" ", 4))
                .filter(parts -> parts[2].equals(CLIENT) || members.contains(parts[2]))
                .map(parts -> new ServerStatus(
                        parts[3], Instant.ofEpochMilli(Long.parseLong(parts[0])), Cause.valueOf(parts[1])))
                .sorted(Comparator.comparing(ServerStatus::serverId))
                .toList();
    }

    private String lastRequest() {
        return store.call(() -> Objects.toString(requests.get(cache), ""));
    }

    private static @Nullable String token(String request) {
        return request.isEmpty() ? null : request.substring(0, request.indexOf(' '));
    }

    private static List<String> tokens(String request) {
        if (request.isEmpty()) {
            return List.of();
        }
        List<String> words = new ArrayList<>(List.of(request.split(" ")));
        words.remove(1); // the time
        return words.subList(0, Math.min(words.size(), TOKENS_REMEMBERED));
    }

    private static Instant now() {
        return Instant.ofEpochMilli(System.currentTimeMillis());
    }

    @Override
    public void close() {
        timer.cancel(true);
        synchronized (this) {
            closed = true;
        }
        try {
            requests.removeEntryListener(listener);
            statuses.delete(statusKey);
        } catch (HazelcastException | IllegalStateException e) {
            LOG.debug("Cache {} can't withdraw this server's status, which will lapse", cache, e);
        }
    }

    private record Signal(Runnable heard)
            implements EntryAddedListener<String, String>, EntryUpdatedListener<String, String> {
        @Override
        public void entryAdded(EntryEvent<String, String> event) {
            heard.run();
        }

        @Override
        public void entryUpdated(EntryEvent<String, String> event) {
            heard.run();
        }
    }
}
