package io.cacheport.engine;

import io.cacheport.documents.Documents;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.store.Size;
import io.cacheport.store.TableClient;
import io.cacheport.store.clear.CacheClears;
import io.cacheport.store.clear.Clears;
import io.cacheport.store.hazelcast.Store;
import org.jspecify.annotations.Nullable;

/** A running cache of documents. */
public final class RunningDocuments extends RunningCache {
    private final Documents documents;

    RunningDocuments(Sheet sheet, Store store) {
        super(sheet, store.clock());
        documents = new Documents(sheet, store, expired -> count(Counter.EVICTIONS, expired));
    }

    public Documents documents() {
        return documents;
    }

    @Override
    TableClient shards() {
        return documents.heads();
    }

    @Override
    public Size size() {
        return documents.size();
    }

    @Override
    CacheClears join(Clears ofServer) {
        return ofServer.ofShared(sheet().name(), documents.heads());
    }

    @Override
    Answer<Long> removeAll(@Nullable RequestId id, boolean forgetsIds) {
        return documents.clear(id, forgetsIds);
    }

    @Override
    long sweep() {
        return documents.sweep();
    }

    @Override
    void close() {
        super.close();
        documents.close();
    }
}
