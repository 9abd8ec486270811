package io.cacheport.camel.kafka;

import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.camel.component.kafka.DefaultKafkaClientFactory;
import org.apache.camel.component.kafka.KafkaClientFactory;
import org.apache.camel.component.kafka.KafkaConfiguration;
import org.apache.camel.component.kafka.KafkaEndpoint;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/** Has the factory that an endpoint would use make its clients, and puts each consumer behind a {@link CommitGate}. */
final class GatingClientFactory implements KafkaClientFactory {
    private static final String DEFAULT_INTERVAL_MILLIS = "5000";

    private final KafkaEndpoint endpoint;
    private final @Nullable KafkaClientFactory own;
    private final Supplier<@Nullable Clock> clockOfCaches;
    private final Set<Consumer<?, ?>> open = ConcurrentHashMap.newKeySet();

    GatingClientFactory(KafkaEndpoint endpoint, Supplier<@Nullable Clock> clockOfCaches) {
        this.endpoint = endpoint;
        this.own = endpoint.getKafkaClientFactory();
        this.clockOfCaches = clockOfCaches;
    }

    /** Chooses as an endpoint does when it is built, which it may not have been yet. */
    private KafkaClientFactory factory() {
        KafkaClientFactory given = own != null ? own : endpoint.getComponent().getKafkaClientFactory();
        return given != null ? given : new DefaultKafkaClientFactory();
    }

    @Override
    public Producer<?, ?> getProducer(Properties properties) {
        return factory().getProducer(properties);
    }

    @Override
    public String getBrokers(KafkaConfiguration configuration) {
        return factory().getBrokers(configuration);
    }

    @Override
    public Consumer<?, ?> getConsumer(Properties given) {
        Clock clock = clockOfCaches.get();
        // A route's consumer always has a group. One that a table's source makes has none, and commits nothing.
        if (clock == null || !given.containsKey(ConsumerConfig.GROUP_ID_CONFIG)) {
            return factory().getConsumer(given);
        }
        // Camel gives the same properties again when it reconnects.
        Properties properties = (Properties) given.clone();
        Duration interval = autoCommitInterval(given);
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
        Consumer<?, ?> consumer = factory().getConsumer(properties);
        open.add(consumer);
        ConnectionCheck.install(endpoint, open);
        Intake intake = new Intake(endpoint, properties, interval != null, clock);
        CommitGate gate = new CommitGate(consumer, intake, endpoint.getConfiguration(), interval, clock);
        return GatedConsumer.of(consumer, gate, () -> {
            open.remove(consumer);
            intake.topics().close();
        });
    }

    /** Returns how often a consumer with these properties would commit by itself, or null if it would not. */
    private static @Nullable Duration autoCommitInterval(Properties properties) {
        boolean autoCommits = Boolean.parseBoolean(text(properties, ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "true"));
        String millis = text(properties, ConsumerConfig.AUTO_COMMIT_INTERVAL_MS_CONFIG, DEFAULT_INTERVAL_MILLIS);
        return autoCommits ? Duration.ofMillis(Long.parseLong(millis)) : null;
    }

    private static String text(Properties properties, String name, String otherwise) {
        return String.valueOf(properties.getOrDefault(name, otherwise)).trim();
    }
}
