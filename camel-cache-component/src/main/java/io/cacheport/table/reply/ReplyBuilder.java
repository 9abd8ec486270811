package io.cacheport.table.reply;

import io.cacheport.table.Entry;
import io.cacheport.table.EntryRun;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the rows of a reply within its {@link ReplyRoom}. Once they have outgrown it they are only measured, so that
 * the caller can be told how much room to retry with. Values are read byte by byte only where the worst case won't fit.
 */
public final class ReplyBuilder {
    private final String cache;
    private final ReplyRoom room;
    private List<Row> rows;
    private long values;
    private int largest;

    /** The size so far, if rows are only measured: in a rehearsal, or once they have outgrown the room. */
    private @Nullable ReplySize outgrown;

    /** Starts the reply of a cache. */
    public ReplyBuilder(String cache, ReplyRoom room, int expectedRows) {
        this.cache = cache;
        this.room = room;
        this.rows = new ArrayList<>(room.isRehearsal() ? 0 : expectedRows);
        this.outgrown = room.isRehearsal() ? ReplySize.NONE : null;
    }

    /**
     * Adds a row.
     *
     * @throws Rejection if no caller could have room for the reply
     */
    public void add(Row row) {
        if (outgrown != null) {
            add(ReplySize.of(row.action(), row.entry()));
            return;
        }
        rows.add(row);
        noteValues(row.entry().size());
        checkRoom();
    }

    /** As {@link #add(Row)} for each packed entry, but a row may be made only when it is read. */
    public void addAll(byte[][] entries, Function<Entry, Row> rowOf) {
        if (outgrown != null) {
            for (byte[] entry : entries) {
                add(rowOf.apply(Entry.ofPacked(entry)));
            }
            return;
        }
        rows = EntryRun.append(rows, entries, rowOf);
        for (byte[] entry : entries) {
            noteValues(entry.length);
        }
        checkRoom();
    }

    private void noteValues(int bytes) {
        values += bytes;
        largest = Math.max(largest, bytes);
    }

    private void checkRoom() {
        if (left() < 0) {
            add(ReplySize.NONE);
        }
    }

    /** Adds rows that did not fit, by their size alone. */
    public void add(ReplySize more) {
        outgrown = size().plus(more);
        rows = List.of();
        if (room.heapFor(outgrown) > room.most()) {
            throw Limits.replyTooLarge(cache);
        }
    }

    /** Returns how many rows there are. */
    public long count() {
        return outgrown == null ? rows.size() : outgrown.rows();
    }

    /** Returns the most room that is left, which is none once the rows are only measured. */
    public long left() {
        return outgrown == null ? room.bytes() - room.leastFor(rows.size(), values) : 0;
    }

    /** Measures the reply. */
    public ReplySize size() {
        if (outgrown != null) {
            return outgrown;
        }
        ReplySize size = ReplySize.NONE;
        for (Row row : rows) {
            size = size.plus(ReplySize.of(row.action(), row.entry()));
        }
        return size;
    }

    /**
     * Returns the rows.
     *
     * @throws MoreRoomNeeded if they don't fit
     */
    public List<Row> build() {
        if (outgrown == null
                && room.mostFor(rows.size(), values, largest) > room.bytes()
                && room.heapFor(size()) > room.bytes()) {
            add(ReplySize.NONE);
        }
        if (outgrown != null) {
            throw new MoreRoomNeeded(outgrown);
        }
        return rows;
    }
}
