package io.cacheport.format.common;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldNames;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.request.Control;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.Json;
import io.cacheport.value.PathStep;
import io.cacheport.value.ValueException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some paths from one place in a document, merged where they go through the same member, so that one pass follows them all.
 *
 * <p>The member that a step's test looks at may come after the values that depend on it. So a test is followed as one more
 * path, and what is found in an {@link Item} is held back until the item ends.
 */
public final class PathTree {
    /** No paths. */
    public static final PathTree EMPTY = new PathTree(List.of(), List.of(), null);

    /**
     * The end of a path.
     *
     * @param match the field that it gives, or null if it is the member that a test looks at
     * @param guards the tests of the items on the way to it
     */
    public record Leaf(FieldNames.@Nullable Match match, List<Guard> guards) {
        /** Whether it gives a field of this type. */
        public boolean is(FieldType type) {
            return match != null && match.field().type() == type;
        }
    }

    /** The test of one step of one path. Two that are spelled alike are still two. */
    static final class Guard {
        private final PathStep.Test test;
        private final Leaf member = new Leaf(null, List.of(this));

        private Guard(PathStep.Test test) {
            this.test = test;
        }
    }

    /**
     * What a path has led to.
     *
     * @param text the value, or null for none
     * @param shape what stands there in place of one value, such as "a list"
     */
    public record Found(
            Leaf leaf, @Nullable String text, @Nullable String shape) {
        /**
         * Gives the value to the entry under way. A list or object that only starts a path is not a value of the field
         * with the same name.
         */
        public void giveTo(RequestBuilder request) {
            FieldNames.Match match = requireNonNull(leaf.match);
            Field field = shape != null && !match.fit().isFrom() ? null : request.field(match.field(), match.fit());
            if (field != null && shape != null) {
                request.invalid(field, notOneValue(field, shape));
            } else if (field != null && text != null) {
                request.value(field, text);
            } else if (field != null) {
                request.none(field);
            }
        }
    }

    /** What is left of a path. */
    record Route(List<PathStep> steps, Leaf leaf) {
        static Route to(List<PathStep> steps, FieldNames.@Nullable Match match) {
            return new Route(steps, new Leaf(match, List.of()));
        }
    }

    private final List<Leaf> leaves = new ArrayList<>();
    private final List<Leaf> nameLeaves = new ArrayList<>();

    /** The tests of the items here. */
    private final List<Guard> guards;

    private final List<Route> onward = new ArrayList<>();
    private final Set<String> named = new HashSet<>();
    private final @Nullable FieldNames namesakes;
    private boolean takesAny;

    /** Made when first met, as a {@code *} joins every other path, and there may be very many such joins. */
    private final Map<String, PathTree> children = new HashMap<>();

    /**
     * Merges paths.
     *
     * @param namesakes for the paths of a record: a member that starts one also fills the field of its name, as any other does
     */
    PathTree(List<Route> routes, @Nullable FieldNames namesakes) {
        this(routes, List.of(), namesakes);
    }

    private PathTree(List<Route> routes, List<Guard> guards, @Nullable FieldNames namesakes) {
        this.guards = guards;
        this.namesakes = namesakes;
        for (Route route : routes) {
            PathStep next = route.steps.isEmpty() ? null : route.steps.get(0);
            if (next == null || next.equals(PathStep.OWN_NAME)) {
                (next == null ? leaves : nameLeaves).add(route.leaf);
            } else {
                onward.add(route);
                named.add(next.name());
                takesAny |= next.isAny();
            }
        }
    }

    /** Returns the fault of a field that is given a list, an object or elements. */
    public static ValueException notOneValue(Field field, String shape) {
        return ValueException.invalid("must be one " + field.type() + " value, but " + shape);
    }

    /** Returns the paths that go on through a member, if any do. */
    public @Nullable PathTree child(String name) {
        if (named.contains(name)) {
            return children.computeIfAbsent(name, this::through);
        }
        if (!takesAny || name.startsWith("@") || (namesakes != null && Control.named(name) != null)) {
            return null;
        }
        return children.computeIfAbsent(namesakes != null && namesakes.match(name) != null ? name : "*", this::through);
    }

    private PathTree through(String name) {
        List<Route> routes = new ArrayList<>();
        List<Guard> tests = new ArrayList<>();
        for (Route route : onward) {
            PathStep step = route.steps.get(0);
            if (!step.leadsTo(name)) {
                continue;
            }
            Leaf leaf = route.leaf;
            if (step.test() != null) {
                Guard guard = new Guard(step.test());
                tests.add(guard);
                routes.add(new Route(List.of(PathStep.named(guard.test.member())), guard.member));
                leaf = new Leaf(
                        leaf.match,
                        Stream.concat(leaf.guards.stream(), Stream.of(guard)).toList());
            }
            routes.add(new Route(route.steps.subList(1, route.steps.size()), leaf));
        }
        FieldNames.Match namesake = namesakes == null ? null : namesakes.match(name);
        Route own = Route.to(List.of(), namesake);
        if (namesake != null && !routes.contains(own)) {
            routes.add(own);
        }
        return new PathTree(routes, tests, null);
    }

    /** Whether any path goes on from here. */
    public boolean hasChildren() {
        return !onward.isEmpty();
    }

    /** Returns the ends of the paths that end here. */
    public List<Leaf> leaves() {
        return leaves;
    }

    /** Whether a field of this type ends here. */
    public boolean hasLeaf(FieldType type) {
        for (Leaf leaf : leaves) {
            if (leaf.is(type)) {
                return true;
            }
        }
        return false;
    }

    /** Whether a path that ends here takes only the items that pass a test. */
    public boolean picksItemsFor(Leaf leaf) {
        return !leaf.guards.isEmpty() && guards.contains(leaf.guards.get(leaf.guards.size() - 1));
    }

    /** Gives the name of the member or element here to the paths that end in {@code $name}. */
    void giveName(String name, Consumer<Found> sink) {
        for (Leaf leaf : nameLeaves) {
            sink.accept(new Found(leaf, leaf.is(FieldType.JSON) ? Json.quote(name) : name, null));
        }
    }

    /** Starts an element here, or a value that is not a list. */
    public Item item(String name, Consumer<Found> sink) {
        Item item = new Item(sink);
        giveName(name, item);
        return item;
    }

    /** Takes what is found in one item, and passes on what its tests let through. */
    public final class Item implements Consumer<Found> {
        private final Consumer<Found> sink;
        private final List<Found> held = guards.isEmpty() ? List.of() : new ArrayList<>();

        private Item(Consumer<Found> sink) {
            this.sink = sink;
        }

        @Override
        public void accept(Found found) {
            if (guards.isEmpty()) {
                sink.accept(found);
            } else {
                held.add(found);
            }
        }

        /** Ends the item. */
        public void end() {
            if (held.isEmpty()) {
                return;
            }
            List<Guard> failed = new ArrayList<>(guards);
            boolean isTested = false;
            for (Found found : held) {
                if (isTest(found.leaf)) {
                    isTested = true;
                    Guard guard = found.leaf.guards.get(0);
                    if (guard.test.holdsFor(found.text)) {
                        failed.remove(guard);
                    }
                }
            }
            for (Found found : held) {
                // An item that a test tells from its siblings is not the value of the field that has their name.
                boolean isNamesake =
                        found.leaf.match != null && !found.leaf.match.fit().isFrom();
                if (!isTest(found.leaf)
                        && !(isTested && isNamesake)
                        && Collections.disjoint(found.leaf.guards, failed)) {
                    sink.accept(found);
                }
            }
        }

        private boolean isTest(Leaf leaf) {
            return leaf.match == null && !leaf.guards.isEmpty() && guards.contains(leaf.guards.get(0));
        }
    }
}
