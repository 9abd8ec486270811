package io.cacheport.format.objects;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonValue;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.value.Json;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row that knows its values as {@link SqlColumns} reads them. */
public interface SqlValues {
    /** The text of a JSON column, which is JSON to a {@code json} field and text to any other. */
    record JsonText(String text) {
        /** Parses the text only when it is read, so that a fault in it rejects the message as any other fault does. */
        @JsonValue
        public Object parsed() {
            return Json.toJava(text);
        }
    }

    /** Returns the values by their columns' names, in a map that the caller may change. */
    Map<String, @Nullable Object> exactValues();

    /** Returns the row as an entry for some fields, and for a sheet's {@code input.zone}. */
    default Map<String, @Nullable Object> entryFor(FieldNames names, @Nullable ZoneId zone) {
        Map<String, @Nullable Object> entry = exactValues();
        entry.replaceAll((name, value) -> {
            FieldNames.Match match = value instanceof String || value instanceof Number ? null : names.match(name);
            return fit(value, match == null ? FieldType.JSON : match.field().type(), zone);
        });
        return entry;
    }

    private static @Nullable Object fit(@Nullable Object value, FieldType type, @Nullable ZoneId zone) {
        if (value instanceof JsonText json) {
            return type == FieldType.JSON ? json : json.text();
        }
        if (value instanceof List<?> items) {
            return items.stream().map(item -> fit(item, type, zone)).toList();
        }
        if (value instanceof OffsetDateTime time) {
            return type == FieldType.DATE
                    ? JdkSerializers.dayStartingAt(time.toInstant(), requireNonNullElse(zone, time.getOffset()))
                    : time.toInstant();
        }
        if (value instanceof LocalDateTime local) {
            // With no zone named, the writer may have meant UTC or the JVM's zone. Where those differ, the field
            // refuses the value.
            boolean isUtc = type == FieldType.TIMESTAMP
                    && zone == null
                    && ZoneId.systemDefault().normalized().equals(ZoneOffset.UTC);
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local) + (isUtc ? "Z" : "");
        }
        return value;
    }
}
