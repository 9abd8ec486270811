package io.cacheport.server.port;

import java.util.regex.Pattern;

/** The content types of messages. */
public final class ContentTypes {
    private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset\\s*=[^;]*");

    private ContentTypes() {}

    /** Returns a type without its charset, for a text that has been encoded anew. */
    public static String withoutCharset(String type) {
        return CHARSET.matcher(type).replaceAll("");
    }
}
