package io.cacheport.format;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects a reply. At its peak it holds the text twice, where one buffer that doubles would hold it three times. */
public final class TextCollector extends Writer {
    private static final int PIECE = 64 << 10;
    private static final long LONGEST = Limits.HEAP_BYTES * 2 / 3;

    private final List<String> full = new ArrayList<>();
    private final StringBuilder last = new StringBuilder();
    private final @Nullable Sheet limitedFor;
    private long written;

    private TextCollector(@Nullable Sheet limitedFor) {
        this.limitedFor = limitedFor;
    }

    /** Takes any amount, as the reply to a change must. */
    public static TextCollector unlimited() {
        return new TextCollector(null);
    }

    /** Takes what the heap has room for, and then rejects the message, which must not have changed the cache. */
    public static TextCollector limited(Sheet sheet) {
        return new TextCollector(sheet);
    }

    /** Returns the collector that suits a reply of these rows. */
    public static TextCollector forReply(Sheet sheet, List<Row> rows) {
        return tellOfChange(rows) ? unlimited() : limited(sheet);
    }

    /** Whether it is too late to reject the message that these rows answer. */
    public static boolean tellOfChange(List<Row> rows) {
        return rows.stream().anyMatch(row -> row.action() != Action.FOUND && row.action() != Action.MISSED);
    }

    @Override
    public void write(char[] text, int offset, int length) {
        count(length);
        last.append(text, offset, length);
        if (last.length() >= PIECE) {
            flush();
        }
    }

    /** Adds text that is long enough to be a piece of its own, without copying it. */
    public void addPiece(String piece) {
        count(piece.length());
        flush();
        full.add(piece);
    }

    private void count(int length) {
        written += length;
        if (limitedFor != null && written > LONGEST && written - length <= LONGEST) { // once, so that a close can flush
            throw new Rejection(
                    Fault.Code.TOO_LARGE,
                    limitedFor.name() + ": the reply would need too much of the heap; ask for less, or raise -Xmx");
        }
    }

    public long length() {
        return written;
    }

    @Override
    public void flush() {
        if (!last.isEmpty()) {
            full.add(last.toString());
            last.setLength(0);
        }
    }

    @Override
    public void close() {}

    /** Returns all that was written, without joining it if it is long. */
    public CharSequence text() {
        flush();
        return full.size() > 1 ? new LongText(full) : String.join("", full);
    }

    @Override
    public String toString() {
        return text().toString();
    }
}
