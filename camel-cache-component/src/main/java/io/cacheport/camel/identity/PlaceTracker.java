package io.cacheport.camel.identity;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.NamedNode;
import org.apache.camel.PooledExchange;
import org.apache.camel.Processor;
import org.apache.camel.spi.InterceptStrategy;
import org.apache.camel.spi.WrapAwareProcessor;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;

/** Keeps the {@link Place} of exchanges up to date, around every step of every route of a Camel context. */
public final class PlaceTracker implements InterceptStrategy {
    private final RouteNode.Names names = new RouteNode.Names();
    private final RouteReach reach = new RouteReach();
    private final FailureHandlers handlers = new FailureHandlers();

    private final Sagas sagas = new Sagas();
    private final CopyOnWriteArrayList<DeliveryResolver> resolvers =
            new CopyOnWriteArrayList<>(List.of(new JmsDeliveries(), new FileDeliveries()));

    /** Whether some routes may have been built without it. */
    private final boolean isLate;

    private final BooleanSupplier isWanted;

    private volatile boolean hasTaps;

    /** Whether a send to any endpoint may be diverted, also in a route that does not show it. */
    private volatile boolean divertsSends;

    private PlaceTracker(boolean isLate, BooleanSupplier isWanted) {
        this.isLate = isLate;
        this.isWanted = isWanted;
    }

    /** Returns one that is in no route and knows no consumer, so that only a given id counts once. */
    public static PlaceTracker none() {
        PlaceTracker none = new PlaceTracker(true, () -> false);
        none.resolvers.clear();
        return none;
    }

    /**
     * Returns the tracker of a context, which it adds if there is none.
     *
     * @param isWanted asked as routes are built, since the application's settings are not known before
     */
    public static PlaceTracker of(CamelContext context, boolean isLate, BooleanSupplier isWanted) {
        for (InterceptStrategy strategy : context.getCamelContextExtension().getInterceptStrategies()) {
            if (strategy instanceof PlaceTracker tracker) {
                return tracker;
            }
        }
        PlaceTracker tracker = new PlaceTracker(isLate, isWanted);
        context.getCamelContextExtension().addInterceptStrategy(tracker);
        return tracker;
    }

    /** Has it recognise the messages of one more kind of consumer. */
    public void add(DeliveryResolver resolver) {
        resolvers.addIfAbsent(resolver);
    }

    private @Nullable Delivery deliveryOf(Exchange exchange) {
        for (int i = 0; i < resolvers.size(); i++) {
            Delivery delivery = resolvers.get(i).of(exchange);
            if (delivery != null) {
                return delivery;
            }
        }
        return null;
    }

    /** Returns what it has seen of the routes' failure handlers. */
    public FailureHandlers handlers() {
        return handlers;
    }

    public boolean isLate() {
        return isLate;
    }

    @Override
    public Processor wrapProcessorInInterceptors(
            CamelContext context, NamedNode definition, Processor target, @Nullable Processor nextTarget) {
        RouteNode step = names.of(context, definition);
        if (step.tapsHere()) {
            hasTaps = true;
        }
        boolean isInHandler = handlers.add(context, definition);
        boolean opensScope = Sagas.isSaga(definition) || step.guard() == Place.Guard.ERROR_HANDLER;
        if (!isWanted.getAsBoolean()) {
            context.getCamelContextExtension().getInterceptStrategies().remove(this);
            return target;
        }
        if (Definitions.isInside(definition, "interceptSendToEndpoint")) {
            divertsSends = true;
        }
        return new Tracked(
                step,
                reach.isClosed(context, definition),
                new UndoRole(isInHandler, opensScope, null),
                FailureHandlers.sendOf(requireNonNullElse(nextTarget, target), isInHandler),
                sagas.follow(context, definition, target));
    }

    /** Starts to follow an exchange that has no place yet. */
    private Place follow(Exchange exchange, @Nullable Delivery delivery) {
        // The copies that an unseen step has made would all have one place, and only the first would write.
        boolean isUnseenCopy = isLate
                && (exchange.getProperty(ExchangePropertyKey.CORRELATION_ID) != null
                        || exchange.getProperty(ExchangePropertyKey.LOOP_INDEX) != null);
        return isUnseenCopy
                ? startMessage(exchange, null, null)
                        .part(exchange, this, ThreadLocalRandom.current().nextInt() | Integer.MIN_VALUE)
                : startMessage(exchange, delivery, null);
    }

    private Place startMessage(Exchange exchange, @Nullable Delivery delivery, @Nullable NamedNode aggregator) {
        return Place.start(exchange, delivery, aggregator, handlers.hasAny());
    }

    private @Nullable Place placeOf(Exchange exchange) {
        Place place = Place.of(exchange);
        if (place != null && hasTaps) {
            Hold.arrive(exchange);
        }
        return place != null ? place : sagas.placeOfCompensation(exchange);
    }

    /** Whether a part has inherited its place from an earlier call to a cache, and would be known by the order of threads. */
    private static boolean isUnseenPart(Exchange exchange, Place place) {
        return place.isStartOfMessage()
                && (exchange.getProperty(ExchangePropertyKey.SPLIT_INDEX) != null
                        || exchange.getProperty(ExchangePropertyKey.MULTICAST_INDEX) != null
                        || exchange.getProperty(ExchangePropertyKey.LOOP_INDEX) != null);
    }

    /**
     * Returns the place from which an exchange calls a cache, or null if it needs none.
     *
     * @param copies whether the call will hand copies of the exchange to other routes
     */
    public @Nullable Place placeOfCaller(Exchange exchange, boolean copies) {
        Place place = placeOf(exchange);
        if (place != null && isLate && isUnseenPart(exchange, place)) {
            return follow(exchange, null);
        }
        if (place != null) {
            // A step inside a try has a place of its own, so a try's place here was left by a route that ended in it.
            return place.leaveEndedTries(exchange, List.of(), 0);
        }
        Delivery vouched = RequestIds.vouchedFor(exchange);
        Delivery delivery = vouched != null ? vouched : deliveryOf(exchange);
        return delivery != null || copies || RequestIds.given(exchange) != null ? follow(exchange, delivery) : null;
    }

    /** Camel puts a wrapper of its own around any interceptor that does not say what it wraps. */
    private final class Tracked extends DelegateAsyncProcessor implements WrapAwareProcessor {
        private final RouteNode step;
        private final boolean isInClosedRoute;
        private final UndoRole role;
        private final FailureHandlers.@Nullable Send send;

        Tracked(
                RouteNode step,
                boolean isInClosedRoute,
                UndoRole role,
                FailureHandlers.@Nullable Send send,
                Processor target) {
            super(target);
            this.step = step;
            this.role = role;
            this.send = send;
            this.isInClosedRoute = isInClosedRoute;
        }

        @Override
        public Processor getWrapped() {
            return processor;
        }

        @Override
        protected void doStart() throws Exception {
            super.doStart();
            if (send != null) {
                handlers.start(send);
            }
        }

        @Override
        protected void doStop() throws Exception {
            if (send != null) {
                handlers.stop(send);
            }
            super.doStop();
        }

        @Override
        public boolean process(Exchange exchange, AsyncCallback callback) {
            Place current = placeOf(exchange);
            // The route's first step has found no id, and none can have been given since.
            boolean needsNoPlace = current == null && isClosed() && !step.isAtTop();
            return needsNoPlace ? processor.process(exchange, callback) : processFrom(current, exchange, callback);
        }

        private boolean isClosed() {
            return isInClosedRoute && !divertsSends;
        }

        private boolean processFrom(@Nullable Place current, Exchange exchange, AsyncCallback callback) {
            if (current != null && current.isEnded() && !step.isOnCompletion()) {
                callback.done(true);
                return true;
            }
            Place outer;
            try {
                outer = outer(exchange, current);
            } catch (RuntimeException e) {
                exchange.setException(e); // a JMS message that can't be read
                callback.done(true);
                return true;
            }
            if (outer == null) {
                return processor.process(exchange, callback);
            }
            Place inner = outer.enter(exchange, step, role);
            if (!DeferredSync.before(step, exchange, outer)) {
                outer.comeBack(exchange, inner, exchange.getException() != null);
                callback.done(true);
                return true;
            }
            Delivery delivery = outer.delivery();
            if (delivery != null && step.enqueues()) {
                Hold.beforeQueue(delivery, exchange);
            }
            Hold tap = delivery != null && step.tapsHere() ? Hold.beforeTap(delivery, exchange) : null;
            return processor.process(exchange, isSync -> {
                if (tap != null) {
                    tap.afterTap(exchange);
                }
                if (delivery != null && step.gathersParts() && delivery.isGivenUp()) {
                    DeliveryWait.abandon(exchange); // Camel does not pass that on from a part
                }
                DeferredSync.after(step, exchange, outer);
                outer.comeBack(exchange, inner, exchange.getException() != null);
                callback.done(isSync);
            });
        }

        private @Nullable Place outer(Exchange exchange, @Nullable Place place) {
            Sagas.Step saga = place == null ? null : place.sagaStep();
            if (saga != null) {
                saga.join(exchange);
            }
            Place open = place == null ? null : place.leaveEndedTries(exchange, step.tries(), step.name());
            Place inside = open != null && open.isTry() ? open : holder(exchange, open);
            return inside == null ? null : inside.enterTries(exchange, step.tries());
        }

        /** Returns the place of what holds the step: its route, or the part or result that it is for. */
        private @Nullable Place holder(Exchange exchange, @Nullable Place current) {
            Place place = current;
            NamedNode aggregator = step.aggregator();
            if (aggregator != null && (place == null || !place.isMadeBy(aggregator))) {
                RequestIds.remove(exchange.getMessage());
                return startMessage(exchange, null, aggregator);
            }
            // After a split, Camel may take a pooled exchange for the next message without having reset it.
            if (place != null
                    && exchange instanceof PooledExchange
                    && step.isAtTop()
                    && place.isStartedAgain(
                            exchange,
                            step.tries().isEmpty() ? step.name() : step.tries().get(0))) {
                place = follow(exchange, deliveryOf(exchange));
            }
            if (place == null) {
                Delivery delivery = deliveryOf(exchange);
                if (delivery == null
                        && (step.isPlain() || isClosed())
                        && (step.sendsToCache() || RequestIds.given(exchange) == null)) {
                    return null;
                }
                place = follow(exchange, delivery);
            }
            NamedNode split = step.split();
            if (split == null
                    || place.isMadeBy(split)
                    || !(exchange.getProperty(ExchangePropertyKey.SPLIT_INDEX) instanceof Integer index)) {
                return place;
            }
            Delivery whole = place.delivery();
            Delivery record = whole == null || !whole.isBatch()
                    ? null
                    : whole.ofRecord(exchange.getIn().getBody() instanceof Exchange inBody ? inBody : exchange);
            return record != null ? place.record(exchange, record, split) : place.part(exchange, split, index);
        }

        @Override
        public String toString() {
            return String.valueOf(processor);
        }
    }
}
