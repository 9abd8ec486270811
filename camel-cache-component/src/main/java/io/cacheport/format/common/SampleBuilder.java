package io.cacheport.format.common;

import io.cacheport.table.Limits;
import io.cacheport.value.NodePath;
import io.cacheport.value.ValueException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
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

    private static final int MOST_SPARE = 24;

    private final Map<String, List<@Nullable String>> columns = new LinkedHashMap<>();
    private final Set<String> structured = new HashSet<>();
    private final Set<String> textual = new HashSet<>();
    private final Set<String> leftOut = new TreeSet<>();
    private final Map<String, NodePath> paths = new HashMap<>();
    private final Set<String> spare = new HashSet<>();
    private final Set<String> repeated = new HashSet<>();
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

    /** Gives the record under way the value of a path, and returns the name of its column. */
    public String add(NodePath path, @Nullable String value) {
        String name = path.toString();
        paths.put(name, path);
        add(name, value);
        return name;
    }

    /** As {@link #add(NodePath, String)}, for a value that is needed only if it is part of the key. */
    public String addSpare(NodePath path, @Nullable String value) {
        String name = path.toString();
        // A key is in every record, so the first shows all that could be one.
        if (spare.contains(name) || (count == 0 && spare.size() < MOST_SPARE && !columns.containsKey(name))) {
            if (!spare.add(name) && columns.getOrDefault(name, List.of()).size() > count) {
                repeated.add(name);
            }
            add(path, value);
        }
        return name;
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
            throw tooLarge();
        }
    }

    /** Returns the fault of a sample that the heap can't hold. */
    public static ValueException tooLarge() {
        return ValueException.tooLarge("has too many records or names for this heap; give a smaller sample");
    }

    /** Returns the sample. */
    public Sample build(
            @Nullable NodePath records, @Nullable String comment, FirstRow firstRow, boolean mayHaveDecimalCommas) {
        columns.keySet().removeAll(repeated);
        return new Sample(
                columns, paths, spare, structured, textual, leftOut, records, comment, firstRow, mayHaveDecimalCommas);
    }
}
