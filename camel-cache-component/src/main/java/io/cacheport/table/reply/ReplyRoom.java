package io.cacheport.table.reply;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.table.Limits;

/**
 * How much heap the caller has for a reply. The table undoes a request whose reply would exceed that room, and so
 * nothing is ever applied that can't be answered.
 *
 * @param bytes the room that the caller holds
 * @param most the room that it could get by waiting
 * @param rowMarkup the characters of a row beside its values, or 0 for a reply that is not turned into text
 * @param travels whether the rows may come over the network, rather than share their entries with the table
 * @param isRehearsal whether the reply is only to be measured. The request is then always undone, and answered with
 *     {@link MoreRoomNeeded}
 */
public record ReplyRoom(long bytes, long most, int rowMarkup, boolean travels, boolean isRehearsal) {
    /** The room of a reply that is not turned into text, and is not worth a reservation. */
    public static final ReplyRoom ROWS = new ReplyRoom(Limits.HEAP_BYTES, Limits.HEAP_BYTES, 0, false);

    /** A value is copied a few times as it is escaped. */
    private static final int COPIES_OF_THE_LARGEST = 3;

    /** The room of a real reply, as opposed to a rehearsal. */
    public ReplyRoom(long bytes, long most, int rowMarkup, boolean travels) {
        this(bytes, most, rowMarkup, travels, false);
    }

    /** Returns the heap that a reply takes at its peak. Text is there twice for a moment: in pieces, and joined. */
    public long heapFor(ReplySize size) {
        return heapFor(size.rows(), size.values(), size.escapes(), size.largest(), size.wide());
    }

    private long heapFor(long rows, long values, long escapes, long largest, boolean wide) {
        long ofRows = rows * HeapEstimates.MESSAGE_ENTRY + (travels ? 2 * values : 0);
        if (rowMarkup == 0) {
            return ofRows + (travels ? 0 : values);
        }
        long characters = values + escapes + rows * rowMarkup;
        return ofRows + characters * (wide ? 4 : 2) + largest * COPIES_OF_THE_LARGEST;
    }

    /** Returns the least heap that rows with this many bytes of values take. */
    public long leastFor(long rows, long values) {
        return heapFor(rows, values, 0, 0, false);
    }

    /** Returns the most that they take, if the largest has so many. */
    long mostFor(long rows, long values, long largest) {
        return heapFor(rows, values, values * ReplySize.LONGEST_ESCAPE, largest * (ReplySize.LONGEST_ESCAPE + 1), true);
    }

    /** Returns this room with another number of bytes held. */
    public ReplyRoom holding(long held) {
        return new ReplyRoom(held, most, rowMarkup, travels, isRehearsal);
    }

    /** Returns the room of a rehearsal of the same request, which holds no heap. */
    public ReplyRoom rehearsal() {
        return new ReplyRoom(0, most, rowMarkup, travels, true);
    }
}
