package io.cacheport.camel.identity;

import io.cacheport.engine.RunningCache;
import io.cacheport.store.StoreException;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** One handing of a message from its consumer to a route. Its parts and copies share it, on any threads. */
public interface Delivery {
    /** That of a message which can't be known again. */
    Delivery UNKNOWN = () -> Identity.NONE;

    /** For how long the database may lack a write that has been answered, because the consumer still has the message. */
    enum Deferral {
        /** Not at all. */
        NONE,
        /** The writes of parts are synced when their split or loop ends. */
        UNTIL_PARTS_END,
        /** The consumer itself syncs every cache that it has {@linkplain #wrote written}, before it lets messages go. */
        UNTIL_COMMIT
    }

    /**
     * Returns what caches know it by now.
     *
     * @throws StoreException if that can't be found out at present
     */
    Identity identity();

    /** Takes note that this thread calls a cache, until {@link #endCall}. The delivery's identity does not change meanwhile. */
    default void beginCall() {}

    /** Takes note that the call has been answered, or has failed. */
    default void endCall() {}

    /** Takes note that it is about to write to a cache. */
    default void wrote(RunningCache cache) {}

    /** Takes note of a copy that runs apart from the rest, and returns what to run when it ends, if that matters. */
    default @Nullable Runnable hold() {
        return null;
    }

    /** Says whether its writes may be synced later. One whose reply is used is synced first in any case. */
    default Deferral deferral() {
        return Deferral.NONE;
    }

    /** Whether {@link #awaitRetry} has it wait out this failure, which then does not go to the route's error handler. */
    default boolean waitsOut(StoreException failure) {
        return false;
    }

    /**
     * Pauses after a failure that it waits out.
     *
     * @param failures how many tries have failed, from 1
     * @return true to try again, or false if it has given up and will be delivered again
     */
    default boolean awaitRetry(StoreException failure, int failures) {
        return false;
    }

    /** Takes note that a try has ended the wait that {@link #awaitRetry} began. */
    default void endWait() {}

    /** Whether it will be delivered again whatever happens now, so that it must write nothing out of order. */
    default boolean isGivenUp() {
        return false;
    }

    /** Whether it is a batch, whose body was a list of exchanges that each have a record. */
    default boolean isBatch() {
        return false;
    }

    /** Returns the delivery of a record of this batch, or null if the exchange is none of them. */
    default @Nullable Delivery ofRecord(Exchange record) {
        return null;
    }

    /** Whether it is one record of a topic. */
    default boolean isRecord() {
        return false;
    }

    /** Returns where a person finds this record of a batch, or null if it is none. */
    default @Nullable String origin() {
        return null;
    }

    /** Returns the key that its record came with, if any. */
    default @Nullable Object recordKey() {
        return null;
    }

    /** Whether its record came with no value. */
    default boolean isTombstone() {
        return false;
    }
}
