package io.cacheport.camel;

import static io.cacheport.camel.Routes.PRICES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cacheport.store.StoreException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.throttling.ThrottlingExceptionRoutePolicy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the routes on the {@code output} and {@code error} ports mean for a sender. */
class PortRoutesTest {
    private static final String ADD = "{'sku':'A','region':'EU','price':1}";
    private static final String BAD = "{'sku':'A','region':'EU','prise':1}";

    private final List<String> seen = new CopyOnWriteArrayList<>();

    @AutoClose
    private final Routes routes =
            new Routes(on -> on.from("cache:prices:error").routeId("error").process(note("error")), PRICES);

    private Processor note(String what) {
        return exchange -> seen.add(what);
    }

    @Test
    void whileACircuitBreakerHasSuspendedAnOutputRouteNothingIsApplied() throws Exception {
        AtomicBoolean isDown = new AtomicBoolean(true);
        ThrottlingExceptionRoutePolicy breaker = new ThrottlingExceptionRoutePolicy(1, 60_000, 60_000, null);
        routes.add(on -> on.from("cache:prices:output")
                .routeId("output")
                .routePolicy(breaker)
                .errorHandler(on.noErrorHandler())
                .process(exchange -> {
                    if (isDown.get()) {
                        throw new IllegalStateException("the database is down");
                    }
                    seen.add("output");
                }));
        assertThatThrownBy(() -> routes.ask("cache:prices", "{'sku':'A'}")).hasMessageContaining("down");

        assertThatThrownBy(() -> routes.ask("cache:prices", ADD))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("output route \"output\" is suspended");
        assertThat(routes.size("prices")).isZero();

        isDown.set(false);
        breaker.resumeOrStartConsumer(routes.context.getRoute("output").getConsumer());
        assertThat(routes.ask("cache:prices", ADD)).contains("added");
        assertThat(seen).containsExactly("output");
    }

    @Test
    void aTryThatEndedASubRouteDoesNotKeepALaterRejectionFromTheErrorRoute() {
        routes.add(on -> {
            on.from("direct:slip").routingSlip(on.constant("direct:try,cache:prices"));
            on.from("direct:try").doTry().process(note("try")).doFinally().process(note("finally"));
        });
        assertThat(routes.ask("direct:slip", BAD)).contains("rejected");
        assertThat(seen).containsExactly("try", "finally", "error");
    }

    @Test
    void whileAnErrorRouteIsSuspendedABadMessageIsAFailureAndNoRejection() throws Exception {
        routes.context.getRouteController().suspendRoute("error");
        Exchange sent = routes.send("cache:prices", Routes.json(BAD), Map.of());
        assertThat(sent.getException()).isInstanceOf(StoreException.class);
        assertThat(sent.getMessage().getHeaders()).doesNotContainKey(CacheConstants.ERROR_CODE);
        assertThat(routes.ask("cache:prices", ADD)).contains("added");

        routes.context.getRouteController().resumeRoute("error");
        assertThat(routes.ask("cache:prices", BAD)).contains("rejected");
        assertThat(seen).containsExactly("error");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cache:prices", "direct:inner"})
    void insideDoTryARejectionIsThrownAlsoAfterAnInnerTryHasEnded(String uri) {
        routes.add(on -> {
            on.from("direct:inner").errorHandler(on.noErrorHandler()).to("cache:prices");
            on.from("direct:other")
                    .doTry()
                    .process(note("inner"))
                    .doFinally()
                    .process(exchange -> {})
                    .end();
            on.from("direct:in")
                    .doTry()
                    .to("direct:other")
                    .to(uri)
                    .process(note("next"))
                    .doCatch(CacheRejectedException.class)
                    .process(note("catch"))
                    .doFinally()
                    .process(note("finally"))
                    .end()
                    .process(note("after"));
        });
        routes.ask("direct:in", BAD);
        assertThat(seen).containsExactly("inner", "catch", "finally", "after");
    }

    @Test
    void aRejectedCopyThatLeftDoTryGoesToTheErrorPort() {
        routes.add(on -> on.from("direct:in")
                .doTry()
                .wireTap("cache:prices")
                .end()
                .endDoTry()
                .doCatch(Exception.class)
                .stop());
        routes.ask("direct:in", BAD);
        await().untilAsserted(() -> assertThat(seen).containsExactly("error"));
    }
}
