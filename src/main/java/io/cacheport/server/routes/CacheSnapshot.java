package io.cacheport.server.routes;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.TableCache;
import io.cacheport.store.Cluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves a cache to a {@link SnapshotFile} and reloads it, alone or as one of several servers that each have a file. */
public final class CacheSnapshot {
    private static final Logger LOG = LoggerFactory.getLogger(CacheSnapshot.class);

    private final SnapshotFile file;
    private final String cache;

    // While these stay as they are, the cache has all that the file has, or what has replaced it.
    private String origin = "";
    private long lostShards;

    /** Takes the file's path, and the name of a table. */
    public CacheSnapshot(String path, String cache) {
        this.file = new SnapshotFile(path);
        this.cache = cache;
    }

    /**
     * Returns when the cache has been reloaded, from this file or from another server's, or needs no reloading.
     *
     * @throws IOException if the file can't be read, or is newer than the one that the cluster has started from
     */
    public synchronized void reload(CamelContext context) throws IOException, InterruptedException {
        HazelcastInstance cluster = caches(context).getHazelcastInstance();
        if (cluster != null) {
            SnapshotElection election = new SnapshotElection(cluster, cache);
            election.join(file, () -> isEmpty(context), () -> load(context));
            origin = election.origin();
        } else if (isEmpty(context)) {
            load(context);
        }
    }

    /** Replaces the file, unless this server sees no majority of its cluster, and so can't read the cache. */
    public synchronized void save(CamelContext context) throws IOException {
        HazelcastInstance cluster = caches(context).getHazelcastInstance();
        if (cluster == null || Cluster.hasMajority(cluster)) {
            try (InputStream export = export(context)) {
                if (cluster != null) {
                    keepCopyAfterLoss(context, cluster);
                }
                file.replace(
                        export, cluster == null ? file.nextTime() : new SnapshotElection(cluster, cache).nextTime());
                return;
            } catch (RuntimeException e) {
                if (cluster == null || Cluster.hasMajority(cluster)) {
                    throw e;
                }
            }
        }
        LOG.warn("No snapshot of {} is taken without a majority of the cluster; {} stays as it is", cache, file);
    }

    private void keepCopyAfterLoss(CamelContext context, HazelcastInstance cluster) throws IOException {
        String originNow = new SnapshotElection(cluster, cache).origin();
        long lostNow = caches(context).cache(cache).size().lostShards();
        if ((lostNow > lostShards || !originNow.equals(origin)) && file.time() > 0) {
            Path copy = file.keepCopy();
            LOG.warn("The cluster may have lost entries of {}. The snapshot from before is kept as {}", cache, copy);
        }
        origin = originNow;
        lostShards = lostNow;
    }

    private void load(CamelContext context) {
        try (ProducerTemplate template = context.createProducerTemplate();
                SnapshotFile.Batches batches = file.open()) {
            if (!isEmpty(context)) {
                template.sendBody("cache:" + cache + ":clear", ""); // what a reload that failed has left
            }
            batches.forEachRemaining(batch -> template.sendBody("cache:" + cache + "?onReject=throw", batch));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean isEmpty(CamelContext context) {
        try (InputStream export = export(context)) {
            return file.isEmpty(export);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private InputStream export(CamelContext context) {
        if (caches(context).cache(cache) instanceof TableCache table) {
            return table.export();
        }
        throw new IllegalArgumentException(cache + " holds documents, and only a table has a snapshot");
    }

    private static CacheComponent caches(CamelContext context) {
        return context.getComponent("cache", CacheComponent.class);
    }
}
