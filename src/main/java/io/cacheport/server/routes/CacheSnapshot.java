package io.cacheport.server.routes;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.camel.CacheComponent;
import io.cacheport.store.Cluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves a cache to a {@link SnapshotFile} and reloads it, alone or as one of several servers that each have a file. */
public final class CacheSnapshot {
    private static final Logger LOG = LoggerFactory.getLogger(CacheSnapshot.class);

    private final SnapshotFile file;
    private final String cache;
    private volatile Duration wait = Duration.ofSeconds(15);

    /** Takes the file's path, and the name of a table. */
    public CacheSnapshot(String path, String cache) {
        this.file = new SnapshotFile(path);
        this.cache = cache;
    }

    /** Sets how long the servers of a cluster wait for one that may have a newer file. */
    public void setWait(Duration wait) {
        this.wait = wait;
    }

    /**
     * Returns when the cache has been reloaded, from this file or from another server's, or needs no reloading. In a
     * cluster, the context's other snapshots are reloaded side by side with it, so that all share one wait.
     *
     * @throws IOException if a file can't be read, or is newer than the one that the cluster has started from
     */
    public void reload(CamelContext context) throws Exception {
        HazelcastInstance cluster = cluster(context);
        if (cluster == null) {
            reloadAlone(new SnapshotTable(context, cache));
            return;
        }
        Set<CacheSnapshot> all = new HashSet<>(context.getRegistry().findByType(CacheSnapshot.class));
        all.add(this);
        List<Callable<Boolean>> joins = new ArrayList<>();
        for (CacheSnapshot snapshot : all) {
            joins.add(() -> {
                synchronized (snapshot) {
                    snapshot.election(context, cluster).join();
                    return true;
                }
            });
        }
        ExecutorService threads = context.getExecutorServiceManager().newCachedThreadPool(this, "SnapshotReload");
        try {
            for (Future<?> join : threads.invokeAll(joins)) {
                join.get();
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        } finally {
            context.getExecutorServiceManager().shutdown(threads);
        }
    }

    private synchronized void reloadAlone(SnapshotTable table) throws IOException {
        if (table.isEmpty()) {
            table.load(file);
        }
    }

    /** Takes a running server's part in reloading a cache that a loss has left empty. Call it every few seconds. */
    public synchronized void recover(CamelContext context) throws InterruptedException {
        HazelcastInstance cluster = cluster(context);
        try {
            if (cluster != null && Cluster.hasMajority(cluster)) {
                election(context, cluster).recover();
            }
        } catch (IOException | RuntimeException e) {
            if (cluster != null && Cluster.hasMajority(cluster) && context.isStarted()) {
                LOG.warn("{} can't be checked for a loss, or reloaded after one: {}", cache, e.toString());
            }
        }
    }

    /** Replaces the file, unless this server sees no majority of its cluster, and so can't read the cache. */
    public synchronized void save(CamelContext context) throws IOException, InterruptedException {
        HazelcastInstance cluster = cluster(context);
        if (cluster == null) {
            new SnapshotTable(context, cache).save(file, file.nextTime(), () -> {});
            return;
        }
        try {
            if (Cluster.hasMajority(cluster)) {
                election(context, cluster).save();
                return;
            }
        } catch (RuntimeException e) {
            if (Cluster.hasMajority(cluster)) {
                throw e;
            }
        }
        LOG.warn("No snapshot of {} is taken without a majority of the cluster; {} stays as it is", cache, file);
    }

    private SnapshotElection election(CamelContext context, HazelcastInstance cluster) {
        return new SnapshotElection(cluster, new SnapshotTable(context, cache), file, wait);
    }

    private static @Nullable HazelcastInstance cluster(CamelContext context) {
        return context.getComponent("cache", CacheComponent.class).getHazelcastInstance();
    }
}
