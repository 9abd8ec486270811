package io.cacheport.server.http;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.server.access.Keystore;
import io.cacheport.server.access.Users;
import io.cacheport.server.jms.ErrorQueues;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.sheets.FollowedSheets;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.component.platform.http.PlatformHttpComponent;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpRouter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The HTTP port of a server. It answers 503 from when it listens until it is opened, and once it is shut.
 *
 * <p>Nothing that depends on a client takes a thread, and nothing that depends on a cache takes a thread that another
 * cache needs. On the event loop a request passes the {@link AccessFilter}, is matched to an {@link Operation}, and has
 * its {@link RequestBody} received. The operation, which may wait for a loader, a route or the store, then runs in its
 * lane of the {@link Bulkheads}. A {@link ReplyWriter} sends the reply.
 */
public final class HttpApi implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpApi.class);

    /** Room for several key fields of the greatest size, with every byte escaped. */
    private static final int URL_BYTES = 64 << 10;

    private static final long DRAIN_MILLIS = 10_000;
    private static final long SECONDS_TO_FINISH = 30;

    private final Vertx vertx;
    private final Router router;
    private final Meters meters = new Meters();
    private final int port;
    private final Clock clock;
    private final Bulkheads bulkheads = new Bulkheads();
    private volatile @Nullable PortClient client;

    @GuardedBy("this")
    private boolean open;

    @GuardedBy("this")
    private int underWay;

    /**
     * Starts to listen.
     *
     * @param address where; port 0 takes a free one
     * @param users who may log in, or null to let in anybody who asks for {@code localhost}
     * @param keystore the key for HTTPS, or null for plain HTTP
     * @throws IOException if the address can't be bound
     */
    public HttpApi(InetSocketAddress address, @Nullable Users users, @Nullable Keystore keystore, Clock clock)
            throws IOException {
        this.clock = clock;
        vertx = Vertx.vertx(new VertxOptions()
                .setWorkerPoolSize(32)
                .setBlockedThreadCheckInterval(TimeUnit.HOURS.toMillis(1))
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        router = Router.router(vertx);
        router.route().handler(this::checkReady).failureHandler(context -> fail(context, context.statusCode()));
        router.route().handler(new AccessFilter(vertx, address.getHostString(), users));
        Arrays.asList(400, 404, 405).forEach(status -> router.errorHandler(status, context -> fail(context, status)));
        HttpServer server = vertx.createHttpServer(options(keystore))
                .exceptionHandler(e -> LOG.debug("An HTTP connection failed", e))
                .requestHandler(this::handle);
        try {
            port = server.listen(SocketAddress.inetSocketAddress(address))
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .actualPort();
        } catch (CompletionException e) {
            close();
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        }
    }

    private static HttpServerOptions options(@Nullable Keystore keystore) {
        HttpServerOptions options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setMaxInitialLineLength(URL_BYTES)
                .setMaxHeaderSize(URL_BYTES)
                .setMaxChunkSize(64 << 10)
                .setIdleTimeout((int) TimeUnit.MINUTES.toSeconds(5));
        return keystore == null
                ? options
                : options.setSsl(true).setKeyCertOptions(KeyCertOptions.wrap(keystore.keys()));
    }

    /** Returns the port that it listens on. */
    public int port() {
        return port;
    }

    /**
     * Adds the API's operations, and gives {@code platform-http:} to a context that has not started yet.
     *
     * @param troubles says what keeps the server's other parts from taking messages, and is asked only while this is open
     */
    public void serve(
            CamelContext context,
            PortClient client,
            ErrorQueues errors,
            FollowedSheets sheets,
            Supplier<List<String>> troubles)
            throws Exception {
        this.client = client;
        router.route()
                .handler(request ->
                        UserRouteEngine.reserveForBody(request, client.caches().budget()));
        new ApiHandler(client, bulkheads, errors, sheets, new Health(context, troubles), meters, clock).addTo(router);

        UserRouteEngine engine = new UserRouteEngine(port);
        String name = engine.routerName();
        context.getRegistry().bind(name, new VertxPlatformHttpRouter(null, vertx, router, name));
        PlatformHttpComponent component = new PlatformHttpComponent(context);
        component.setEngine(engine);
        context.addComponent("platform-http", component);

        meters.offerTo(context);
    }

    /** Starts to take requests. The Camel context must have started. */
    public synchronized void open() {
        open = true;
    }

    /** Takes no more requests, and gives those under way some time to finish. */
    public synchronized void shut() throws InterruptedException {
        Deadline deadline = clock.deadlineIn(Duration.ofSeconds(SECONDS_TO_FINISH));
        open = false;
        while (underWay > 0 && !deadline.hasPassed()) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline.nanosLeft());
        }
    }

    /** Whatever an answer holds, a browser must not run it, guess at it, keep it, or give it to another site. */
    private void handle(HttpServerRequest request) {
        request.response()
                .putHeader("Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Cross-Origin-Resource-Policy", "same-origin")
                .putHeader("Cache-Control", "no-store");
        router.handle(request.pause());
    }

    private void checkReady(RoutingContext context) {
        context.addEndHandler(ended -> drain(context.request()));
        enter();
        context.addEndHandler(ended -> leave());
        context.next();
    }

    private synchronized void enter() {
        if (!open) {
            throw new HttpRefusal(HttpReply.tryAgain(503, "The server is starting or stopping"));
        }
        underWay++;
    }

    private synchronized void leave() {
        underWay--;
        notifyAll();
    }

    /** Many clients read no answer until they have sent their body, so the rest of a refused body is read and dropped, for a while. */
    private void drain(HttpServerRequest request) {
        if (!request.isEnded()) {
            long timer = vertx.setTimer(DRAIN_MILLIS, id -> request.connection().close());
            request.handler(null).endHandler(end -> vertx.cancelTimer(timer)).resume();
        }
    }

    private void fail(RoutingContext context, int status) {
        HttpServerResponse response = context.response();
        if (response.headWritten() || response.closed()) {
            // Closing the connection is the only way left to tell the client that the reply is incomplete.
            context.request().connection().close();
            return;
        }
        HttpReply reply = switch (status) {
            case 400 -> ApiRequest.malformedUrl().reply();
            case 404 -> HttpReply.error(404, "There is nothing at this path; /openapi.json lists what there is");
            case 405 -> wrongMethod(context.normalizedPath());
            case 413 -> HttpReply.error(413, "The body is too large");
            default -> context.failure() instanceof HttpRefusal refusal ? refusal.reply() : unforeseen(context);
        };
        if (context.request().getHeader("Expect") != null) {
            response.putHeader("Connection", "close"); // the body was not asked for, and may never come
        }
        (RefusalPage.isFor(context.request()) ? RefusalPage.of(reply) : reply).sendTo(response.setChunked(false));
    }

    /**
     * Answers an unexpected failure, such as that of a user's own route. No request gets this far before there is a
     * client.
     */
    private HttpReply unforeseen(RoutingContext context) {
        Throwable failure = context.failure();
        return failure == null
                ? HttpReply.UNFORESEEN
                : ApiHandler.failed(requireNonNull(client).classify(failure));
    }

    private static HttpReply wrongMethod(String path) {
        String allowed = Arrays.stream(Operation.values())
                .filter(operation -> operation.matches(path))
                .map(Operation::method)
                .distinct()
                .collect(Collectors.joining(", "));
        return HttpReply.error(405, "This path takes " + (allowed.isEmpty() ? "another method" : allowed))
                .with("Allow", allowed);
    }

    /** Stops listening. */
    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
        bulkheads.close();
        meters.close();
    }
}
