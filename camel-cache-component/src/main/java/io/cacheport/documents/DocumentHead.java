package io.cacheport.documents;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.table.Entry;
import org.jspecify.annotations.Nullable;

/**
 * What the table of a document cache holds for one document.
 *
 * @param key the document's key
 * @param chunkSet names its chunks, and no other document's, not even an earlier one under this key
 * @param chunks how many chunks it has
 * @param size its bytes
 * @param heapToRead the heap that putting it together takes
 */
public record DocumentHead(
        String key,
        long chunkSet,
        int chunks,
        int size,
        long heapToRead,
        Form form,
        boolean readFromApi,
        @Nullable String contentType) {
    /** The version of the stored format of a head and its chunks. Before you change either, read {@code StoredForm}. */
    private static final String VERSION = "1";

    /** Returns the sheet of the table that holds a cache's heads. The key's name tells it from a stored table of the user's. */
    static Sheet sheetFor(Sheet documents) {
        return Sheet.withStorageOf(documents)
                .key("documentKey", FieldType.STRING)
                .data("version", FieldType.INT)
                .data("chunkSet", FieldType.LONG)
                .data("chunks", FieldType.INT)
                .data("size", FieldType.INT)
                .data("heapToRead", FieldType.LONG)
                .data("form", FieldType.INT)
                .data("readFromApi", FieldType.BOOLEAN)
                .data("contentType", FieldType.STRING)
                .build();
    }

    static DocumentHead of(Entry entry) {
        if (!VERSION.equals(entry.text(1))) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    "A document was saved by another release of Cacheport; run one release on all servers");
        }
        return new DocumentHead(
                text(entry, 0),
                Long.parseLong(text(entry, 2)),
                Integer.parseInt(text(entry, 3)),
                Integer.parseInt(text(entry, 4)),
                Long.parseLong(text(entry, 5)),
                Form.tagged(Integer.parseInt(text(entry, 6))),
                Boolean.parseBoolean(text(entry, 7)),
                entry.text(8));
    }

    private static String text(Entry entry, int field) {
        return requireNonNull(entry.text(field));
    }

    Entry toEntry() {
        return Entry.of(
                key,
                VERSION,
                Long.toString(chunkSet),
                Integer.toString(chunks),
                Integer.toString(size),
                Long.toString(heapToRead),
                Integer.toString(form.tag),
                Boolean.toString(readFromApi),
                contentType);
    }
}
