package io.cacheport.benchmarks;

import static java.util.Objects.requireNonNull;

import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;

/** A peer's route, running. */
final class Rig implements AutoCloseable {
    private final CamelContext context = new DefaultCamelContext();
    private final Grid grid;
    private final ProducerTemplate template;
    private final Endpoint work;

    Rig(Peer peer, int members) throws Exception {
        grid = new Grid(members);
        RouteBuilder.addRoutes(context, routes -> peer.build(routes, routes.from("direct:work"), grid));
        context.start();
        template = context.createProducerTemplate();
        work = context.getEndpoint("direct:work");
    }

    String send(String message) {
        return (String) requireNonNull(template.requestBody(work, message));
    }

    /** Writes the first so many keys, and checks that the route gives the last one back. */
    void fill(int keys) {
        for (int from = 0; from < keys; from += 1000) {
            send(Work.message(from, from + 1000, key -> Work.write(key, key)));
        }
        String reply = send("[" + Work.lookup(keys - 1) + "]");
        if (!reply.contains("SKU-")) {
            throw new IllegalStateException("The route does not do the work; it answered " + reply);
        }
    }

    /** Sends a message to a port of the cache itself. */
    void send(String port, String message) {
        template.sendBody("cache:prices:" + port, message);
    }

    void clear() {
        template.sendBody("cache:prices:clear", "");
    }

    @Override
    public void close() {
        context.stop();
        grid.close();
    }
}
