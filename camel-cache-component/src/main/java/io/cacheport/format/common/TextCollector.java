package io.cacheport.format.common;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects a reply. At its peak this holds the text twice, where one buffer that doubles would hold it three times. */
public final class TextCollector extends Writer {
    private static final int PIECE = 64 << 10;
    private static final long LONGEST = Limits.HEAP_BYTES * 2 / 3;

    private final List<String> full = new ArrayList<>();
    /** An array, as strings are copied to and from an array in bulk, but to a StringBuilder letter by letter. */
    private char[] last = new char[128];

    private int length;
    private final @Nullable Sheet limitedFor;
    private long written;

    private TextCollector(@Nullable Sheet limitedFor) {
        this.limitedFor = limitedFor;
    }

    /** Returns a collector with no limit, for a reply to a change, which can no longer be rejected. */
    public static TextCollector unlimited() {
        return new TextCollector(null);
    }

    /**
     * Returns a collector that rejects the message once the heap has no more room. The message must not have changed
     * the cache.
     */
    public static TextCollector limited(Sheet sheet) {
        return new TextCollector(sheet);
    }

    /** Returns the collector that suits a reply of these rows. */
    public static TextCollector forReply(Sheet sheet, List<Row> rows) {
        return tellOfChange(rows) ? unlimited() : limited(sheet);
    }

    /** Whether any row reports a change. If so, it is too late to reject the message. */
    public static boolean tellOfChange(List<Row> rows) {
        for (Row row : rows) {
            if (row.action() != Action.FOUND && row.action() != Action.MISSED) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void write(char[] text, int offset, int count) {
        int at = reserve(count);
        System.arraycopy(text, offset, last, at, count);
    }

    @Override
    public void write(String text, int offset, int count) {
        int at = reserve(count);
        text.getChars(offset, offset + count, last, at);
    }

    @Override
    public void write(int character) {
        int at = reserve(1);
        last[at] = (char) character;
    }

    /** Copies a stored value between some markup, with no string made of it. The value must be all ASCII. */
    public void writeAscii(char[] before, byte[] utf8, int offset, int count, char[] after) {
        int at = reserve(before.length + count + after.length);
        char[] to = last;
        for (char c : before) {
            to[at++] = c;
        }
        for (int i = 0; i < count; i++) {
            to[at++] = (char) utf8[offset + i];
        }
        for (char c : after) {
            to[at++] = c;
        }
    }

    /** Makes room for {@code count} more characters in the last piece, and returns their offset. */
    private int reserve(int count) {
        count(count);
        if (length >= PIECE) {
            endPiece();
        }
        if (count > last.length - length) {
            last = Arrays.copyOf(last, Math.max(length + count, Math.min(4 * last.length, PIECE + PIECE / 4)));
        }
        length += count;
        return length - count;
    }

    /** Adds text that is long enough to be a piece of its own, without copying it. */
    public void addPiece(String piece) {
        count(piece.length());
        endPiece();
        full.add(piece);
    }

    private void count(int more) {
        written += more;
        if (limitedFor != null
                && written > LONGEST
                && written - more <= LONGEST) { // once, so that a writer can still close
            throw new Rejection(
                    Fault.Code.TOO_LARGE,
                    limitedFor.name() + ": the reply would need too much of the heap; ask for less, or raise -Xmx");
        }
    }

    public long length() {
        return written;
    }

    private void endPiece() {
        if (length > 0) {
            full.add(new String(last, 0, length));
            length = 0;
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}

    /** Returns all that was written, without joining it if it is long. */
    public CharSequence text() {
        endPiece();
        return full.size() > 1 ? new LongText(full) : full.isEmpty() ? "" : full.get(0);
    }

    @Override
    public String toString() {
        return text().toString();
    }
}
