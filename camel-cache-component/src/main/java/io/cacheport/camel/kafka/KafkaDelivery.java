package io.cacheport.camel.kafka;

import io.cacheport.camel.identity.Delivery;
import io.cacheport.camel.identity.Hold;
import io.cacheport.engine.RunningCache;
import io.cacheport.store.StoreException;
import java.util.Map;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** What a Kafka consumer hands to its route in one exchange. It is settled when nothing holds it any longer. */
abstract sealed class KafkaDelivery implements Delivery permits RecordDelivery, BatchDelivery {
    private final Intake intake;
    private final Ledger.Round round;

    /** The polling thread's turn, and each {@link Hold} that has not ended. The ledger guards this and {@link #inFlight}. */
    int holds = 2;

    Ledger.@Nullable InFlight inFlight;

    KafkaDelivery(Intake intake) {
        this.intake = intake;
        this.round = intake.ledger().round();
    }

    /** Returns the lowest offset that it has of each partition. */
    abstract Map<Ledger.Partition, Long> firstOffsets();

    final Ledger.Round round() {
        return round;
    }

    /** Makes it the polling thread's current delivery, which stays unsettled until its exchange completes. */
    final void begin(Exchange exchange) {
        intake.ledger().begin(this);
        Hold.untilDone(exchange, this::endHold);
    }

    @Override
    public final @Nullable Runnable hold() {
        return intake.ledger().hold(this) ? this::endHold : null;
    }

    private void endHold() {
        intake.ledger().release(this);
    }

    @Override
    public final void wrote(RunningCache cache) {
        intake.written().add(cache);
    }

    @Override
    public final Deferral deferral() {
        return intake.onlyGateCommits() ? Deferral.UNTIL_COMMIT : Deferral.NONE;
    }

    @Override
    public final boolean waitsOut(StoreException failure) {
        return failure.isTransient() || failure.kind() == StoreException.Kind.MISCONFIGURED;
    }

    @Override
    public final boolean awaitRetry(StoreException failure, int failures) {
        if (intake.waits().pause(failure, failures, this::isGivenUp) && !TopicId.isGone(failure)) {
            return true;
        }
        intake.ledger().giveUp(this);
        return false;
    }

    @Override
    public final void endWait() {
        intake.waits().end(!round.isOver());
    }

    @Override
    public final boolean isGivenUp() {
        return round.isOver() && intake.ledger().giveUpUnlessSettled(this);
    }
}
