package io.cacheport.server;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.camel.TableCache;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.camel.builder.RouteBuilder;

/** A server of the example {@code totals}, with a route on {@code output} that fails when told to: after the write. */
public final class FlakyTotals implements AutoCloseable {
    public static final String INPUT = "cache.totals.input";
    public static final String OUTPUT = "cache.totals.output";
    public static final String TEN = "{\"account\":\"a\",\"amount\":10}";

    /** How many more times the route fails. */
    public final AtomicInteger failures = new AtomicInteger();

    /** What the server would run if it were out of heap. */
    final AtomicReference<Runnable> beforeHalt = new AtomicReference<>();

    final Server server;

    private volatile CountDownLatch held = new CountDownLatch(0);

    public FlakyTotals(String... options) throws Exception {
        this(ServeOptions.parse(
                Stream.concat(Stream.of("--http-port=0"), Stream.of(options)).toArray(String[]::new)));
    }

    FlakyTotals(ServeOptions options) throws Exception {
        server = new Server(List.of(Servers.example("totals")), List.of(), options, Clock.SYSTEM, beforeHalt::set);
        RouteBuilder.addRoutes(
                server.context(),
                routes -> routes.from("cache:totals:output").process(exchange -> {
                    held.await();
                    if (failures.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                        throw new IOException("The route was told to fail");
                    }
                }));
    }

    /** Has the route wait until the latch is counted down. */
    public CountDownLatch hold() {
        held = new CountDownLatch(1);
        return held;
    }

    public String httpUrl() {
        return server.httpUrl();
    }

    /** Returns the total of the only account. */
    public int total() throws IOException {
        try (InputStream entries = ((TableCache) server.caches().cache("totals")).export()) {
            return new ObjectMapper().readTree(entries).path("total").asInt();
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
