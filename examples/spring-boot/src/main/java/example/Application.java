package example;

import org.apache.camel.builder.RouteBuilder;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Keeps each account's total of the payments on a topic. */
@SpringBootApplication
public class Application extends RouteBuilder {
    public static void main(String[] args) {
        SpringApplication.run(Application.class, args);
    }

    @Override
    public void configure() {
        // The route's id is part of what a record is known by, so it must stay.
        from("{{shop.payments}}").routeId("payments").to("cache:balances");

        from("cache:balances:error").routeId("rejected").log("A payment was rejected: ${header.CamelCacheError}");
    }
}
