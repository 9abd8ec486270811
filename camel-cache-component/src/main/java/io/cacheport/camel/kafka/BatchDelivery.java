package io.cacheport.camel.kafka;

import io.cacheport.camel.identity.Delivery;
import io.cacheport.camel.identity.Identity;
import io.cacheport.engine.RunningCache;
import io.cacheport.store.StoreException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A list of exchanges with a record each. The records wait, are given up and are settled together. */
final class BatchDelivery extends KafkaDelivery {
    /** A property, so that a copy of a record's exchange is still that record. */
    private static final String RECORD = "CamelCacheRecord";

    private final Map<Ledger.Partition, Long> firstOffsets = new HashMap<>();

    /** Enters a batch's records in the ledger. */
    BatchDelivery(Intake intake, List<?> exchanges) {
        super(intake);
        HandedRecord last = null;
        for (Object element : exchanges) {
            if (element instanceof Exchange exchange) {
                HandedRecord record = HandedRecord.enter(exchange.getIn(), intake.ledger());
                if (record == null) {
                    continue;
                }
                exchange.setProperty(RECORD, new Member(record));
                if (last == null || !last.partition().equals(record.partition()) || last.offset() > record.offset()) {
                    firstOffsets.merge(record.partition(), record.offset(), Math::min);
                }
                last = record;
            }
        }
    }

    /** Returns the delivery of an exchange that is a record of some batch, or null. */
    static @Nullable Delivery memberOf(Exchange exchange) {
        return exchange.hasProperties() && exchange.getProperty(RECORD) instanceof Member member ? member : null;
    }

    @Override
    Map<Ledger.Partition, Long> firstOffsets() {
        return firstOffsets;
    }

    @Override
    public Identity identity() {
        return Identity.NONE;
    }

    @Override
    public boolean isBatch() {
        return true;
    }

    @Override
    public @Nullable Delivery ofRecord(Exchange record) {
        return memberOf(record);
    }

    private final class Member implements Delivery {
        private final HandedRecord record;

        Member(HandedRecord record) {
            this.record = record;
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
        public String origin() {
            TopicPartition name = record.partition().name();
            return "topic " + name.topic() + ", partition " + name.partition() + ", offset " + record.offset();
        }

        @Override
        public @Nullable Object recordKey() {
            return record.key();
        }

        @Override
        public boolean isTombstone() {
            return record.isTombstone();
        }

        @Override
        public @Nullable Runnable hold() {
            return BatchDelivery.this.hold();
        }

        @Override
        public void wrote(RunningCache cache) {
            BatchDelivery.this.wrote(cache);
        }

        @Override
        public Deferral deferral() {
            return BatchDelivery.this.deferral();
        }

        @Override
        public boolean waitsOut(StoreException failure) {
            return BatchDelivery.this.waitsOut(failure);
        }

        @Override
        public boolean awaitRetry(StoreException failure, int failures) {
            return BatchDelivery.this.awaitRetry(failure, failures);
        }

        @Override
        public void endWait() {
            BatchDelivery.this.endWait();
        }

        @Override
        public boolean isGivenUp() {
            return BatchDelivery.this.isGivenUp();
        }
    }
}
