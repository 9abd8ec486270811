package io.cacheport.value;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way to a value in a document of any format: members, elements and {@code @attributes} with {@code /} between.
 *
 * @param fromRoot whether it starts at the body's root, rather than at a record
 * @param up how many steps it first takes outwards
 * @param steps the steps that it then follows
 */
public record NodePath(boolean fromRoot, int up, List<PathStep> steps) {
    /** The root itself. */
    public static final NodePath ROOT = new NodePath(true, 0, List.of());

    /** A record itself. */
    public static final NodePath SELF = new NodePath(false, 0, List.of());

    /** A record's own name. */
    public static final NodePath OWN_NAME = new NodePath(false, 0, List.of(PathStep.OWN_NAME));

    private static final Pattern COMMA_OR_TEST = Pattern.compile(",|" + PathStep.TEST);

    /**
     * Reads a path.
     *
     * @throws ValueException if the text is not a path, or is spelled in another path language
     */
    public static NodePath parse(String text) {
        return literal(PathSpelling.checked(text, false));
    }

    /**
     * Reads a path, and takes a step in any other spelling for a name.
     *
     * @throws ValueException if the text is not a path
     */
    public static NodePath literal(String text) {
        boolean fromRoot = text.startsWith("/");
        List<PathStep> steps = new ArrayList<>();
        int up = 0;
        Matcher next = PathStep.TEXT.matcher(text);
        for (int at = fromRoot ? 1 : 0;
                at <= text.length() && !text.equals("/") && next.find(at);
                at = next.end() + 1) {
            String step = next.group();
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
                steps.add(PathStep.of(next));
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

    /** As {@link #ofRecords}, taking a step in any other spelling for a name. */
    public static NodePath literalOfRecords(String text) {
        return literal(text.startsWith("/") ? text : "/" + text);
    }

    /** Splits a list of paths, or of what holds them, at each comma that is not in the value of a test. */
    public static List<String> splitAtCommas(String text) {
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (Matcher found = COMMA_OR_TEST.matcher(text); found.find(); ) {
            if (found.group().equals(",")) {
                parts.add(text.substring(start, found.start()));
                start = found.end();
            }
        }
        parts.add(text.substring(start));
        return parts;
    }

    /** Returns the path of a record's own member. */
    public static NodePath of(String name) {
        return new NodePath(false, 0, List.of(PathStep.named(name)));
    }

    /** Returns the path through some members from the root. */
    public static NodePath ofRoot(List<String> names) {
        return new NodePath(true, 0, names.stream().map(PathStep::named).toList());
    }

    /** Whether the path is just the name of a record's own member. */
    public boolean isName() {
        return !fromRoot && up == 0 && steps.size() == 1 && steps.get(0).isName();
    }

    /** Returns the steps from the root, for records that lie at a path; or null if it leads out of the document. */
    public @Nullable List<PathStep> below(NodePath records) {
        int kept = fromRoot ? 0 : records.steps.size() - up;
        return kept < 0
                ? null
                : Stream.concat(records.steps.stream().limit(kept), steps.stream())
                        .toList();
    }

    /** Returns how many of the steps {@link #below} are those of the records' own path. */
    public int levelOfFork(NodePath records) {
        int level = fromRoot ? 0 : records.steps.size() - up;
        for (PathStep step : steps) {
            // A relative path that goes back in through * or a test means all those items, and not just the record.
            if (level == records.steps.size()
                    || !step.equals(records.steps.get(level))
                    || !(fromRoot || step.isName())) {
                break;
            }
            level++;
        }
        return level;
    }

    /** Returns the path as XML reads it, where {@code o:Line} is the element {@code Line} of any namespace. */
    public NodePath withoutPrefixes() {
        return new NodePath(
                fromRoot, up, steps.stream().map(PathStep::withoutPrefixes).toList());
    }

    /** Returns the path that was meant, if a step spells a member's name in another case or goes on from it with dots. */
    public @Nullable NodePath meantFor(int level, String member) {
        String step = steps.get(level).name();
        int start = step.startsWith(".") ? 1 : 0;
        int end = start + member.length();
        if (!step.regionMatches(true, start, member, 0, member.length())
                || (end < step.length() && step.charAt(end) != '.')) {
            return null;
        }
        List<PathStep> meant = new ArrayList<>(steps.subList(0, level));
        meant.add(PathStep.named(member));
        Stream.of(step.substring(end).split("\\.")).skip(1).forEach(name -> meant.add(PathStep.named(name)));
        meant.add(new PathStep(
                meant.remove(meant.size() - 1).name(), steps.get(level).test()));
        meant.addAll(steps.subList(level + 1, steps.size()));
        return new NodePath(fromRoot, up, meant);
    }

    @Override
    public String toString() {
        Stream<String> names = steps.stream().map(PathStep::toString);
        String text =
                Stream.concat(Collections.nCopies(up, "..").stream(), names).collect(Collectors.joining("/"));
        return fromRoot ? "/" + text : text.isEmpty() ? "." : text;
    }
}
