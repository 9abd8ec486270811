package io.cacheport.benchmarks;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.CacheConstants;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.apache.camel.Endpoint;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RoutesDefinition;
import org.jspecify.annotations.Nullable;

/** A peer's route, running. */
final class Rig implements AutoCloseable {
    /** Where a peer takes its first entries as JSON, if not in its own route. */
    static final String FILL = "direct:fill";

    private static final String WORK = "direct:work";

    final Grid grid;

    final CacheComponent caches = new CacheComponent();
    private final DefaultCamelContext context = new DefaultCamelContext();
    private final RoutesDefinition routes = new RoutesDefinition();
    private final ProducerTemplate template;
    private final Endpoint work;
    private final Load load;
    private @Nullable Path source;
    private long ids;

    Rig(Peer peer, Load load) throws Exception {
        this.load = load;
        grid = new Grid(load.members());
        try {
            peer.build(this, from(WORK), load.sheet());
            context.start();
            if (context.hasComponent("cache") == null) {
                // The library follows messages through every route of a context, which a peer's user would not pay for.
                context.getCamelContextExtension().getInterceptStrategies().clear();
            }
            context.addRouteDefinitions(routes.getRoutes());
        } catch (Exception e) {
            grid.close();
            throw e;
        }
        template = context.createProducerTemplate();
        work = context.getEndpoint(WORK);
    }

    /** Returns the file that {@link Peer#SOURCED} follows. */
    Path source() throws IOException {
        if (source == null) {
            source = grid.folder().resolve("prices.csv").toAbsolutePath();
        }
        return source;
    }

    RouteDefinition from(String uri) {
        return routes.from(uri);
    }

    void bind(String name, Object bean) {
        context.getRegistry().bind(name, bean);
    }

    /** Sets up a cache, and returns its URI. */
    String cache(SheetBuilder builder) throws IOException {
        Sheet sheet = builder.build();
        caches.addSheet(sheet).setHazelcastInstance(load.bringsHazelcast() ? grid.hazelcast() : null);
        if (sheet.isPersistent()) {
            caches.setDataSource(grid.sqlite());
        }
        context.addComponent("cache", caches);
        from(FILL).to("cache:prices");
        return "cache:prices";
    }

    Object send(Object message) {
        return requireNonNull(
                message instanceof Load.Headers headers
                        ? template.requestBodyAndHeaders(work, null, headers.values())
                        : message instanceof Load.WithId once
                                ? template.requestBodyAndHeader(
                                        work, once.body(), CacheConstants.REQUEST_ID, "order-" + ++ids)
                                : template.requestBody(work, message),
                "The route has no answer");
    }

    /** Sends a message to a port of the cache itself. */
    void send(String port, String message) {
        template.sendBody("cache:prices:" + port, message);
    }

    /** Writes the first so many keys. */
    void fill(int keys) {
        String uri = context.hasEndpoint(FILL) != null ? FILL : WORK;
        for (int from = 0; from < keys; from += 1000) {
            template.sendBody(uri, Work.message(from, from + 1000, load::firstWrite));
        }
    }

    void export() {
        try (InputStream lines = requireNonNull(template.requestBody("cache:prices:export", "", InputStream.class))) {
            lines.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void clear() {
        send("clear", "");
    }

    @Override
    public void close() {
        context.stop();
        grid.close();
    }
}
