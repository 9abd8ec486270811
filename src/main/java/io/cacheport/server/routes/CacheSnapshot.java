package io.cacheport.server.routes;

import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.TableCache;
import java.io.IOException;
import java.io.InputStream;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves a table of a lone server to a {@link SnapshotFile}, and reloads it. */
public final class CacheSnapshot {
    private static final Logger LOG = LoggerFactory.getLogger(CacheSnapshot.class);

    private final SnapshotFile file;
    private final String cache;

    /** Takes the file's path, and the name of a table. */
    public CacheSnapshot(String path, String cache) {
        this.file = new SnapshotFile(path);
        this.cache = cache;
    }

    /**
     * Loads the file into the table, unless the table has entries, as a persistent one may. A load that broke off is
     * repeated.
     */
    public synchronized void reload(CamelContext context) throws IOException {
        TableCache table = table(context);
        try (InputStream export = table.export()) {
            if (export.read() >= 0 && !file.isPartlyLoaded()) {
                LOG.info("{} has entries, so its snapshot is not loaded", cache);
                return;
            }
        }
        if (file.isPartlyLoaded()) {
            LOG.warn("The last load of the snapshot of {} broke off, and is made again", cache);
        } else if (table.sheet().isPersistent()) {
            file.beginLoad();
        }
        SnapshotLines lines = new SnapshotLines(table.sheet());
        try (ProducerTemplate template = context.createProducerTemplate()) {
            file.read(batch -> template.sendBody("cache:" + cache + "?onReject=throw", lines.asRestores(batch)));
        }
        file.endLoad();
    }

    /** Replaces the file with the table's export. */
    public synchronized void save(CamelContext context) throws IOException {
        try (InputStream export = table(context).export()) {
            file.replace(export);
        }
    }

    private TableCache table(CamelContext context) {
        CacheComponent caches = context.getComponent("cache", CacheComponent.class);
        if (caches.getHazelcastInstance() != null) {
            throw new IllegalStateException("A snapshot is for a lone server, as those of a cluster would each reload"
                    + " their own; give " + cache + " \"persist\": true, and take the snapshot route out");
        }
        if (caches.cache(cache) instanceof TableCache table) {
            return table;
        }
        throw new IllegalArgumentException(cache + " holds documents, and only a table has a snapshot");
    }
}
