package io.cacheport.server.jms;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.Cache;
import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerException;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.threads.ThreadPools;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.time.PooledTasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.Endpoint;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every cache's ports on a broker. The topics are served from the start, and the request queues from {@link #open}. */
public final class JmsPorts implements AutoCloseable {
    private record Publisher(EvictedTopic topic, Consumer consumer) {
        void close() {
            ServiceHelper.stopService(consumer);
            topic.close();
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(JmsPorts.class);
    private static final Duration TIME_TO_FINISH = Duration.ofSeconds(45);
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final Duration CHECK = Duration.ofMillis(250);
    private static final Duration WATCH = Duration.ofSeconds(1);
    private static final int OPENING_AT_ONCE = 4;
    private static final int LEAST_WINDOW_BYTES = 16 << 10;
    private static final int MOST_WINDOW_BYTES = 1 << 20;

    private final CamelContext context;
    private final BrokerClient broker;
    private final PortClient client;
    private final QueueReader.Shared shared;
    private final Map<String, Cache> caches = new ConcurrentSkipListMap<>();
    private final Set<String> declared = new HashSet<>();
    private final Map<String, Publisher> publishers = new ConcurrentHashMap<>();
    private final ExecutorService workers = ThreadPools.elastic("QueueOpener");
    private final ScheduledExecutorService timer = ThreadPools.timer("QueueTimer");
    private final ExecutorService background = ThreadPools.elastic("QueueTask");
    private final BackgroundTasks tasks = new PooledTasks(timer, background, BrokerException.class);
    private final ClusterWatch watch;
    private volatile @Nullable ReaderTurns turns;
    private volatile List<QueueReader> readers = List.of();
    private volatile List<String> blockages = List.of();
    private volatile List<BackgroundTasks.Task> watching = List.of();

    /**
     * Nothing connects yet.
     *
     * @param outputTtl how long an unread reply stays on an output queue; zero is for ever
     * @param firstPause how long a request queue is left after a first setback; longer pauses are multiples of it
     */
    public JmsPorts(
            CamelContext context,
            PortClient client,
            BrokerClient broker,
            Duration outputTtl,
            Duration firstPause,
            CrashSuspects suspects,
            RetryTokens tokens) {
        this.context = context;
        this.broker = broker;
        this.client = client;
        this.shared = new QueueReader.Shared(
                broker, client, tokens, suspects, outputTtl, firstPause, this::windowBytes, workers, tasks);
        this.watch = new ClusterWatch(broker);
    }

    /**
     * Makes the caches' destinations, and waits for the broker if it is away. The context must be yet to start, or what
     * leaves a cache meanwhile would not be published.
     *
     * @param made the sheets whose destinations the broker is known to have
     * @throws BrokerException if the broker refuses
     */
    public void declareAllBut(List<Sheet> made) throws Exception {
        made.forEach(sheet -> declared.add(sheet.name()));
        addNewCaches();
        // A user's route may bring a sheet of its own.
        context.addStartupListener((started, already) -> addNewCaches());
    }

    private void addNewCaches() throws Exception {
        // Camel reports its start again for every route that starts later.
        for (Cache cache : turns == null ? client.caches().caches() : List.<Cache>of()) {
            Sheet sheet = cache.sheet();
            if (caches.putIfAbsent(sheet.name(), cache) == null) {
                if (declared.add(sheet.name())) {
                    declareOnceItCan(sheet);
                }
                publishEvictions(sheet);
            }
        }
    }

    private void declareOnceItCan(Sheet sheet) throws InterruptedException {
        for (boolean first = true; ; first = false) {
            try (BrokerSession session = broker.connect()) {
                declare(session, sheet);
                return;
            } catch (ActiveMQSecurityException e) {
                throw new BrokerException(
                        "The broker at " + broker + " does not let this server in: " + e.getMessage()
                                + "; add ?user=NAME&password=SECRET to --broker, for a user who may make, read and send to cache.#",
                        e);
            } catch (ActiveMQException e) {
                if (first) {
                    LOG.warn("Waiting for the broker at {}: {}", broker, e.getMessage());
                }
                broker.clock().pauseInterruptibly(PAUSE);
            }
        }
    }

    /**
     * Makes the destinations of a cache that is about to start in a running server.
     *
     * @throws BrokerException if the broker is away, or refuses
     */
    public void declare(Sheet sheet) {
        try (BrokerSession session = broker.connect()) {
            declare(session, sheet);
        } catch (ActiveMQException e) {
            throw new BrokerException(
                    "The broker at " + broker + " has not made the queues of " + sheet.name() + ": " + e.getMessage(),
                    e);
        }
    }

    private static void declare(BrokerSession session, Sheet sheet) throws ActiveMQException {
        for (QueueConfiguration queue : Queues.all(sheet)) {
            session.declare(queue);
        }
        if (Port.EVICTED.suits(sheet.kind())) {
            session.declareTopic(Queues.of(sheet.name(), Port.EVICTED));
        }
    }

    private void publishEvictions(Sheet sheet) {
        if (!Port.EVICTED.suits(sheet.kind())) {
            return;
        }
        EvictedTopic topic = new EvictedTopic(broker, sheet.name());
        try {
            // An endpoint in Camel's registry would count as a route's, and keep the cache from being removed.
            Endpoint endpoint = client.caches().createEndpoint("cache:" + sheet.name() + ":" + Port.EVICTED);
            ServiceHelper.startService(endpoint);
            Consumer consumer = endpoint.createConsumer(
                    exchange -> topic.publish(exchange.getMessage().getMandatoryBody(String.class)));
            publishers.put(sheet.name(), new Publisher(topic, consumer));
            ServiceHelper.startService(consumer);
        } catch (Exception e) {
            throw RuntimeCamelException.wrapRuntimeException(e);
        }
    }

    /**
     * Starts to serve the request queues, and returns when all take messages.
     *
     * @param places how many queues may have a connection at a time
     * @param hasMessages tells whether a queue needs one, if there are more queues than places
     */
    public void open(int places, Predicate<String> hasMessages) throws InterruptedException {
        readers = caches.values().stream()
                .flatMap(cache -> readersOf(cache).stream())
                .toList();
        watch.poll(readers); // so that each starts where its queue is read already
        tasks.every(CHECK, this::check);
        ReaderTurns all = new ReaderTurns(places, hasMessages);
        turns = all;
        List<QueueReader> first = all.add(readers);
        for (int from = 0; from < first.size(); from += OPENING_AT_ONCE) {
            List<QueueReader> some = first.subList(from, Math.min(from + OPENING_AT_ONCE, first.size()));
            some.forEach(QueueReader::beginTurn);
            for (QueueReader reader : some) {
                reader.awaitOpen();
            }
        }
        watching = List.of(tasks.every(CHECK, all::rotate), tasks.every(WATCH, () -> watch.poll(readers)));
    }

    private List<QueueReader> readersOf(Cache cache) {
        return Port.takingMessages(cache.sheet().kind()).stream()
                .map(port -> new QueueReader(shared, cache, port))
                .toList();
    }

    /** What the readers fetch ahead is part of the queues, and has a share of the heap like theirs. */
    private int windowBytes() {
        long window = client.caches().budget().brokerBytes() / Math.max(1, caches.size()) / Queues.REQUEST_PORTS.size();
        return (int) Math.max(LEAST_WINDOW_BYTES, Math.min(window, MOST_WINDOW_BYTES));
    }

    /** Serves a cache that has started since {@link #open}. Calls of this and of {@link #leave} follow each other. */
    public void serve(Cache cache) {
        caches.put(cache.sheet().name(), cache);
        publishEvictions(cache.sheet());
        List<QueueReader> added = readersOf(cache);
        watch.poll(added);
        readers = Stream.concat(readers.stream(), added.stream()).toList();
        requireNonNull(turns).add(added).forEach(QueueReader::beginTurn);
    }

    /** Stops serving a cache. Its queues stay, with their messages. */
    public void leave(String cache) {
        Map<Boolean, List<QueueReader>> isLeaving = readers.stream()
                .collect(Collectors.partitioningBy(reader -> reader.cache().equals(cache)));
        List<QueueReader> leaving = requireNonNull(isLeaving.get(true));
        readers = requireNonNull(isLeaving.get(false));
        requireNonNull(turns).remove(leaving);
        leaving.forEach(QueueReader::stop);
        caches.remove(cache);
        Publisher publisher = publishers.remove(cache);
        if (publisher != null) {
            publisher.close();
        }
    }

    private void check() {
        readers.forEach(QueueReader::check);
        List<String> now = Stream.concat(
                        readers.stream().map(QueueReader::blockage),
                        publishers.values().stream().map(publisher -> publisher.topic.blockage()))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        now.stream().filter(blockage -> !blockages.contains(blockage)).forEach(blockage -> LOG.warn("{}", blockage));
        blockages = now;
    }

    /** Returns what keeps a port from taking or giving messages now. */
    public List<String> troubles() {
        List<String> troubles = new ArrayList<>(blockages);
        if (!readers.stream().allMatch(QueueReader::isOpen)) {
            troubles.add("The request queues are not being read; the broker may be away");
        }
        return troubles;
    }

    /** Finishes the messages under way, and leaves the rest on their queues. The topics are still served. */
    public void shut() throws InterruptedException {
        watching.forEach(BackgroundTasks.Task::stop);
        readers.forEach(QueueReader::stop);
        workers.shutdown();
        if (!workers.awaitTermination(TIME_TO_FINISH.toSeconds(), TimeUnit.SECONDS)) {
            LOG.warn("A message has not finished in {} s; it stays on its queue", TIME_TO_FINISH.toSeconds());
            readers.forEach(QueueReader::interrupt);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
        background.shutdownNow();
        workers.shutdownNow();
        publishers.values().forEach(Publisher::close);
    }
}
