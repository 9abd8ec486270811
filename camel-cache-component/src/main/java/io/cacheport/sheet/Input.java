package io.cacheport.sheet;

import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a sheet says of the files and messages that it takes.
 *
 * @param ignoresOtherFields whether every port passes over the names that the sheet lacks
 * @param nulls the texts that stand for null
 * @param zone the zone of a timestamp that has none
 * @param comment the prefix of the lines of a table that are skipped
 * @param columns the column names of a table that has no header
 */
public record Input(
        boolean ignoresOtherFields,
        Set<String> nulls,
        @Nullable ZoneId zone,
        @Nullable String comment,
        List<String> columns) {
    /** Whether a field's text is one of the {@code nulls}. JSON has a null of its own. */
    public boolean standsForNull(Field field, String text) {
        return !nulls.isEmpty() && field.type() != FieldType.JSON && nulls.contains(text.strip());
    }
}
