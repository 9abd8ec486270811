package io.cacheport.camel;

import io.cacheport.documents.Documents;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Clearing;
import io.cacheport.store.RequestId;
import io.cacheport.store.Size;
import io.cacheport.store.Store;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running cache of documents. */
final class DocumentCache extends Cache {
    private static final Logger LOG = LoggerFactory.getLogger(DocumentCache.class);

    private final Documents documents;
    private final Clearing clearing;
    private final Future<?> sweeper;

    DocumentCache(
            Sheet sheet,
            Outlets outlets,
            Store store,
            String serverId,
            ScheduledExecutorService timer,
            ScheduledExecutorService sweeps) {
        super(sheet, outlets);
        documents = new Documents(sheet, store, expired -> count(Counter.EVICTIONS, expired));
        clearing = new Clearing(store, sheet.name(), serverId, () -> {}, timer);
        sweeper = sweeps.scheduleWithFixedDelay(this::sweep, 1, 1, TimeUnit.SECONDS);
    }

    private void sweep() {
        try {
            documents.sweep();
        } catch (RuntimeException e) {
            LOG.debug("Cache {} can't be swept now, and will be again", sheet().name(), e);
        }
    }

    Documents documents() {
        return documents;
    }

    @Override
    public Size size() {
        return documents.size();
    }

    @Override
    long removeAll(@Nullable RequestId id) {
        return documents.clear(id);
    }

    @Override
    Clearing clearing() {
        return clearing;
    }

    @Override
    void close() {
        sweeper.cancel(true);
        clearing.close();
    }
}
