package example;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.camel.builder.RouteBuilder;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Adds a price and looks it up. */
@SpringBootApplication
public class Application extends RouteBuilder {
    record Price(String sku, BigDecimal price) {}

    public static void main(String[] args) {
        SpringApplication.run(Application.class, args);
    }

    @Override
    public void configure() {
        from("timer:once?repeatCount=1")
                .setBody(constant(List.of(new Price("A", new BigDecimal("9.50")), Map.of("sku", "A"))))
                .to("cache:prices")
                .convertBodyTo(String.class)
                .log("${body}");
    }
}
