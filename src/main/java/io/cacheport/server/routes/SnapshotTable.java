package io.cacheport.server.routes;

import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.TableCache;
import io.cacheport.store.Size;
import java.io.IOException;
import java.io.InputStream;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;

/** The table that a snapshot is taken of. */
record SnapshotTable(CamelContext context, String name) {
    Size size() {
        return table().size();
    }

    boolean isEmpty() throws IOException {
        try (InputStream export = table().export()) {
            return export.read() < 0;
        }
    }

    void clear() throws IOException {
        try (ProducerTemplate template = context.createProducerTemplate()) {
            template.sendBody("cache:" + name + ":clear", "");
        }
    }

    void load(SnapshotFile file) throws IOException {
        try (ProducerTemplate template = context.createProducerTemplate();
                SnapshotFile.Batches batches = file.open()) {
            SnapshotLines lines = new SnapshotLines(table().sheet());
            batches.forEachRemaining(
                    batch -> template.sendBody("cache:" + name + "?onReject=throw", lines.asRestores(batch)));
        }
    }

    void save(SnapshotFile file, long time, Runnable check) throws IOException {
        try (InputStream export = table().export()) {
            file.write(export, time, check);
        }
    }

    private TableCache table() {
        if (context.getComponent("cache", CacheComponent.class).cache(name) instanceof TableCache table) {
            return table;
        }
        throw new IllegalArgumentException(name + " holds documents, and only a table has a snapshot");
    }
}
