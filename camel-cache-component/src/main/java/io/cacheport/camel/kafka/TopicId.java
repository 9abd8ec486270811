package io.cacheport.camel.kafka;

import io.cacheport.camel.identity.StableHash;
import io.cacheport.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * The id that the brokers gave a topic when it was made. It tells a topic from an earlier one of the same name, whose offsets
 * it uses again. A consumer does not show it, so an admin client asks when a record is first written to a cache. From then
 * on the {@link TopicWatch} checks it.
 */
final class TopicId {
    private static final int TIMEOUT_MILLIS = 5000;

    private final String topic;
    private final Properties client;

    private volatile @Nullable Uuid id;

    /** Takes the properties of the consumer, which say how to reach the brokers, and the id if it is known. */
    TopicId(String topic, Properties client, @Nullable Uuid id) {
        this.topic = topic;
        this.client = client;
        this.id = id;
    }

    /** Returns the id, or null if nobody has needed it yet. */
    @Nullable
    Uuid known() {
        return id;
    }

    /** The records of one partition of this topic. */
    final class Stream {
        private final int partition;

        /** Is 0 until it is known. */
        private volatile long name;

        private Stream(int partition) {
            this.partition = partition;
        }

        /**
         * Returns the hash that caches know it by. They store it, so it must never be made in another way.
         *
         * @throws StoreException if the brokers do not tell the topic's id
         */
        long name() {
            long known = name;
            if (known == 0) {
                known = StableHash.of("kafka " + topic + " " + id() + " " + partition);
                name = known;
            }
            return known;
        }
    }

    Stream stream(int partition) {
        return new Stream(partition);
    }

    /** Whether a failure says that there is no such topic. A later answer might then be about another one. */
    static boolean isGone(StoreException failure) {
        return failure.getCause() instanceof UnknownTopicOrPartitionException;
    }

    private synchronized Uuid id() {
        Uuid known = id;
        if (known == null) {
            try {
                known = ask();
                id = known;
            } catch (ExecutionException e) {
                throw unknown(Objects.requireNonNullElse(e.getCause(), e));
            } catch (KafkaException e) {
                throw unknown(e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw unknown(e);
            }
        }
        return known;
    }

    static Future<Uuid> ask(Admin admin, String topic) {
        return admin.describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                .allTopicNames()
                .thenApply(topics -> topics.values().iterator().next().topicId());
    }

    private Uuid ask() throws ExecutionException, InterruptedException {
        Admin admin = Admin.create(client);
        try {
            return ask(admin, topic).get();
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    private StoreException unknown(Throwable cause) {
        return new StoreException(
                StoreException.Kind.UNAVAILABLE,
                "Kafka has not told the id of the topic " + topic + ", which its records are known by (" + cause
                        + "); the consumer's properties must also let an admin client describe the topic",
                cause);
    }
}
