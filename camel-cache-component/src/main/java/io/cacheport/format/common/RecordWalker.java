package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.NodePath;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds a document's records, and the values that their fields take from outside them.
 *
 * <p>Only those outside values are held in memory. They may come after the records, so a first pass gathers them. A
 * message with no such paths needs no first pass.
 */
public final class RecordWalker {
    private final RequestBuilder request;
    private final NodePath records;
    private final List<String> steps;

    /** The paths from each level on the way to the records, and last those from a record. */
    private final PathTree[] paths;

    /** For each level that has paths, what they found in each object of that level. */
    private final Map<Integer, List<List<PathTree.Found>>> gathered = new HashMap<>();

    /** How many objects of each level have been entered. */
    private final int[] entered;

    private final RecordSearch search;

    /** Takes the path of a message's records, or null if they are at its top. */
    public RecordWalker(RequestBuilder request, @Nullable NodePath records) {
        this(request, records, request.names().paths());
    }

    private RecordWalker(RequestBuilder request, @Nullable NodePath records, Map<Field, NodePath> fields) {
        this.request = request;
        this.records = records == null ? NodePath.ROOT : records;
        this.steps = this.records.steps();
        this.search = new RecordSearch(this.records);
        this.entered = new int[steps.size()];
        this.paths = new PathTree[steps.size() + 1];
        Arrays.fill(paths, PathTree.EMPTY);
        if (!fields.isEmpty()) {
            fields.forEach(this::plan);
            ownPaths().addNamesakes(request.names());
        }
    }

    /** Returns a walker of XML, in which the prefix of each step is passed over. */
    public static RecordWalker ofXml(RequestBuilder request, NodePath records) {
        Map<Field, NodePath> fields = new LinkedHashMap<>(request.names().otherNames());
        fields.values().removeIf(name -> name.equals(name.withoutPrefixes()));
        fields.putAll(request.names().paths());
        fields.replaceAll((field, path) -> path.withoutPrefixes());
        return new RecordWalker(request, records.withoutPrefixes(), fields);
    }

    private void plan(Field field, NodePath path) {
        List<String> fromRoot = path.below(records);
        if (fromRoot == null) {
            return;
        }
        int level = 0;
        while (level < Math.min(steps.size(), fromRoot.size())
                && steps.get(level).equals(fromRoot.get(level))) {
            level++;
        }
        paths[level] = paths[level].equals(PathTree.EMPTY) ? new PathTree() : paths[level];
        paths[level].add(fromRoot.subList(level, fromRoot.size()), new FieldNames.Match(field, FieldNames.Fit.FROM));
        if (level < steps.size()) {
            gathered.put(level, new ArrayList<>());
        }
    }

    /** Returns the paths that start in a record. */
    public PathTree ownPaths() {
        return paths[steps.size()];
    }

    /** Whether any path leads out of the records, so that {@link #gather} must come first. */
    public boolean looksOutside() {
        return !gathered.isEmpty();
    }

    /** Reads the document for the values outside its records. */
    public <E extends Exception> void gather(NodeReader<E> reader) throws E {
        walk(reader, 0, true, false, reader::skip);
    }

    /**
     * Reads the document's entries.
     *
     * @param record gives the request what a record holds
     * @throws Rejection if the path leads nowhere, and the request {@link RequestBuilder#needsRecords}
     */
    public <E extends Exception> void read(NodeReader<E> reader, NodeReader.Visitor<E> record) throws E {
        Arrays.fill(entered, 0);
        boolean strict = request.needsRecords();
        walk(reader, 0, false, strict, () -> {
            record.visit();
            if (looksOutside()) {
                gathered.forEach(
                        (level, objects) -> objects.get(entered[level] - 1).forEach(found -> found.giveTo(request)));
            }
            request.endEntry();
        });
        search.check(request);
    }

    /** Visits the records of a document that has been read. */
    public <E extends Exception> void revisit(NodeReader<E> reader, NodeReader.Visitor<E> record) throws E {
        walk(reader, 0, false, false, record);
    }

    private <E extends Exception> void walk(
            NodeReader<E> reader, int level, boolean gathers, boolean strict, NodeReader.Visitor<E> record) throws E {
        if (level == steps.size()) {
            reader.forEachObject(strict || level == 0, record);
            return;
        }
        reader.forEachObject(level == 0, () -> {
            entered[level]++;
            List<List<PathTree.Found>> objects = gathers ? gathered.get(level) : null;
            List<PathTree.Found> found = new ArrayList<>(0);
            if (objects != null) {
                objects.add(found);
            }
            reader.forEachMember(name -> {
                PathTree wanted = objects == null ? null : paths[level].child(name);
                if (name.equals(steps.get(level))) {
                    search.found(level);
                    walk(reader, level + 1, gathers, strict, record);
                } else if (wanted != null) {
                    reader.collect(wanted, found::add);
                } else {
                    if (!name.startsWith("@")) {
                        search.missed(level);
                        search.passed(level, name);
                    }
                    reader.skip();
                }
            });
        });
    }
}
