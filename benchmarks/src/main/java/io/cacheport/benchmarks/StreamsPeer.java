package io.cacheport.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Materialized;

/** The same jobs in Kafka Streams, with {@code exactly_once_v2} and its default store. A run prints its nanoseconds. */
public final class StreamsPeer {
    private StreamsPeer() {}

    /** Takes the broker, the topic, how many records that has, and a folder for the state. */
    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[0]);
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, UUID.randomUUID().toString());
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, arguments[3]);
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        String topic = arguments[1];
        System.out.println(
                topic.equals("customers")
                        ? load(settings, topic)
                        : total(settings, topic, Integer.parseInt(arguments[2])));
    }

    /** Times from the first record until it has closed, with all committed. The records are keyed by account already. */
    private static long total(Properties settings, String topic, int records) throws InterruptedException {
        CountDownLatch left = new CountDownLatch(records);
        AtomicLong start = new AtomicLong();
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(topic).groupByKey().aggregate(() -> "0", (account, payment, total) -> {
            if (start.get() == 0) {
                start.set(System.nanoTime());
            }
            left.countDown();
            return new BigDecimal(total).add(amountOf(payment)).toPlainString();
        });
        try (KafkaStreams streams = new KafkaStreams(builder.build(), settings)) {
            streams.start();
            left.await();
        }
        return System.nanoTime() - start.get();
    }

    private static BigDecimal amountOf(String payment) {
        try {
            return Forms.MAPPER.readTree(payment).required("amount").decimalValue();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Times from the start until the table may be asked, which is when {@code start} returns. */
    private static long load(Properties settings, String topic) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.globalTable(topic, Materialized.as("customers"));
        long start = System.nanoTime();
        try (KafkaStreams streams = new KafkaStreams(builder.build(), settings)) {
            streams.start();
            return System.nanoTime() - start;
        }
    }
}
