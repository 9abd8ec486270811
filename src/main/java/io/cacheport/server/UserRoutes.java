package io.cacheport.server;

import io.cacheport.server.broker.BrokerClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.Route;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.CamelContextHelper;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.jspecify.annotations.Nullable;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;

/**
 * The routes of {@code --routes}.
 *
 * <p>A route that fetches its own work, from a timer or a queue, is held back until the {@code direct:on-start} routes
 * have run, and is stopped before those from {@code direct:on-stop}. So a snapshot is never taken of a cache that is
 * half reloaded, and the last one misses no write.
 */
final class UserRoutes {
    private static final Pattern WAITS_TO_BE_CALLED = Pattern.compile("(direct|seda|cache):.*");

    private final CamelContext context;
    private final List<RouteDefinition> heldBack = new ArrayList<>();

    /** Loads the routes into a context that has not started. */
    UserRoutes(CamelContext context, @Nullable Path location) throws IOException {
        this.context = context;
        for (Path file : location == null ? List.<Path>of() : files(location)) {
            load(file);
        }
        for (RouteDefinition route : ((ModelCamelContext) context).getRouteDefinitions()) {
            String from = context.resolvePropertyPlaceholders(route.getInput().getEndpointUri());
            if (!WAITS_TO_BE_CALLED.matcher(from).matches()
                    && !Boolean.FALSE.equals(CamelContextHelper.parseBoolean(context, route.getAutoStartup()))) {
                route.setAutoStartup("false");
                heldBack.add(route);
            }
        }
    }

    /**
     * Returns the {@code jms:} component. Unlike Camel's default, it acknowledges a message only when its route is
     * done.
     */
    static JmsComponent jms(BrokerClient broker) {
        JmsPoolConnectionFactory pool = new JmsPoolConnectionFactory();
        pool.setConnectionFactory(broker.connectionFactory());
        JmsComponent jms = JmsComponent.jmsComponentClientAcknowledge(pool);
        jms.getConfiguration().setLazyCreateTransactionManager(false);
        return jms;
    }

    private static List<Path> files(Path location) throws IOException {
        if (Files.isRegularFile(location)) {
            return List.of(location);
        }
        if (!Files.isDirectory(location)) {
            throw new Failure(location + ": no such folder");
        }
        try (Stream<Path> all = Files.list(location)) {
            List<Path> files = all.filter(file -> file.getFileName().toString().matches("(?i)[^.].*\\.ya?ml"))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new Failure(location + ": the folder has no .yaml file");
            }
            return files;
        }
    }

    private void load(Path file) {
        // Camel picks the language by all that follows the first dot.
        String name = file.getFileName().toString().replaceFirst("\\..*", "");
        try {
            PluginHelper.getRoutesLoader(context)
                    .loadRoutes(ResourceHelper.fromBytes(name + ".yaml", Files.readAllBytes(file)));
        } catch (Exception e) {
            throw new Failure(file + ": " + Failure.explain(e).strip(), e);
        }
    }

    /** Runs the {@code on-start} routes to their ends, then {@code afterHooks}, and then starts the routes that were held back. */
    void start(Runnable afterHooks) throws Exception {
        run("on-start");
        afterHooks.run();
        for (RouteDefinition route : heldBack) {
            context.getRouteController().startRoute(route.getId());
        }
    }

    /** Lets the routes that were held back finish, and then runs the {@code on-stop} routes. */
    void stop() throws Exception {
        for (RouteDefinition route : heldBack) {
            context.getRouteController().stopRoute(route.getId());
        }
        run("on-stop");
    }

    /** Runs every hook, in the order of their names, and fails with the first that failed. */
    private void run(String hook) throws IOException {
        List<String> uris = context.getRoutes().stream()
                .filter(route -> context.getRouteController()
                        .getRouteStatus(route.getId())
                        .isStarted())
                .map(Route::getEndpoint)
                .map(Endpoint::getEndpointUri)
                .filter(uri -> uri.startsWith("direct://" + hook))
                .sorted()
                .toList();
        List<Failure> failures = new ArrayList<>();
        try (ProducerTemplate template = context.createProducerTemplate()) {
            for (String uri : uris) {
                Exchange done = template.send(uri, exchange -> {});
                if (done.getException() != null) {
                    failures.add(new Failure(
                            "The route from " + uri.replace("//", "") + " failed: "
                                    + Failure.explain(done.getException()),
                            done.getException()));
                }
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }
}
