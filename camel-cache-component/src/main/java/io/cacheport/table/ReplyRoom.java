package io.cacheport.table;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.util.List;

/**
 * How large a reply the caller has heap for. The table refuses a request that would pass it, and so nothing is ever
 * applied that can't be answered.
 *
 * @param bytes the room
 * @param perRow what a row takes of it beside its entry's values
 */
public record ReplyRoom(long bytes, int perRow) {
    /** For a reply that stays rows, which share their entries with the table. */
    public static final ReplyRoom ROWS = new ReplyRoom(Limits.HEAP_BYTES, Limits.HEAP_BYTES_PER_ENTRY);

    private static final int ROW_TEXT = 52;
    private static final int STEP_BYTES = 130;

    /**
     * For a reply that becomes a string, out of so much free heap. For a moment the text is there twice.
     *
     * @param rowMarkup the characters of a row beside its values, where that is more than in JSON
     */
    public static ReplyRoom forText(Sheet sheet, List<Step> steps, int rowMarkup, long freeHeap) {
        int inJson = ROW_TEXT;
        for (Field field : sheet.fields()) {
            inJson += field.jsonMember().length + 2;
        }
        int perRow = Math.max(inJson, rowMarkup) + Limits.HEAP_BYTES_PER_ENTRY / 2;
        long left = freeHeap;
        for (Step step : steps) {
            left -= 2L * step.entry().size() + STEP_BYTES; // the message's text, and its place in the table
        }
        return new ReplyRoom(Math.min(left / 2, Limits.HEAP_BYTES), perRow);
    }

    /** Returns the room that these rows leave. */
    public ReplyRoom less(List<Row> rows) {
        return new ReplyRoom(
                bytes
                        - rows.stream()
                                .mapToLong(row -> row.entry().size() + perRow)
                                .sum(),
                perRow);
    }
}
