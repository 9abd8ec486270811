package io.cacheport.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/**
 * Four senders of persistent messages to a cache's input queue, and a reader of its output queue on each broker. They
 * outlast a broker's death, and neither send a message twice nor take a redelivered reply for a second one.
 */
final class Load implements AutoCloseable {
    static final int SENDERS = 4;

    /** A pace that leaves the cores to servers that start or join. */
    static final Duration EASY = Duration.ofMillis(100);

    private static final int MOST_UNANSWERED = 20;
    private static final long POLL_MILLIS = 100;

    /** Gives the body of a sender's message, or null after its last. */
    interface MessageOperations {
        String body(int sender, int number);
    }

    record Reply(int sender, int number, String body) {}

    private interface Work {
        void turn(JMSContext jms) throws JMSException, InterruptedException;
    }

    private final String cache;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> senders = new ArrayList<>();
    private final List<Future<?>> readers = new ArrayList<>();
    private final List<Semaphore> windows =
            Stream.generate(() -> new Semaphore(MOST_UNANSWERED)).limit(SENDERS).toList();
    private final AtomicIntegerArray sent = new AtomicIntegerArray(SENDERS);
    private final AtomicIntegerArray answered = new AtomicIntegerArray(SENDERS);
    private final List<Reply> replies = new ArrayList<>();
    private final Set<String> replyIds = new HashSet<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile boolean sending = true;

    /** For each sender, the number of the message up to which it makes no pauses. */
    private final AtomicIntegerArray rushUntil = new AtomicIntegerArray(SENDERS);

    private long lastReply;
    private long longestStall;

    /**
     * Starts the senders, which take the brokers in turn. Each waits so long between two messages, unless {@link
     * #awaitProgress} makes it rush.
     */
    Load(String cache, List<Node> brokers, Duration pace, MessageOperations messages) {
        this.cache = cache;
        for (int i = 0; i < SENDERS; i++) {
            int sender = i;
            Node broker = brokers.get(sender % brokers.size());
            senders.add(threads.submit(() -> send(sender, broker, pace, messages)));
        }
        for (Node broker : brokers) {
            readers.add(threads.submit(() -> persist(broker, () -> closed.getCount() == 0, this::read)));
        }
    }

    private Void send(int sender, Node broker, Duration pace, MessageOperations messages) throws InterruptedException {
        boolean[] inDoubt = {false};
        BooleanSupplier done = () -> closed.getCount() == 0
                || (!inDoubt[0] && (!sending || messages.body(sender, sent.get(sender)) == null));
        return persist(broker, done, jms -> {
            while (!done.getAsBoolean()) {
                if (inDoubt[0] || windows.get(sender).tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                    inDoubt[0] = true;
                    String id = sender + "-" + sent.get(sender);
                    jms.createProducer()
                            .setJMSCorrelationID(id)
                            .setProperty("_AMQ_DUPL_ID", id)
                            .send(
                                    jms.createQueue("cache." + cache + ".input"),
                                    messages.body(sender, sent.get(sender)));
                    inDoubt[0] = false;
                    if (sent.incrementAndGet(sender) >= rushUntil.get(sender)) {
                        closed.await(pace.toMillis(), TimeUnit.MILLISECONDS);
                    }
                }
            }
        });
    }

    private void read(JMSContext jms) throws JMSException {
        JMSConsumer output = jms.createConsumer(jms.createQueue("cache." + cache + ".output"));
        while (closed.getCount() > 0) {
            Message reply = output.receive(POLL_MILLIS);
            if (reply != null) {
                note(reply);
                reply.acknowledge();
            }
        }
    }

    private synchronized void note(Message message) throws JMSException {
        if (replyIds.add(message.getJMSMessageID())) {
            String[] id = message.getJMSCorrelationID().split("-", 2);
            Reply reply = new Reply(Integer.parseInt(id[0]), Integer.parseInt(id[1]), message.getBody(String.class));
            long now = System.nanoTime();
            longestStall = replies.isEmpty() ? 0 : Math.max(longestStall, now - lastReply);
            lastReply = now;
            replies.add(reply);
            answered.incrementAndGet(reply.sender());
            windows.get(reply.sender()).release();
        }
    }

    private Void persist(Node broker, BooleanSupplier done, Work work) throws InterruptedException {
        while (!done.getAsBoolean()) {
            try (var factory = new ActiveMQConnectionFactory(broker.url() + "?callTimeout=10000");
                    JMSContext jms = factory.createContext(JMSContext.CLIENT_ACKNOWLEDGE)) {
                work.turn(jms);
            } catch (JMSException | JMSRuntimeException brokerAway) {
                closed.await(2 * POLL_MILLIS, TimeUnit.MILLISECONDS);
            }
        }
        return null;
    }

    /**
     * Waits until every sender has had more replies than could have been on their way. The senders rush meanwhile, and
     * for some messages more, so a fault that follows strikes under full load.
     */
    void awaitProgress() {
        int[] before = IntStream.range(0, SENDERS).map(answered::get).toArray();
        IntStream.range(0, SENDERS).forEach(i -> rushUntil.set(i, Integer.MAX_VALUE));
        await("replies to every sender")
                .atMost(Rig.PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(() ->
                        IntStream.range(0, SENDERS).allMatch(i -> answered.get(i) > before[i] + 2 * MOST_UNANSWERED));
        IntStream.range(0, SENDERS).forEach(i -> rushUntil.set(i, sent.get(i) + 2 * MOST_UNANSWERED));
    }

    /** Returns the longest time for which no sender got a reply. */
    synchronized Duration longestStall() {
        return Duration.ofNanos(longestStall);
    }

    /** Stops the senders, and then does as {@link #awaitEnd}. */
    List<Reply> finish() throws Exception {
        sending = false;
        return awaitEnd();
    }

    /** Checks that each message was answered once, in the order sent, and returns the replies as they came. */
    List<Reply> awaitEnd() throws Exception {
        for (Future<?> sender : senders) {
            sender.get(2 * Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }
        await().atMost(Rig.PATIENCE)
                .untilAsserted(() -> assertThat(answered).as("replies").hasToString(sent.toString()));
        closed.countDown();
        for (Future<?> reader : readers) {
            reader.get(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }
        int[] next = new int[SENDERS];
        for (Reply reply : replies) {
            assertThat(reply.number())
                    .as("the next reply to sender " + reply.sender())
                    .isEqualTo(next[reply.sender()]++);
        }
        return replies;
    }

    @Override
    public void close() {
        closed.countDown();
        threads.shutdown();
    }
}
