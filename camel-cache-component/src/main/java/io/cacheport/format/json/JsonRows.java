package io.cacheport.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.cacheport.format.common.TextCollector;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Page;
import io.cacheport.table.ReplacePreview;
import io.cacheport.table.Replaced;
import io.cacheport.table.Row;
import io.cacheport.table.Stamp;
import io.cacheport.value.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Writes rows, faults and entries as JSON in UTF-8. Streams are left open. */
public final class JsonRows {
    /**
     * A longer reply is decoded in pieces. Decoding it whole takes five times its size once a single letter is outside
     * Latin-1: the bytes, a guess of two bytes for each, and a copy of that cut to length.
     */
    private static final int LARGE_BYTES = 256 << 10;

    private static final int DRAIN_BYTES = 32 << 10;
    private static final byte[] INDEX = "{\"index\":".getBytes(UTF_8);
    private static final byte[] BEFORE = ",\"before\":{".getBytes(UTF_8);
    private static final byte[] SEQUENCE = ",\"sequence\":".getBytes(UTF_8);
    private static final byte[] SHARD = ",\"shard\":".getBytes(UTF_8);
    private static final byte[] LOADED = ",\"loaded\":true".getBytes(UTF_8);
    private static final byte[] TIME = ",\"time\":".getBytes(UTF_8);
    private static final byte[] USER = ",\"user\":".getBytes(UTF_8);
    private static final byte[][] ACTIONS = Arrays.stream(Action.values())
            .map(action -> (",\"action\":\"" + action + "\",\"entry\":{").getBytes(UTF_8))
            .toArray(byte[][]::new);

    private JsonRows() {}

    /** Returns a reply. It is never refused for its size, which the table has judged already. */
    public static CharSequence text(Sheet sheet, List<Row> rows) throws IOException {
        JsonBuffer json = new JsonBuffer(sheet, capacity(sheet, rows)).add('[');
        TextCollector pieces = null;
        int cutAt = LARGE_BYTES;
        for (Row row : rows) {
            // Before a row and not after it, so that the last comma is still there for the bracket to replace.
            if (json.length() > cutAt) {
                pieces = pieces != null ? pieces : TextCollector.unlimited();
                json.drainTo(pieces);
                cutAt = DRAIN_BYTES;
            }
            add(row, json);
        }
        json.close(']');
        if (pieces == null) {
            return json.toString();
        }
        json.drainTo(pieces);
        return pieces.text();
    }

    /**
     * Returns a buffer size that fits a small reply, or any one piece of a large one. Escapes may still make the buffer
     * grow.
     */
    private static int capacity(Sheet sheet, List<Row> rows) {
        int markup = 52;
        for (Field field : sheet.fields()) {
            markup += field.jsonMember().length + 2;
        }
        long all = 2;
        long largest = 0;
        for (Row row : rows) {
            long bytes =
                    row.entry().size() + Math.min(markup, 52 + 4L * row.entry().size());
            all += bytes;
            largest = Math.max(largest, bytes);
        }
        return (int) Math.min(Math.min(all, LARGE_BYTES + largest), Limits.HEAP_BYTES);
    }

    /** Streams a reply. */
    public static void write(Sheet sheet, List<Row> rows, OutputStream out) throws IOException {
        JsonBuffer json = new JsonBuffer(sheet, 256).add('[');
        for (Row row : rows) {
            if (json.length() > DRAIN_BYTES) {
                json.drainTo(out);
            }
            add(row, json);
        }
        json.close(']').drainTo(out);
    }

    private static void add(Row row, JsonBuffer json) throws IOException {
        begin(row.index(), row.action(), row.entry(), json);
        if (!row.ignored().isEmpty()) {
            addNames("ignored", row.ignored(), json.add(','));
        }
        json.add('}').add(',');
    }

    @SuppressWarnings("EnumOrdinal") // an EnumMap, without its checks
    private static void begin(int index, Action action, Entry entry, JsonBuffer json) throws IOException {
        json.add(INDEX)
                .addNumber(index)
                .add(ACTIONS[action.ordinal()])
                .addValues(entry)
                .close('}');
    }

    /** Streams rows of a feed. Each names its shard, if the table has several. */
    public static void writeChanges(Sheet sheet, int shard, List<ChangeRow> rows, OutputStream out) throws IOException {
        JsonBuffer json = new JsonBuffer(sheet, 256).add('[');
        for (int index = 0; index < rows.size(); index++) {
            ChangeRow row = rows.get(index);
            begin(index, row.action(), row.entry(), json);
            if (row.before() != null) {
                json.add(BEFORE).addValues(row.before()).close('}');
            }
            json.add(SEQUENCE).addNumber(row.sequence());
            if (sheet.shards() > 1) {
                json.add(SHARD).addNumber(shard);
            }
            if (row.loaded()) {
                json.add(LOADED);
            }
            Stamp stamp = row.stamp();
            if (stamp.time() != 0) {
                json.add(TIME).addText(Instant.ofEpochMilli(stamp.time()).toString());
            }
            if (stamp.user() != null) {
                json.add(USER).addText(stamp.user());
            }
            json.add('}').add(',');
        }
        json.close(']').drainTo(out);
    }

    /** Returns the counts that {@code replace} would answer, with {@code examples} of its changes. */
    public static String preview(Sheet sheet, ReplacePreview preview) throws IOException {
        Replaced counts = preview.counts();
        JsonBuffer json = new JsonBuffer(sheet, 256).add('{');
        json.addText("added").add(':').addNumber(counts.added()).add(',');
        json.addText("updated").add(':').addNumber(counts.updated()).add(',');
        json.addText("unchanged").add(':').addNumber(counts.unchanged()).add(',');
        json.addText("deleted").add(':').addNumber(counts.deleted()).add(',');
        json.addText("checksum")
                .add(':')
                .addText(Long.toHexString(preview.checksum()))
                .add(',');
        json.addText("examples").add(':').add('[');
        for (int index = 0; index < preview.examples().size(); index++) {
            Change change = preview.examples().get(index);
            Entry before = change.before();
            begin(index, change.kind().action(), change.entry(), json);
            if (before != null) {
                json.add(BEFORE).addValues(before).close('}');
            }
            json.add('}').add(',');
        }
        return json.close(']').add('}').toString();
    }

    /** Returns a rejection. */
    public static String faults(List<Fault> faults) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        writeFaults(faults, out);
        return out.toString(UTF_8);
    }

    /** Writes a rejection. */
    public static void writeFaults(List<Fault> faults, OutputStream out) throws IOException {
        try (JsonGenerator json = Json.FACTORY.createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
            json.writeStartArray();
            for (Fault fault : faults) {
                json.writeStartObject();
                if (fault.index() != null) {
                    json.writeNumberField("index", fault.index());
                }
                json.writeStringField("action", Action.REJECTED.toString());
                json.writeStringField("code", fault.code().toString());
                if (fault.field() != null) {
                    json.writeStringField("field", fault.field());
                }
                json.writeStringField("reason", fault.reason());
                if (!fault.missed().isEmpty()) {
                    json.writeObjectFieldStart("missed");
                    for (Map.Entry<String, String> value : fault.missed().entrySet()) {
                        json.writeStringField(value.getKey(), value.getValue());
                    }
                    json.writeEndObject();
                }
                json.writeEndObject();
            }
            json.writeEndArray();
        }
    }

    /** Writes entries as JSON Lines that the {@code input} port stores as they are. */
    public static void writeLines(Sheet sheet, Page page, OutputStream out) throws IOException {
        // A line that restores an entry names every computed field. If there are none, it must name some data field, or
        // it would be a lookup.
        boolean computes = !sheet.formulas().isEmpty();
        List<Field> telling = sheet.dataFields().stream()
                .filter(field -> !computes || field.compute() != null)
                .toList();
        JsonBuffer json = new JsonBuffer(sheet, 256);
        for (int place = 0; place < page.entries().size(); place++) {
            Entry entry = page.entries().get(place);
            json.add('{').addValues(entry);
            if (!page.lives().isEmpty() && page.lives().get(place) > 0) {
                json.addText("$ttl")
                        .add(':')
                        .addText(Duration.ofMillis(page.lives().get(place)).toString())
                        .add(',');
            }
            Predicate<Field> isEmpty = field -> !entry.has(field.position());
            if (computes ? telling.stream().anyMatch(isEmpty) : telling.stream().allMatch(isEmpty)) {
                addNames(
                        "$unset",
                        telling.stream().filter(isEmpty).map(Field::name).toList(),
                        json);
            }
            json.close('}').add('\n').drainTo(out);
        }
    }

    private static void addNames(String member, List<String> names, JsonBuffer json) {
        json.addText(member).add(':').add('[');
        names.forEach(name -> json.addText(name).add(','));
        json.close(']');
    }
}
