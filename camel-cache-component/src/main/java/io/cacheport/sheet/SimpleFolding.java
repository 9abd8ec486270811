package io.cacheport.sheet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.value.CaseFolding;

/**
 * Sheets whose keys ignore case as release 0.2.0 had it, which they spell {@code "ignoreCase": "simple"}.
 *
 * <p>The folding decides which keys are equal and which shard has each, so it is part of the key. A table that 0.2.0 stored
 * may hold both STRASSE and Straße, on different shards. So its stored sheet is read as having the simple folding, and
 * it opens under that. Its start then gives it the full folding, as it would any other key, unless that is refused.
 */
public final class SimpleFolding {
    static final String WORD = "simple";

    private SimpleFolding() {}

    /** Whether a sheet has it. */
    public static boolean isIn(Sheet sheet) {
        return sheet.keyFields().stream().anyMatch(field -> field.folding() == CaseFolding.SIMPLE);
    }

    /** Whether a sheet has a field that {@link #of} would change. */
    public static boolean wouldChange(Sheet sheet) {
        return sheet.keyFields().stream().anyMatch(field -> field.folding() == CaseFolding.FULL);
    }

    /** Returns a sheet with the simple folding in each field that ignores case. */
    public static Sheet of(Sheet sheet) {
        if (!wouldChange(sheet)) {
            return sheet;
        }
        ObjectNode json = sheet.json().deepCopy();
        sheet.keyFields().stream()
                .filter(Field::ignoresCase)
                .forEach(field -> json.withObject("/fields/" + field.position()).put("ignoreCase", WORD));
        return SheetReader.read(SheetText.of(json).stored(), sheet.location());
    }
}
