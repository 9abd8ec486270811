package io.cacheport.server;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.Port;
import io.cacheport.camel.SheetFiles;
import io.cacheport.server.access.Keystore;
import io.cacheport.server.access.Users;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.EmbeddedBroker;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.http.HttpApi;
import io.cacheport.server.jms.CrashSuspects;
import io.cacheport.server.jms.ErrorQueues;
import io.cacheport.server.jms.JmsPorts;
import io.cacheport.server.jms.RetryTokens;
import io.cacheport.server.jms.SigningKeys;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.sheets.FollowedSheets;
import io.cacheport.server.threads.ThreadPools;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.ClusterMember;
import io.cacheport.time.Clock;
import io.cacheport.time.PooledTasks;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Component;
import org.apache.camel.impl.DefaultCamelContext;
import org.jspecify.annotations.Nullable;

/**
 * A running server: a broker, the caches, the users' routes and the ports. Its parts stop in the reverse of their
 * start.
 */
public final class Server implements AutoCloseable {
    /**
     * The embedded broker, or someone else's.
     *
     * @param keptQueues the caches' queues that take this server's heap. It is complete once the broker has started
     */
    private record StartingBroker(
            BrokerClient client,
            String url,
            Predicate<String> hasMessages,
            CompletableFuture<List<String>> keptQueues) {}

    private final Deque<AutoCloseable> parts = new ArrayDeque<>();
    private final CacheComponent caches = new CacheComponent();
    private final Clock clock;
    private final ServeOptions options;
    private final CamelContext context;
    private final FollowedSheets followed;
    private final String brokerUrl;
    private final String httpUrl;
    private final List<Supplier<List<String>>> healthChecks = new CopyOnWriteArrayList<>();

    /**
     * Starts a server of sheets that have no files, and returns when its ports take messages. If that fails, nothing is
     * left running.
     */
    public Server(List<Sheet> sheets, ServeOptions options) throws Exception {
        this(sheets, List.of(), options, Clock.SYSTEM, record -> {});
    }

    /**
     * Starts a server that follows sheet files, and whose process may halt for want of heap.
     *
     * @param clock is for the ports; the caches have their component's
     * @param beforeHalt receives the task to run before such a halt
     */
    public static Server following(
            List<Path> filesOrFolders, ServeOptions options, Clock clock, Consumer<Runnable> beforeHalt)
            throws Exception {
        return new Server(SheetFiles.read(filesOrFolders), filesOrFolders, options, clock, beforeHalt);
    }

    /** The sheets have been read from the files and folders, unless there are none of those. */
    Server(
            List<Sheet> sheets,
            List<Path> filesOrFolders,
            ServeOptions options,
            Clock clock,
            Consumer<Runnable> beforeHalt)
            throws Exception {
        this.clock = clock;
        this.options = options;
        try {
            InetSocketAddress jmsAddress =
                    options.claim(options.bind, options.broker == null ? options.jmsPort : 0, "--jms-port");

            InetSocketAddress httpAddress = options.httpAddress();
            Users users = options.readUsers(clock);
            Keystore keystore = options.openKeystore();

            ServerOverhead overhead = stopLater(new ServerOverhead(caches.budget(), options.broker == null));
            sheets.forEach(overhead::admit);

            // The broker, HTTP and the caches each take a second or so to start, so they do it side by side.
            StartingBroker starting = options.broker == null
                    ? embedBroker(jmsAddress, sheets, users, keystore)
                    : useBroker(options.broker);
            BrokerClient broker = starting.client();
            brokerUrl = starting.url();
            CompletableFuture<HttpApi> listening =
                    CompletableFuture.supplyAsync(() -> listen(httpAddress, users, keystore), Server::inNewThread);
            parts.push(() -> listening
                    .thenAccept(HttpApi::close)
                    .exceptionally(reported -> null)
                    .join());

            context = new DefaultCamelContext();
            context.addComponent("cache", caches);
            context.getRegistry().bind("jms", Component.class, () -> UserRoutes.jms(broker));
            sheets.forEach(caches::addSheet);
            UserRoutes routes = new UserRoutes(context, options.routes);
            startCaches();
            overhead.admitQueues(starting.keptQueues().join());
            HttpApi http = listening.join();
            httpUrl = (keystore == null ? "http://" : "https://")
                    + authority(new InetSocketAddress(options.bind, http.port()));
            PortClient client = new PortClient(context, clock);
            SigningKeys signingKeys = new SigningKeys(options.data, caches.getHazelcastInstance());
            inNewThread(signingKeys::share);
            RetryTokens tokens = new RetryTokens(signingKeys);

            CrashSuspects suspects = new CrashSuspects(options.data);
            beforeHalt.accept(suspects::record);
            JmsPorts jms = stopLater(
                    new JmsPorts(context, client, broker, options.outputTtl, options.firstPause, suspects, tokens));
            ServedCaches served = new ServedCaches(client, overhead, jms, users);
            followed = new FollowedSheets(
                    caches,
                    filesOrFolders,
                    filesOrFolders.isEmpty() ? List.of() : sheets,
                    served::preview,
                    served::start,
                    served::stop);
            http.serve(context, client, new ErrorQueues(broker, tokens), followed, this::troubles);
            jms.declareAllBut(options.broker == null ? sheets : List.of());

            healthChecks.add(client::troubles);
            healthChecks.add(jms::troubles);
            parts.push(context::stop);
            context.start();

            routes.start(caches::loadSources);
            parts.push(routes::stop);

            parts.push(jms::shut);
            caches.caches().forEach(cache -> overhead.admit(cache.sheet())); // a route may bring a sheet of its own
            served.tellUsers();
            jms.open(Math.min(overhead.readerPlaces(), options.mostReaders), starting.hasMessages());
            parts.push(http::shut);
            http.open();
            followSheets();
        } catch (Exception e) {
            stopParts(e);
            throw e;
        }
    }

    private StartingBroker embedBroker(
            InetSocketAddress address, List<Sheet> sheets, @Nullable Users users, @Nullable Keystore keystore) {
        EmbeddedBroker embedded =
                stopLater(new EmbeddedBroker(options.data, address, sheets, users, keystore, caches.budget()));
        healthChecks.add(embedded::troubles);
        CompletableFuture<List<String>> keptQueues = CompletableFuture.runAsync(embedded::start, Server::inNewThread)
                .thenApply(started -> embedded.queuesOfCaches());
        parts.push(() -> keptQueues.exceptionally(reported -> List.of()).join());
        String url = "tcp://" + authority(address) + (keystore == null ? "" : "?sslEnabled=true");
        return new StartingBroker(stopLater(embedded.inProcess(clock)), url, embedded::hasMessages, keptQueues);
    }

    private StartingBroker useBroker(String url) {
        BrokerClient client = stopLater(new BrokerClient(url, clock));
        return new StartingBroker(
                client, client.toString(), queue -> true, CompletableFuture.completedFuture(List.of()));
    }

    private void followSheets() {
        ScheduledExecutorService timer = ThreadPools.timer("SheetTimer");
        ExecutorService worker = ThreadPools.elastic("Sheets");
        new PooledTasks(timer, worker, StoreException.class).every(options.sheetLook, followed::look);
        parts.push(() -> {
            timer.shutdownNow();
            worker.shutdown();
            worker.awaitTermination(1, TimeUnit.MINUTES); // a change is whole or absent also if it is cut off
        });
    }

    FollowedSheets sheets() {
        return followed;
    }

    private static void inNewThread(Runnable start) {
        new Thread(start, "Start").start();
    }

    private HttpApi listen(InetSocketAddress address, @Nullable Users users, @Nullable Keystore keystore) {
        try {
            return new HttpApi(address, users, keystore, clock);
        } catch (IOException e) {
            throw ServeOptions.unusable(address, "--http-port", e);
        }
    }

    private void startCaches() throws Exception {
        DataSource database = ServerDatabase.of(options);
        caches.setDataSource(database);
        ClusterMember member = ClusterMembership.start(options, database, clock);
        if (member != null) {
            stopLater(member).awaitServing(clock);
            caches.setHazelcastInstance(member.hazelcast());
        }
        caches.setServerId(options.serverId);
        caches.deferSources();
        parts.push(caches::stop);
        caches.start();
    }

    private <T extends AutoCloseable> T stopLater(T part) {
        parts.push(part);
        return part;
    }

    static String authority(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (address.getAddress() instanceof Inet6Address ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    /** Returns what a person needs to know to reach the server, a line for each part. */
    public List<String> describe() {
        List<String> lines = new ArrayList<>();
        for (Cache cache : caches.caches()) {
            Sheet sheet = cache.sheet();
            String queues = Queues.ports(sheet).stream()
                    .map(Port::toString)
                    .collect(Collectors.joining(",", "cache." + sheet.name() + ".{", "}"));
            String topic = Port.EVICTED.suits(sheet.kind()) ? ", topic " + Queues.of(sheet.name(), Port.EVICTED) : "";
            lines.add("Cache    " + sheet.name() + ": queues " + queues + topic);
        }
        HazelcastInstance hazelcast = caches.getHazelcastInstance();
        if (hazelcast != null) {
            lines.add(hazelcast.getCluster().getMembers().stream()
                    .map(member -> authority(member.getSocketAddress()))
                    .collect(Collectors.joining(", ", "Cluster  ", "")));
        }
        if (caches.caches().stream().anyMatch(cache -> cache.sheet().isPersistent())) {
            lines.add("Database " + ServerDatabase.describe(options));
        }
        lines.add("Broker   " + brokerUrl
                + (options.broker == null ? " (Core and AMQP), messages kept in " + options.data : ""));
        lines.add("Console  " + httpUrl + "/, and the HTTP API at /caches");
        if (options.keystore == null && !options.bind.isLoopbackAddress()) {
            lines.add("Warning  passwords and data cross the network in the clear; give --keystore for TLS");
        }
        return lines;
    }

    /** Returns where senders find the broker. */
    public String brokerUrl() {
        return brokerUrl;
    }

    /** Returns where the HTTP API and the console are. */
    public String httpUrl() {
        return httpUrl;
    }

    /** Returns the context that holds the caches and the users' routes. */
    public CamelContext context() {
        return context;
    }

    /** Returns the caches. */
    public CacheComponent caches() {
        return caches;
    }

    private List<String> troubles() {
        return healthChecks.stream().flatMap(check -> check.get().stream()).toList();
    }

    /**
     * Finishes the messages under way, and stops.
     *
     * @throws Failure if a part did not stop cleanly; the others are stopped all the same
     */
    @Override
    public void close() {
        Exception failures = new Exception();
        stopParts(failures);
        if (failures.getSuppressed().length > 0) {
            throw new Failure(Failure.explain(failures.getSuppressed()[0]), failures);
        }
    }

    private void stopParts(Exception failures) {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                failures.addSuppressed(e);
            }
        }
    }
}
