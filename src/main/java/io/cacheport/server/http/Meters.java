package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.server.access.Role;
import io.cacheport.server.access.User;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;

/** The server's Micrometer registry, and its text for Prometheus. */
final class Meters implements AutoCloseable {
    private static final Pattern OF_A_CACHE = Pattern.compile("[{,]cache=\"([^\"]*)\"");

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Meters() {
        new JvmMemoryMetrics().bindTo(registry);
    }

    /** Lets the cache component find the registry, to which it adds the caches' meters when the context starts. */
    void offerTo(CamelContext context) {
        context.getRegistry().bind("cacheportMeters", registry);
    }

    HttpReply scrape(User user) {
        String text = registry.scrape()
                .lines()
                .filter(line -> isShown(line, user))
                .collect(Collectors.joining("\n", "", "\n"));
        return HttpReply.of(200, "text/plain; version=0.0.4; charset=utf-8", text.getBytes(UTF_8));
    }

    /** A figure with no cache is the JVM's, and goes by the user's own role. */
    private static boolean isShown(String line, User user) {
        Matcher cache = OF_A_CACHE.matcher(line);
        return cache.find()
                ? user.sees(cache.group(1))
                : line.startsWith("#") || user.role().includes(Role.READ);
    }

    @Override
    public void close() {
        registry.close();
    }
}
