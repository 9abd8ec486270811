package io.cacheport.table;

import io.cacheport.memory.MemoryBudget;

/** The sizes past which a message is {@code too-large}. */
public final class Limits {
    /** The most bytes in a message. */
    public static final int MESSAGE_BYTES = 128 << 20;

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
     * The most heap that the entries of one message, or of its reply, may take. It binds only where the heap is too
     * small for the limits above, or where a short message asks for an enormous reply.
     */
    public static final long HEAP_BYTES = MemoryBudget.ofJvm().messageBytes();

    /** The heap that an entry of a message or reply takes beside its values. */
    static final int HEAP_BYTES_PER_ENTRY = 48;

    private Limits() {}
}
