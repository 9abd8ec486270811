package io.cacheport.value;

import java.nio.charset.Charset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Text as the cache reads it: in the charset that is named, and with every character whole. */
public final class Text {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\\s;\"]+)");

    private Text() {}

    /**
     * Returns the charset that a content type names, or else the one with this name, if there is either.
     *
     * @throws ValueException if there is no such charset
     */
    public static @Nullable Charset charset(@Nullable String contentType, @Nullable String otherwise) {
        Matcher parameter = contentType == null ? null : CHARSET.matcher(contentType);
        String name = parameter != null && parameter.find() ? parameter.group(1) : otherwise;
        try {
            return name == null ? null : Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw ValueException.invalid(
                    "there is no charset " + Words.quote(name) + "; name one such as UTF-8 or windows-1252");
        }
    }

    /** Whether the text has no half of a surrogate pair, which UTF-8 would quietly turn into a question mark. */
    public static boolean isWhole(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (Character.isSurrogate(text.charAt(at)) && Character.isBmpCodePoint(text.codePointAt(at++))) {
                return false;
            }
        }
        return true;
    }
}
