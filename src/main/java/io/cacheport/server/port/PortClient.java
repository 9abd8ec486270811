package io.cacheport.server.port;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.CacheRejectedException;
import io.cacheport.camel.Port;
import io.cacheport.camel.TransportContext;
import io.cacheport.memory.Reservation;
import io.cacheport.store.StoreException;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import io.cacheport.value.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.engine.DefaultProducerTemplate;
import org.apache.camel.util.ObjectHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes messages to the {@code cache:} endpoints, as a route would, so that the routes on a cache's ports see them. It
 * is the one place that decides what an outcome means.
 *
 * <p>A message is rejected only if the cache that it was sent to says so, which that cache does by labelling it. An
 * exception is no proof: an {@code output} route may have sent the reply on to another cache, which rejected that. The
 * first cache has then been written, and a sender who mended the message and sent it again would count it twice.
 *
 * <p>A message has one reservation of heap for its whole life. The caller opens it, and grows it for what it decodes
 * itself. The cache grows it for the entries, and leaves it at the size of the reply. The caller closes it once the
 * reply has left the heap.
 */
public final class PortClient {
    /** Gives a new Camel message its headers and body. */
    public interface MessageFiller {
        /**
         * Fills the message. The cache rejects it unread if this throws a {@link Rejection}.
         *
         * @throws StoreException if there is no heap for the body
         */
        void fill(Message message) throws IOException;
    }

    private record Target(String cache, Port port, String options) {}

    private static final Logger LOG = LoggerFactory.getLogger(PortClient.class);

    /** How long a misconfiguration is reported. The only sign that one has been mended is that it no longer occurs. */
    private static final Duration MISCONFIGURATION_STANDS = Duration.ofSeconds(15);

    private final CamelContext context;
    private final CacheComponent caches;
    private final Clock clock;
    private final ProducerTemplate template;
    private final Map<Target, Endpoint> endpoints = new ConcurrentHashMap<>();
    private final Map<String, Deadline> misconfigurations = new ConcurrentHashMap<>();

    /** Makes a client that starts and stops with a context, which must have its {@code cache} component. */
    public PortClient(CamelContext context, Clock clock) throws Exception {
        this.clock = clock;
        this.context = context;
        caches = context.getComponent("cache", CacheComponent.class);
        template = new DefaultProducerTemplate(context);
        context.addService(template);
    }

    /** Returns the caches that it sends to. */
    public CacheComponent caches() {
        return caches;
    }

    /** Returns the reservation for one message, which holds nothing yet. */
    public Reservation newReservation() {
        return caches.budget().newReservation();
    }

    /**
     * Sends one message, and waits for what comes of it.
     *
     * @param options the endpoint's options, as in its URI from the question mark on, or empty
     * @throws IOException if the filler does; nothing has been sent then
     */
    public PortResult send(String cache, Port port, String options, TransportContext transport, MessageFiller filler)
            throws IOException {
        Endpoint endpoint = endpoint(new Target(cache, port, options));
        Exchange exchange = endpoint.createExchange();
        try {
            filler.fill(exchange.getMessage());
            transport.attachTo(exchange);
        } catch (Rejection rejection) {
            transport.rejecting(rejection).attachTo(exchange);
        } catch (StoreException e) {
            return classify(e);
        }
        return result(template.send(endpoint, exchange));
    }

    private Endpoint endpoint(Target target) {
        return endpoints.computeIfAbsent(
                target, key -> context.getEndpoint("cache:" + key.cache + ":" + key.port + key.options));
    }

    /** Lets go of the endpoints of a cache that has stopped. */
    public void forget(String cache) {
        endpoints.keySet().removeIf(target -> target.cache.equals(cache));
    }

    private PortResult result(Exchange exchange) {
        Message message = exchange.getMessage();
        String contentType = message.getHeader(Exchange.CONTENT_TYPE, String.class);
        Exception failure = exchange.getException();
        if (message.getHeader(CacheConstants.ERROR_CODE) instanceof String label) {
            return new PortResult.Rejected(
                    failure instanceof CacheRejectedException rejected
                            ? rejected.reply()
                            : requireNonNull(message.getBody()),
                    contentType,
                    Words.constant(Fault.Code.class, label),
                    String.valueOf(message.getHeader(CacheConstants.ERROR)),
                    (failure != null ? failure : exchange.getProperty(Exchange.EXCEPTION_CAUGHT))
                                    instanceof CacheRejectedException why
                            ? why.faults()
                            : List.of());
        }
        return failure == null
                ? new PortResult.Answered(
                        message.getBody(),
                        contentType,
                        message.getHeader(CacheConstants.HITS, Integer.class),
                        message.getHeader(CacheConstants.MISSES, Integer.class),
                        message.getHeader(CacheConstants.REPEAT) != null)
                : classify(failure);
    }

    /** Whether a failure comes of a store that is away or busy for now. */
    public static boolean isOutage(Throwable failure) {
        StoreException store = ObjectHelper.getException(StoreException.class, failure);
        return store != null && causeOf(store) == PortResult.Cause.OUTAGE;
    }

    private static PortResult.Cause causeOf(StoreException store) {
        return switch (store.kind()) {
            case UNAVAILABLE, BUSY -> PortResult.Cause.OUTAGE;
            case MISCONFIGURED -> PortResult.Cause.MISCONFIGURATION;
            case DATA_LOST, NO_HEAP -> PortResult.Cause.UNANSWERABLE;
        };
    }

    /** Says what a failure means, be it of a message or of anything else that was asked of a cache. */
    public PortResult.Failed classify(Throwable failure) {
        StoreException store = ObjectHelper.getException(StoreException.class, failure);
        if (store == null) {
            return new PortResult.Failed(PortResult.Cause.ROUTE, failure);
        }
        PortResult.Failed failed = new PortResult.Failed(causeOf(store), store);
        if (failed.cause() == PortResult.Cause.MISCONFIGURATION) {
            if (!troubles().contains(failed.reason())) {
                LOG.error("No message to a cache can succeed until this is mended: {}", failed.reason());
            }
            misconfigurations.put(failed.reason(), clock.deadlineIn(MISCONFIGURATION_STANDS));
        }
        return failed;
    }

    /** Returns the misconfigurations that have been met lately. */
    public List<String> troubles() {
        misconfigurations.values().removeIf(Deadline::hasPassed);
        return List.copyOf(misconfigurations.keySet());
    }
}
