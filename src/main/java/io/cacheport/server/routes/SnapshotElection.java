package io.cacheport.server.routes;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.cacheport.store.Cluster;
import io.cacheport.store.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which server's snapshot a cache goes on from, so that an older one never replaces a newer.
 *
 * <p>The cluster notes the cache's {@link Origin}. That holds until the cache loses a shard, so nobody reloads again,
 * even into a cache that was cleared. Every server that finds no origin that holds takes part in finding one, whether it
 * is starting or running. A cache that has entries is its own origin. For an empty one, each server offers the time of
 * its file. When all have, or after a while, the one with the newest reloads it, under a lock that keeps the others from
 * opening their ports or saving half a cache.
 *
 * <p>A file from before the origin's is out of date, and one from after the cache went on from it was saved from this
 * very cache. One in between holds writes that the cache may lack. They can't be merged with what it has taken since, so
 * a copy of that file is kept, and a server that is only starting stops.
 *
 * <p>The cluster hands out the times of new snapshots, and they only rise, whatever the servers' clocks say.
 */
final class SnapshotElection {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotElection.class);
    private static final long OFFER_SECONDS = 10;
    private static final long POLL_MILLIS = 100;

    private static final String ORIGIN = "origin";
    private static final String LAST_TIME = "last";

    /**
     * What a cache has gone on from.
     *
     * @param time that of the file that was reloaded
     * @param digest that of the file, or empty if the cache went on with the entries that it had
     * @param started when it went on, or 0 until the reload has finished
     * @param losses how many shards it had lost by then
     */
    private record Origin(long time, String digest, long started, long losses) {
        static Origin parse(String text) {
            String[] words = text.split(" ", -1);
            return new Origin(Long.parseLong(words[0]), words[1], Long.parseLong(words[2]), Long.parseLong(words[3]));
        }

        String text() {
            return time + " " + digest + " " + started + " " + losses;
        }

        /** It still holds while shards are out of reach, as they may yet come back. */
        boolean holds(Size size) {
            return started > 0 && (size.lostShards() == losses || size.unavailableShards() > 0);
        }

        boolean mayLackWritesOf(SnapshotFile file) throws IOException {
            long saved = file.time();
            return saved > time && saved < started && !file.digest().equals(digest);
        }
    }

    private final HazelcastInstance cluster;
    private final SnapshotTable table;
    private final SnapshotFile file;
    private final Duration wait;
    private final IMap<String, String> notes;
    private final IMap<String, Long> offers;

    /** Takes how long to wait for servers that make no offer. */
    SnapshotElection(HazelcastInstance cluster, SnapshotTable table, SnapshotFile file, Duration wait) {
        this.cluster = cluster;
        this.table = table;
        this.file = file;
        this.wait = wait;
        notes = cluster.getMap("cacheport.snapshot." + table.name());
        offers = cluster.getMap("cacheport.snapshot-offers." + table.name());
    }

    /** Returns when a starting server may open its ports: the cache has not gone on from a file older than this one. */
    void join() throws IOException, InterruptedException {
        Origin origin = settle(true);
        if (origin != null && !origin.digest.isEmpty() && origin.mayLackWritesOf(file)) {
            throw new IOException(file + " is newer than the snapshot of " + table.name()
                    + " that the cluster has started from. A copy is kept as " + file.keepCopy()
                    + ". To use it, stop every server, remove the others' snapshots, and start them together."
                    + " To do without it, remove it");
        }
    }

    /** Reloads a cache that a loss has left empty, or waits until another server has. */
    void recover() throws IOException, InterruptedException {
        settle(false);
    }

    /** Replaces the file, unless the cache loses a shard meanwhile. */
    void save() throws IOException, InterruptedException {
        Origin origin = settle(false);
        if (origin == null) {
            throw new IOException("A shard of " + table.name() + " is out of reach; " + file + " stays as it is");
        }
        if (origin.mayLackWritesOf(file)) {
            Path copy = file.keepCopy();
            LOG.warn(
                    "The cluster may have lost entries of {}. The snapshot from before is kept as {}",
                    table.name(),
                    copy);
        }
        table.save(file, timeAfter(origin.started), () -> {
            if (!origin.equals(noted()) || !origin.holds(table.size())) {
                throw new IllegalStateException(
                        table.name() + " may have lost entries during its snapshot; " + file + " stays as it is");
            }
        });
    }

    /**
     * Returns an origin that holds, or null if none can be found because shards stay out of reach. Only what a failed
     * reload at start-up has left is cleared: after a loss, running servers may have acknowledged writes since.
     */
    private @Nullable Origin settle(boolean starting) throws IOException, InterruptedException {
        Origin origin = noted();
        if (origin != null && origin.holds(table.size())) {
            return origin;
        }
        String self = UUID.randomUUID().toString();
        long deadline = System.nanoTime() + wait.toNanos();
        try {
            while (true) {
                long time = file.time();
                offers.set(self, time, OFFER_SECONDS, TimeUnit.SECONDS); // lapses if this server dies
                boolean waitedEnough = System.nanoTime() - deadline > 0;
                notes.lock(ORIGIN);
                try {
                    origin = noted();
                    Size size = table.size();
                    if (origin != null && origin.holds(size)) {
                        return origin;
                    } else if (size.unavailableShards() > 0) {
                        if (waitedEnough) {
                            return null;
                        }
                    } else if (starting && origin != null && origin.started == 0 && origin.losses == 0) {
                        return finishReload(origin, time, size.lostShards());
                    } else if (!table.isEmpty()) {
                        if (origin != null && origin.started == 0) {
                            LOG.error(
                                    "The reload of {} after a loss has stopped halfway, and the cache goes on without the rest",
                                    table.name());
                        }
                        return note(new Origin(0, "", timeAfter(time), size.lostShards()));
                    } else if (wins(time, waitedEnough)) {
                        return reload(time, size.lostShards());
                    }
                } finally {
                    notes.unlock(ORIGIN);
                }
                TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
            }
        } finally {
            offers.delete(self);
        }
    }

    /** Servers that are clients can't tell how many they are, so they wait the whole time. */
    private boolean wins(long time, boolean waitedEnough) {
        Collection<Long> times = offers.values();
        int servers = cluster.getLocalEndpoint() instanceof Member
                ? Math.max(
                        Cluster.sizeOf(cluster),
                        cluster.getCluster().getMembers().size())
                : Integer.MAX_VALUE;
        return (waitedEnough || times.size() >= servers) && times.stream().allMatch(other -> other <= time);
    }

    private Origin finishReload(Origin unfinished, long time, long losses) throws IOException {
        if (time < unfinished.time) {
            throw new IOException("Another server has failed to reload a newer snapshot of " + table.name() + " than "
                    + file + "; start that server first, or remove its file and restart the whole cluster");
        }
        table.clear();
        return reload(time, losses);
    }

    private Origin reload(long time, long losses) throws IOException {
        note(new Origin(time, "", 0, losses));
        if (time > 0) {
            LOG.info("Reloading {} from {}, saved at {}", table.name(), file, Instant.ofEpochMilli(time));
        }
        table.load(file);
        return note(new Origin(time, file.digest(), timeAfter(time), losses));
    }

    private Origin note(Origin origin) {
        notes.set(ORIGIN, origin.text());
        return origin;
    }

    private @Nullable Origin noted() {
        String text = Map.copyOf(notes).get(ORIGIN); // a query, which no near cache answers
        return text == null ? null : Origin.parse(text);
    }

    private long timeAfter(long earlier) {
        return Long.parseLong(notes.compute(LAST_TIME, (key, last) -> {
            long latest = Math.max(earlier, last == null ? 0 : Long.parseLong(last));
            return Long.toString(Math.max(System.currentTimeMillis(), latest + 1));
        }));
    }
}
