package io.cacheport.camel.kafka;

import io.cacheport.camel.identity.Identity;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** What a record's message said when it left the consumer, before a route could change it. */
record HandedRecord(
        Ledger.Partition partition,
        TopicId.Stream stream,
        long offset,
        @Nullable Object key,
        boolean isTombstone) {

    /** Reads a message and enters its record in a ledger; or returns null if it has none, as with a bridged error. */
    static @Nullable HandedRecord enter(Message message, Ledger ledger) {
        if (message.getHeader(RecordHeaders.OFFSET) instanceof Long offset
                && message.getHeader(RecordHeaders.TOPIC) instanceof String topic
                && message.getHeader(RecordHeaders.PARTITION) instanceof Integer number) {
            Ledger.Partition partition = ledger.handed(topic, number, offset);
            return new HandedRecord(
                    partition,
                    partition.stream(),
                    offset,
                    message.getHeader(RecordHeaders.KEY),
                    message.getBody() == null);
        }
        return null;
    }

    Identity identity() {
        return new Identity.Numbered(stream.name(), offset);
    }
}
