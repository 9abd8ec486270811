package io.cacheport.camel.kafka;

import io.cacheport.camel.identity.Identity;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One record in an exchange of its own. */
final class RecordDelivery extends KafkaDelivery {
    private final HandedRecord record;

    RecordDelivery(Intake intake, HandedRecord record) {
        super(intake);
        this.record = record;
    }

    @Override
    Map<Ledger.Partition, Long> firstOffsets() {
        return Map.of(record.partition(), record.offset());
    }

    @Override
    public Identity identity() {
        return record.identity();
    }

    @Override
    public boolean isRecord() {
        return true;
    }

    @Override
    public @Nullable Object recordKey() {
        return record.key();
    }

    @Override
    public boolean isTombstone() {
        return record.isTombstone();
    }
}
