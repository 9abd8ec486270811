package io.cacheport.store;

import org.jspecify.annotations.Nullable;

/** The store can't be reached or used. The message was not at fault; {@link #kind} says whether to send it again. */
public sealed class StoreException extends RuntimeException permits SheetChanged {
    /** What has gone wrong. */
    public enum Kind {
        /** The store, or part of it, is out of reach. The message may have been applied. */
        UNAVAILABLE,
        /** Other messages hold the heap that this one needs. Nothing was applied. */
        BUSY,
        /** Hazelcast or this server is set up in a way that can't work. */
        MISCONFIGURED,
        /** What was asked for has been lost with the servers that held it. */
        DATA_LOST,
        /** The answer would not fit this server's heap, even with no other message under way. */
        NO_HEAP
    }

    private final Kind kind;

    /** Says what is wrong, and the mend if there is one. */
    public StoreException(Kind kind, String message) {
        this(kind, message, null);
    }

    /** Says what is wrong, and keeps what Hazelcast threw. */
    public StoreException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** Returns the failure of a message that has waited in vain for heap. */
    public static StoreException busy() {
        return new StoreException(
                Kind.BUSY,
                "Other messages hold the heap that this one needs; try again, send fewer large ones at once, or raise -Xmx");
    }

    /** Returns what has gone wrong. */
    public Kind kind() {
        return kind;
    }

    /** Whether the same message may succeed later, with nobody mending anything. */
    public boolean isTransient() {
        return kind == Kind.UNAVAILABLE || kind == Kind.BUSY;
    }
}
