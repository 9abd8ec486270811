package io.cacheport.server.jms;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.QueueRepair;
import io.cacheport.server.broker.Queues;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/** Works on what a cache could not take: the messages on its error queue, and its share of the dead letters. */
public final class ErrorQueues {
    /**
     * Some of a cache's messages.
     *
     * @param size how many there are in all
     * @param deadLetters how many of those are dead letters
     */
    public record Listing(long size, long deadLetters, List<ObjectNode> messages) {}

    private static final int DISCARDS_A_COMMIT = 500;

    private final BrokerClient broker;
    private final RetryTokens tokens;

    /** Nothing connects yet. */
    public ErrorQueues(BrokerClient broker, RetryTokens tokens) {
        this.broker = broker;
        this.tokens = tokens;
    }

    /** Returns up to so many messages, after some others, in the order of their time. They stay where they are. */
    public Listing page(Sheet sheet, int skipped, int limit, boolean newestFirst)
            throws ActiveMQException, IOException {
        try (BrokerSession session = broker.connect()) {
            long deadLetters = count(session, sheet, Queues.DEAD_LETTERS);
            // The broker's own count takes in the messages that a consumer holds, which no browser is shown.
            long size = deadLetters
                    + (newestFirst
                            ? count(session, sheet, errorsOf(sheet))
                            : session.core()
                                    .queueQuery(SimpleString.of(errorsOf(sheet)))
                                    .getMessageCount());
            long from = newestFirst ? size - skipped - limit : skipped;
            List<ObjectNode> messages = new ArrayList<>();
            try (Reading errors = new Reading(session, sheet, errorsOf(sheet), null, true);
                    Reading letters = new Reading(session, sheet, Queues.DEAD_LETTERS, null, true)) {
                for (long place = 0; place < from + limit && (errors.hasNext() || letters.hasNext()); place++) {
                    try (KeptMessage kept = (errors.nextTime() <= letters.nextTime() ? errors : letters).next()) {
                        if (place >= from) {
                            messages.add(kept.describe());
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
        try (Reading all = new Reading(session, sheet, queue, null, true)) {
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
     * @param allowed gives the port of a message, or throws if it may not go there
     */
    public boolean retry(Sheet sheet, String id, Function<KeptMessage, Port> allowed)
            throws ActiveMQException, IOException {
        try (BrokerSession session = broker.connect();
                KeptMessage kept = find(session, sheet, id)) {
            if (kept == null) {
                return false;
            }
            String queue = Queues.of(sheet.name(), allowed.apply(kept));
            ClientMessage request = session.newMessage(true);
            kept.envelope.copyTo(request, Map.of(Envelope.RETRY_TOKEN, tokenOf(kept, session, queue)), List.of());

            kept.payload.copyTo(request);
            session.send(queue, RoutingType.ANYCAST, request);
            remove(session, sheet, kept.queue, KeptMessage.filterOf(id), 1);
            return true;
        }
    }

    /**
     * Every retry of one message is the same request, so a second does no harm. One that has expired is the request that it was:
     * it may have been applied by a server that then died before its commit.
     */
    private String tokenOf(KeptMessage kept, BrokerSession session, String queue)
            throws ActiveMQException, IOException {
        String token = kept.envelope.retryToken();
        if (token != null) {
            return kept.isMovedByBroker() ? token : tokens.renew(token, queue, kept.payload);
        }
        long number = kept.message.getObjectProperty(Message.HDR_ORIG_MESSAGE_ID) instanceof Long first
                ? first
                : kept.message.getMessageID();
        return tokens.issue(
                MessageIdentity.of(session, queue, number, kept.envelope, kept.payload), queue, kept.payload);
    }

    /** Discards a message, and returns false if none has the id. */
    public boolean discard(Sheet sheet, String id) throws ActiveMQException, IOException {
        try (BrokerSession session = broker.connect();
                KeptMessage kept = find(session, sheet, id)) {
            return kept != null && remove(session, sheet, kept.queue, KeptMessage.filterOf(id), 1) > 0;
        }
    }

    /** Discards the messages that are there as it begins, and returns how many. */
    public long discardAll(Sheet sheet) throws ActiveMQException, IOException {
        long discarded = 0;
        try (BrokerSession session = broker.connect()) {
            for (String queue : List.of(errorsOf(sheet), Queues.DEAD_LETTERS)) {
                discarded += remove(session, sheet, queue, null, count(session, sheet, queue));
            }
        }
        return discarded;
    }

    /**
     * Takes so many messages off a queue, commits, and returns how many it took. A consumer needs no more rights than the server
     * has anyway, but is not offered what the broker has paged to disk. The broker is asked to remove those.
     */
    private static long remove(BrokerSession session, Sheet sheet, String queue, @Nullable String filter, long count)
            throws ActiveMQException, IOException {
        long removed = 0;
        try (Reading wanted = new Reading(session, sheet, queue, filter, false)) {
            while (removed < count && wanted.hasNext()) {
                try (KeptMessage kept = wanted.next()) {
                    kept.message.individualAcknowledge();
                }
                if (++removed % DISCARDS_A_COMMIT == 0) {
                    session.core().commit();
                }
            }
            session.core().commit();
        }
        return removed == count
                ? removed
                : removed + new QueueRepair(session, queue).remove(Reading.filterAt(sheet, queue, filter));
    }

    private static @Nullable KeptMessage find(BrokerSession session, Sheet sheet, String id)
            throws ActiveMQException, IOException {
        String filter = KeptMessage.filterOf(id);
        for (String queue : filter == null ? List.<String>of() : List.of(errorsOf(sheet), Queues.DEAD_LETTERS)) {
            try (Reading one = new Reading(session, sheet, queue, filter, true)) {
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

    /** Reads a cache's messages on one queue. It fetches none ahead, as a large one may be of any size. */
    private static final class Reading implements AutoCloseable {
        private final Sheet sheet;
        private final String queue;
        private @Nullable ClientConsumer consumer;
        private @Nullable KeptMessage next;

        Reading(BrokerSession session, Sheet sheet, String queue, @Nullable String filter, boolean browses)
                throws ActiveMQException {
            this.sheet = sheet;
            this.queue = queue;

            if (session.core().queueQuery(SimpleString.of(queue)).isExists()) {
                consumer = session.core().createConsumer(queue, filterAt(sheet, queue, filter), 0, -1, browses);
            }
        }

        static @Nullable String filterAt(Sheet sheet, String queue, @Nullable String filter) {
            return !queue.equals(Queues.DEAD_LETTERS)
                    ? filter
                    : deadLettersOf(sheet) + (filter == null ? "" : " AND " + filter);
        }

        /**
         * Selects the letters that we have made, and the requests that have expired. What the broker could not deliver it can't show
         * either. A cache's name has only letters, digits, hyphens and underscores.
         */
        private static String deadLettersOf(Sheet sheet) {
            return Port.takingMessages(sheet.kind()).stream()
                    .map(port -> "'" + Queues.of(sheet.name(), port) + "'")
                    .collect(Collectors.joining(
                            ",",
                            "((" + Envelope.NAME + " = '" + sheet.name() + "' AND " + Envelope.FAILURE
                                    + " IS NOT NULL AND " + Message.HDR_ORIG_MESSAGE_ID + " IS NULL) OR ("
                                    + Message.HDR_ACTUAL_EXPIRY_TIME + " IS NOT NULL AND " + Message.HDR_ORIGINAL_QUEUE
                                    + " IN (",
                            ")))"));
        }

        boolean hasNext() throws ActiveMQException, IOException {
            if (next == null && consumer != null) {
                ClientMessage message = consumer.receiveImmediate();
                if (message != null) {
                    next = new KeptMessage(sheet, queue, message);
                } else {
                    close();
                }
            }
            return next != null;
        }

        long nextTime() throws ActiveMQException, IOException {
            return hasNext() ? requireNonNull(next).time() : Long.MAX_VALUE;
        }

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
                consumer = null;
            }
        }
    }
}
