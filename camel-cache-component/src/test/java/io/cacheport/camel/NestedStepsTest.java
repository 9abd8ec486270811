package io.cacheport.camel;

import static org.awaitility.Awaitility.await;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Messages;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An output route runs inside the step that feeds it, which holds heap meanwhile. */
class NestedStepsTest {

    @ParameterizedTest
    @CsvSource({"evicted, cache:cold, 2900", "output, cache:cold, 3000", "output, direct:anew, 3000"})
    void aLargeMessageThatFeedsAnotherCacheDoesNotWaitForItsOwnHeap(String port, String next, int arrivals)
            throws Exception {
        MemoryBudget budget = new MemoryBudget(128 << 20);
        CacheComponent caches = new CacheComponent(budget)
                .addSheet(Messages.pairs().threshold(100).build())
                .addSheet(Sheet.named("cold")
                        .key("k", FieldType.INT)
                        .data("v", FieldType.STRING)
                        .build());
        CamelContext context = new DefaultCamelContext();
        try {
            context.addComponent("cache", caches);
            RouteBuilder.addRoutes(
                    context,
                    on -> on.from("cache:pairs:" + port + "?typedReply=true")
                            .setBody(exchange -> exchange.getMessage()
                                    .getBody(CacheReply.class)
                                    .entries())
                            .marshal()
                            .json()
                            .to(next));
            ProducerTemplate template = context.createProducerTemplate();
            // A new exchange carries nothing of the step that is waiting for it.
            RouteBuilder.addRoutes(
                    context,
                    on -> on.from("direct:anew")
                            .process(exchange -> template.sendBody(
                                    "cache:cold", exchange.getMessage().getBody())));
            context.start();

            template.sendBody(
                    "cache:pairs",
                    IntStream.range(0, 3000)
                            .mapToObj(k -> "{\"k\":" + k + ",\"v\":\"" + "x".repeat(1000) + "\"}")
                            .collect(Collectors.joining()));

            await().until(() -> caches.cache("cold").size().entries() == arrivals);
            await("all to be given back")
                    .until(() -> budget.newReservation().growTo(budget.mostToReserve(), Duration.ZERO));
        } finally {
            context.stop();
        }
    }
}
