package io.cacheport.camel;

import io.cacheport.engine.OpenCache;
import io.cacheport.engine.RunningDocuments;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A running cache of documents. */
public final class DocumentCache extends Cache {
    /**
     * A document, without its content.
     *
     * @param key its key
     * @param bytes its size as it is stored
     * @param contentType the type that it was saved with, if any
     */
    public record Listed(String key, int bytes, @Nullable String contentType) {}

    DocumentCache(OpenCache cache, PortRoutes portRoutes) {
        super(cache, portRoutes);
    }

    /**
     * Returns up to {@code limit} of the documents that were saved with {@code readFromApi}, in key order. The list
     * starts after the key {@code after}, or at the first key if that is null.
     */
    public List<Listed> readableFromApi(@Nullable String after, int limit) {
        return running().documents().readableFromApi(after, limit).stream()
                .map(head -> new Listed(head.key(), head.size(), head.contentType()))
                .toList();
    }

    @Override
    RunningDocuments running() {
        return (RunningDocuments) super.running();
    }
}
