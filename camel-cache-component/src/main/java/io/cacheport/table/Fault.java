package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.value.Words;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One reason why a message is rejected.
 *
 * @param index the place of the faulty entry in the message, or null for a fault of the whole message
 * @param code the kind of fault
 * @param field the faulty field, if there is one
 * @param reason the place, the value and the mend, for a person
 * @param missed for {@link Code#NOT_FOUND}, the values that were looked up, as text by field name; else empty
 */
public record Fault(
        @Nullable Integer index, Code code, @Nullable String field, String reason, Map<String, String> missed) {

    /** Makes a fault that is no miss. */
    public Fault(@Nullable Integer index, Code code, @Nullable String field, String reason) {
        this(index, code, field, reason, Map.of());
    }

    /** Returns the fault of a lookup that has found no entry with some values. */
    public static Fault ofMiss(Sheet sheet, int index, Entry asked) {
        Map<String, String> missed = new LinkedHashMap<>();
        for (Field field : sheet.fields()) {
            missed.compute(field.name(), (name, none) -> asked.text(field.position()));
        }
        String reason = of(
                        sheet,
                        index,
                        Code.NOT_FOUND,
                        null,
                        "there is no entry for " + Key.ofAll(sheet).describe(asked))
                .reason;
        return new Fault(index, Code.NOT_FOUND, null, reason, Collections.unmodifiableMap(missed));
    }

    /** Returns the fault of one entry of a message to a cache. */
    public static Fault of(Sheet sheet, int index, Code code, @Nullable String field, String reason) {
        return of(sheet, index, 0, code, field, reason);
    }

    /** The same, but names the line that the entry starts on, unless that is 0. */
    public static Fault of(Sheet sheet, int index, int line, Code code, @Nullable String field, String reason) {
        return new Fault(index, code, field, sheet.name() + ", " + place(index, line) + ": " + reason);
    }

    static String place(int index, int line) {
        return line > 0 ? "line " + line : "entry " + index;
    }

    /** The kinds of fault. A code's {@code toString} is the word in a reply. */
    public enum Code {
        /** An entry lacks the key fields that its port needs. */
        MISSING_KEY,
        /** An entry has a field that the sheet lacks. */
        UNKNOWN_FIELD,
        /** A value does not fit its field. */
        INVALID_VALUE,
        /** The body can't be read in its format. */
        MALFORMED,
        /** The message or its reply is past a limit. */
        TOO_LARGE,
        /** The write would take more heap than caches may have. */
        CACHE_FULL,
        /** A computed field has no result that fits it. */
        COMPUTE_FAILED,
        /** There is no document to save, no entry to replace a table with, or no version in a write. */
        MISSING_DATA,
        /** The request id has been used before, and the earlier reply can't be given for this message. */
        ID_REUSED,
        /** A table to replace another has one key twice, with different data. */
        DUPLICATE_KEY,
        /** A key was not found, and the sender asked to be told so. */
        NOT_FOUND,
        /** A condition does not hold, or a unique value is taken. */
        CONFLICT,
        /** A write would break one of the sheet's checks. */
        CHECK_FAILED;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }
}
