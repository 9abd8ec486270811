package io.cacheport.value;

import java.util.regex.Pattern;

/**
 * Recognises the paths of JSONPath, XPath, jq and Simple. Read as a {@link NodePath}, they would be names that no
 * message has, and so find nothing.
 *
 * <p>A field's path may be a column's name, such as {@code Cust.No} or {@code Area[1]}. Only a message can show that it
 * is not one.
 */
public final class PathSpelling {
    private static final Pattern NEVER_A_NAME = Pattern.compile(
            "^\\$[.\\[{]|//|(^|/)\\.{3}/|(^|/)(\\*|text\\(\\))(/|$)|\\[(\\*]|[@?'\"]|[\\w:]++ *+= *+['\"])");
    private static final Pattern INDEX = Pattern.compile("\\[-?\\d*+]");
    private static final Pattern QUOTED_NAME = Pattern.compile("\\[['\"]([^\\[\\]'\"]*+)['\"]]");
    private static final Pattern BRACKETS = Pattern.compile("\\[[^\\[\\]]*+]");

    private PathSpelling() {}

    /**
     * Returns the text of a path, unless it is spelled in another path language.
     *
     * @throws ValueException if it is; the message shows the right spelling
     */
    static String checked(String text, boolean isOfRecords) {
        boolean isOther = NEVER_A_NAME.matcher(text).find()
                || (isOfRecords && text.equals("$"))
                || ((isOfRecords || text.contains("/")) && INDEX.matcher(text).find());
        if (isOther) {
            throw ValueException.invalid("is " + Words.quote(text) + ", which is not how a path is spelled here; "
                    + mend(text, isOfRecords));
        }
        return text;
    }

    /** Says how to write a path that is in another spelling. */
    public static String mend(String text, boolean isOfRecords) {
        String steps = QUOTED_NAME.matcher(text).replaceAll(".$1").replaceFirst("^\\$\\{(body)?(.*)}$", "\\$$2");
        steps = BRACKETS.matcher(steps).replaceAll("");
        if (!steps.contains("/")) {
            steps = steps.replaceFirst("^\\$?(\\.(?!\\.))?", "").replace('.', '/');
        }
        steps = steps.replaceAll("/(\\*|text\\(\\))$", "")
                .replace("//", "/.../")
                .replace("*", "...");
        return "write " + Words.quote(isOfRecords && !steps.startsWith("/") ? "/" + steps : steps)
                + (steps.contains("...") ? ", with names in the place of ..." : "")
                + (text.endsWith("/*") ? ", and in XML add the name of the child" : "")
                + ": a path names every step, with / between, and goes through all the items of a list";
    }
}
