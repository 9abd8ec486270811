package io.cacheport.table;

import io.cacheport.memory.MemoryBudget;

/** The sizes past which a message is {@code too-large}. */
public final class Limits {
    /** The most bytes in a message. */
    public static final int MESSAGE_BYTES = 128 << 20;

    /** The most bytes in a whole table that waits on disk to be read, as the body of a request or a stream does. */
    public static final long TABLE_BYTES = 16L << 30;

    /** The most bytes that an archive or a workbook with a whole table may unpack to. Any other has a message's limit. */
    public static final long UNPACKED_BYTES = 1L << 30;

    /** The most bytes in a document, or in the documents of one reply. */
    public static final int DOCUMENT_BYTES = 256 << 20;

    /** The most entries in a message. */
    public static final int ENTRIES = 1_000_000;

    /** The most rows in a reply. */
    public static final int ROWS = 1_000_000;

    /** The most bytes in a key field, as UTF-8. */
    public static final int KEY_BYTES = 4096;

    /** The most faults that a rejection lists. */
    public static final int FAULTS = 100;

    /**
     * The most heap that the entries of one message may take. It matters only where the heap is too small for the
     * limits above.
     */
    public static final long HEAP_BYTES = MemoryBudget.ofJvm().messageBytes();

    private Limits() {}

    /** Returns the rejection of a message past {@link #ENTRIES}. */
    public static Rejection tooManyEntries(String cache) {
        return new Rejection(Fault.Code.TOO_LARGE, cache + ": the message has more than 1,000,000 entries; split it");
    }

    /** Returns the rejection of a whole table past {@link #TABLE_BYTES}. */
    public static Rejection tableTooLarge(String cache) {
        return new Rejection(Fault.Code.TOO_LARGE, cache + ": the table is over 16 GiB; give it as a file");
    }

    /** Returns the rejection of a reply past {@link #ROWS}. */
    public static Rejection tooManyRows(String cache) {
        return ofReply(cache, "have more than 1,000,000 rows");
    }

    /** Returns the rejection of a reply that the heap could never hold. */
    public static Rejection replyTooLarge(String cache) {
        return ofReply(cache, "need more heap than this server can spare");
    }

    private static Rejection ofReply(String cache, String how) {
        return new Rejection(
                Fault.Code.TOO_LARGE,
                cache + ": the reply would " + how + "; send or ask for less at a time, or page through the export");
    }
}
