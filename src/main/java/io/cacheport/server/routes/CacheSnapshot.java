package io.cacheport.server.routes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.TableCache;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves a table of a lone server to a {@link SnapshotFile}, and reloads it. */
public final class CacheSnapshot {
    private static final Logger LOG = LoggerFactory.getLogger(CacheSnapshot.class);
    private static final ObjectReader ROWS = new ObjectMapper(Json.FACTORY.copy()).readerFor(JsonNode.class);

    /** Two keys that were apart at the save are one if the sheet, or a later release, compares them otherwise. */
    private static final class DuplicateKey extends IllegalStateException {
        private static final long serialVersionUID = 1;

        DuplicateKey(Sheet sheet, JsonNode entry) {
            super("The snapshot of " + sheet.name() + " has two lines with one key, " + keyOf(sheet, entry)
                    + "; make one line of them");
        }

        private static String keyOf(Sheet sheet, JsonNode entry) {
            return sheet.fields().stream()
                    .filter(Field::isKey)
                    .map(field -> field.name() + "=" + entry.path(field.name()))
                    .collect(Collectors.joining(", "));
        }
    }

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
        // Whether every entry that a line can meet comes from an earlier line.
        boolean hasOnlyLines = !file.isPartlyLoaded() && table.sheet().loader() == null;
        if (file.isPartlyLoaded()) {
            LOG.warn("The last load of the snapshot of {} broke off, and is made again", cache);
        } else if (table.sheet().isPersistent()) {
            file.beginLoad();
        }
        SnapshotLines lines = new SnapshotLines(table.sheet());
        try (ProducerTemplate template = context.createProducerTemplate()) {
            String input = "cache:" + cache + "?onReject=throw";
            try {
                file.read(batch -> {
                    String reply = template.requestBody(input, lines.asRestores(batch), String.class);
                    if (hasOnlyLines) {
                        refuseUpdates(table.sheet(), requireNonNull(reply));
                    }
                });
            } catch (DuplicateKey e) {
                // The table is left as it was found, so that the next start checks every line again.
                template.sendBody("cache:" + cache + ":clear", "");
                file.endLoad();
                throw e;
            }
        }
        file.endLoad();
    }

    private static void refuseUpdates(Sheet sheet, String reply) {
        try (MappingIterator<JsonNode> rows = ROWS.readValues(reply)) {
            while (rows.hasNextValue()) {
                JsonNode row = rows.nextValue();
                if (row.path("action").asText().equals("updated")) {
                    throw new DuplicateKey(sheet, row.path("entry"));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
