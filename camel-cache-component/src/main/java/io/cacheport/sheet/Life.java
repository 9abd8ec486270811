package io.cacheport.sheet;

import io.cacheport.value.ValueException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table's {@code expire} says of an entry's life, beside the times after its last write and access.
 *
 * @param afterAdd how long it lasts after it was added, whatever is written to it later
 * @param field the data field that gives its life in seconds, or its end as a timestamp
 */
public record Life(@Nullable Duration afterAdd, @Nullable Field field) {
    private static final String AFTER_ADD = "/expire/afterAdd";
    private static final String FIELD = "/expire/field";

    /** Returns what a sheet says. */
    public static Life of(Sheet sheet) {
        String afterAdd = sheet.json().at(AFTER_ADD).textValue();
        String field = sheet.json().at(FIELD).textValue();
        return new Life(afterAdd == null ? null : Duration.parse(afterAdd), field == null ? null : sheet.field(field));
    }

    static void check(SheetText sheet, List<Field> fields) {
        if (sheet.json().path("kind").asText().equals("documents")) {
            for (String pointer : List.of(AFTER_ADD, FIELD)) {
                if (!sheet.json().at(pointer).isMissingNode()) {
                    sheet.fault(pointer, "is for tables; give documents an \"afterWrite\"");
                }
            }
            return;
        }
        sheet.span(AFTER_ADD);
        sheet.read(
                FIELD,
                name -> fields.stream()
                        .filter(field -> field.isNamed(name) && !field.isKey())
                        .filter(field -> field.type().isNumber() || field.type() == FieldType.TIMESTAMP)
                        .findAny()
                        .orElseThrow(() -> ValueException.expected(
                                "the name of a data field that holds a number of seconds or a timestamp", name)));
    }
}
