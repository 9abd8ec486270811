package io.cacheport.server.broker;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.server.access.Keystore;
import io.cacheport.server.access.Users;
import io.cacheport.sheet.Sheet;
import io.cacheport.time.Clock;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.security.SecurityAuth;
import org.apache.activemq.artemis.core.server.ActivateCallback;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.impl.ActiveMQServerImpl;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerQueuePlugin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An Artemis broker in this process, which keeps its messages in a folder and speaks Core and AMQP on one port. */
public final class EmbeddedBroker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBroker.class);
    private static final AtomicInteger IN_VM_IDS = new AtomicInteger(1000);

    private final int inVmId = IN_VM_IDS.incrementAndGet();
    private final Path data;
    private final List<Sheet> sheets;
    private final FileChannel lock;
    private final ActiveMQServerImpl server;
    private final @Nullable BrokerSecurity security;

    /** Thousands of queues are asked for several times a second, and finding one takes longer than asking it. */
    private final Map<String, Queue> watchedQueues = new ConcurrentHashMap<>();

    private volatile @Nullable String fullDisk;

    /**
     * Takes a folder for a broker that is yet to start.
     *
     * @param users who may log in, or null for anybody
     * @param keystore the key for TLS, or null for none
     * @throws BrokerException if the folder can't be written, or another server has it
     */
    public EmbeddedBroker(
            Path data,
            InetSocketAddress address,
            List<Sheet> sheets,
            @Nullable Users users,
            @Nullable Keystore keystore,
            MemoryBudget budget) {
        this.data = data;
        this.sheets = sheets;
        lock = lock(data);
        server = new LeanArtemis(BrokerSettings.of(data, address, keystore, inVmId, sheets, budget.brokerBytes()));
        security = users == null ? null : BrokerSecurity.install(users, server);
    }

    /** Artemis would wait for ever, and in silence, for a folder that another broker has. */
    private static FileChannel lock(Path data) {
        String taken = "Another server keeps its messages in " + data + "; give this one its own --data folder";
        try {
            Files.createDirectories(data);
            FileChannel channel = FileChannel.open(
                    data.resolve("cacheport.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (channel.tryLock() == null) {
                channel.close();
                throw new BrokerException(taken);
            }
            return channel;
        } catch (OverlappingFileLockException e) {
            throw new BrokerException(taken, e);
        } catch (IOException e) {
            throw new BrokerException(data + " is no folder that can be written; give another with --data", e);
        }
    }

    /**
     * Reads the journal and opens the port.
     *
     * @throws BrokerException if either fails
     */
    public void start() {
        AtomicReference<Exception> failure = new AtomicReference<>();
        server.registerActivationFailureListener(failure::set);
        server.getConfiguration().registerBrokerPlugin(new AmqpRequests(server));
        server.getConfiguration().registerBrokerPlugin(new ActiveMQServerQueuePlugin() {
            @Override
            public void afterDestroyQueue(
                    Queue queue,
                    SimpleString address,
                    SecurityAuth session,
                    boolean checkConsumerCount,
                    boolean removeConsumers,
                    boolean autoDeleteAddress) {
                watchedQueues.remove(queue.getName().toString());
            }
        });
        server.registerActivateCallback(new ActivateCallback() {
            @Override
            public void activated() {
                try {
                    createMissingQueues();
                } catch (Exception e) {
                    failure.set(e);
                }
            }
        });
        try {
            server.start();
        } catch (Exception e) {
            failure.set(e);
        }
        Exception cause = failure.get();
        if (cause != null || !server.isActive()) {
            throw new BrokerException(
                    "The broker can't start on " + data + (cause == null ? "" : ": " + cause.getMessage()), cause);
        }
        server.getMonitor()
                .addCallback((free, total, hasRoom, type) -> noteDisk(hasRoom, free))
                .tick();
    }

    /**
     * Runs before the port opens, so that no sender makes a queue first. The queues are not in the broker's configuration, as
     * Artemis would then reset their filters and all else that an operator has set, at every start.
     */
    private void createMissingQueues() throws Exception {
        server.createQueue(Queues.plain(Queues.DEAD_LETTERS), true);
        for (Sheet sheet : sheets) {
            for (QueueConfiguration queue : Queues.all(sheet)) {
                server.createQueue(queue, true);
            }
        }
    }

    private void noteDisk(boolean hasRoom, long freeBytes) {
        String before = fullDisk;
        fullDisk = hasRoom
                ? null
                : "The disk of " + data + " is full, with " + (freeBytes >> 20)
                        + " MiB left. JMS messages and evictions wait until there is room";
        if (!hasRoom && before == null) {
            LOG.warn("{}", fullDisk);
        } else if (hasRoom && before != null) {
            LOG.info("The disk of {} has room again", data);
        }
    }

    /** Returns what keeps the broker from taking messages. */
    public List<String> troubles() {
        return Stream.ofNullable(fullDisk).toList();
    }

    /** Whether a queue has messages, counting those that a consumer holds. It takes no connection, and never blocks. */
    public boolean hasMessages(String queue) {
        Queue found = watchedQueues.computeIfAbsent(queue, server::locateQueue);
        return found != null && found.getMessageCount() > 0;
    }

    /** Returns the names of the queues of all caches, also of those that have stopped. */
    public List<String> queuesOfCaches() {
        return server.getPostOffice()
                .getAllBindings()
                .map(binding -> binding.getUniqueName().toString())
                .filter(name -> name.startsWith("cache."))
                .toList();
    }

    /** Returns a client whose connections stay inside this process. */
    public BrokerClient inProcess(Clock clock) {
        BrokerClient client = new BrokerClient("vm://" + inVmId, clock);
        return security == null ? client : security.asServer(client);
    }

    @Override
    public void close() {
        try (lock) {
            server.stop();
        } catch (Exception e) {
            throw new BrokerException("The broker did not stop cleanly: " + e.getMessage(), e);
        }
    }
}
