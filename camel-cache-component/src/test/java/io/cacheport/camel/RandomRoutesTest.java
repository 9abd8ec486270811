package io.cacheport.camel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.apache.camel.builder.Builder.constant;
import static org.apache.camel.builder.Builder.simple;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.apache.camel.builder.AggregationStrategies;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.LoopDefinition;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.TryDefinition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Builds random routes, and delivers a message to each three times. Steps fail at random in the first two deliveries, and
 * the totals must be those of one run without failures. Amounts depend on the parts that lead to them, so a write that is
 * taken for another shows too.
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
                route.process(exchange -> {
                    failUnless(isLast(exchange));
                    isDone.set(true);
                });
            });
            if (uri.startsWith("jms")) {
                routes.template.sendBody(uri, "");
            } else {
                for (int delivery = 1; delivery <= DELIVERIES; delivery++) {
                    routes.send(uri, "", Map.of(CacheConstants.REQUEST_ID, uri, DELIVERY, delivery));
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

        private Model steps(ProcessorDefinition<?> into, int splits, int room) {
            List<Model> models = new ArrayList<>();
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                if (random.nextInt(3) == 0) {
                    into.process(exchange -> failUnless(isLast(exchange) || failures.nextInt(3) > 0));
                }
                models.add(step(into, splits, room));
            }
            return (value, totals) -> models.forEach(model -> model.run(value, totals));
        }

        private Model step(ProcessorDefinition<?> into, int splits, int room) {
            return switch (room == 0 ? 0 : random.nextInt(11)) {
                case 1, 2 -> split(into, splits, room - 1);
                case 3 -> loop(into, splits, room - 1);
                case 4 -> multicast(into, splits, room - 1);
                case 5 -> attempt(into, splits, room - 1);
                case 6, 7 -> shared(into, splits, room - 1);
                case 8 -> handOff(into, splits, room - 1);
                default -> write(into, splits);
            };
        }

        private Model write(ProcessorDefinition<?> into, int splits) {
            String account = "a" + random.nextInt(3);
            int factor = 1 + random.nextInt(2);
            into.setBody(exchange -> Map.of("account", account, "amount", factor * value(exchange, splits)));
            into.to("cache:totals");
            return (value, totals) -> totals.merge(account, factor * value, Long::sum);
        }

        private static long value(Exchange exchange, int splits) {
            return exchange.getMessage().getHeader("v" + splits, long.class);
        }

        private Model split(ProcessorDefinition<?> into, int splits, int room) {
            List<Integer> parts =
                    random.ints(2 + random.nextInt(2), 0, 3).boxed().toList();
            SplitDefinition split = into.split(constant(parts));
            switch (random.nextInt(5)) {
                case 0 -> split.parallelProcessing();
                case 1 -> split.stopOnException();
                case 2 -> split.shareUnitOfWork();
                case 3 -> split.streaming().aggregationStrategy(AggregationStrategies.useLatest());
                default -> {}
            }
            split.process(exchange -> exchange.getMessage()
                    .setHeader(
                            "v" + (splits + 1),
                            5 * value(exchange, splits) + exchange.getMessage().getBody(int.class)));
            Model inside = steps(split, splits + 1, room);
            return (value, totals) -> parts.forEach(part -> inside.run(5 * value + part, totals));
        }

        private Model loop(ProcessorDefinition<?> into, int splits, int room) {
            LoopDefinition loop = into.loop(2);
            return twice(steps(random.nextBoolean() ? loop.copy() : loop, splits, room));
        }

        private Model multicast(ProcessorDefinition<?> into, int splits, int room) {
            MulticastDefinition multicast = into.multicast().parallelProcessing(random.nextBoolean());
            Model first = steps(multicast.pipeline(), splits, room);
            Model second = steps(multicast.pipeline(), splits, room);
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
            Model inside = steps(from(inner), splits, room);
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
