package io.cacheport.format;

import com.fasterxml.jackson.core.JsonGenerator;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Json;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Row;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Writes rows, faults and entries as JSON in UTF-8. Streams are left open. */
public final class JsonRows {
    private JsonRows() {}

    /** Writes a reply. */
    public static void write(Sheet sheet, List<Row> rows, OutputStream out) throws IOException {
        try (JsonGenerator json = generator(out)) {
            json.writeStartArray();
            for (Row row : rows) {
                json.writeStartObject();
                json.writeNumberField("index", row.index());
                json.writeStringField("action", row.action().toString());
                json.writeObjectFieldStart("entry");
                writeValues(sheet, row.entry(), json);
                json.writeEndObject();
                writeNames("ignored", row.ignored(), json);
                json.writeEndObject();
            }
            json.writeEndArray();
        }
    }

    /** Writes a rejection. */
    public static void writeFaults(List<Fault> faults, OutputStream out) throws IOException {
        try (JsonGenerator json = generator(out)) {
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
                json.writeEndObject();
            }
            json.writeEndArray();
        }
    }

    /** Writes entries as JSON Lines that the {@code input} port stores as they are. */
    public static void writeLines(Sheet sheet, List<Entry> entries, OutputStream out) throws IOException {
        // A line with none of these would be read as a lookup, or have its totals computed again.
        List<Field> telling = sheet.formulas().isEmpty()
                ? sheet.dataFields()
                : sheet.fields().stream()
                        .filter(field -> field.compute() != null)
                        .toList();
        try (JsonGenerator json = generator(out).setRootValueSeparator(null)) {
            for (Entry entry : entries) {
                json.writeStartObject();
                writeValues(sheet, entry, json);
                if (telling.stream().noneMatch(field -> entry.has(field.position()))) {
                    writeNames("$unset", telling.stream().map(Field::name).toList(), json);
                }
                json.writeEndObject();
                json.writeRaw('\n');
            }
        }
    }

    private static JsonGenerator generator(OutputStream out) throws IOException {
        return Json.FACTORY.createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
    }

    private static void writeValues(Sheet sheet, Entry entry, JsonGenerator json) throws IOException {
        List<Field> fields = sheet.fields();
        entry.forEach(fields.size(), (position, utf8, offset, length) -> {
            Field field = fields.get(position);
            json.writeFieldName(field.name());
            if (field.type().isText()) {
                json.writeUTF8String(utf8, offset, length);
            } else {
                json.writeRawValue(new String(utf8, offset, length, StandardCharsets.UTF_8));
            }
        });
    }

    private static void writeNames(String member, List<String> names, JsonGenerator json) throws IOException {
        if (!names.isEmpty()) {
            json.writeFieldName(member);
            json.writeArray(names.toArray(String[]::new), 0, names.size());
        }
    }
}
