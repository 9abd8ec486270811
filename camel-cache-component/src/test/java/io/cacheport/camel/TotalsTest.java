package io.cacheport.camel;

import static io.cacheport.camel.CacheFunction.cache;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.Header;
import org.apache.camel.Variable;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.support.ExpressionAdapter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Running totals, by computed field and by the {@code cache} function. */
class TotalsTest {
    private static final Sheet SUMS = Sheet.named("sums")
            .key("account", FieldType.STRING)
            .data("total", FieldType.DECIMAL)
            .build();
    private static final AtomicInteger outputFailures = new AtomicInteger();
    private static final AtomicBoolean interfere = new AtomicBoolean();

    @AutoClose
    private static final Routes routes = new Routes(TotalsTest::configure, Routes.example("totals"), SUMS);

    record Amount(String account, BigDecimal amount) {}

    private static void configure(RouteBuilder on) {
        Expression account = expression(
                exchange -> exchange.getMessage().getBody(Amount.class).account());
        Expression sum = expression(exchange -> exchange.getVariable("_cacheValue", BigDecimal.ZERO, BigDecimal.class)
                .add(exchange.getMessage().getBody(Amount.class).amount()));
        Expression plainWrite = expression(exchange ->
                interfere.getAndSet(false) ? routes.ask("cache:sums", "{'account':'a','total':100}") : null);

        on.from("direct:totals").split(on.body()).parallelProcessing().to("cache:totals");
        on.from("direct:sums").split(on.body()).parallelProcessing().setBody(cache("sums", account, sum));
        on.from("direct:nested-totals").split(on.body()).to("direct:totals");
        on.from("direct:nested-sums").split(on.body()).to("direct:sums");
        on.from("direct:nested-shared")
                .split(on.body())
                .shareUnitOfWork()
                .split(on.body())
                .shareUnitOfWork()
                .to("cache:totals");
        on.from("direct:nested-mixed")
                .split(on.body())
                .split(on.body())
                .shareUnitOfWork()
                .to("cache:totals");
        on.from("direct:redelivered")
                .errorHandler(on.defaultErrorHandler().maximumRedeliveries(2).redeliveryDelay(0))
                .to("cache:totals");
        on.from("cache:totals:output").errorHandler(on.noErrorHandler()).process(exchange -> {
            if (outputFailures.getAndUpdate(left -> Math.max(left - 1, 0)) > 0) {
                throw new IllegalStateException("not yet");
            }
        });
        on.from("direct:raced").setBody(cache("sums", account, plainWrite, sum));
        on.from("direct:count").setBody(cache("sums", "visits", on.simple("${sum(${variable._cacheValue}, 1)}")));
        on.from("direct:read").setBody(cache("sums", on.body()));
        on.from("direct:text").setBody(cache("sums", "a", on.constant("many")));
    }

    private static Expression expression(Function<Exchange, Object> function) {
        return new ExpressionAdapter() {
            @Override
            public Object evaluate(Exchange exchange) {
                return function.apply(exchange);
            }
        };
    }

    @BeforeEach
    void clear() {
        routes.ask("cache:totals:clear", "");
        routes.ask("cache:sums:clear", "");
    }

    private static Map<Object, Object> totals(String cache) {
        return routes.template.requestBody("cache:" + cache, Map.of("$all", true), CacheReply.class).entries().stream()
                .collect(Collectors.toMap(entry -> entry.get("account"), entry -> entry.get("total")));
    }

    @ParameterizedTest
    @CsvSource({"totals", "sums"})
    void aParallelSplitGivesTheSequentialSums(String cache) {
        Random random = new Random(4);
        List<Amount> amounts = Stream.generate(() ->
                        new Amount("a" + random.nextInt(100), BigDecimal.valueOf(random.nextInt(20_000) - 5000, 2)))
                .limit(10_000)
                .toList();
        Map<Object, BigDecimal> expected = new HashMap<>();
        amounts.forEach(amount -> expected.merge(amount.account(), amount.amount(), BigDecimal::add));

        routes.template.sendBody("direct:" + cache, amounts);

        assertThat(totals(cache)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"totals, totals", "sums, sums", "shared, totals", "mixed, totals"})
    void equalPartsOfNestedSplitsEachCountOnceHoweverOftenTheMessageComes(String route, String cache) {
        Amount one = new Amount("a", BigDecimal.ONE);
        for (int delivery = 0; delivery < 3; delivery++) {
            routes.template.sendBodyAndHeader(
                    "direct:nested-" + route,
                    List.of(List.of(one, one), List.of(one, one, one)),
                    "CamelCacheRequestId",
                    route);
        }
        assertThat(totals(cache)).isEqualTo(Map.of("a", BigDecimal.valueOf(5)));
    }

    @Test
    void requestIdsThatAreBytesButNoTextAreToldApart() {
        for (int id : List.of(128, 129, 128)) {
            routes.ask("cache:totals", "{'account':'a','amount':1}", Map.of(CacheConstants.REQUEST_ID, new byte[] {
                0, (byte) id
            }));
        }
        assertThat(totals("totals")).isEqualTo(Map.of("a", BigDecimal.valueOf(2)));
    }

    @Test
    void redeliveryAfterAnOutputRouteFailedDoesNotAddAgain() {
        outputFailures.set(2);
        assertThat(routes.ask("direct:redelivered", "{'account':'a','amount':1}"))
                .contains("added");
        assertThat(outputFailures).hasValue(0);
        assertThat(totals("totals")).isEqualTo(Map.of("a", BigDecimal.ONE));
    }

    @Test
    void theExpressionsRunAgainWhenAPlainWriteGetsInBetween() {
        interfere.set(true);
        Exchange exchange =
                routes.send("direct:raced", new Amount("a", BigDecimal.ONE), Map.of("CamelCacheRequestId", "raced"));
        assertThat(exchange.getMessage().getBody()).isEqualTo(BigDecimal.valueOf(101));
        assertThat(exchange.getVariables()).doesNotContainKey("_cacheValue");
    }

    @Test
    void aCounterCountsAndTheKeyAloneReadsIt() {
        assertThat(routes.template.requestBody("direct:read", "visits")).isNull();
        routes.template.sendBody("direct:count", "");
        assertThat(routes.template.requestBody("direct:count", "")).isEqualTo(BigDecimal.valueOf(2));
        assertThat(routes.template.requestBody("direct:read", "visits")).isEqualTo(BigDecimal.valueOf(2));
    }

    /** The recipe of computing.md. */
    public static final class Money {
        private Money() {}

        public static BigDecimal add(@Variable("_cacheValue") BigDecimal total, @Header("amount") String amount) {
            return new BigDecimal(amount).add(total == null ? BigDecimal.ZERO : total);
        }
    }

    @Test
    void theManualsRecipeKeepsCents() {
        routes.add(on ->
                on.from("direct:pay").setBody(cache("sums", on.header("account"), on.method(Money.class, "add"))));
        assertThat(routes.ask("direct:pay", "", Map.of("account", "a", "amount", "19.99")))
                .isEqualTo("19.99");
        assertThat(routes.ask("direct:pay", "", Map.of("account", "a", "amount", new BigDecimal("19.99"))))
                .isEqualTo("39.98");
    }

    @Test
    void aValueThatDoesNotFitIsRejectedAndLeavesNoVariable() {
        Exchange exchange = routes.send("direct:text", "", Map.of());
        assertThat(exchange.getException(CacheRejectedException.class).code()).isEqualTo(Fault.Code.INVALID_VALUE);
        assertThat(exchange.getVariables()).doesNotContainKey("_cacheValue");
        assertThat(totals("sums")).isEmpty();
    }
}
