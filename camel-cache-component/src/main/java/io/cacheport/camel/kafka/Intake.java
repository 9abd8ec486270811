package io.cacheport.camel.kafka;

import io.cacheport.camel.identity.Delivery;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.Properties;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.StatefulService;
import org.apache.camel.component.kafka.KafkaConfiguration;
import org.apache.camel.component.kafka.KafkaEndpoint;
import org.apache.camel.resume.ResumeAware;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;

/** Makes deliveries of the exchanges of one Kafka consumer, and holds what they share with its {@link CommitGate}. */
final class Intake {
    private final KafkaEndpoint endpoint;
    private final CamelContext context;
    private final boolean isBatching;
    private final boolean retriesFailures;
    private final TopicWatch topics;
    private final Ledger ledger;
    private final WaitingWrites waits;
    private final WrittenCaches written;

    private boolean knowsRoute;
    private volatile @Nullable StatefulService consumerOfRoute;
    private volatile boolean onlyGateCommits;

    /** Takes the consumer's properties, and whether the gate commits at intervals. */
    Intake(KafkaEndpoint endpoint, Properties client, boolean autoCommits, Clock clock) {
        KafkaConfiguration options = endpoint.getConfiguration();
        this.endpoint = endpoint;
        this.context = endpoint.getCamelContext();
        this.isBatching = options.isBatching();
        this.retriesFailures = options.isBreakOnFirstError() && !isBatching && !options.isAllowManualCommit();
        this.topics = new TopicWatch(client, clock);
        this.ledger = new Ledger(topics, clock, isBatching);
        this.waits = new WaitingWrites(options.getTopic(), clock, this::isStopping);
        this.written = new WrittenCaches(options.getTopic());
        // A route that commits by hand can also store its offsets in ways that the gate does not see.
        this.onlyGateCommits =
                (autoCommits || isBatching) && !options.isAllowManualCommit() && options.getOffsetRepository() == null;
    }

    /** Returns the delivery of an exchange on the polling thread, or null if the consumer has not made it of records. */
    @SuppressWarnings("ReferenceEquality") // an endpoint's equals compares URIs
    @Nullable
    Delivery deliveryOf(Exchange exchange) {
        if (exchange.getFromEndpoint() != endpoint) {
            return null;
        }
        KafkaDelivery delivery = isBatching ? batchOf(exchange) : recordOf(exchange);
        if (delivery != null) {
            if (!knowsRoute) {
                learnRoute(exchange.getFromRouteId());
            }
            delivery.begin(exchange);
            if (retriesFailures) {
                exchange.getExchangeExtension().addOnCompletion(new GiveUpOnFailure());
            }
        }
        return delivery;
    }

    private @Nullable KafkaDelivery recordOf(Exchange exchange) {
        HandedRecord record = HandedRecord.enter(exchange.getIn(), ledger);
        return record == null ? null : new RecordDelivery(this, record);
    }

    private @Nullable KafkaDelivery batchOf(Exchange exchange) {
        BatchDelivery batch =
                exchange.getIn().getBody() instanceof List<?> exchanges ? new BatchDelivery(this, exchanges) : null;
        return batch == null || batch.firstOffsets().isEmpty() ? null : batch;
    }

    private void learnRoute(@Nullable String id) {
        knowsRoute = true;
        Route route = id == null ? null : context.getRoute(id);
        Object consumer = route == null ? null : route.getConsumer();
        if (consumer instanceof StatefulService service) {
            consumerOfRoute = service;
        }
        if (consumer instanceof ResumeAware<?> resumable && resumable.getResumeStrategy() != null) {
            onlyGateCommits = false;
        }
    }

    /** Whether the route or its context is being suspended or stopped, or has been. */
    boolean isStopping() {
        StatefulService consumer = consumerOfRoute;
        return context.isStopping()
                || context.isStopped()
                || context.isSuspending()
                || context.isSuspended()
                || (consumer != null
                        && (consumer.isStopping()
                                || consumer.isStopped()
                                || consumer.isSuspending()
                                || consumer.isSuspended()));
    }

    TopicWatch topics() {
        return topics;
    }

    Ledger ledger() {
        return ledger;
    }

    WaitingWrites waits() {
        return waits;
    }

    WrittenCaches written() {
        return written;
    }

    /** Whether the consumer's offsets are stored, and by the gate alone. */
    boolean onlyGateCommits() {
        return onlyGateCommits;
    }

    /** With {@code breakOnFirstError}, a failure that reaches the consumer means that the record must come again. */
    private final class GiveUpOnFailure extends SynchronizationAdapter {
        @Override
        public void onFailure(Exchange exchange) {
            if (exchange.getException() != null) {
                ledger.giveUpAfterTurn();
            }
        }

        @Override
        public boolean allowHandover() {
            return false;
        }
    }
}
