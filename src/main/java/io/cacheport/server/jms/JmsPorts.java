package io.cacheport.server.jms;

import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerException;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Queues;
import io.cacheport.sheet.Sheet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.Service;
import org.apache.camel.support.service.ServiceHelper;
import org.apache.camel.util.concurrent.CamelThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every cache's ports on a broker. The topics are served from the start, and the request queues from {@link #open}. */
public final class JmsPorts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JmsPorts.class);
    private static final Duration TIME_TO_FINISH = Duration.ofSeconds(45);
    private static final Duration PAUSE = Duration.ofMillis(500);

    private final CamelContext context;
    private final BrokerClient broker;
    private final Duration outputTtl;
    private final Map<String, Cache> caches = new LinkedHashMap<>();
    private final EvictedTopics evicted;
    private final ExecutorService threads;
    private final List<Service> services = new ArrayList<>();
    private volatile List<QueueReader> readers = List.of();

    /**
     * Makes the caches' destinations, and waits for the broker if it is away. The context must be yet to start, or what
     * leaves a cache meanwhile would not be announced.
     *
     * @param outputTtl how long an unread reply stays on an output queue; zero is for ever
     * @throws BrokerException if the broker does not let us
     */
    public JmsPorts(CamelContext context, BrokerClient broker, Duration outputTtl) throws Exception {
        this.context = context;
        this.broker = broker;
        this.outputTtl = outputTtl;
        evicted = new EvictedTopics(broker);
        threads = Executors.newCachedThreadPool(new CamelThreadFactory("#name# #counter#", "CacheQueue", false));
        takeOnCaches();
        // A user's route may bring a sheet of its own.
        context.addStartupListener((started, already) -> takeOnCaches());
    }

    private void takeOnCaches() throws Exception {
        for (Cache cache : context.getComponent("cache", CacheComponent.class).caches()) {
            Sheet sheet = cache.sheet();
            if (caches.putIfAbsent(sheet.name(), cache) == null) {
                declare(sheet);
                if (Port.EVICTED.suits(sheet.kind())) {
                    announce(sheet.name());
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
                TimeUnit.MILLISECONDS.sleep(PAUSE.toMillis());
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

    private void announce(String cache) throws Exception {
        Consumer consumer = context.getEndpoint("cache:" + cache + ":" + Port.EVICTED)
                .createConsumer(
                        exchange -> evicted.publish(cache, exchange.getMessage().getMandatoryBody(String.class)));
        services.add(consumer);
        ServiceHelper.startService(consumer);
    }

    /** Starts to serve the request queues, and returns when all take messages. */
    public void open() throws InterruptedException {
        ProducerTemplate template = context.createProducerTemplate();
        services.add(template);
        List<QueueReader> all = new ArrayList<>();
        for (Cache cache : caches.values()) {
            for (Port port : Port.takingMessages(cache.sheet().kind())) {
                PortCall call = new PortCall(template, cache.sheet().name(), port);
                all.add(new QueueReader(broker, cache, port, call, evicted, outputTtl));
            }
        }
        readers = List.copyOf(all);
        all.forEach(threads::execute);
        for (QueueReader reader : all) {
            reader.awaitOpen();
        }
    }

    /** Whether every request queue takes messages now. */
    public boolean isOpen() {
        List<QueueReader> all = readers;
        return !all.isEmpty() && all.stream().allMatch(QueueReader::isOpen);
    }

    /** Finishes the messages under way, and leaves the rest on their queues. The topics are still served. */
    public void shut() throws InterruptedException {
        readers.forEach(QueueReader::stop);
        threads.shutdown();
        if (!threads.awaitTermination(TIME_TO_FINISH.toSeconds(), TimeUnit.SECONDS)) {
            LOG.warn("A message has not finished in {} s; it stays on its queue", TIME_TO_FINISH.toSeconds());
            threads.shutdownNow();
        }
    }

    @Override
    public void close() {
        readers.forEach(QueueReader::stop);
        threads.shutdownNow();
        ServiceHelper.stopService(services);
        evicted.close();
    }
}
