package io.cacheport.server.port;

import io.cacheport.table.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What came of a message. JMS, HTTP and {@code apply} each put it in their own terms, and judge nothing themselves. */
public sealed interface PortResult {
    /**
     * The cache did what was asked. The body is null where there is no such document, and the counts are null where no
     * table has answered.
     */
    record Answered(
            @Nullable Object body,
            @Nullable String contentType,
            @Nullable Integer hits,
            @Nullable Integer misses,
            boolean isRepeat)
            implements PortResult {}

    /** The message is at fault. The code and the reason are those of the first of its rejected rows. */
    record Rejected(Object rows, @Nullable String contentType, Fault.Code code, String reason, List<Fault> faults)
            implements PortResult {}

    /** The message is not at fault, and has no answer. It may have been applied. */
    record Failed(Cause cause, Throwable exception) implements PortResult {
        /**
         * Returns the exception's message. It is the server's own text, except for {@link Cause#ROUTE}, where it may be
         * anybody's.
         */
        public String reason() {
            String words = exception.getMessage();
            return words == null || words.isBlank() ? exception.toString() : words;
        }
    }

    /** Why a message failed, which decides whether it is worth sending again. */
    enum Cause {
        /** The store is out of reach, or other messages hold the heap. That passes by itself. */
        OUTAGE,
        /** The server or its cluster is set up wrongly. That lasts until somebody mends it. */
        MISCONFIGURATION,
        /** The answer has been lost, or can never fit the heap. */
        UNANSWERABLE,
        /** A loader or a user's route has failed, or something unforeseen. Nobody knows whether that will pass. */
        ROUTE
    }
}
