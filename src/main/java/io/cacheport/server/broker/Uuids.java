package io.cacheport.server.broker;

import java.util.regex.Pattern;

/** The UUIDs by which Artemis's clients name messages and temporary queues. */
public final class Uuids {
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Uuids() {}

    /** Whether a text is a complete UUID. Java's own parser also takes shorter groups, and signs. */
    public static boolean isUuid(String text) {
        return UUID.matcher(text).matches();
    }
}
