package io.cacheport.server.routes;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.store.Cluster;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which server's snapshot a cluster starts from, so that an older one never replaces a newer.
 *
 * <p>Each starting server offers the time of its file. When all have, or after a while, the one with the newest reloads
 * it, under a lock that keeps the others from opening their ports or saving half a cache. It then notes the cluster's
 * {@link Origin}. That lasts as long as the cluster does, so nobody reloads again, even into a cache that was cleared.
 *
 * <p>A server that finds an origin compares its file with it. A file from before the origin's is out of date, and one
 * from after the cluster started was saved from this very cluster. One in between holds writes that the cluster lacks.
 * They can't be merged with what it has taken since, so that server stops.
 *
 * <p>The cluster hands out the times of new snapshots, and they only rise, whatever the servers' clocks say.
 */
final class SnapshotElection {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotElection.class);
    private static final Duration WAIT_FOR_OFFERS = Duration.ofSeconds(15);
    private static final long OFFER_SECONDS = 10;
    private static final long POLL_MILLIS = 100;

    private static final String ORIGIN = "origin";
    private static final String RELOADING = "reloading";
    private static final String LAST_TIME = "last";

    /** The time and digest of the file that a cluster has reloaded, and the time when it did. */
    private record Origin(long time, String digest, long started) {
        static Origin parse(String text) {
            String[] words = text.split(" ", -1);
            return new Origin(Long.parseLong(words[0]), words[1], Long.parseLong(words[2]));
        }

        String text() {
            return time + " " + digest + " " + started;
        }
    }

    private final HazelcastInstance cluster;
    private final String cache;
    private final IMap<String, String> notes;
    private final IMap<String, Long> offers;

    SnapshotElection(HazelcastInstance cluster, String cache) {
        this.cluster = cluster;
        this.cache = cache;
        notes = cluster.getMap("cacheport.snapshot." + cache);
        offers = cluster.getMap("cacheport.snapshot-offers." + cache);
    }

    /** Returns when the cluster has an origin that loses nothing of this file. */
    void join(SnapshotFile file, BooleanSupplier cacheIsEmpty, Runnable load) throws IOException, InterruptedException {
        String self = UUID.randomUUID().toString();
        long deadline = System.nanoTime() + WAIT_FOR_OFFERS.toNanos();
        while (true) {
            long time = file.time();
            offers.set(self, time, OFFER_SECONDS, TimeUnit.SECONDS); // lapses if this server dies
            notes.lock(ORIGIN);
            try {
                Map<String, String> noted = Map.copyOf(notes); // a query, which no near cache answers
                String origin = noted.get(ORIGIN);
                String unfinished = noted.get(RELOADING);
                if (origin != null) {
                    check(file, Origin.parse(origin));
                    return;
                }
                if (unfinished != null && time < Long.parseLong(unfinished)) {
                    throw new IOException("Another server has failed to reload a newer snapshot of " + cache + " than "
                            + file + "; start that server first, or remove its file and restart the whole cluster");
                }
                if (unfinished == null && !cacheIsEmpty.getAsBoolean()) {
                    long now = nextTime();
                    notes.set(ORIGIN, new Origin(now, "", now).text());
                    return;
                }
                if (unfinished != null || wins(time, System.nanoTime() - deadline > 0)) {
                    reload(file, time, load);
                    return;
                }
            } finally {
                notes.unlock(ORIGIN);
            }
            TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
        }
    }

    private boolean wins(long time, boolean waitedEnough) {
        Collection<Long> times = offers.values();
        int servers = cluster.getLocalEndpoint() instanceof Member
                ? Math.max(
                        Cluster.sizeOf(cluster),
                        cluster.getCluster().getMembers().size())
                : 1;
        return (waitedEnough || times.size() >= servers) && times.stream().allMatch(other -> other <= time);
    }

    private void reload(SnapshotFile file, long time, Runnable load) throws IOException {
        notes.set(RELOADING, Long.toString(time));
        if (time > 0) {
            LOG.info("Reloading {} from {}, saved at {}", cache, file, Instant.ofEpochMilli(time));
        }
        load.run();
        notes.set(ORIGIN, new Origin(time, file.digest(), timeAfter(time)).text());
        notes.delete(RELOADING);
    }

    private void check(SnapshotFile file, Origin origin) throws IOException {
        long time = file.time();
        if (time > origin.time && time < origin.started && !file.digest().equals(origin.digest)) {
            throw new IOException(file + " is newer than the snapshot of " + cache
                    + " that the cluster has started from. A copy is kept as " + file.keepCopy()
                    + ". To use it, stop every server, remove the others' snapshots, and start them together."
                    + " To do without it, remove it");
        }
    }

    /** Returns a text that changes only when the cluster forgets its origin, or starts from another. */
    String origin() {
        return Map.copyOf(notes).getOrDefault(ORIGIN, "");
    }

    /** Returns the time of a snapshot that is about to be taken. */
    long nextTime() {
        return timeAfter(0);
    }

    private long timeAfter(long earlier) {
        return Long.parseLong(notes.compute(LAST_TIME, (key, last) -> {
            long latest = Math.max(earlier, last == null ? 0 : Long.parseLong(last));
            return Long.toString(Math.max(System.currentTimeMillis(), latest + 1));
        }));
    }
}
