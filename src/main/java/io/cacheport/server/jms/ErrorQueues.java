package io.cacheport.server.jms;

import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.QueueManagement;
import io.cacheport.server.broker.Queues;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/** Works on what a cache could not take: the messages on its error queue, and its share of the dead letters. */
public final class ErrorQueues {
    /**
     * Some of a cache's messages.
     *
     * @param size how many there are in all
     * @param deadLetters how many of those are dead letters
     * @param messages each in JSON, as a tree would take many times the heap
     */
    public record Listing(long size, long deadLetters, List<String> messages) {}

    private interface BeforeRemoval {
        void handle(KeptMessage kept) throws ActiveMQException, IOException;
    }

    private final BrokerClient broker;
    private final RetryTokens tokens;

    /** Nothing connects yet. */
    public ErrorQueues(BrokerClient broker, RetryTokens tokens) {
        this.broker = broker;
        this.tokens = tokens;
    }

    /**
     * Returns up to {@code limit} messages in order of time, after skipping some. They stay on their queues.
     *
     * @param reserve is told how many characters the page has as it grows, and throws if there is no heap for them
     */
    public Listing page(Sheet sheet, int skipped, int limit, boolean newestFirst, LongConsumer reserve)
            throws ActiveMQException, IOException {
        try (BrokerSession session = broker.connect()) {
            long deadLetters = count(session, sheet, Queues.DEAD_LETTERS);
            // The broker's own count includes the messages that a consumer holds, which no browser is shown.
            long size = deadLetters
                    + (newestFirst ? count(session, sheet, errorsOf(sheet)) : session.count(errorsOf(sheet)));
            long from = newestFirst ? size - skipped - limit : skipped;
            List<String> messages = new ArrayList<>();
            long characters = 0;
            try (ErrorCursor errors = ErrorCursor.browse(session, sheet, errorsOf(sheet), null);
                    ErrorCursor letters = ErrorCursor.browse(session, sheet, Queues.DEAD_LETTERS, null)) {
                for (long place = 0; place < from + limit && (errors.hasNext() || letters.hasNext()); place++) {
                    try (KeptMessage kept = (errors.nextTime() <= letters.nextTime() ? errors : letters).next()) {
                        if (place >= from) {
                            String json = kept.describe().toString();
                            characters += json.length();
                            reserve.accept(characters);
                            messages.add(json);
                        }
                    }
                }
            }
            if (newestFirst) {
                Collections.reverse(messages);
            }
            return new Listing(size, deadLetters, messages);
        }
    }

    private static long count(BrokerSession session, Sheet sheet, String queue) throws ActiveMQException, IOException {
        long count = 0;
        try (ErrorCursor all = ErrorCursor.browse(session, sheet, queue, null)) {
            for (; all.hasNext(); count++) {
                all.next().close();
            }
        }
        return count;
    }

    /** Returns a message, which stays where it is and which the caller closes; or null if none has the id. */
    public @Nullable KeptMessage find(Sheet sheet, String id) throws ActiveMQException, IOException {
        try (BrokerSession session = broker.connect()) {
            return find(session, sheet, id);
        }
    }

    /**
     * Moves a message back to its port's queue, and returns false if none has the id.
     *
     * @param user who asks, and so makes the changes that come of it
     * @param allowed gives the port of a message, or throws if it may not go there
     */
    public boolean retry(Sheet sheet, String id, String user, Function<KeptMessage, Port> allowed)
            throws ActiveMQException, IOException {
        try (BrokerSession session = broker.connect()) {
            return remove(session, sheet, id, kept -> {
                String queue = Queues.of(sheet.name(), allowed.apply(kept));
                ClientMessage request = session.newMessage(true);
                kept.envelope.copyTo(request, Map.of(Envelope.RETRY_TOKEN, tokenOf(kept, session, queue)), List.of());
                session.sendAs(user, request);
                kept.payload.copyTo(request);
                session.send(queue, RoutingType.ANYCAST, request);
            });
        }
    }

    /**
     * Every retry of one message is the same request, so a second retry does no harm. An expired request keeps its
     * original identity, as it may have been applied by a server that then died before its commit.
     */
    private String tokenOf(KeptMessage kept, BrokerSession session, String queue)
            throws ActiveMQException, IOException {
        String token = kept.envelope.retryToken();
        if (token != null) {
            return kept.isMovedByBroker() ? token : tokens.renew(token, queue, kept.payload);
        }
        long number = kept.message.getObjectProperty(Message.HDR_ORIG_MESSAGE_ID) instanceof Long first
                ? first
                : kept.number();
        return tokens.issue(
                MessageIdentity.of(session, queue, number, kept.envelope, kept.payload), queue, kept.payload);
    }

    /** Discards a message, and returns false if none has the id. */
    public boolean discard(Sheet sheet, String id) throws ActiveMQException, IOException {
        try (BrokerSession session = broker.connect()) {
            return remove(session, sheet, id, kept -> {});
        }
    }

    /**
     * Removes the message of an id, commits, and returns false if there is none. A consumer is tried first, as it needs no more rights
     * than the server has anyway.
     */
    private static boolean remove(BrokerSession session, Sheet sheet, String id, BeforeRemoval first)
            throws ActiveMQException, IOException {
        String filter = KeptMessage.filterOf(id);
        if (filter == null) {
            return false;
        }
        for (String queue : queuesOf(sheet)) {
            try (ErrorCursor offered = ErrorCursor.consume(session, sheet, queue, filter)) {
                if (offered.hasNext()) {
                    try (KeptMessage kept = offered.next()) {
                        first.handle(kept);
                        kept.message.individualAcknowledge();
                        session.core().commit();
                        return true;
                    }
                }
            }
        }
        try (KeptMessage onDisk = find(session, sheet, id)) {
            if (onDisk != null) {
                first.handle(onDisk);
                session.core().commit();
                new QueueManagement(session, onDisk.queue).remove(ErrorCursor.among(sheet, onDisk.queue, filter));
            }
            return onDisk != null;
        }
    }

    /** Discards the messages that are there as it begins, and returns how many. */
    public long discardAll(Sheet sheet) throws ActiveMQException, IOException {
        try (BrokerSession session = broker.connect()) {
            ErrorPurge errors = new ErrorPurge(session, sheet, errorsOf(sheet));
            ErrorPurge letters = new ErrorPurge(session, sheet, Queues.DEAD_LETTERS);
            return errors.remove() + letters.remove();
        }
    }

    private static @Nullable KeptMessage find(BrokerSession session, Sheet sheet, String id)
            throws ActiveMQException, IOException {
        String filter = KeptMessage.filterOf(id);
        for (String queue : filter == null ? List.<String>of() : queuesOf(sheet)) {
            try (ErrorCursor one = ErrorCursor.browse(session, sheet, queue, filter)) {
                if (one.hasNext()) {
                    return one.next();
                }
            }
        }
        return null;
    }

    private static String errorsOf(Sheet sheet) {
        return Queues.of(sheet.name(), Port.ERROR);
    }

    private static List<String> queuesOf(Sheet sheet) {
        return List.of(errorsOf(sheet), Queues.DEAD_LETTERS);
    }
}
