package io.cacheport.server.jms;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.Service;
import org.apache.camel.support.service.ServiceHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every cache's ports on a broker. The topics are served from the start, and the request queues from {@link #open}. */
public final class JmsPorts implements AutoCloseable {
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
    private final Duration outputTtl;
    private final Duration firstPause;
    private final CrashSuspects suspects;
    private final RetryTokens tokens;
    private final Map<String, Cache> caches = new LinkedHashMap<>();
    private final Set<String> declared = new HashSet<>();
    private final List<EvictedTopic> topics = new CopyOnWriteArrayList<>();
    private final ExecutorService workers = ThreadPools.elastic("QueueOpener");
    private final ScheduledExecutorService timer = ThreadPools.timer("QueueTimer");
    private final ExecutorService background = ThreadPools.elastic("QueueTask");
    private final BackgroundTasks tasks = new PooledTasks(timer, background, BrokerException.class);
    private final ClusterWatch watch;
    private final List<Service> services = new ArrayList<>();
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
        this.outputTtl = outputTtl;
        this.firstPause = firstPause;
        this.client = client;
        this.suspects = suspects;
        this.tokens = tokens;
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
        for (Cache cache : client.caches().caches()) {
            Sheet sheet = cache.sheet();
            if (caches.putIfAbsent(sheet.name(), cache) == null) {
                if (declared.add(sheet.name())) {
                    declare(sheet);
                }
                if (Port.EVICTED.suits(sheet.kind())) {
                    publishEvictions(sheet.name());
                }
            }
        }
    }

    private void declare(Sheet sheet) throws InterruptedException {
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

    private static void declare(BrokerSession session, Sheet sheet) throws ActiveMQException {
        for (QueueConfiguration queue : Queues.all(sheet)) {
            session.declare(queue);
        }
        if (Port.EVICTED.suits(sheet.kind())) {
            session.declareTopic(Queues.of(sheet.name(), Port.EVICTED));
        }
    }

    private void publishEvictions(String cache) throws Exception {
        EvictedTopic topic = new EvictedTopic(broker, cache);
        topics.add(topic);
        Consumer consumer = context.getEndpoint("cache:" + cache + ":" + Port.EVICTED)
                .createConsumer(exchange -> topic.publish(exchange.getMessage().getMandatoryBody(String.class)));
        services.add(consumer);
        ServiceHelper.startService(consumer);
    }

    /**
     * Starts to serve the request queues, and returns when all take messages.
     *
     * @param places how many queues may have a connection at a time
     * @param hasMessages tells whether a queue needs one, if there are more queues than places
     */
    public void open(int places, Predicate<String> hasMessages) throws InterruptedException {
        QueueReader.Shared shared =
                new QueueReader.Shared(broker, client, tokens, suspects, outputTtl, firstPause, workers, tasks);
        // What the readers fetch ahead is part of the queues, and has a share of the heap like theirs.
        long window = client.caches().budget().brokerBytes() / Math.max(1, caches.size()) / Queues.REQUEST_PORTS.size();
        int windowBytes = (int) Math.max(LEAST_WINDOW_BYTES, Math.min(window, MOST_WINDOW_BYTES));
        List<QueueReader> all = new ArrayList<>();
        for (Cache cache : caches.values()) {
            for (Port port : Port.takingMessages(cache.sheet().kind())) {
                all.add(new QueueReader(shared, cache, port, windowBytes));
            }
        }
        readers = List.copyOf(all);
        watch.poll(readers); // so that each starts where its queue is read already
        tasks.every(CHECK, this::check);
        ReaderTurns turns = new ReaderTurns(readers, places, hasMessages);
        List<QueueReader> first = turns.placed();
        for (int from = 0; from < first.size(); from += OPENING_AT_ONCE) {
            List<QueueReader> some = first.subList(from, Math.min(from + OPENING_AT_ONCE, first.size()));
            some.forEach(QueueReader::beginTurn);
            for (QueueReader reader : some) {
                reader.awaitOpen();
            }
        }
        watching = List.of(tasks.every(CHECK, turns::rotate), tasks.every(WATCH, () -> watch.poll(readers)));
    }

    private void check() {
        readers.forEach(QueueReader::check);
        List<String> now = Stream.concat(
                        readers.stream().map(QueueReader::blockage),
                        topics.stream().map(EvictedTopic::blockage))
                .flatMap(Stream::ofNullable)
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
        ServiceHelper.stopService(services);
        topics.forEach(EvictedTopic::close);
    }
}
