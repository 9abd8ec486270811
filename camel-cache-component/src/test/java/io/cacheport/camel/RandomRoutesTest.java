package io.cacheport.camel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.apache.camel.builder.Builder.constant;
import static org.apache.camel.builder.Builder.simple;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.builder.AggregationStrategies;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.LoopDefinition;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.TryDefinition;
import org.apache.camel.support.ExpressionAdapter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Builds random routes, and delivers a message to each three times. Steps fail at random in the first two deliveries, and
 * the totals must be those of one run without failures. Amounts depend on the parts that lead to them, so a write that is
 * taken for another shows too. Some failures have a handler that takes writes back, and some splits have their parts in
 * another order in each delivery.
 */
class RandomRoutesTest {
    private static final int ROUTES = Integer.getInteger("routes", 120);
    private static final int DELIVERIES = 3;
    private static final String DELIVERY = "JMSXDeliveryCount";

    @AutoClose
    private static final Broker broker = new Broker();

    @ParameterizedTest
    @ValueSource(strings = {"jms", "direct"})
    void everyWriteCountsOnceWhateverTheRouteAndWhereverItFails(String from) throws Exception {
        try (Routes routes = Routes.with(broker::connect, Routes.example("totals"))) {
            int count = from.equals("jms") ? ROUTES / 3 : ROUTES;
            for (int i = 0; i < count; i++) {
                long seed = 2L * i + (from.equals("jms") ? 0 : 1);
                new Trial(routes, seed, from + ":random" + seed).run();
            }
        }
    }

    private static final class Trial {
        private final Routes routes;
        private final long seed;
        private final String uri;
        private final Random random;
        private final Random failures;
        private final AtomicInteger handedOff = new AtomicInteger();
        private final AtomicBoolean isDone = new AtomicBoolean();
        private RouteBuilder builder;
        private int names;

        /** Whether the steps that are being built are in a split whose order changes, so that each part needs its own keys. */
        private boolean isShuffled;

        /** Whether they run beside the next delivery, which a handler must not. */
        private boolean isHandedOff;

        /** Some steps. It adds what one run of them writes, for a value, to the totals. */
        private interface Model {
            void run(long value, Map<String, Long> totals);
        }

        Trial(Routes routes, long seed, String uri) {
            this.routes = routes;
            this.seed = seed;
            this.uri = uri;
            this.random = new Random(seed * 0x9e3779b97f4a7c15L);
            this.failures = new Random(random.nextLong());
        }

        void run() throws Exception {
            Map<String, Long> expected = new TreeMap<>();
            routes.add(on -> {
                builder = on;
                RouteDefinition route = from(uri);
                route.setHeader("v0", constant(1L));
                steps(route, 0, 3).run(1, expected);
                if (random.nextInt(4) == 0) {
                    (random.nextBoolean() ? remainingParts(route) : shuffledAmounts(route)).run(1, expected);
                }
                route.process(exchange -> {
                    failUnless(isLast(exchange));
                    isDone.set(true);
                });
            });
            if (uri.startsWith("jms")) {
                routes.template.sendBody(uri, "");
            } else {
                for (int delivery = 1; delivery <= DELIVERIES; delivery++) {
                    Exchange sent = routes.send(uri, "", Map.of(CacheConstants.REQUEST_ID, uri, DELIVERY, delivery));
                    if (isLast(sent)) {
                        assertThat(sent.getException()).as("seed %d", seed).isNull();
                    }
                }
            }
            await().alias("seed " + seed)
                    .pollInterval(1, MILLISECONDS)
                    .until(() -> isDone.get() && handedOff.get() == 0);

            Map<String, Long> totals = new TreeMap<>();
            routes.template
                    .requestBody("cache:totals", Map.of("$all", true), CacheReply.class)
                    .entries()
                    .forEach(entry ->
                            totals.put((String) entry.get("account"), ((Number) entry.get("total")).longValue()));
            assertThat(totals).as("seed %d", seed).isEqualTo(expected);
            routes.ask("cache:totals:clear", "");
            routes.context.getRouteController().stopAllRoutes();
            routes.context.getRouteController().removeAllRoutes();
        }

        private RouteDefinition from(String from) {
            RouteDefinition route = builder.from(from);
            route.errorHandler(
                    random.nextBoolean()
                            ? builder.noErrorHandler()
                            : builder.defaultErrorHandler()
                                    .maximumRedeliveries(random.nextInt(3))
                                    .redeliveryDelay(0)
                                    .logExhausted(false));
            return route;
        }

        private static boolean isLast(Exchange exchange) {
            return exchange.getMessage().getHeader(DELIVERY, int.class) >= DELIVERIES;
        }

        private static void failUnless(boolean isWell) {
            if (!isWell) {
                throw new IllegalStateException("not yet");
            }
        }

        private void mayFail(Exchange exchange) {
            failUnless(isLast(exchange) || failures.nextInt(3) > 0);
        }

        /** Builds all that a part, a round or a branch does. */
        private Model whole(ProcessorDefinition<?> into, int splits, int room) {
            if (isHandedOff || random.nextInt(4) > 0) {
                return steps(into, splits, room);
            }
            String uri = "direct:handled" + seed + "-" + names++;
            RouteDefinition route = builder.from(uri);
            route.errorHandler(builder.defaultErrorHandler().logExhausted(false));
            List<Payment> payments = payments(splits);
            takeBack(route.onException(IllegalStateException.class), payments);
            into.to(uri);
            return payAndMayFail(route, payments);
        }

        private Model steps(ProcessorDefinition<?> into, int splits, int room) {
            List<Model> models = new ArrayList<>();
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                if (random.nextInt(3) == 0) {
                    into.process(this::mayFail);
                }
                models.add(step(into, splits, room));
            }
            return (value, totals) -> models.forEach(model -> model.run(value, totals));
        }

        private Model step(ProcessorDefinition<?> into, int splits, int room) {
            return switch (room == 0 ? 0 : random.nextInt(12)) {
                case 1, 2 -> split(into, splits, room - 1);
                case 3 -> loop(into, splits, room - 1);
                case 4 -> multicast(into, splits, room - 1);
                case 5 -> attempt(into, splits, room - 1);
                case 6, 7 -> shared(into, splits, room - 1);
                case 8 -> handOff(into, splits, room - 1);
                case 9 -> isHandedOff ? payment(splits).addTo(into) : attemptAndTakeBack(into, splits);
                default -> payment(splits).addTo(into);
            };
        }

        private record Payment(String account, boolean isPerPart, long factor, int splits) {
            private String accountFor(long value) {
                return isPerPart ? account + "-" + value : account;
            }

            void send(ProcessorDefinition<?> into, int sign, String to) {
                into.setBody(exchange -> Map.of(
                        "account",
                        accountFor(value(exchange, splits)),
                        "amount",
                        sign * factor * value(exchange, splits)));
                into.to(to);
            }

            Model addTo(ProcessorDefinition<?> into) {
                send(into, 1, "cache:totals");
                return (value, totals) -> totals.merge(accountFor(value), factor * value, Long::sum);
            }
        }

        private Payment payment(int splits) {
            return new Payment("a" + random.nextInt(3), isShuffled, 1 + random.nextInt(2), splits);
        }

        private List<Payment> payments(int splits) {
            return random.nextBoolean() ? List.of(payment(splits)) : List.of(payment(splits), payment(splits));
        }

        private Model payAndMayFail(ProcessorDefinition<?> into, List<Payment> payments) {
            List<Model> models =
                    payments.stream().map(payment -> payment.addTo(into)).toList();
            into.process(this::mayFail);
            return (value, totals) -> models.forEach(model -> model.run(value, totals));
        }

        private static void takeBack(ProcessorDefinition<?> handler, List<Payment> payments) {
            payments.forEach(payment -> payment.send(handler, -1, "cache:totals?undo=true"));
        }

        private Model attemptAndTakeBack(ProcessorDefinition<?> into, int splits) {
            TryDefinition attempt = into.doTry();
            List<Payment> payments = payments(splits);
            Model model = payAndMayFail(attempt, payments);
            takeBack(attempt.doCatch(IllegalStateException.class), payments);
            if (random.nextBoolean()) {
                attempt.process(exchange -> failUnless(false));
            }
            return model;
        }

        /** Returns parts in an order that depends on the delivery. */
        private List<Integer> shuffled(List<Integer> parts, Exchange exchange) {
            List<Integer> shuffled = new ArrayList<>(parts);
            int delivery = exchange.getMessage().getHeader(DELIVERY, int.class);
            Collections.shuffle(shuffled, new Random((seed * DELIVERIES + delivery) * 0x9e3779b97f4a7c15L));
            return shuffled;
        }

        /** Parts with a key each, of which a delivery leaves out those that an earlier one has done. */
        private Model remainingParts(RouteDefinition route) {
            List<Integer> parts = List.of(0, 1, 2, 3);
            Set<Integer> done = ConcurrentHashMap.newKeySet();
            SplitDefinition split = route.split(expression(exchange -> shuffled(parts, exchange).stream()
                    .filter(part -> !done.contains(part))
                    .toList()));
            enterPart(split.parallelProcessing(random.nextBoolean()), 0);
            split.process(this::mayFail);
            Model inside = new Payment("a0", true, 1, 1).addTo(split);
            split.process(this::mayFail).process(exchange -> done.add((int) value(exchange, 1) - 5));
            return (value, totals) -> parts.forEach(part -> inside.run(5 * value + part, totals));
        }

        /** Parts with one key, which no failure comes between. */
        private Model shuffledAmounts(RouteDefinition route) {
            List<Integer> parts = random.ints(4, 0, 3).boxed().toList();
            SplitDefinition split = route.split(expression(exchange -> shuffled(parts, exchange)));
            enterPart(split.parallelProcessing(random.nextBoolean()), 0);
            Model inside = payment(1).addTo(split);
            return (value, totals) -> parts.forEach(part -> inside.run(5 * value + part, totals));
        }

        private static Expression expression(Function<Exchange, Object> function) {
            return new ExpressionAdapter() {
                @Override
                public Object evaluate(Exchange exchange) {
                    return function.apply(exchange);
                }
            };
        }

        private static void enterPart(SplitDefinition split, int splits) {
            split.process(exchange -> exchange.getMessage()
                    .setHeader(
                            "v" + (splits + 1),
                            5 * value(exchange, splits) + exchange.getMessage().getBody(int.class)));
        }

        private static long value(Exchange exchange, int splits) {
            return exchange.getMessage().getHeader("v" + splits, long.class);
        }

        private Model split(ProcessorDefinition<?> into, int splits, int room) {
            boolean shuffles = random.nextInt(3) == 0;
            List<Integer> parts = shuffles
                    ? List.of(0, 1, 2).subList(random.nextInt(2), 3)
                    : random.ints(2 + random.nextInt(2), 0, 3).boxed().toList();
            SplitDefinition split = into.split(expression(exchange -> shuffles ? shuffled(parts, exchange) : parts));
            int mode = random.nextInt(5);
            boolean sharesWork = mode == 2; // its parts' failures are handled once, for the whole split
            switch (mode) {
                case 0 -> split.parallelProcessing();
                case 1 -> split.stopOnException();
                case 2 -> split.shareUnitOfWork();
                case 3 -> split.streaming().aggregationStrategy(AggregationStrategies.useLatest());
                default -> {}
            }
            enterPart(split, splits);
            boolean wasShuffled = isShuffled;
            isShuffled |= shuffles;
            Model inside = sharesWork ? steps(split, splits + 1, room) : whole(split, splits + 1, room);
            isShuffled = wasShuffled;
            return (value, totals) -> parts.forEach(part -> inside.run(5 * value + part, totals));
        }

        private Model loop(ProcessorDefinition<?> into, int splits, int room) {
            LoopDefinition loop = into.loop(2);
            return twice(whole(random.nextBoolean() ? loop.copy() : loop, splits, room));
        }

        private Model multicast(ProcessorDefinition<?> into, int splits, int room) {
            MulticastDefinition multicast = into.multicast().parallelProcessing(random.nextBoolean());
            Model first = whole(multicast.pipeline(), splits, room);
            Model second = whole(multicast.pipeline(), splits, room);
            return (value, totals) -> {
                first.run(value, totals);
                second.run(value, totals);
            };
        }

        private Model attempt(ProcessorDefinition<?> into, int splits, int room) {
            TryDefinition attempt = into.doTry();
            Model inside = steps(attempt, splits, room);
            attempt.doCatch(Exception.class).setHeader("caught", constant(true));
            return inside;
        }

        private Model shared(ProcessorDefinition<?> into, int splits, int room) {
            String route = "direct:shared" + seed + "-" + names++;
            Model inside = steps(from(route), splits, room);
            switch (random.nextInt(5)) {
                case 0 -> into.recipientList(constant(route + "," + route));
                case 1 -> into.routingSlip(constant(route + "," + route));
                case 2 -> into.multicast().parallelProcessing().to(route, route);
                case 3 -> {
                    into.enrich(route);
                    into.toD(route);
                }
                default -> {
                    into.doTry().to(route).doCatch(Exception.class).setBody(simple("caught"));
                    into.to(route);
                }
            }
            return twice(inside);
        }

        private Model handOff(ProcessorDefinition<?> into, int splits, int room) {
            boolean taps = random.nextBoolean();
            String route = (taps ? "direct:tap" : "seda:queue") + seed + "-" + names++;
            String inner = "direct:taken" + seed + "-" + names++;
            builder.from(taps ? route : route + "?concurrentConsumers=2&pollTimeout=5")
                    .process(exchange -> {
                        routes.template.send(inner, exchange).setException(null);
                        handedOff.decrementAndGet();
                    });
            boolean wasHandedOff = isHandedOff;
            isHandedOff = true;
            Model inside = steps(from(inner), splits, room);
            isHandedOff = wasHandedOff;
            for (int i = 0; i < 2; i++) {
                into.process(exchange -> handedOff.incrementAndGet());
                if (taps) {
                    into.wireTap(route);
                } else {
                    into.to(route + "?waitForTaskToComplete=Never");
                }
            }
            return twice(inside);
        }

        private static Model twice(Model model) {
            return (value, totals) -> {
                model.run(value, totals);
                model.run(value, totals);
            };
        }
    }
}
