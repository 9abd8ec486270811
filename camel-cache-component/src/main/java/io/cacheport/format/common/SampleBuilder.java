package io.cacheport.format.common;

import io.cacheport.table.Limits;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Gathers the records of a {@link Sample}, whose names may differ. */
public final class SampleBuilder {
    /** Each record has a place in every column, and inferring copies those a few times. */
    private static final long MOST_VALUES = Math.min(20_000_000, Limits.HEAP_BYTES / 24);

    private final Map<String, List<@Nullable String>> columns = new LinkedHashMap<>();
    private final Set<String> structured = new HashSet<>();
    private final Set<String> textual = new HashSet<>();
    private final Set<String> leftOut = new TreeSet<>();
    private int count;

    /** Gives the record under way a value. If it has one under that name already, the first counts. */
    public void add(String name, @Nullable String value) {
        List<@Nullable String> column =
                columns.computeIfAbsent(name, unused -> new ArrayList<>(Collections.nCopies(count, null)));
        checkSize();
        if (column.size() == count) {
            column.add(value == null || value.isEmpty() ? null : value);
        }
    }

    /** Notes that a name has a value that is a list or an object. */
    public void markStructured(String name) {
        structured.add(name);
    }

    /** Notes that a name has a value that is text, whatever it looks like. */
    public void markTextual(String name) {
        textual.add(name);
    }

    /** Notes that the records have a member that is not a single value. */
    public void leaveOut(String name) {
        leftOut.add(name);
    }

    /**
     * Ends the record under way.
     *
     * @throws ValueException if the sample has grown too large
     */
    public void endRecord() {
        count++;
        checkSize();
        columns.values().stream().filter(column -> column.size() < count).forEach(column -> column.add(null));
    }

    private void checkSize() {
        if ((long) count * columns.size() > MOST_VALUES || columns.size() > 16_384) {
            throw ValueException.tooLarge("has too many records or names for this heap; give a smaller sample");
        }
    }

    /** Returns the sample. */
    public Sample build(
            @Nullable NodePath records, @Nullable String comment, FirstRow firstRow, boolean mayHaveDecimalCommas) {
        return new Sample(columns, structured, textual, leftOut, records, comment, firstRow, mayHaveDecimalCommas);
    }
}
