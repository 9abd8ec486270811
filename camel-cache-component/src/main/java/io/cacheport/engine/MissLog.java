package io.cacheport.engine;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the first few misses of each period by key, and only counts the rest. */
final class MissLog {
    private static final Logger LOG = LoggerFactory.getLogger("io.cacheport.misses");
    private static final int LINES = 10;
    private static final long PERIOD_MILLIS = TimeUnit.SECONDS.toMillis(10);

    private final Sheet sheet;
    private final AtomicLong period = new AtomicLong();
    private final AtomicLong misses = new AtomicLong();

    MissLog(Sheet sheet) {
        this.sheet = sheet;
    }

    void missed(Entry key, long now) {
        if (!LOG.isInfoEnabled()) {
            return;
        }
        long began = period.get();
        if (Math.abs(now - began) >= PERIOD_MILLIS && period.compareAndSet(began, now)) {
            long unlogged = misses.getAndSet(0) - LINES;
            if (unlogged > 0) {
                LOG.info("Cache {} had {} more misses that were not logged", sheet.name(), unlogged);
            }
        }
        if (misses.incrementAndGet() <= LINES) {
            LOG.info("Cache {} missed {}", sheet.name(), new Key(sheet).describe(key));
        }
    }
}
