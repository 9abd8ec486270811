package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.Route;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;

/**
 * Tells a redelivered JMS message from a new one, by the headers that Camel's JMS components set.
 *
 * <p>An id that a JMS client made, with its timestamp, is the message's alone and is good on any server. Other messages
 * have nothing of the kind: an AMQP sender may number them 1, 2, 3 on every run, each subscriber to a topic gets a
 * copy with the same id, and the parts of a split AMQP message may all show the id of the whole. Such a message gets an identity made up here, which waits for its redelivery if it fails. So it
 * is never taken for another, and is recognised by the JVM in which it failed.
 */
final class JmsDeliveries implements DeliveryResolver {
    private static final int MOST_AWAITED = 10_000;

    /**
     * Where Artemis shows its own clients the id of an AMQP message, as it makes up their {@code JMSMessageID} anew for each
     * delivery. Routes pass this header on, so a message that a Core client has sent may have another's.
     */
    private static final String AMQP_ID = "NATIVE_MESSAGE_ID";

    /** Artemis's JMS client marks all that it sends with this, and hides it from readers, so no route passes it on. */
    private static final String CORE_SENDER = "__AMQ_CID";

    /** Artemis leaves a property of this name on a Core message that it turns into an AMQP one. */
    private static final String ONCE_CORE = "JMSXDeliveryCount";

    private static final Pattern CORE_ID = Pattern.compile("ID:\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern SENDERS_CHOICE = Pattern.compile("(?!ID:)|ID:AMQP_(?!UUID:)");
    private static final Pattern SUBSCRIPTION =
            Pattern.compile("[?&](clientId|subscriptionName|durableSubscriptionName)=[^&]*");

    private static final ClassValue<Boolean> IS_JMS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.getName().equals("org.apache.camel.component.jms.JmsMessage")
                    || type.getName().equals("org.apache.camel.component.sjms.SjmsMessage")
                    || (type.getSuperclass() != null && get(type.getSuperclass()));
        }
    };

    /** The made-up identities of messages that have failed, by their route, id and body. Oldest first. */
    @GuardedBy("this")
    private final Map<String, Deque<String>> awaited = new LinkedHashMap<>();

    @GuardedBy("this")
    private int awaitedCount;

    @Override
    public @Nullable Delivery of(Exchange exchange) {
        Message message = exchange.getIn();
        Endpoint from = exchange.getFromEndpoint();
        if (from == null || !IS_JMS.get(message.getClass()) || isSentByCode(exchange)) {
            return null;
        }
        String label = message.getHeader("JMSMessageID", String.class);
        String amqpId = amqpId(message);
        String id = amqpId != null ? amqpId : label;
        long stamp = message.getHeader("JMSTimestamp") instanceof Long millis ? millis : 0;
        if (stamp == 0 && amqpId != null) {
            stamp = call(call(clientsMessage(message), "getCoreMessage"), "getMessageID") instanceof Long number
                    ? number
                    : 0;
        }
        String subscription = subscription(from);
        String queue = from.getEndpointBaseUri() + subscription;
        boolean isOneOfCopies = queue.contains("topic:") && !subscription.contains("Name=");
        boolean isUnique = id != null
                && stamp != 0
                && !SENDERS_CHOICE.matcher(id).lookingAt()
                && !isOneOfCopies
                && !showsBorrowedId(message, id);
        return new QueuedDelivery(
                isUnique ? queue + " " + stamp + " " + id : madeUp(exchange, exchange.getFromRouteId() + " " + id),
                queue,
                label);
    }

    /** Code that has fetched a message itself may send its exchange many times, and none of those is a redelivery. */
    private static boolean isSentByCode(Exchange exchange) {
        Route route = ExchangeHelper.getRoute(exchange);
        String uri = route == null ? null : route.getEndpoint().getEndpointUri();
        return uri == null || uri.startsWith("direct:") || uri.startsWith("seda:");
    }

    /** Returns the id of a message that an AMQP client has sent and Artemis's own client has read, or else null. */
    private static @Nullable String amqpId(Message message) {
        String id = message.getHeader(AMQP_ID, String.class);
        if (id == null) {
            return null;
        }
        Object core = call(clientsMessage(message), "getCoreMessage");
        boolean isItsOwn =
                Boolean.FALSE.equals(call(core, "containsProperty", CORE_SENDER)) && call(core, "getUserID") != null;
        return isItsOwn ? id : null;
    }

    /** Artemis shows an AMQP reader the {@link #AMQP_ID} that a Core message has borrowed, and nothing of that message's own id. */
    private static boolean showsBorrowedId(Message message, String id) {
        return !CORE_ID.matcher(id).matches()
                && Boolean.TRUE.equals(
                        call(call(clientsMessage(message), "getFacade"), "applicationPropertyExists", ONCE_CORE));
    }

    private static @Nullable Object clientsMessage(Message message) {
        return call(message, "getJmsMessage");
    }

    /** Returns null if the target has no such method, as that of another client has not. The library depends on no JMS types. */
    private static @Nullable Object call(@Nullable Object target, String method, String... arguments) {
        Class<?>[] types = new Class<?>[arguments.length];
        Arrays.fill(types, String.class);
        try {
            return target == null
                    ? null
                    : target.getClass().getMethod(method, types).invoke(target, (Object[]) arguments);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    private static String subscription(Endpoint from) {
        String uri = from.getEndpointUri();
        return uri.contains("topic:")
                ? SUBSCRIPTION.matcher(uri).results().map(MatchResult::group).collect(Collectors.joining())
                : "";
    }

    private String madeUp(Exchange exchange, String headers) {
        Object body = exchange.getIn().getBody();
        Supplier<String> appearance = () -> headers + " " + digest(body);
        String earlier =
                Boolean.TRUE.equals(exchange.getIn().getHeader("JMSRedelivered")) ? claim(appearance.get()) : null;
        String identity = earlier != null ? earlier : UUID.randomUUID().toString();
        exchange.getExchangeExtension().addOnCompletion(new SynchronizationAdapter() {
            @Override
            public void onDone(Exchange done) {
                if (done.isFailed() || done.isRollbackOnly() || done.isRollbackOnlyLast()) {
                    await(appearance.get(), identity);
                }
            }

            @Override
            public boolean allowHandover() {
                return false;
            }
        });
        return identity;
    }

    /** Other bodies are maps or objects that a route may change, or streams that it uses up. */
    private static String digest(@Nullable Object body) {
        Object content = body instanceof String text ? text.getBytes(StandardCharsets.UTF_8) : body;
        return content instanceof byte[] bytes ? UUID.nameUUIDFromBytes(bytes).toString() : "";
    }

    private synchronized void await(String appearance, String identity) {
        awaited.computeIfAbsent(appearance, unused -> new ArrayDeque<>(1)).addLast(identity);
        if (++awaitedCount > MOST_AWAITED) {
            take(awaited.keySet().iterator().next(), Deque::removeFirst);
        }
    }

    /** An older one that looks the same has most likely gone to the dead letter queue. */
    private synchronized @Nullable String claim(String appearance) {
        return take(appearance, Deque::removeLast);
    }

    private synchronized @Nullable String take(String appearance, Function<Deque<String>, String> end) {
        Deque<String> identities = awaited.get(appearance);
        if (identities == null) {
            return null;
        }
        if (identities.size() == 1) {
            awaited.remove(appearance);
        }
        awaitedCount--;
        return end.apply(identities);
    }
}
