package io.cacheport.table.reply;

import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import java.util.Arrays;

/**
 * What the heap that a reply takes depends on.
 *
 * @param rows how many rows it has
 * @param misses how many of those are misses
 * @param values the bytes of their entries
 * @param escapes the most characters that a format adds to escape the values
 * @param largest the values and escapes of the largest row
 * @param wide whether a letter is outside Latin-1, so that Java holds the whole text in two bytes a letter
 */
public record ReplySize(long rows, long misses, long values, long escapes, long largest, boolean wide) {
    /** The size of no rows. */
    public static final ReplySize NONE = new ReplySize(0, 0, 0, 0, 0, false);

    /** What a control character gains in JSON, and no character gains more in any format. */
    static final int LONGEST_ESCAPE = 5;

    private static final int FIRST_WIDE_LEAD_BYTE = 0xc4;
    private static final byte[] ESCAPES = new byte[256];

    static {
        Arrays.fill(ESCAPES, 0, ' ', (byte) LONGEST_ESCAPE);
        "\"\\\n\t".chars().forEach(c -> ESCAPES[c] = 1);
        "&<>".chars().forEach(c -> ESCAPES[c] = 4);
    }

    /** Measures one row, byte by byte. */
    public static ReplySize of(Action action, Entry entry) {
        byte[] bytes = entry.packed();
        long escapes = 0;
        int highest = 0;
        for (int at = 0; at < entry.size(); ) {
            long span = entry.spanAt(at);
            for (int i = Entry.from(span); span != Entry.ABSENT && i < Entry.to(span); i++) {
                escapes += ESCAPES[bytes[i] & 0xff];
                highest = Math.max(highest, bytes[i] & 0xff);
            }
            at = Entry.after(at, span);
        }
        return new ReplySize(
                1,
                action == Action.MISSED ? 1 : 0,
                entry.size(),
                escapes,
                entry.size() + escapes,
                highest >= FIRST_WIDE_LEAD_BYTE);
    }

    ReplySize plus(ReplySize other) {
        return new ReplySize(
                rows + other.rows,
                misses + other.misses,
                values + other.values,
                escapes + other.escapes,
                Math.max(largest, other.largest),
                wide || other.wide);
    }
}
