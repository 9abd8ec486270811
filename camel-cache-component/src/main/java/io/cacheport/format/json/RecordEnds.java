package io.cacheport.format.json;

import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The end offsets of the records in a message to enrich, found in the first pass. They save parsing the message again,
 * unless a record has a member that the data would replace.
 */
final class RecordEnds {

    private final Sheet sheet;
    private final List<Field> fields;
    private final @Nullable String into;

    private final LongStream.Builder ends = LongStream.builder();
    private boolean anyInTheWay;

    RecordEnds(Sheet sheet, FormatOptions options) {
        this.sheet = sheet;
        this.fields = options.fieldsOf(sheet);
        this.into = options.into();
    }

    /** Notes the name of a member that a record has, or may have. */
    void member(String name) {
        Field field = sheet.field(name);
        anyInTheWay |= into != null ? into.equals(name) : field != null && fields.contains(field);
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
