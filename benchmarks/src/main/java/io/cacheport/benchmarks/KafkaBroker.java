package io.cacheport.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** One Kafka broker in a process of its own, on loopback, with the defaults but for what one broker needs. */
final class KafkaBroker implements AutoCloseable {
    private static final int PARTITIONS = 4;
    private static final int FIRST_RECORDS = 100;

    final String address = "127.0.0.1:" + Grid.freePort();
    private final Process process;

    KafkaBroker(Path folder) throws Exception {
        String controller = "127.0.0.1:" + Grid.freePort();
        Path settings = Files.writeString(
                folder.resolve("server.properties"), """
                process.roles=broker,controller
                node.id=1
                log.dirs=%s
                listeners=PLAINTEXT://%s,CONTROLLER://%s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%3$s
                offsets.topic.replication.factor=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                group.initial.rebalance.delay.ms=0
                """.formatted(folder.resolve("kafka"), address, controller));
        String file = settings.toString();
        Jvm.output("kafka.tools.StorageTool", "format", "-t", Uuid.randomUuid().toString(), "-c", file);
        process = Jvm.start("kafka.Kafka", file);
    }

    /** Makes a topic with so many records. The value of each is made from its key. */
    void fill(String topic, String cleanup, int records, IntFunction<String> key, String value) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", address);
        try (Admin admin = Admin.create(settings)) {
            NewTopic made = new NewTopic(topic, PARTITIONS, (short) 1).configs(Map.of("cleanup.policy", cleanup));
            admin.createTopics(List.of(made)).all().get();
        }
        AtomicReference<@Nullable Exception> failures = new AtomicReference<>();
        try (Producer<String, String> producer =
                new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int record = 0; record < records; record++) {
                String its = key.apply(record);
                Future<?> sent = producer.send(
                        new ProducerRecord<>(topic, its, value.replace("KEY", its)),
                        (unused, failure) -> failures.compareAndSet(null, failure));
                if (record < FIRST_RECORDS) {
                    sent.get(); // a new partition refuses its first records, and those behind them would overtake
                }
            }
        }
        if (failures.get() != null) {
            throw new IOException("The topic " + topic + " lacks records", failures.get());
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
