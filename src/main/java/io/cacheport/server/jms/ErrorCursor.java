package io.cacheport.server.jms;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Consumers;
import io.cacheport.server.broker.Queues;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/** Reads a cache's messages on its error queue or among the dead letters. It fetches none ahead, as they may be of any size. */
final class ErrorCursor implements AutoCloseable {
    private final Sheet sheet;
    private final String queue;
    private final @Nullable ClientConsumer consumer;
    private @Nullable KeptMessage next;
    private boolean ended;

    private ErrorCursor(BrokerSession session, Sheet sheet, String queue, @Nullable String filter, boolean browses)
            throws ActiveMQException {
        this.sheet = sheet;
        this.queue = queue;
        consumer = session.core().queueQuery(SimpleString.of(queue)).isExists()
                ? session.core()
                        .createConsumer(
                                queue,
                                filter == null ? allOf(sheet, queue) : among(sheet, queue, filter),
                                0,
                                -1,
                                browses)
                : null;
    }

    /** Shows every message, also those that the broker has paged to disk. */
    static ErrorCursor browse(BrokerSession session, Sheet sheet, String queue, @Nullable String filter)
            throws ActiveMQException {
        return new ErrorCursor(session, sheet, queue, filter, true);
    }

    /**
     * Gives messages that can be acknowledged until it is closed; the others then go back. The broker offers a message that it has
     * paged to disk only when enough of those before it have gone.
     */
    static ErrorCursor consume(BrokerSession session, Sheet sheet, String queue, @Nullable String filter)
            throws ActiveMQException {
        return new ErrorCursor(session, sheet, queue, filter, false);
    }

    private static @Nullable String allOf(Sheet sheet, String queue) {
        return queue.equals(Queues.DEAD_LETTERS) ? deadLettersOf(sheet) : null;
    }

    /** Narrows a filter to a cache's own messages on a queue. */
    static String among(Sheet sheet, String queue, String filter) {
        String all = allOf(sheet, queue);
        return all == null ? filter : all + " AND (" + filter + ")";
    }

    /**
     * Selects the dead letters that a server has made, and the requests that have expired. A request that the broker
     * could not deliver is left out, as it could not be browsed either. A cache's name needs no escaping.
     */
    private static String deadLettersOf(Sheet sheet) {
        String ours = Envelope.NAME + " = '" + sheet.name() + "' AND " + Envelope.FAILURE + " IS NOT NULL AND "
                + Message.HDR_ORIG_MESSAGE_ID + " IS NULL";
        String expired = Message.HDR_ACTUAL_EXPIRY_TIME + " IS NOT NULL AND " + Message.HDR_ORIGINAL_QUEUE + " IN "
                + Port.takingMessages(sheet.kind()).stream()
                        .map(port -> Queues.of(sheet.name(), port))
                        .collect(Collectors.joining("','", "('", "')"));
        return "((" + ours + ") OR (" + expired + "))";
    }

    /**
     * Whether the broker has another message at hand. Once this has returned false, only {@link #awaitNext} asks again.
     */
    boolean hasNext() throws ActiveMQException, IOException {
        if (next == null && !ended && consumer != null) {
            keep(Consumers.poll(consumer));
        }
        return next != null;
    }

    /** Whether another message comes within some time. */
    boolean awaitNext(Duration patience) throws ActiveMQException, IOException {
        if (next == null && consumer != null) {
            keep(consumer.receive(patience.toMillis()));
        }
        return next != null;
    }

    private void keep(@Nullable ClientMessage message) throws ActiveMQException, IOException {
        ended = message == null;
        next = message == null ? null : new KeptMessage(sheet, queue, message);
    }

    long nextTime() throws ActiveMQException, IOException {
        return hasNext() ? requireNonNull(next).time() : Long.MAX_VALUE;
    }

    /** Returns the message that was found last, which the caller closes. */
    KeptMessage next() {
        KeptMessage taken = requireNonNull(next);
        next = null;
        return taken;
    }

    @Override
    public void close() throws ActiveMQException, IOException {
        if (next != null) {
            next.close();
        }
        if (consumer != null) {
            consumer.close();
        }
    }
}
