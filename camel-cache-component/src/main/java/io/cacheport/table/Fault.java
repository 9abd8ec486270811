package io.cacheport.table;

import io.cacheport.value.Words;
import org.jspecify.annotations.Nullable;

/**
 * One reason why a message is rejected.
 *
 * @param index the place of the faulty entry in the message, or null for a fault of the whole message
 * @param code the kind of fault
 * @param field the faulty field, if there is one
 * @param reason the place, the value and the mend, for a person
 */
public record Fault(
        @Nullable Integer index, Code code, @Nullable String field, String reason) {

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
        /** There is no document to save. */
        MISSING_DATA,
        /** The request id has been used before, and that reply can't be given for this message. */
        ID_REUSED;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }
}
