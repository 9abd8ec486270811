package io.cacheport.format.common;

import io.cacheport.value.NodePath;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A file's records as text, read with no sheet.
 *
 * @param columns the values under each name, one for each record; null where it has none
 * @param paths the paths of the columns that are not a record's own members, by their names
 * @param spare the columns of values that lie deeper in a record, for a key that the others can't give
 * @param structured the names whose values are JSON lists or objects
 * @param textual the names that have a value which the format itself says is text
 * @param leftOut the names of members that are not a single value, and so have no column
 * @param records where the records are, if not at the top
 * @param comment what a table's comment lines start with, if it has any
 * @param firstRow whether the names come from the file
 * @param mayHaveDecimalCommas whether it is a table with no commas between cells
 */
public record Sample(
        Map<String, List<@Nullable String>> columns,
        Map<String, NodePath> paths,
        Set<String> spare,
        Set<String> structured,
        Set<String> textual,
        Set<String> leftOut,
        @Nullable NodePath records,
        @Nullable String comment,
        FirstRow firstRow,
        boolean mayHaveDecimalCommas) {
    /** Returns how many records there are. */
    public int size() {
        return columns.values().stream().findAny().map(List::size).orElse(0);
    }
}
