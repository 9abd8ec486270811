package io.cacheport.format.common;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.Rejection;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.NodePath;
import io.cacheport.value.PathStep;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds a document's records, and the values that their fields take from outside them.
 *
 * <p>Only those outside values are held in memory, and a bit for each item that a step of the records' path tests. Either may
 * come after the records that depend on it, so a pass of its own gathers it first. A message with no such paths needs none.
 */
public final class RecordWalker {
    /** Reads the document once, from its start. */
    public interface Passes<E extends Exception> {
        /** Opens a reader, and has it used. */
        void read(Pass<E> pass) throws IOException;
    }

    /** One use of a reader. */
    public interface Pass<E extends Exception> {
        /** Takes the reader through the document. */
        void through(NodeReader<E> reader) throws E;
    }

    private final RequestBuilder request;
    private final NodePath records;
    private final List<PathStep> steps;

    /** The paths from each level on the way to the records, and last those from a record. */
    private final PathTree[] paths;

    /** For each level above the records that has paths, what they found in each object of that level. */
    private final Map<Integer, List<List<PathTree.Found>>> gathered = new HashMap<>();

    /** For each level whose step has a test, which of the objects that the step has met pass it. */
    private final @Nullable BitSet[] passing;

    /** How many objects of each level have been met, and how many of those have been entered. */
    private final int[] met;

    private final int[] entered;

    /** The name of the member that was last entered at each level. The root has none. */
    private final @Nullable String[] names;

    private final RecordSearch search;
    private @Nullable PlainRecords plainRecords;

    /** Takes the path of a message's records, or null if they are at its top. */
    public RecordWalker(RequestBuilder request, @Nullable NodePath records) {
        this(request, records, request.names().paths());
    }

    private RecordWalker(RequestBuilder request, @Nullable NodePath records, Map<Field, NodePath> fields) {
        this.request = request;
        this.records = records == null ? NodePath.ROOT : records;
        this.steps = this.records.steps();
        this.search = new RecordSearch(this.records);
        int levels = steps.size() + 1;
        this.met = new int[levels];
        this.entered = new int[levels];
        this.names = new String[levels];
        this.passing = new BitSet[levels];
        this.paths = new PathTree[levels];
        Arrays.fill(paths, PathTree.EMPTY);
        if (!fields.isEmpty()) {
            plan(fields);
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

    private void plan(Map<Field, NodePath> fields) {
        Map<Integer, List<PathTree.Route>> routes = new HashMap<>();
        fields.forEach((field, path) -> {
            List<PathStep> fromRoot = path.below(records);
            if (fromRoot != null) {
                int level = path.levelOfFork(records);
                routes.computeIfAbsent(level, unused -> new ArrayList<>())
                        .add(PathTree.Route.to(
                                fromRoot.subList(level, fromRoot.size()),
                                new FieldNames.Match(field, FieldNames.Fit.FROM)));
            }
        });
        routes.forEach((level, from) -> {
            paths[level] = new PathTree(from, level == steps.size() ? request.names() : null);
            if (level < steps.size()) {
                gathered.put(level, new ArrayList<>());
            }
        });
    }

    /** Returns the paths that start in a record. */
    public PathTree ownPaths() {
        return paths[steps.size()];
    }

    /** Reads the document for what lies outside its records, and for the tests on the way to them, if there are any. */
    public <E extends Exception> void gather(Passes<E> document) throws IOException {
        for (int next = 0; next <= steps.size(); next++) {
            int level = next;
            PathStep.Test test = level == 0 ? null : steps.get(level - 1).test();
            if (test != null) {
                PathTree member =
                        new PathTree(List.of(PathTree.Route.to(List.of(PathStep.named(test.member())), null)), null);
                BitSet passes = new BitSet();
                document.read(reader -> walk(
                        reader,
                        level,
                        false,
                        null,
                        () -> collect(reader, member, found -> {
                            if (test.holdsFor(found.text())) {
                                passes.set(entered[level] - 1);
                            }
                        })));
                passing[level] = passes;
            }
            List<List<PathTree.Found>> objects = gathered.get(level);
            if (objects != null) {
                document.read(reader -> walk(reader, level, false, null, () -> {
                    List<PathTree.Found> found = new ArrayList<>(0);
                    objects.add(found);
                    giveName(level, found::add);
                    collect(reader, paths[level], found::add);
                }));
            }
        }
    }

    private static <E extends Exception> void collect(
            NodeReader<E> reader, PathTree from, Consumer<PathTree.Found> sink) throws E {
        reader.forEachMember(name -> {
            PathTree wanted = from.child(name);
            if (wanted == null) {
                reader.skip();
            } else {
                reader.collect(name, wanted, sink);
            }
        });
    }

    private void giveName(int level, Consumer<PathTree.Found> sink) {
        String name = names[level];
        if (name != null) {
            paths[level].giveName(name, sink);
        }
    }

    /**
     * Reads the document's entries, after {@link #gather}.
     *
     * @param record gives the request what a record holds
     * @throws Rejection if the path leads nowhere, and the request {@link RequestBuilder#needsRecords}
     */
    public <E extends Exception> void read(NodeReader<E> reader, NodeReader.Visitor<E> record) throws E {
        // A plain value has no member that could pass a test.
        NodeReader.PlainVisitor plain =
                passing[steps.size()] == null ? this::readPlain : (text, isText, isInList) -> true;
        Consumer<PathTree.Found> sink = found -> found.giveTo(request);
        walk(reader, steps.size(), request.needsRecords(), plain, () -> {
            record.visit();
            endEntry(sink);
        });
        search.check(request);
    }

    private boolean readPlain(@Nullable String text, boolean isText, boolean isInList) {
        if (plainRecords == null) {
            plainRecords = PlainRecords.of(request);
        }
        if (!plainRecords.takes(text == null, isInList, entered[steps.size()] > 0)) {
            return false;
        }
        Field field = plainRecords.fieldFor(isInList);
        if (field == null) {
            request.passOver(NodePath.SELF.toString());
        } else {
            new PathTree.Found(
                            new PathTree.Leaf(new FieldNames.Match(field, FieldNames.Fit.FROM), List.of()),
                            text != null && isText && field.type() == FieldType.JSON ? Json.quote(text) : text,
                            null)
                    .giveTo(request);
        }
        endEntry(found -> found.giveTo(request));
        return true;
    }

    private void endEntry(Consumer<PathTree.Found> sink) {
        giveName(steps.size(), sink);
        if (!gathered.isEmpty()) {
            gathered.forEach((level, objects) -> objects.get(entered[level] - 1).forEach(sink));
        }
        request.endEntry();
    }

    /** Visits the records of a document that this walker has read. */
    public <E extends Exception> void revisit(NodeReader<E> reader, NodeReader.Visitor<E> record) throws E {
        walk(reader, steps.size(), false, null, record);
    }

    /** Visits the objects that the first steps of the records' path lead to. */
    private <E extends Exception> void walk(
            NodeReader<E> reader,
            int depth,
            boolean strict,
            NodeReader.@Nullable PlainVisitor plain,
            NodeReader.Visitor<E> visitor)
            throws E {
        Arrays.fill(met, 0);
        Arrays.fill(entered, 0);
        new Walk<>(reader, depth, strict, plain, visitor).from(0);
    }

    private final class Walk<E extends Exception> {
        private final NodeReader<E> reader;
        private final int depth;
        private final boolean strict;
        private final NodeReader.@Nullable PlainVisitor plain;
        private final NodeReader.Visitor<E> visitor;

        Walk(
                NodeReader<E> reader,
                int depth,
                boolean strict,
                NodeReader.@Nullable PlainVisitor plain,
                NodeReader.Visitor<E> visitor) {
            this.reader = reader;
            this.depth = depth;
            this.strict = strict;
            this.plain = plain;
            this.visitor = visitor;
        }

        void from(int level) throws E {
            boolean isLast = level == depth;
            reader.forEachObject(level == 0 || (isLast && strict), () -> enter(level), isLast ? plain : null);
        }

        private void enter(int level) throws E {
            BitSet passes = passing[level];
            if (passes != null && !passes.get(met[level]++)) {
                reader.skip();
                return;
            }
            entered[level]++;
            if (level == depth) {
                visitor.visit();
                return;
            }
            reader.forEachMember(name -> {
                if (steps.get(level).leadsTo(name)) {
                    search.found(level);
                    names[level + 1] = name;
                    from(level + 1);
                } else {
                    if (!name.startsWith("@")) {
                        search.missed(level);
                        search.passed(level, name);
                    }
                    reader.skip();
                }
            });
        }
    }
}
