package io.cacheport.server.jms;

import io.cacheport.camel.Cache;
import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.BrokerSession;
import io.cacheport.server.broker.Payload;
import io.cacheport.server.broker.QueueRepair;
import io.cacheport.server.broker.Queues;
import io.cacheport.store.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQIllegalStateException;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one request queue: a message at a time, each acknowledged in one transaction with its reply or its error.
 *
 * <p>Whatever goes wrong, the answer is to let go of the queue without acknowledging, and to take it up again later. The
 * broker counts no delivery for that, so it never gives up on a message that is only waiting; and meanwhile a server
 * that is better off can have the queue. A message comes back under the same request id, and so is applied once.
 *
 * <p>Messages are not batched into transactions: a lookup that was redelivered would see the writes that followed it.
 */
final class QueueReader implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(QueueReader.class);
    private static final long RECEIVE_MILLIS = 250;
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 1600;

    /** How often a message is tried whose route or loader fails, before it is a dead letter. */
    private static final int TRIES = 6;

    private final BrokerClient broker;
    private final Cache cache;
    private final Port port;
    private final String queue;
    private final PortCall call;
    private final EvictedTopics evicted;
    private final Duration outputTtl;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final CountDownLatch opened = new CountDownLatch(1);
    private volatile boolean open;

    private long pauseMillis = FIRST_PAUSE_MILLIS;
    private boolean complained;

    /**
     * The broker drops a reader to which it fails to deliver a message, and counts a failed delivery for all that the
     * reader had fetched. From then until the queue is idle, we fetch one message at a time.
     */
    private boolean dropped;

    // What earlier tries have shown about the message at the head of the queue.
    private String head = "";
    private int failures;
    private boolean replyRefused;

    QueueReader(BrokerClient broker, Cache cache, Port port, PortCall call, EvictedTopics evicted, Duration outputTtl) {
        this.broker = broker;
        this.cache = cache;
        this.port = port;
        this.queue = Queues.of(cache.sheet().name(), port);
        this.call = call;
        this.evicted = evicted;
        this.outputTtl = outputTtl;
    }

    boolean isOpen() {
        return open;
    }

    void awaitOpen() throws InterruptedException {
        opened.await();
    }

    /** Lets the message under way finish, and takes no other. */
    void stop() {
        stop.countDown();
    }

    @Override
    public void run() {
        try {
            boolean storeAway = false;
            do {
                storeAway = !attend(storeAway);
                pauseMillis = Math.min(2 * pauseMillis, 2 * LONGEST_PAUSE_MILLIS);
            } while (!stop.await(storeAway ? FIRST_PAUSE_MILLIS : pauseMillis / 2, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Serves the queue until something goes wrong, and returns false if that is the store. */
    private boolean attend(boolean storeWasAway) {
        try {
            if (storeWasAway) {
                cache.size();
            }
            try (BrokerSession link = broker.connect()) {
                serve(link);
            }
        } catch (StoreException e) {
            complain(e);
            return false;
        } catch (ActiveMQException | IOException | RuntimeException | OutOfMemoryError e) {
            complain(e);
        } finally {
            open = false;
            evicted.leaveTransaction();
        }
        return true;
    }

    private void complain(Throwable cause) {
        String why = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        if (!complained && stop.getCount() > 0) {
            LOG.warn("Messages on {} are waiting: {}", queue, why);
        }
        LOG.debug("{} was let go", queue, cause);
        complained = true;
    }

    private void serve(BrokerSession link) throws ActiveMQException, IOException {
        if (!Boolean.TRUE.equals(link.declare(Queues.requests(queue)).isExclusive())) {
            new QueueRepair(link, queue).makeExclusive();
        }
        if (dropped) {
            new QueueRepair(link, queue).removeUndeliverable();
        }
        ReplySender outbox = new ReplySender(link, cache.sheet().name(), port, outputTtl);
        ClientConsumer consumer = dropped
                ? link.core().createConsumer(queue, null, 0, -1, false)
                : link.core().createConsumer(queue);
        evicted.joinTransaction(link);
        open = true;
        opened.countDown();
        try {
            read(link, consumer, outbox);
        } catch (ActiveMQIllegalStateException e) {
            // An acknowledgement has met the loss of the reader before the news of it came.
            dropped = true;
            throw e;
        } finally {
            dropped |= consumer.isClosed() && link.isAlive();
        }
    }

    private void read(BrokerSession link, ClientConsumer consumer, ReplySender outbox)
            throws ActiveMQException, IOException {
        while (stop.getCount() > 0) {
            ClientMessage message = consumer.receive(RECEIVE_MILLIS);
            if (message != null && !settle(link, outbox, message)) {
                return;
            }
            if (consumer.isClosed()) {
                throw new ActiveMQException("the broker has gone, or has let go of us");
            }
            if (complained) {
                LOG.info("{} is served again", queue);
                complained = false;
            }
            pauseMillis = FIRST_PAUSE_MILLIS;
            if (message == null && dropped) {
                dropped = false;
                return;
            }
        }
    }

    /** Returns false if the message must be tried again. */
    private boolean settle(BrokerSession link, ReplySender outbox, ClientMessage message)
            throws ActiveMQException, IOException {
        Envelope envelope = new Envelope(message);
        if (!envelope.identity().equals(head)) {
            head = envelope.identity();
            failures = 0;
            replyRefused = false;
        }
        try (JmsRequest request = new JmsRequest(cache.sheet(), envelope, payload(link, message))) {
            Verdict verdict = call.apply(request, link.brokerId());
            evicted.checkSent();
            if (verdict instanceof Verdict.Failed failed) {
                if (++failures < TRIES) {
                    return false;
                }
                LOG.error(
                        "A message on {} goes to {} after {} tries: {}",
                        queue,
                        Queues.DEAD_LETTERS,
                        TRIES,
                        failed.reason());
            }
            outbox.post(request, verdict, replyRefused);
        } catch (ReplySender.ReplyRefused e) {
            LOG.warn(
                    "The broker refuses a reply to a message on {}, so its JMSReplyTo is passed over: {}",
                    queue,
                    e.getMessage());
            replyRefused = true;
            return false;
        }
        // A plain acknowledgement would also cover a message before this one that the broker failed to deliver.
        message.individualAcknowledge();
        link.core().commit();
        return true;
    }

    /** A body that can't even be fetched can't be copied anywhere either. It is left to the broker's dead-letter rule. */
    private Payload payload(BrokerSession link, ClientMessage message) throws ActiveMQException, IOException {
        try {
            return Payload.of(message);
        } catch (ActiveMQException | RuntimeException e) {
            if (link.isAlive() && Boolean.TRUE.equals(message.getObjectProperty(ClientMessage.HDR_LARGE_COMPRESSED))) {
                message.acknowledge();
                link.core().rollback();
            }
            throw e;
        }
    }
}
