package io.cacheport.value;

import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Recognises the paths of JSONPath, XPath, jq and Simple. Read as a {@link NodePath}, they would be names that no
 * message has, and so find nothing.
 *
 * <p>A field's path may be a column's name, such as {@code Cust.No} or {@code Area[1]}. Only a message can show that it
 * is not one.
 */
public final class PathSpelling {
    private static final Pattern NEVER_A_NAME = Pattern.compile(
            "^\\$[.\\[{]|//|(^|/)\\.{3}/|(^|/)(@\\*|\\*\\*|text\\(\\))(/|$)|(^|/)\\$name/|\\[(\\*]|[@?'\"]|[\\w:]++ *+[!=]?= *+['\"])");
    private static final Pattern INDEX = Pattern.compile("\\[(-?\\d*+|\\w++ *+[!<>=][^\\[\\]]*+)]");

    /** A test as we spell it: one, at the end of a step that has a name. */
    private static final Pattern OUR_TEST = Pattern.compile("(?<=[^/\\]])" + PathStep.TEST + "(?=/|$)");

    /** A test as JSONPath spells it, or with no quotes. */
    private static final Pattern OTHER_TEST = Pattern.compile(
            "\\[(?:\\?\\(?@\\.)?(@?[\\w:-]++) *+==? *+(?:'([^'\\[\\]]*+)'|\"([^'\"\\[\\]]*+)\"|([\\w-]++))\\)?]");

    private static final Pattern QUOTED_NAME = Pattern.compile("\\[['\"]([^\\[\\]'\"]*+)['\"]]");
    private static final Pattern BRACKETS = Pattern.compile("\\[[^\\[\\]]*+]");

    private PathSpelling() {}

    /**
     * Returns the text of a path, unless it is spelled in another path language.
     *
     * @throws ValueException if it is; the message shows the right spelling
     */
    static String checked(String text, boolean isOfRecords) {
        String bare = OUR_TEST.matcher(text).replaceAll("");
        if (isOfRecords && (bare.equals("$name") || bare.endsWith("/$name"))) {
            throw ValueException.invalid("is " + Words.quote(text)
                    + ", but $name is a record's name; end the path in *, and give a field \"from\": \"$name\"");
        }
        boolean isOther = NEVER_A_NAME.matcher(bare).find()
                || (isOfRecords && bare.equals("$"))
                || ((isOfRecords || bare.contains("/")) && INDEX.matcher(bare).find());
        if (isOther) {
            throw ValueException.invalid("is " + Words.quote(text) + ", which is not how a path is spelled here; "
                    + mend(text, isOfRecords));
        }
        return text;
    }

    /** Says how to write a path that is in another spelling. */
    public static String mend(String text, boolean isOfRecords) {
        // Tests are set aside, as their values may have dots and slashes.
        Queue<String> tests = new ArrayDeque<>();
        String steps = OTHER_TEST.matcher(text.replace("\0", "")).replaceAll(test -> {
            String value = Stream.of(test.group(2), test.group(3), test.group(4))
                    .filter(Objects::nonNull)
                    .collect(Collectors.joining());
            tests.add("[" + test.group(1) + "='" + value + "']");
            return "\0";
        });
        steps = QUOTED_NAME.matcher(steps).replaceAll(".$1").replaceFirst("^\\$\\{(body)?(.*)}$", "\\$$2");
        steps = BRACKETS.matcher(steps).replaceAll("");
        if (!steps.contains("/")) {
            steps = steps.replaceFirst("^\\$?(\\.(?!\\.))?", "").replace('.', '/');
        }
        steps = steps.replaceAll("/text\\(\\)$", "")
                .replace("//", "/.../")
                .replace("**", "...")
                .replace("@*", "@...")
                .replace("$name/", "")
                .replaceAll("\0+", "\0");
        steps = Pattern.compile("\0").matcher(steps).replaceAll(mark -> Matcher.quoteReplacement(tests.remove()));
        return "write " + Words.quote(isOfRecords && !steps.startsWith("/") ? "/" + steps : steps)
                + (steps.contains("...") ? ", with names in the place of ..." : "")
                + ": a path names every step, with / between, and goes through all the items of a list, or those"
                + " that pass one test such as [name='site']";
    }
}
