package example;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.camel.builder.RouteBuilder;

/** Adds a price and looks it up. */
public class Prices extends RouteBuilder {
    record Price(String sku, BigDecimal price) {}

    @Override
    public void configure() {
        from("timer:once?repeatCount=1")
                .routeId("sample")
                .setBody(constant(List.of(new Price("A", new BigDecimal("9.50")), Map.of("sku", "A"))))
                .to("direct:prices")
                .convertBodyTo(String.class)
                .log("${body}");

        from("direct:prices").routeId("prices").to("cache:prices");
    }
}
