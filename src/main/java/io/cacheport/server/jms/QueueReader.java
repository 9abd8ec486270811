package io.cacheport.server.jms;

import io.cacheport.camel.Cache;
import io.cacheport.camel.Port;
import io.cacheport.server.broker.BrokerClient;
import io.cacheport.server.broker.ClusterNode;
import io.cacheport.server.broker.Queues;
import io.cacheport.server.jms.QueueSubscriber.Subscription;
import io.cacheport.server.port.PortClient;
import io.cacheport.time.BackgroundTasks;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQIllegalStateException;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.core.client.impl.ClientConsumerInternal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a subscription to one request queue, and hands its messages to a {@link RequestProcessor} in their order.
 *
 * <p>An idle queue takes no thread and sends no packet. Artemis calls the subscription when a message comes, on a pool
 * that grows as needed, so a message that is stuck holds one thread and troubles no other queue. Each queue has its own
 * connection for the same reason.
 *
 * <p>Whatever goes wrong, the answer is to end the subscription without acknowledging the message, and to make a new one after a
 * {@link QueueBackoff pause}. The broker counts no delivery for that, so it never gives up on a message that is only waiting;
 * and meanwhile a server that is better off can have the queue. An ended subscription ignores the messages that it had fetched
 * ahead, and the next is made only when the message under way is done, so none overtakes another.
 *
 * <p>Artemis tells nobody when the broker drops a consumer, so a timer calls {@link #check} a few times a second.
 */
final class QueueReader {
    /**
     * What the readers of a server share.
     *
     * @param windowBytes how many bytes of messages a new subscription may fetch ahead
     */
    record Shared(
            BrokerClient broker,
            PortClient client,
            RetryTokens tokens,
            CrashSuspects suspects,
            Duration outputTtl,
            Duration firstPause,
            IntSupplier windowBytes,
            Executor workers,
            BackgroundTasks tasks) {}

    /** Where a reader stands in the {@link ReaderTurns}. Only a reader that is {@code OUT} has nothing under way. */
    private enum Turn {
        OUT,
        ENTERING,
        IN,
        LEAVING
    }

    private static final Logger LOG = LoggerFactory.getLogger(QueueReader.class);
    private static final long IDLE_MILLIS = 250;

    /** An idle subscription that has lasted this long shows that the trouble is over. */
    private static final long PROVEN_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Shared shared;
    private final String cache;
    private final String queue;
    private final QueueSubscriber subscriber;
    private final QueueBackoff backoff;

    /** Settles messages only under this reader's lock. */
    private final RequestProcessor processor;

    private final CountDownLatch opened = new CountDownLatch(1);
    private final AtomicReference<@Nullable Subscription> current = new AtomicReference<>();
    private final AtomicReference<Turn> turn = new AtomicReference<>(Turn.OUT);
    private final AtomicBoolean committing = new AtomicBoolean();

    private volatile @Nullable Thread settling;
    private volatile boolean stopping;

    /**
     * The broker drops a consumer to which it fails to deliver a message, and counts a failed delivery for all that the
     * consumer had fetched. From then until the queue is idle, we fetch one message at a time.
     */
    private volatile boolean dropped;

    QueueReader(Shared shared, Cache cache, Port port) {
        this.shared = shared;
        this.cache = cache.sheet().name();
        this.queue = Queues.of(this.cache, port);
        this.processor = new RequestProcessor(shared.client, shared.tokens, shared.suspects, cache, port);
        this.subscriber = new QueueSubscriber(shared, queue, processor);
        this.backoff = new QueueBackoff(shared.client, cache, queue, shared.firstPause);
    }

    boolean isOut() {
        return turn.get() == Turn.OUT;
    }

    /** Begins to read. The reader must be {@link #isOut out}. */
    void beginTurn() {
        turn.set(Turn.ENTERING);
        start();
    }

    /** Has the next {@link #check} give up the connection, once the message under way is done. Returns whether it will. */
    boolean endTurn() {
        return turn.compareAndSet(Turn.IN, Turn.LEAVING);
    }

    private void start() {
        shared.workers.execute(this::subscribe);
    }

    void awaitOpen() throws InterruptedException {
        opened.await();
    }

    /** Whether the queue is being read, or needs only its turn for that. */
    boolean isOpen() {
        return current.get() != null || turn.get() != Turn.IN;
    }

    @Nullable
    String blockage() {
        Subscription subscription = current.get();
        return subscription == null ? null : subscription.session().blockage();
    }

    /** Takes no more messages. A worker ends the subscription when the message under way is done. */
    void stop() {
        stopping = true;
        Subscription subscription = current.get();
        if (subscription != null) {
            end(subscription, null);
        }
    }

    String cache() {
        return cache;
    }

    String queue() {
        return queue;
    }

    /**
     * Reads from this broker once the message under way is done. A reader that has paused since the brokers were asked
     * stays where it is, as their answers did not count it, and its message would be overtaken.
     */
    void readAt(ClusterNode home, String brokerId, long askedAt) {
        Subscription subscription = current.get();
        if (opened.getCount() > 0) {
            subscriber.moveTo(home);
        } else if (subscription != null
                && subscription.since() - askedAt < 0
                && !subscription.brokerId().equals(brokerId)) {
            subscriber.moveTo(home);
            end(subscription, null);
        }
    }

    void interrupt() {
        Thread thread = settling;
        if (thread != null) {
            thread.interrupt();
        }
    }

    /** Checks that the subscription is alive. Never blocks. */
    void check() {
        Subscription subscription = current.get();
        if (subscription == null) {
            return;
        }
        if (subscription.consumer().isClosed() || !subscription.session().isAlive()) {
            end(subscription, new ActiveMQException("the broker has gone, or has let go of us"));
        } else if (turn.get() == Turn.LEAVING) {
            end(subscription, null);
        } else if (subscription.outlet().transaction().isOverdue() && !committing.getAndSet(true)) {
            shared.workers.execute(() -> commitOverdue(subscription));
        } else if (settling == null && shared.broker.clock().nanos() - subscription.since() > PROVEN_NANOS) {
            backoff.reset();
        }
    }

    private void subscribe() {
        if (stopping || turn.compareAndSet(Turn.LEAVING, Turn.OUT)) {
            return;
        }
        Subscription subscription;
        try {
            backoff.checkStore();
            subscription = dropped ? subscriber.openAfterDrop() : subscriber.open(shared.windowBytes.getAsInt());
        } catch (ActiveMQException | RuntimeException e) {
            turn.compareAndSet(Turn.ENTERING, Turn.IN);
            subscribeLater(e);
            return;
        }

        current.set(subscription);
        turn.compareAndSet(Turn.ENTERING, Turn.IN);
        opened.countDown();
        try {
            if (stopping) {
                close(subscription, null);
            } else if (dropped) {
                receiveSingly(subscription);
            } else {
                subscription.consumer().setMessageHandler(message -> onMessage(subscription, message));
            }
        } catch (ActiveMQException | RuntimeException e) {
            end(subscription, e);
        }
    }

    private void receiveSingly(Subscription subscription) throws ActiveMQException {
        while (isCurrent(subscription)) {
            ClientMessage message = subscription.consumer().receive(IDLE_MILLIS);
            if (message != null) {
                settle(subscription, message);
            } else {
                dropped = false;
                end(subscription, null);
            }
        }
    }

    private void onMessage(Subscription subscription, ClientMessage message) {
        settle(subscription, message);
        if (!isCurrent(subscription)) {
            try {
                subscription.consumer().setMessageHandler(null); // or the whole queue would stream past, to be ignored
            } catch (ActiveMQException e) {
                LOG.debug("The consumer of {} has been closed already", queue, e);
            }
        }
    }

    private synchronized void settle(Subscription subscription, ClientMessage message) {
        if (!isCurrent(subscription)) {
            return;
        }
        settling = Thread.currentThread();
        try {
            processor.settle(
                    subscription.outlet(),
                    message,
                    () -> ((ClientConsumerInternal) subscription.consumer()).getBufferSize() > 0);
            backoff.reset();
        } catch (Exception e) {
            fail(subscription, e);
        } catch (Error e) {
            end(subscription, e); // Artemis would go on with the next message
            throw e;
        } finally {
            settling = null;
        }
    }

    private void fail(Subscription subscription, Exception e) {
        // An acknowledgement may fail on a dropped consumer before the client is told of the drop.
        if (e instanceof ActiveMQIllegalStateException) {
            dropped = true;
        }
        end(subscription, e);
    }

    /**
     * Commits the messages whose group is waiting for a next message that is stuck, or that has expired and so never
     * came.
     */
    private void commitOverdue(Subscription subscription) {
        try {
            subscription.outlet().transaction().commit();
        } catch (ActiveMQException | RuntimeException e) {
            fail(subscription, e);
        } finally {
            committing.set(false);
        }
    }

    private boolean isCurrent(Subscription subscription) {
        return subscription.equals(current.get());
    }

    /** Never blocks: closing a consumer waits for its handler, which may be the caller. */
    private void end(Subscription subscription, @Nullable Throwable cause) {
        if (current.compareAndSet(subscription, null)) {
            shared.workers.execute(() -> close(subscription, cause));
        }
    }

    private void close(Subscription subscription, @Nullable Throwable cause) {
        try {
            commitLast(subscription);
            synchronized (this) { // waits for the message under way
                if (subscription.consumer().isClosed() && subscription.session().isAlive()) {
                    dropped = true;
                }
                commitLast(subscription);
            }
            subscription.session().close();
        } finally {
            subscribeLater(cause);
        }
    }

    /** Commits the messages before the one that failed, or before a stop, so that they are not redelivered. */
    private void commitLast(Subscription subscription) {
        try {
            subscription.outlet().transaction().commit();
        } catch (ActiveMQException | RuntimeException e) {
            LOG.debug("The last messages from {} will come again", queue, e);
        }
    }

    private void subscribeLater(@Nullable Throwable cause) {
        if (!stopping) {
            shared.tasks.after(cause == null ? Duration.ZERO : backoff.pauseAfter(cause), this::start);
        }
    }
}
