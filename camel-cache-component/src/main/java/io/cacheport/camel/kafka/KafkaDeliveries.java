package io.cacheport.camel.kafka;

import io.cacheport.camel.identity.Delivery;
import io.cacheport.camel.identity.DeliveryResolver;
import io.cacheport.camel.identity.PlaceTracker;
import io.cacheport.time.Clock;
import java.util.function.Supplier;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.component.kafka.KafkaEndpoint;
import org.jspecify.annotations.Nullable;

/** Recognises the records and batches of camel-kafka's consumers, by the thread that has polled them. */
public final class KafkaDeliveries implements DeliveryResolver {
    /** Naming the class would load it, and Kafka is optional. */
    public static final String ENDPOINT_CLASS = "org.apache.camel.component.kafka.KafkaEndpoint";

    private static final KafkaDeliveries RESOLVER = new KafkaDeliveries();

    /** The intake of the consumer that a thread polls. Each consumer has a thread to itself. */
    static final ThreadLocal<@Nullable Intake> POLLED = new ThreadLocal<>();

    private KafkaDeliveries() {}

    /**
     * Gives the consumers of a Kafka endpoint a commit gate, and has their records recognised.
     *
     * @param clockOfCaches asked when a consumer connects. It gives null if no cache could use a record's identity, and that
     *     consumer is then left as it is
     */
    public static void install(Endpoint endpoint, PlaceTracker tracker, Supplier<@Nullable Clock> clockOfCaches) {
        KafkaEndpoint kafka = (KafkaEndpoint) endpoint;
        if (!(kafka.getKafkaClientFactory() instanceof GatingClientFactory)) {
            kafka.setKafkaClientFactory(new GatingClientFactory(kafka, clockOfCaches));
            tracker.add(RESOLVER);
        }
    }

    @Override
    public @Nullable Delivery of(Exchange exchange) {
        // A processor may send the exchanges of a batch on one by one.
        Delivery member = BatchDelivery.memberOf(exchange);
        if (member != null) {
            return member;
        }
        Intake intake = POLLED.get();
        return intake == null ? null : intake.deliveryOf(exchange);
    }
}
