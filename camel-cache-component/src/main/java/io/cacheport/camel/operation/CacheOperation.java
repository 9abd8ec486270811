package io.cacheport.camel.operation;

import io.cacheport.memory.Reservation;
import io.cacheport.table.Fault;
import io.cacheport.table.Row;
import io.cacheport.value.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** One message to a cache and its reply, as that kind of cache reads and words them. */
public sealed interface CacheOperation permits TableOperation, DocumentOperation, BatchOperation {

    /** Does what the message asks, in the heap that it reserves, and returns the body of the reply. */
    @Nullable
    Object answer(Reservation reservation) throws IOException;

    /** Returns the rows that the answer was made from, if it was made from any. */
    default List<Row> rows() {
        return List.of();
    }

    /** Returns the body of the reply to a message that is rejected. */
    Object rejection(List<Fault> faults) throws IOException;

    /** Gives a message that carries the reply its content type. Call it while the request's headers are still there. */
    void describe(Message reply);

    /** Whether an earlier delivery has made its writes. */
    boolean isRepeat();

    /** Whether it only asks what a message would do. */
    default boolean isDryRun() {
        return false;
    }

    /** Tells a message what this one has found and missed, whether it was answered or rejected. */
    default void report(Message message) {}

    /** Removes the headers that only this kind of cache reads. */
    default void useUpHeaders(Message message) {}

    /** Removes an exchange property that is for one step alone, and returns it. */
    static @Nullable Object takeProperty(Exchange exchange, String name) {
        return exchange.hasProperties() ? exchange.removeProperty(name) : null;
    }

    /** Returns a reply such as <code>{"cleared":3}</code>, as a map or as JSON. */
    static Object counts(Map<String, Long> counts, boolean asObjects) {
        return asObjects
                ? counts
                : counts.entrySet().stream()
                        .map(count -> Json.quote(count.getKey()) + ":" + count.getValue())
                        .collect(Collectors.joining(",", "{", "}"));
    }
}
