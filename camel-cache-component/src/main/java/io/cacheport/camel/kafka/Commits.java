package io.cacheport.camel.kafka;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits the offsets of one consumer as far as the rule of {@link CommitGate} allows, and keeps what was asked beyond that. */
final class Commits {
    private static final Logger LOG = LoggerFactory.getLogger(Commits.class);

    /** The latest commit that was asked for a partition. It replaces an earlier one that was held back, with its callback. */
    private record Request(
            OffsetAndMetadata offset, @Nullable OffsetCommitCallback callback) {}

    /** The offsets that may be committed now, and the requests that they meet in full. */
    private record Plan(Map<TopicPartition, OffsetAndMetadata> offsets, Map<TopicPartition, Request> met) {}

    private final Consumer<?, ?> consumer;
    private final Intake intake;
    private final boolean isManual;

    /** Any thread may add to it. */
    private final Map<TopicPartition, Request> requests = new ConcurrentHashMap<>();

    /** Saves sending the same part of a request again at every poll. */
    private final Map<TopicPartition, OffsetAndMetadata> lastSent = new HashMap<>();

    Commits(Consumer<?, ?> consumer, Intake intake, boolean isManual) {
        this.consumer = consumer;
        this.intake = intake;
        this.isManual = isManual;
    }

    void ask(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback) {
        offsets.forEach((partition, offset) -> requests.put(partition, new Request(offset, callback)));
    }

    boolean isAsked() {
        return !requests.isEmpty();
    }

    /** Cuts requests back to where their partitions are read again. */
    void lowerTo(Map<TopicPartition, Long> offsets) {
        offsets.forEach((partition, offset) -> requests.computeIfPresent(
                partition,
                (unused, request) -> request.offset.offset() > offset
                        ? new Request(new OffsetAndMetadata(offset), request.callback)
                        : request));
    }

    void forget(Collection<TopicPartition> partitions) {
        partitions.forEach(requests::remove);
        partitions.forEach(lastSent::remove);
    }

    /** Returns the offsets that no request may pass. */
    Map<TopicPartition, Long> limits() {
        return isManual ? intake.ledger().firstToComeAgain() : intake.ledger().firstUnsettled();
    }

    /** Commits offsets that no record of this consumer lies before. */
    void markStarts(Map<TopicPartition, Long> starts) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        starts.forEach((partition, offset) -> offsets.put(partition, new OffsetAndMetadata(offset)));
        consumer.commitAsync(offsets, (unused, failure) -> report(offsets, failure));
    }

    /** Commits what has been asked for, and with {@code all} whatever else is settled. */
    void makeAsync(boolean all) {
        Plan plan = prepare(all, false);
        if (plan != null) {
            consumer.commitAsync(plan.offsets, (unused, failure) -> {
                report(plan.offsets, failure);
                answer(plan, failure);
            });
        }
    }

    /** Does as {@link #makeAsync}, and waits for the brokers, by default for as long as the consumer would. */
    void makeSync(boolean all, @Nullable Duration timeout) {
        Plan plan = prepare(all, true);
        if (plan == null) {
            return;
        }
        if (timeout == null) {
            consumer.commitSync(plan.offsets);
        } else {
            consumer.commitSync(plan.offsets, timeout);
        }
        answer(plan, null);
    }

    /** Returns what to send now, if anything. The sync comes after the choice of offsets, so that it covers all their writes. */
    private @Nullable Plan prepare(boolean all, boolean sendsAgain) {
        if (!intake.waits().isEmpty()) {
            return null;
        }
        Plan plan = plan(all);
        boolean isOld = plan.met.isEmpty() && lastSent.entrySet().containsAll(plan.offsets.entrySet());
        if (plan.offsets.isEmpty()
                || (isOld && !all && !sendsAgain)
                || !intake.written().sync()
                || plan.offsets.keySet().stream()
                        .anyMatch(partition -> intake.topics().isMadeAnew(partition.topic()))) {
            return null;
        }
        plan.met.forEach(requests::remove);
        lastSent.putAll(plan.offsets);
        return plan;
    }

    private Plan plan(boolean all) {
        Set<TopicPartition> assigned = consumer.assignment();
        requests.keySet().retainAll(assigned);
        // The requests are read first, so that the limits know of every record that they cover.
        Map<TopicPartition, Request> asked = new HashMap<>(requests);
        Map<TopicPartition, Long> limits = limits();
        Plan plan = new Plan(new HashMap<>(), new HashMap<>());
        if (all) {
            Map<TopicPartition, Long> unsettled = isManual ? intake.ledger().firstUnsettled() : limits;
            for (TopicPartition partition : assigned) {
                position(partition)
                        .ifPresent(position -> plan.offsets.put(
                                partition,
                                new OffsetAndMetadata(
                                        Math.min(position, unsettled.getOrDefault(partition, Ledger.NONE)))));
            }
        }
        asked.forEach((partition, request) -> {
            // Camel may ask again for what it asked before a seek back or a rebalance.
            OptionalLong position = position(partition);
            if (position.isEmpty()) {
                return;
            }
            long limit = Math.min(position.getAsLong(), limits.getOrDefault(partition, Ledger.NONE));
            boolean isMet = request.offset.offset() <= limit;
            if (isMet) {
                plan.met.put(partition, request);
            }
            plan.offsets.merge(
                    partition,
                    isMet ? request.offset : new OffsetAndMetadata(limit),
                    (settled, wanted) -> settled.offset() > wanted.offset() ? settled : wanted);
        });
        return plan;
    }

    /** Returns the offset that the consumer would poll next, unless it has yet to find that out. */
    OptionalLong position(TopicPartition partition) {
        try {
            return OptionalLong.of(consumer.position(partition, Duration.ZERO));
        } catch (TimeoutException notKnownYet) {
            return OptionalLong.empty();
        }
    }

    private static void answer(Plan plan, @Nullable Exception failure) {
        plan.met.forEach((partition, request) -> {
            if (request.callback != null) {
                request.callback.onComplete(Map.of(partition, request.offset), failure);
            }
        });
    }

    private static void report(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable Exception failure) {
        boolean isRoutine = failure instanceof RetriableException || failure instanceof RebalanceInProgressException;
        if (failure != null && !isRoutine) {
            LOG.warn("The offsets of {} were not committed: {}", offsets.keySet(), failure.toString());
        }
    }
}
