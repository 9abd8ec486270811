package io.cacheport.sheet;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ways to find a table's entries other than by an equal key.
 *
 * @param matching how a full key is matched, if not exactly
 * @param indexed the data fields that can be looked up by
 * @param unique the indexed fields in which no two entries have the same value
 */
public record Lookups(@Nullable Matching matching, List<Field> indexed, List<Field> unique) {
    /** Whether entries are ranges with an end. */
    public boolean hasRanges() {
        return matching != null
                && matching.nearest() != null
                && matching.nearest().end() != null;
    }
}
