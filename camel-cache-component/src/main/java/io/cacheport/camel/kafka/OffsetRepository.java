package io.cacheport.camel.kafka;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.camel.spi.StateRepository;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** An endpoint's {@code offsetRepository}, if it has one. Camel stores a record's offset there whatever became of the record. */
final class OffsetRepository {
    private final @Nullable StateRepository<String, String> repository;

    /** Camel stores a partition's last offset again each time that it is revoked, so these are kept until it has new records. */
    private final Map<TopicPartition, Long> limits = new HashMap<>();

    OffsetRepository(@Nullable StateRepository<String, String> repository) {
        this.repository = repository;
    }

    /** Sets partitions back to before these offsets, where the repository has passed them. */
    void takeBack(Map<TopicPartition, Long> firstUnsettled) {
        if (repository == null) {
            return;
        }
        limits.putAll(firstUnsettled);
        for (Map.Entry<TopicPartition, Long> limit : limits.entrySet()) {
            String key = limit.getKey().topic() + "/" + limit.getKey().partition();
            String lastDone = repository.getState(key);
            if (lastDone != null && !lastDone.isEmpty() && Long.parseLong(lastDone) >= limit.getValue()) {
                repository.setState(key, Long.toString(limit.getValue() - 1));
            }
        }
    }

    void polled(Set<TopicPartition> partitions) {
        limits.keySet().removeAll(partitions);
    }
}
