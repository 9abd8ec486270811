package io.cacheport.format.common;

import io.cacheport.sheet.Sheet;
import io.cacheport.value.NodePath;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a sender or an endpoint says of one message's shape.
 *
 * @param records where its entries or records are
 * @param into the member or element that takes the data of an enriched record; for a table, what the new columns start with
 * @param fields the fields to enrich with, if not all the data fields
 * @param escapeFormulas whether a table guards the values that a spreadsheet would run
 */
public record FormatOptions(
        @Nullable NodePath records,
        @Nullable String into,
        @Nullable EnrichedFields fields,
        boolean escapeFormulas) {
    /** The options of a message that gives none. */
    public static final FormatOptions NONE = new FormatOptions(null, null, null, true);

    /** Returns the options of a message whose entries lie at a path, or at its top if the path is null. */
    public static FormatOptions at(@Nullable NodePath records) {
        return new FormatOptions(records, null, null, true);
    }

    /** Returns the fields that enriching sets. */
    public EnrichedFields fieldsOf(Sheet sheet) {
        return fields != null ? fields : new EnrichedFields(sheet.dataFields(), Map.of(), false);
    }
}
