package io.cacheport.engine;

import io.cacheport.documents.Documents;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.store.CacheTable;
import io.cacheport.store.Size;
import io.cacheport.store.TableClient;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A running cache of documents. */
public final class RunningDocuments extends RunningCache {
    private final Documents documents;

    RunningDocuments(OpenCache cache, Sheet sheet, Documents documents) {
        super(cache, sheet);
        this.documents = documents;
    }

    @Override
    RunningCache under(TableClient client, Sheet given) {
        Sheet inForce = documents.sheetInForce(given);
        return inForce.equals(sheet()) ? this : new RunningDocuments(cache(), inForce, documents);
    }

    @Override
    List<String> change(CacheTable heads, Sheet next, boolean isDryRun) {
        return documents.change(next, isDryRun);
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
    Answer<Long> removeAll(@Nullable RequestId id, boolean forgetsIds) {
        return documents.clear(id, forgetsIds);
    }

    @Override
    long sweep() {
        return documents.sweep();
    }
}
