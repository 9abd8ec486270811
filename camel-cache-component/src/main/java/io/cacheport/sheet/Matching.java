package io.cacheport.sheet;

import org.jspecify.annotations.Nullable;

/**
 * How a lookup with the full key finds an entry whose key is not quite the one asked for.
 *
 * @param field the key field that need not be equal
 * @param kind how it is matched
 * @param until with {@code floor}, the data field that ends the range
 */
public record Matching(Field field, Kind kind, @Nullable Field until) {
    /** Why matching can't be combined with a loader, and the mend. */
    public static final String TAKES_NO_LOADER =
            "takes no loader, as a near entry would hide the exact one; load the table from a \"source\"";

    /** The ways to match. */
    public enum Kind {
        /** The greatest stored value that is not above the one asked for. */
        FLOOR,
        /** The longest stored text that is a prefix of the one asked for. */
        PREFIX,
        /** The narrowest stored network that holds the address. */
        NETWORK
    }
}
