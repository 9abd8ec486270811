package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Life;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Spans;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The data field of {@code expire.field}, which says when each entry ends. */
record LifeField(Field field) {
    private static final long LONGEST_MILLIS = Spans.LONGEST.toMillis();

    static @Nullable LifeField of(Sheet sheet) {
        Field field = Life.of(sheet).field();
        return field == null ? null : new LifeField(field);
    }

    /** Returns the end of an entry that was written at a time, or {@link ExpiryHeap#NONE} if it has no value here. */
    long end(Entry entry, long written) {
        String value = entry.text(field.position());
        if (value == null) {
            return ExpiryHeap.NONE;
        }
        long end = field.type() == FieldType.TIMESTAMP
                ? Instant.parse(value).toEpochMilli()
                : written
                        + Math.round(Math.min(Math.max(Double.parseDouble(value) * 1000, 0), (double) LONGEST_MILLIS));
        // The start of 1970 is a time too.
        return end == ExpiryHeap.NONE ? end - 1 : end;
    }
}
