package io.cacheport.camel;

import static org.awaitility.Awaitility.await;

import io.cacheport.engine.Counter;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.support.RoutePolicySupport;

/** The example {@code totals} with one account, for tests that each bring their own consumer. */
final class Payments implements AutoCloseable {
    final Routes routes = new Routes(Routes.example("totals"));

    private final AtomicInteger failures = new AtomicInteger();
    private final AtomicInteger ended = new AtomicInteger();

    Payments() {
        routes.context.addRoutePolicyFactory((context, id, definition) -> new RoutePolicySupport() {
            @Override
            public void onExchangeDone(Route route, Exchange exchange) {
                ended.incrementAndGet();
            }
        });
    }

    /** Returns a line that pays an amount into the account. */
    static String of(int amount) {
        return "{\"account\":\"a\",\"amount\":" + amount + "}\n";
    }

    void add(LambdaRouteBuilder more) {
        routes.add(on -> {
            on.errorHandler(on.noErrorHandler());
            more.accept(on);
        });
    }

    /** Has {@link #mayFail} fail so many times. */
    void failNext(int times) {
        failures.set(times);
    }

    void mayFail(Exchange exchange) throws IOException {
        if (failures.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            throw new IOException("The route was told to fail");
        }
    }

    /** Returns how many exchanges have come to the end of a route, or failed in it. */
    int ended() {
        return ended.get();
    }

    void awaitEnded(int exchanges) {
        await().until(() -> ended() >= exchanges);
    }

    int total() {
        List<Map<String, Object>> found = routes.template
                .requestBody("cache:totals:lookup", Map.of("account", "a"), CacheReply.class)
                .entries();
        return found.isEmpty() ? 0 : ((BigDecimal) found.get(0).get("total")).intValueExact();
    }

    long count(Counter counter) {
        return routes.component.cache("totals").count(counter);
    }

    void removeRoutes() throws Exception {
        for (Route route : routes.context.getRoutes()) {
            routes.context.getRouteController().stopRoute(route.getId());
            routes.context.removeRoute(route.getId());
        }
    }

    void reset() throws Exception {
        removeRoutes();
        routes.ask("cache:totals:clear?forgetIds=true", "");
        failures.set(0);
        ended.set(0);
    }

    @Override
    public void close() {
        routes.close();
    }
}
