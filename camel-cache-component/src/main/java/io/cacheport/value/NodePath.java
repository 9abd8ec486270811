package io.cacheport.value;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way to a value in a document of any format: members, elements and {@code @attributes} with {@code /} between.
 *
 * @param fromRoot whether it starts at the body's root, rather than at a record
 * @param up how many steps it first takes outwards
 * @param steps the names that it then follows
 */
public record NodePath(boolean fromRoot, int up, List<String> steps) {
    /** The root itself. */
    public static final NodePath ROOT = new NodePath(true, 0, List.of());

    /**
     * Reads a path.
     *
     * @throws ValueException if the text is not a path, or is spelled in another path language
     */
    public static NodePath parse(String text) {
        return literal(PathSpelling.checked(text, false));
    }

    /**
     * Reads a path whose steps are names, whatever they look like.
     *
     * @throws ValueException if the text is not a path
     */
    public static NodePath literal(String text) {
        boolean fromRoot = text.startsWith("/");
        List<String> steps = new ArrayList<>();
        int up = 0;
        for (String step : text.equals("/")
                ? new String[0]
                : text.substring(fromRoot ? 1 : 0).split("/", -1)) {
            boolean leavesRoot = fromRoot && step.equals("..") && steps.isEmpty();
            if (step.isEmpty() || leavesRoot || steps.size() + up > Json.DEEPEST) {
                throw ValueException.expected(
                        "a path such as /order/lines, ../region or @code, with ~1 for a / in a name", text);
            }
            if (step.equals("..") && steps.isEmpty()) {
                up++;
            } else if (step.equals("..")) {
                steps.remove(steps.size() - 1);
            } else if (!step.equals(".")) {
                steps.add(step.replace("~1", "/").replace("~0", "~"));
            }
        }
        return new NodePath(fromRoot, up, List.copyOf(steps));
    }

    /**
     * Reads the path of a message's records, which starts at the root with or without its {@code /}.
     *
     * @throws ValueException if the text is not a path
     */
    public static NodePath ofRecords(String text) {
        return literalOfRecords(PathSpelling.checked(text, true));
    }

    /** As {@link #ofRecords}, with steps that are names whatever they look like. */
    public static NodePath literalOfRecords(String text) {
        return literal(text.startsWith("/") ? text : "/" + text);
    }

    /** Returns the path of a record's own member. */
    public static NodePath of(String name) {
        return new NodePath(false, 0, List.of(name));
    }

    /** Whether the path is just the name of a record's own member. */
    public boolean isName() {
        return !fromRoot && up == 0 && steps.size() == 1;
    }

    /** Returns the steps from the root, for records that lie at a path; or null if it leads out of the document. */
    public @Nullable List<String> below(NodePath records) {
        int kept = fromRoot ? 0 : records.steps.size() - up;
        return kept < 0
                ? null
                : Stream.concat(records.steps.stream().limit(kept), steps.stream())
                        .toList();
    }

    /** Returns the path as XML reads it, where {@code o:Line} is the element {@code Line} of any namespace. */
    public NodePath withoutPrefixes() {
        return new NodePath(
                fromRoot, up, steps.stream().map(NodePath::localName).toList());
    }

    private static String localName(String step) {
        int colon = step.indexOf(':');
        return colon < 0 ? step : (step.startsWith("@") ? "@" : "") + step.substring(colon + 1);
    }

    /** Returns the path that was meant, if a step spells a member's name in another case or goes on from it with dots. */
    public @Nullable NodePath meantFor(int level, String member) {
        String step = steps.get(level);
        int start = step.startsWith(".") ? 1 : 0;
        int end = start + member.length();
        if (!step.regionMatches(true, start, member, 0, member.length())
                || (end < step.length() && step.charAt(end) != '.')) {
            return null;
        }
        List<String> meant = new ArrayList<>(steps);
        meant.set(level, member);
        meant.addAll(
                level + 1, Stream.of(step.substring(end).split("\\.")).skip(1).toList());
        return new NodePath(fromRoot, up, meant);
    }

    @Override
    public String toString() {
        Stream<String> names =
                steps.stream().map(step -> step.replace("~", "~0").replace("/", "~1"));
        String text =
                Stream.concat(Collections.nCopies(up, "..").stream(), names).collect(Collectors.joining("/"));
        return fromRoot ? "/" + text : text.isEmpty() ? "." : text;
    }
}
