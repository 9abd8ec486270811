package io.cacheport.camel.identity;

import io.cacheport.shard.RequestId;
import org.jspecify.annotations.Nullable;

/** What caches know a {@link Delivery} by. It is the same when the message is delivered again, and for no other message. */
public sealed interface Identity {
    /** That of a message which can't be known again, so that only an id that it is given makes it count once. */
    Identity NONE = new None();

    /** See {@link #NONE}. */
    record None() implements Identity {}

    /**
     * That of a message from a queue, whose redelivery comes soon. A cache remembers the queue's latest ones.
     *
     * @param label the id that routes see, which other messages may have too
     */
    record Queued(String id, String queue, @Nullable String label) implements Identity {}

    /**
     * That of a record of a log, which may be replayed from its start. A cache remembers all.
     *
     * @param stream a hash of the topic and the partition, by {@link StableHash}
     * @param number the record's offset
     */
    record Numbered(long stream, long number) implements Identity {}

    /** That of a file or a row, which comes again until its consumer is done with it. A cache remembers it until it is released. */
    record Pending(RequestId.Origin origin) implements Identity {
        /** Takes words that say which message it is. Caches keep only a hash of them. */
        public Pending(String name) {
            this(RequestId.Origin.ofPending(name));
        }
    }
}
