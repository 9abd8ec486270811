package io.cacheport.sheet;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a lookup with the full key finds an entry whose key is not quite the one asked for.
 *
 * @param wildcards the key fields in which a stored {@link #ANY} fits every value, in the sheet's order
 * @param nearest the key field in which the nearest value is found, if there is one
 */
public record Matching(List<Field> wildcards, @Nullable Nearest nearest) {
    /** The value that fits any other, or none, in a wildcard field. */
    public static final String ANY = "*";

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
        NETWORK,
        /** The same text, or else a stored {@code *}. */
        WILDCARD
    }

    /**
     * A key field that is matched by floor, prefix or network.
     *
     * @param end with {@code floor}, the data field that ends the range
     * @param includesEnd whether the end's own value is in the range
     */
    public record Nearest(Field field, Kind kind, @Nullable Field end, boolean includesEnd) {}

    /** Whether an entry that is found has the very value that was asked for in a key field. */
    public boolean isExact(Field field) {
        return !wildcards.contains(field)
                && (nearest == null || !nearest.field().equals(field));
    }
}
