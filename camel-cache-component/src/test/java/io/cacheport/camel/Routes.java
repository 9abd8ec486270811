package io.cacheport.camel;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.SkippingClock;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.sqlite.SQLiteDataSource;

/** A started Camel context with some caches, in its own heap unless it is given a member. */
final class Routes implements AutoCloseable {
    static final Sheet PRICES = example("prices");

    final CamelContext context = new DefaultCamelContext();
    final CacheComponent component = new CacheComponent();
    final SkippingClock clock;
    final ProducerTemplate template;

    Routes(Sheet... sheets) {
        this(null, routes -> {}, sheets);
    }

    Routes(LambdaRouteBuilder routes, Sheet... sheets) {
        this(null, routes, sheets);
    }

    Routes(HazelcastInstance hazelcast, LambdaRouteBuilder routes, Sheet... sheets) {
        this(hazelcast, context -> {}, routes, sheets);
    }

    /** Starts a context with no routes, once it has been set up. */
    static Routes with(Consumer<CamelContext> setUp, Sheet... sheets) {
        return with(null, setUp, sheets);
    }

    /** Starts a context whose persistent tables are in a database. */
    static Routes stored(DataSource database, HazelcastInstance hazelcast, LambdaRouteBuilder routes, Sheet... sheets) {
        return new Routes(
                hazelcast,
                context -> {
                    context.getRegistry().bind("tables", database);
                    context.getPropertiesComponent().addInitialProperty("camel.component.cache.data-source", "#tables");
                },
                routes,
                sheets);
    }

    static SQLiteDataSource sqlite(Path file) {
        SQLiteDataSource source = new SQLiteDataSource();
        source.setUrl("jdbc:sqlite:" + file);
        return source;
    }

    /** Returns every entry of a table, oldest first. */
    String export(String cache) {
        return ask("cache:" + cache + ":export", "").replace('\n', ' ').strip();
    }

    static Routes with(HazelcastInstance hazelcast, Consumer<CamelContext> setUp, Sheet... sheets) {
        return new Routes(hazelcast, setUp, routes -> {}, sheets);
    }

    /** Starts a context that does not wait out the second for which a source's file must rest. */
    static Routes withShortPauses(Sheet... sheets) {
        SkippingClock clock = new SkippingClock();
        clock.shortenPauses();
        return new Routes(clock, null, context -> {}, routes -> {}, sheets);
    }

    private Routes(
            HazelcastInstance hazelcast, Consumer<CamelContext> setUp, LambdaRouteBuilder routes, Sheet[] sheets) {
        this(new SkippingClock(), hazelcast, setUp, routes, sheets);
    }

    private Routes(
            SkippingClock clock,
            HazelcastInstance hazelcast,
            Consumer<CamelContext> setUp,
            LambdaRouteBuilder routes,
            Sheet[] sheets) {
        this.clock = clock;
        setUp.accept(context);
        component.useClock(clock);
        component.setHazelcastInstance(hazelcast);
        for (Sheet sheet : sheets) {
            component.addSheet(sheet);
        }
        context.disableJMX();
        context.addComponent("cache", component);
        add(routes);
        try {
            context.start();
        } catch (RuntimeException e) {
            context.stop();
            throw e;
        }
        template = context.createProducerTemplate();
    }

    static Sheet example(String name) {
        return Sheet.read(Path.of("../cps-schemas/examples", name + ".json"));
    }

    /** Turns single quotes into double ones, so that JSON in a test can be read. */
    static String json(String text) {
        return text.replace('\'', '"');
    }

    void add(LambdaRouteBuilder routes) {
        try {
            RouteBuilder.addRoutes(context, routes);
        } catch (Exception e) {
            throw RuntimeCamelException.wrapRuntimeException(e);
        }
    }

    /** Sends single-quoted JSON, and returns the reply in the same form. */
    String ask(String uri, String message) {
        return ask(uri, message, Map.of());
    }

    String ask(String uri, String message, Map<String, Object> headers) {
        Exchange exchange = send(uri, json(message), headers);
        if (exchange.getException() != null) {
            throw RuntimeCamelException.wrapRuntimeException(exchange.getException());
        }
        return exchange.getMessage().getBody(String.class).replace('"', '\'');
    }

    Exchange send(String uri, Object body, Map<String, Object> headers) {
        return template.send(uri, exchange -> {
            exchange.getMessage().setBody(body);
            exchange.getMessage().getHeaders().putAll(headers);
        });
    }

    long size(String cache) {
        return component.cache(cache).size().entries();
    }

    @Override
    public void close() {
        context.stop();
    }
}
