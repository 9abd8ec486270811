package io.cacheport.camel.source;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.operation.WholeEntries;
import io.cacheport.engine.Topic;
import io.cacheport.store.TopicRecord;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.camel.component.kafka.KafkaEndpoint;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** A topic as Kafka's clients give it. The consumer is in no group, and is made when it is first needed. */
final class KafkaTopic implements Topic {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration USUAL_RETENTION = Duration.ofDays(1);

    private final KafkaEndpoint endpoint;
    private final Properties properties;
    private final WholeEntries reader;
    private final UriSecrets secrets;
    private final String name;
    private final Admin admin;
    private @Nullable Consumer<?, ?> consumer;
    private List<TopicPartition> assigned = List.of();

    KafkaTopic(KafkaEndpoint endpoint, Properties properties, WholeEntries reader, UriSecrets secrets) {
        this.endpoint = endpoint;
        this.properties = properties;
        this.reader = reader;
        this.secrets = secrets;
        this.name = endpoint.getConfiguration().getTopic();
        this.admin = Admin.create(properties);
    }

    /** Runs a call of Kafka's clients, and throws its own failure with the secrets hidden. */
    private <T> T ask(Callable<T> call) throws Exception {
        try {
            return call.call();
        } catch (OffsetOutOfRangeException e) {
            throw new Truncated();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw e;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof UnknownTopicOrPartitionException
                    ? new IOException("there is no topic " + name + "; create it, or mend the name")
                    : secrets.hideIn(e.getCause() instanceof Exception cause ? cause : e);
        } catch (RuntimeException e) {
            throw secrets.hideIn(e);
        }
    }

    @Override
    public Bounds bounds() throws Exception {
        return ask(() -> {
            TopicDescription topic = requireNonNull(
                    admin.describeTopics(List.of(name)).allTopicNames().get().get(name));
            List<TopicPartition> partitions = partitions(topic.partitions().size());
            return new Bounds(
                    topic.topicId().toString(),
                    offsetsOf(partitions, OffsetSpec.earliest()),
                    offsetsOf(partitions, OffsetSpec.latest()));
        });
    }

    private List<TopicPartition> partitions(int count) {
        return IntStream.range(0, count)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
    }

    private List<Long> offsetsOf(List<TopicPartition> partitions, OffsetSpec which)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
        partitions.forEach(partition -> asked.put(partition, which));
        ListOffsetsResult answer = admin.listOffsets(asked, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
        List<Long> offsets = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            offsets.add(answer.partitionResult(partition).get().offset());
        }
        return List.copyOf(offsets);
    }

    @Override
    public Duration tombstoneRetention() throws Exception {
        return ask(() -> {
            ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
            try {
                String millis = requireNonNull(admin.describeConfigs(List.of(topic))
                                .all()
                                .get()
                                .get(topic))
                        .get(TopicConfig.DELETE_RETENTION_MS_CONFIG)
                        .value();
                return Duration.ofMillis(Long.parseLong(millis));
            } catch (ExecutionException e) {
                // The right to read a topic does not include the right to see its settings.
                if (e.getCause() instanceof AuthorizationException) {
                    return USUAL_RETENTION;
                }
                throw e;
            }
        });
    }

    @Override
    public void seek(List<Long> offsets) throws Exception {
        assigned = ask(() -> {
            Consumer<?, ?> reading = consumer != null
                    ? consumer
                    : endpoint.getKafkaClientFactory().getConsumer(properties);
            consumer = reading;
            List<TopicPartition> partitions = partitions(offsets.size());
            reading.assign(partitions);
            partitions.forEach(partition -> reading.seek(partition, offsets.get(partition.partition())));
            return partitions;
        });
    }

    @Override
    public List<TopicRecord> poll() throws Exception {
        return ask(() -> {
            Consumer<?, ?> reading = requireNonNull(consumer);
            ConsumerRecords<?, ?> polled;
            try {
                polled = reading.poll(POLL);
            } catch (RecordDeserializationException e) {
                if (isOutage(e)) {
                    throw e;
                }
                reading.seek(e.topicPartition(), e.offset() + 1);
                return List.of(new TopicRecord(
                        e.topicPartition().partition(), e.offset(), null, "its deserializer can't read it"));
            }
            List<WholeEntries.Polled> records = new ArrayList<>(polled.count());
            for (ConsumerRecord<?, ?> record : polled) {
                records.add(new WholeEntries.Polled(record.partition(), record.offset(), record.key(), record.value()));
            }
            return reader.read(records);
        });
    }

    /** A deserialiser that can't reach its schema registry says nothing of the record, which must not be skipped. */
    private static boolean isOutage(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause != null
                && (cause instanceof ApiException
                        || cause instanceof SocketException
                        || cause instanceof UnknownHostException
                        || cause instanceof InterruptedIOException
                        || isOutage(cause));
    }

    @Override
    public List<Long> offsets() throws Exception {
        return ask(
                () -> assigned.stream().map(requireNonNull(consumer)::position).toList());
    }

    /** Neither client has anything to finish, and both refuse to close on a thread that is interrupted. */
    @Override
    @SuppressWarnings("deprecation") // the clients of Camel 4.18 have no CloseOptions
    public void close() {
        boolean wasInterrupted = Thread.interrupted();
        try {
            if (consumer != null) {
                consumer.close(Duration.ZERO);
            }
        } finally {
            admin.close(Duration.ZERO);
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
