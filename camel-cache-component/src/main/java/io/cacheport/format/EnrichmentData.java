package io.cacheport.format;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import io.cacheport.value.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the {@code enrich} port found, record by record. */
public final class EnrichmentData {
    private final int first;
    private final int fields;
    private final List<Field> dataFields;
    private final List<Row> rows;
    private int row;
    private int index = -1;

    /** Takes a row for each record that had a full key, by ascending index. */
    public EnrichmentData(Sheet sheet, FormatOptions options, List<Row> rows) {
        this.fields = sheet.fields().size();
        this.dataFields = options.fieldsOf(sheet);
        this.first = dataFields.stream().mapToInt(Field::position).min().orElse(0);
        this.rows = rows;
    }

    /** Returns the fields that are set on a record, if its entry has them. */
    public List<Field> fields() {
        return dataFields;
    }

    /** Returns the entry that was found for the next record. For a miss, it is empty. */
    public Entry nextEntry() {
        index++;
        Row answer = row < rows.size() && rows.get(row).index() == index ? rows.get(row++) : null;
        return answer != null && answer.action() == Action.FOUND ? answer.entry() : Entry.EMPTY;
    }

    /** Returns the stored data to set on the next record, in the sheet's order. For a miss, there is none. */
    public Map<Field, String> next() {
        Map<Field, String> data = new LinkedHashMap<>();
        @Nullable String[] texts = nextEntry().texts(first, fields);
        for (Field field : dataFields) {
            String text = texts[field.position()];
            if (text != null) {
                data.put(field, text);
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
}
