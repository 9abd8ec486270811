package io.cacheport.format;

import static java.util.Objects.requireNonNullElse;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.value.Json;
import io.cacheport.value.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** What the {@code enrich} port found, record by record. */
public final class EnrichmentData {
    private final int fields;
    private final List<Field> dataFields;
    private final List<Row> rows;
    private int row;
    private int index = -1;

    /** Takes a row for each record that had a full key, by ascending index. */
    public EnrichmentData(Sheet sheet, FormatOptions options, List<Row> rows) {
        this.fields = sheet.fields().size();
        this.dataFields = requireNonNullElse(options.fields(), sheet.dataFields());
        this.rows = rows;
    }

    /** Returns the fields that are set on a record, if its entry has them. */
    public List<Field> fields() {
        return dataFields;
    }

    /** Returns the stored data to set on the next record, in the sheet's order. For a miss, there is none. */
    public Map<Field, String> next() {
        index++;
        Map<Field, String> data = new LinkedHashMap<>();
        Row answer = row < rows.size() && rows.get(row).index() == index ? rows.get(row++) : null;
        if (answer != null && answer.action() == Action.FOUND) {
            @Nullable String[] texts = answer.entry().texts(fields);
            for (Field field : dataFields) {
                String text = texts[field.position()];
                if (text != null) {
                    data.put(field, text);
                }
            }
        }
        return data;
    }

    /** Returns the place in the message of the record that {@link #next} was last called for. */
    public int index() {
        return index;
    }

    /** Returns the rejection of a record whose member of the name {@code into} holds something that the data would displace. */
    public static Rejection noPlaceIn(Sheet sheet, String into) {
        return new Rejection(
                Fault.Code.INVALID_VALUE,
                sheet.name() + ": a record's " + Words.quote(into)
                        + " holds a list or a plain value, which the data would replace; give the option into another name");
    }

    /** Returns data as members of a JSON object, or as one member of this name that holds them. */
    public static String asMembers(Map<Field, String> data, @Nullable String into) {
        StringJoiner members =
                into == null ? new StringJoiner(",") : new StringJoiner(",", Json.quote(into) + ":{", "}");
        data.forEach((field, stored) ->
                members.add(Json.quote(field.name()) + ":" + field.type().toJson(stored)));
        return members.toString();
    }
}
