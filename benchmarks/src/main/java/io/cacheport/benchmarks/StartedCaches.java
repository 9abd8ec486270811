package io.cacheport.benchmarks;

import io.cacheport.camel.CacheComponent;
import java.util.function.IntFunction;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;

/** A component in a Camel context of its own that has no routes, for the cases that bring their own sheets. */
final class StartedCaches implements AutoCloseable {
    private static final int ENTRIES_A_MESSAGE = 10_000;

    private final DefaultCamelContext context = new DefaultCamelContext();
    private final ProducerTemplate template;

    StartedCaches(CacheComponent caches) {
        context.addComponent("cache", caches);
        context.start();
        template = context.createProducerTemplate();
    }

    void send(String uri, Object message) {
        template.sendBody(uri, message);
    }

    /** Writes so many entries, each made from its number. */
    void fill(String uri, int entries, IntFunction<String> entry) {
        for (int from = 0; from < entries; from += ENTRIES_A_MESSAGE) {
            send(uri, Work.message(from, Math.min(from + ENTRIES_A_MESSAGE, entries), entry));
        }
    }

    @Override
    public void close() {
        context.stop();
    }
}
