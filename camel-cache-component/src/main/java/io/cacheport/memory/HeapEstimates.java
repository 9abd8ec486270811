package io.cacheport.memory;

/**
 * How many bytes of heap things take, on a 64-bit JVM with compressed references. Every estimate that is charged to the
 * {@link MemoryBudget} is here, so that a change to a data structure has one place to update.
 */
public final class HeapEstimates {
    // Open caches, however empty

    /** A running cache with its sheet, counters and timers, without its shards. */
    public static final long CACHE = 8 << 10;

    /** An empty shard, with the way to it and its journal. */
    public static final long SHARD = 4 << 10;

    /** A cache's endpoints and meters in the server. */
    public static final long SERVED_CACHE = 12 << 10;

    /** An empty queue of the embedded broker, with its address. */
    public static final long BROKER_QUEUE = 11 << 10;

    /** A connection that reads a queue, with the embedded broker's end of it. */
    public static final long QUEUE_READER = 40 << 10;

    // Stored entries

    /** The header and padding of an entry's array. */
    public static final int ENTRY_ARRAY = 20;

    /** A slot's place in the slots, the key's index and the removal order, with the slack that growing arrays leave. */
    public static final int SLOT = 44;

    /** A slot's place in one expiry order. */
    public static final int SLOT_LIFETIME = 22;

    /** A slot's count of uses, its place in the window, and the history of four evicted keys. */
    public static final int SLOT_FREQUENCY = 56;

    /** The most that a slot takes in an index for a partial key. */
    public static final int INDEX_SLOT = 36;

    /** What a slot takes in the index in key order, while that is sorted. */
    public static final int SORTED_INDEX_SLOT = 20;

    /** What Hazelcast takes for a chunk of a document, beside its bytes. */
    public static final int CHUNK = 200;

    // What a shard keeps beside its table

    /** The request log of one sender, when it is empty. */
    public static final int SENDER_LOG = 560;

    /** The request log's note of a message that makes any number of calls. */
    public static final int SPLIT_MESSAGE = 88;

    /** A block of the marks of offsets, beside its bits. */
    public static final int MARKS_BLOCK = 110;

    /** A run of offsets. */
    public static final int MARKS_RUN = 88;

    /** A reply in the request log, without its rows. */
    public static final int KEPT_REPLY = 450;

    /** The id of a call that the commit of such a reply has taken back. */
    public static final int UNDONE_CALL = 200;

    /** A row of such a reply, beside its values. */
    public static final int KEPT_ROW = 72;

    /** A change of the commit that is kept with such a reply. An entry that has left the table takes as much again. */
    public static final int KEPT_CHANGE = 32;

    /** A row that waits in a feed: three references, with the slack that growing arrays leave. */
    public static final long FEED_ROW = 20;

    /** A row of a feed as an object, beside its values. */
    public static final long CHANGE_ROW = 100;

    /** A write that is noted during a replace, with its place in the map and its key's text. The table holds its entry. */
    public static final long RECENT_WRITE = 200;

    // Messages to tables

    /** What a body of small entries takes as steps, rows and a reply, for each of its bytes. */
    static final int PER_BODY_BYTE = 24;

    /** An entry of a message or a reply, beside its values. */
    public static final int MESSAGE_ENTRY = 48;

    /** A step, beside two copies of its values: one in the message's text, and one in the table. */
    public static final int STEP = 130;

    // Documents

    /** What Java objects take for each byte of their stored form. */
    public static final int PER_OBJECT_BYTE = 4;

    /**
     * A reply that joins several documents or messages is held three times (the documents or messages, the reply's
     * pieces, and the whole reply), at up to two bytes a character.
     */
    public static final int PER_JOINED_CHARACTER = 6;

    // Transports

    /** A string is held twice while it is built, at up to two bytes a character. */
    public static final int PER_DECODED_CHARACTER = 4;

    /** The most that a character takes once it is stored, as UTF-8. */
    public static final int PER_STORED_CHARACTER = 3;

    /** What a decoded JMS map message takes for each of its bytes. */
    public static final int PER_MAP_MESSAGE_BYTE = 8;

    /** The body of a request to a user's HTTP route is gathered in a buffer that doubles, and then copied. */
    public static final int PER_ROUTE_BODY_BYTE = 4;

    /** A shard gives about 4 MiB of entries at a time, which are copied twice as they are written out. */
    public static final long PAGE = 12 << 20;

    private HeapEstimates() {}
}
