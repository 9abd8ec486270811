package io.cacheport.value;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One step of a {@link NodePath}.
 *
 * @param name a member, an {@code @attribute}, {@code *} for every member, or {@code $name}
 * @param test what an item must have for the path to go through it
 */
public record PathStep(String name, @Nullable Test test) {
    /** Gives the name of the member or element that the path has reached. */
    public static final PathStep OWN_NAME = named("$name");

    /** A test in brackets. Its groups are the member, and the value in single or in double quotes. */
    static final String TEST = "\\[ *+([^\\s\\[\\]='\"/!<>()?*]++)(?<![.@]) *+= *+(?:'([^']*+)'|\"([^\"]*+)\") *+]";

    /** A step's text. A slash in the value of a test does not end it. */
    static final Pattern TEXT = Pattern.compile("([^/\\[]++)" + TEST + "(?=/|$)|[^/]*+");

    private static final String ANY = "*";

    /**
     * Holds for an item whose attribute, member or child has a value.
     *
     * @param text as it was written, since in a table the whole step may be a column's name
     */
    public record Test(String member, String value, String text) {
        /** Whether the member's text is the one asked for. XML may have layout around it. */
        public boolean holdsFor(@Nullable String found) {
            return found != null && (found.equals(value) || found.strip().equals(value));
        }
    }

    /** Returns the step to a member. */
    public static PathStep named(String name) {
        return new PathStep(name, null);
    }

    /** Returns the step to the item whose member has a value, which has no single quote in it. */
    public static PathStep having(String name, String member, String value) {
        return new PathStep(name, new Test(member, value, "[" + member + "='" + value + "']"));
    }

    /** Returns the step that {@link #TEXT} has just matched. */
    static PathStep of(Matcher text) {
        if (text.group(1) == null) {
            return named(unescaped(text.group()));
        }
        return new PathStep(
                unescaped(text.group(1)),
                new Test(
                        unescaped(text.group(2)),
                        text.group(3) != null ? text.group(3) : text.group(4),
                        text.group().substring(text.group(1).length())));
    }

    private static String unescaped(String text) {
        return text.replace("~1", "/").replace("~0", "~");
    }

    /** Whether it goes through every member. */
    public boolean isAny() {
        return name.equals(ANY);
    }

    /** Whether it is just the name of a member. */
    public boolean isName() {
        return test == null && !isAny() && !equals(OWN_NAME);
    }

    /** Whether it goes through a member, if the test holds. An attribute is no child, so {@code *} passes it over. */
    public boolean leadsTo(String member) {
        return isAny() ? !member.startsWith("@") : name.equals(member);
    }

    PathStep withoutPrefixes() {
        return new PathStep(
                localName(name), test == null ? null : new Test(localName(test.member), test.value, test.text));
    }

    private static String localName(String name) {
        int colon = name.indexOf(':');
        return colon < 0 ? name : (name.startsWith("@") ? "@" : "") + name.substring(colon + 1);
    }

    @Override
    public String toString() {
        return name.replace("~", "~0").replace("/", "~1") + (test == null ? "" : test.text);
    }
}
