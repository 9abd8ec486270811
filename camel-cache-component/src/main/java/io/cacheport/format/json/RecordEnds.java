package io.cacheport.format.json;

import io.cacheport.format.common.FormatOptions;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Where the records of a message to enrich end, as its first reading finds. Unless one has a member that the data would
 * take the place of, that saves parsing the message again.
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

    /** Takes the name of a member that a record has, or may have. */
    void member(String name) {
        Field field = sheet.field(name);
        anyInTheWay |= into != null ? into.equals(name) : field != null && fields.contains(field);
    }

    /** Takes the offset of a record's closing brace. */
    void end(long offset) {
        ends.add(offset);
    }

    /** Returns the offsets, once; or null if they are not enough. */
    long @Nullable [] offsets() {
        return anyInTheWay ? null : ends.build().toArray();
    }
}
