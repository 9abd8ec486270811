package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import example.Prices.Price;
import io.cacheport.camel.CacheReply;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.math.BigDecimal;
import java.util.Map;
import org.apache.camel.ProducerTemplate;
import org.junit.jupiter.api.Test;

@QuarkusTest
class PricesTest {
    @Inject
    ProducerTemplate routes;

    @Inject
    MeterRegistry meters;

    @Test
    void aPriceThatWasSentIsFoundAndMetered() {
        routes.sendBody("direct:prices", new Price("B", new BigDecimal("1.20")));

        CacheReply reply = routes.requestBody("direct:prices", Map.of("sku", "B"), CacheReply.class);

        assertEquals(new BigDecimal("1.20"), reply.get(0).entry().get("price"));
        assertEquals(
                1, meters.get("cacheport.size").tag("cache", "prices").gauge().value());
    }
}
