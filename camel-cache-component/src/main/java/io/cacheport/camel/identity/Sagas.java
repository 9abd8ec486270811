package io.cacheport.camel.identity;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.support.SynchronizationAdapter;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a saga's compensation a failure handler of the message that ran the saga.
 *
 * <p>Camel compensates on a new exchange, which has only the saga's id. So each saga step leaves its place here under that
 * id. Compensations run in the reverse order of their steps, and each goes on from the place of its own.
 *
 * <p>They also run on another thread, while the failure goes back to the consumer. A redelivery that overtook them would be
 * a repeat of writes that are then taken back for good. So a message that has written to a cache waits for them.
 */
final class Sagas {
    private static final Logger LOG = LoggerFactory.getLogger(Sagas.class);

    /** A saga that is ended by hand, or by another application, may never be seen to end. */
    private static final int MOST_SAGAS = 10_000;

    /** Longer than Camel's five attempts at a compensation. */
    private static final int PATIENCE_SECONDS = 30;

    /**
     * A saga step of a route.
     *
     * @param compensation the endpoint of its compensation, without options, if it has one
     * @param endsItself whether a saga that it begins is completed or compensated when it ends
     */
    private record Definition(@Nullable String compensation, boolean endsItself) {
        static Definition of(CamelContext context, NamedNode saga) {
            Object action = Definitions.option(saga, "Compensation");
            // It is an element with a URI in Camel 4.18, and the URI itself in 4.22.
            Object uri = action == null || action instanceof String ? action : Definitions.option(action, "Uri");
            return new Definition(
                    uri == null ? null : context.getEndpoint(uri.toString()).getEndpointBaseUri(),
                    !(Definitions.option(saga, "CompletionMode") instanceof String mode
                            && context.resolvePropertyPlaceholders(mode).equalsIgnoreCase("manual")));
        }
    }

    /** One run of a saga step. */
    final class Step {
        private final Definition definition;
        private final Place place;

        /** The saga that the exchange was in when it came to the step, if any. */
        private final @Nullable String outerSaga;

        private final CountDownLatch compensated = new CountDownLatch(1);

        @GuardedBy("Sagas.this")
        private @Nullable String saga;

        @GuardedBy("Sagas.this")
        private boolean hasBegunSaga;

        @GuardedBy("Sagas.this")
        private boolean isTaken;

        @GuardedBy("Sagas.this")
        private boolean hasFailedOnce;

        private Step(Definition definition, Place place, @Nullable String outerSaga) {
            this.definition = definition;
            this.place = place;
            this.outerSaga = outerSaga;
        }

        /** Takes note of its saga, whose id an exchange has once it is inside the step. */
        void join(Exchange exchange) {
            String id = idOf(exchange);
            synchronized (Sagas.this) {
                if (saga != null || id == null) {
                    return;
                }
                saga = id;
                hasBegunSaga = !id.equals(outerSaga) && !open.containsKey(id);
                open.computeIfAbsent(id, unused -> new ArrayList<>()).add(this);
                if (open.size() > MOST_SAGAS) {
                    open.remove(open.keySet().iterator().next());
                }
                hasAny = true;
            }
        }

        /** Takes note that the step has ended. If that has made its saga fail, returns once it is compensated. */
        private void end(Exchange exchange) {
            String ended;
            synchronized (Sagas.this) {
                ended = hasBegunSaga && definition.endsItself ? saga : null;
                if (ended != null && (exchange.getException() == null || isSettled(ended))) {
                    open.remove(ended);
                }
            }
            if (ended != null) {
                await(exchange.getContext(), ended);
            }
        }

        /** Returns the place of an exchange as its compensation, unless it is another's, or this step has one. */
        private @Nullable Place compensateBy(Exchange exchange, Endpoint from) {
            synchronized (Sagas.this) {
                if (isTaken || !from.getEndpointBaseUri().equals(definition.compensation)) {
                    return null;
                }
                isTaken = true;
                exchange.getExchangeExtension().addOnCompletion(new Ending(this));
                return place.compensation(exchange, hasFailedOnce);
            }
        }

        private void compensationEnded(boolean hasSucceeded) {
            synchronized (Sagas.this) {
                if (!hasSucceeded) {
                    isTaken = false;
                    hasFailedOnce = true;
                    return;
                }
                compensated.countDown();
                if (isSettled(saga)) {
                    open.remove(saga);
                }
            }
        }

        @GuardedBy("Sagas.this")
        private boolean isSettled(@Nullable String id) {
            return open.getOrDefault(id, List.of()).stream()
                    .allMatch(step -> step.definition.compensation == null || step.compensated.getCount() == 0);
        }

        /** Whether the compensation will be seen here, and may have something to take back. */
        private boolean isAwaited(CamelContext context) {
            String uri = definition.compensation;
            WriteScope scope = place.scope();
            return uri != null
                    && scope != null
                    && scope.hasDeliveryWritten()
                    && (uri.startsWith("cache:")
                            || context.getRoutes().stream()
                                    .map(Route::getEndpoint)
                                    .anyMatch(from -> !from.isRemote() && uri.equals(from.getEndpointBaseUri())));
        }
    }

    /** The steps of each saga in their order, with the oldest saga first. */
    @GuardedBy("this")
    private final Map<String, List<Step>> open = new LinkedHashMap<>();

    private volatile boolean hasAny;

    static boolean isSaga(NamedNode step) {
        return step.getClass().getSimpleName().equals("SagaDefinition"); // it has no short name of its own
    }

    /** Returns what runs a step of a route in its place, which is the step's own processor unless it may end a saga. */
    Processor follow(CamelContext context, NamedNode step, Processor target) {
        if (isSaga(step)) {
            Definition definition = Definition.of(context, step);
            return new DelegateAsyncProcessor(target) {
                @Override
                public boolean process(Exchange exchange, AsyncCallback callback) {
                    Place place = requireNonNull(Place.of(exchange));
                    Step running = new Step(definition, place, idOf(exchange));
                    place.setSagaStep(running);
                    return processor.process(exchange, isSync -> {
                        running.end(exchange);
                        callback.done(isSync);
                    });
                }
            };
        }
        if (!step.getShortName().equals("to") || !step.getLabel().matches("(to\\[)?saga:(//)?compensate\\b.*")) {
            return target;
        }
        return new DelegateAsyncProcessor(target) {
            @Override
            public boolean process(Exchange exchange, AsyncCallback callback) {
                String id = idOf(exchange);
                return processor.process(exchange, isSync -> {
                    if (id != null && exchange.getException() == null) {
                        await(context, id);
                    }
                    callback.done(isSync);
                });
            }
        };
    }

    private static @Nullable String idOf(Exchange exchange) {
        return exchange.getMessage().getHeader(Exchange.SAGA_LONG_RUNNING_ACTION, String.class);
    }

    /** Puts an exchange that has no place yet in that of a compensation, if it is one, and returns that place. */
    @Nullable
    Place placeOfCompensation(Exchange exchange) {
        String id = hasAny ? idOf(exchange) : null;
        Endpoint from = exchange.getFromEndpoint();
        if (id == null || from == null) {
            return null;
        }
        List<Step> steps = stepsOf(id);
        for (int i = steps.size() - 1; i >= 0; i--) {
            Place place = steps.get(i).compensateBy(exchange, from);
            if (place != null) {
                return place;
            }
        }
        return null;
    }

    private synchronized List<Step> stepsOf(String saga) {
        return List.copyOf(open.getOrDefault(saga, List.of()));
    }

    private static final class Ending extends SynchronizationAdapter {
        private final Step step;

        Ending(Step step) {
            this.step = step;
        }

        @Override
        public void onDone(Exchange exchange) {
            step.compensationEnded(exchange.getException() == null);
        }
    }

    /** Returns once a saga has been compensated. */
    private void await(CamelContext context, String id) {
        List<Step> steps = stepsOf(id);
        try {
            for (int i = steps.size() - 1; i >= 0; i--) {
                Step step = steps.get(i);
                if (step.isAwaited(context) && !step.compensated.await(PATIENCE_SECONDS, SECONDS)) {
                    LOG.warn(
                            "Saga {} has not been compensated within {} s. If that still happens, it may take back the writes of its message's next delivery",
                            id,
                            PATIENCE_SECONDS);
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
