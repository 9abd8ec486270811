package io.cacheport.camel.kafka;

import io.cacheport.engine.RunningCache;
import io.cacheport.store.StoreException;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The caches that the records of one consumer have written to. */
final class WrittenCaches {
    private static final Logger LOG = LoggerFactory.getLogger(WrittenCaches.class);

    private final String topic;
    private final Set<RunningCache> caches = new CopyOnWriteArraySet<>();
    private boolean hasFailed;

    WrittenCaches(String topic) {
        this.topic = topic;
    }

    boolean areSynced() {
        return caches.stream().allMatch(RunningCache::isSynced);
    }

    void add(RunningCache cache) {
        caches.add(cache);
    }

    /** Returns whether their databases now have every write that was answered. For the polling thread. */
    boolean sync() {
        try {
            caches.forEach(RunningCache::sync);
            hasFailed = false;
        } catch (StoreException e) {
            if (!hasFailed) {
                LOG.warn("Offsets of {} are not committed until their writes are stored: {}", topic, e.getMessage());
            }
            hasFailed = true;
        }
        return !hasFailed;
    }
}
