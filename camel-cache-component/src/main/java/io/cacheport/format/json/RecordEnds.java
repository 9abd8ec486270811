package io.cacheport.format.json;

import io.cacheport.format.common.EnrichedFields;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.Sheet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The end offsets of the records in a message to enrich, found in the first pass. They save parsing the message again,
 * unless a record has a member that the data would replace.
 */
final class RecordEnds {

    private final EnrichedFields fields;
    private final @Nullable String into;

    private final LongStream.Builder ends = LongStream.builder();
    private boolean anyInTheWay;

    RecordEnds(Sheet sheet, FormatOptions options) {
        this.fields = options.fieldsOf(sheet);
        this.into = options.into();
    }

    /** Notes the name of a member that a record has, or may have. */
    void member(String name) {
        anyInTheWay |= into != null ? into.equals(name) : fields.named(name) != null;
    }

    /** Notes the offset of a record's closing brace. */
    void end(long offset) {
        ends.add(offset);
    }

    /** Returns the offsets, or null if the message must be parsed again. Call this only once. */
    long @Nullable [] offsets() {
        return anyInTheWay ? null : ends.build().toArray();
    }
}
