package io.cacheport.camel.kafka;

import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.camel.component.kafka.KafkaConfiguration;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands between camel-kafka and one Kafka consumer, so that no record is lost on its way to a cache. Caches know a record that
 * comes twice by its offset, so delivering each at least once is enough to count each once.
 *
 * <p><b>The rule.</b> An offset is committed only when every record before it is settled, and the caches that they wrote have
 * been synced since. Kafka's own auto-commit knows nothing of that, so it is turned off, and the gate commits at the same
 * interval and whenever it gives partitions up. A commit that Camel asks for is made as far as the rule allows, and the rest of
 * it later. Nothing is committed or polled while a write waits for its cache.
 *
 * <p><b>Settled.</b> The {@link Ledger} follows each record. It is <i>unhanded</i> from its poll until the first step of its
 * route, which a stop or a batch that is not full may put off. It is then <i>current</i> until the polling thread moves on, and
 * <i>in flight</i> until its exchange completes, and any copy that a {@code seda} queue or a wire tap to a route
 * has taken. After that it is settled, whether it succeeded or failed, as camel-kafka skips a failed record. A route that commits by hand answers for
 * its own records in flight.
 *
 * <p><b>Given up.</b> A waiting write gives up when its route is suspended or stopped. Its record stays unsettled, and the
 * <i>round</i> is over: every other unsettled record gives up at its next write, or it would overtake the first. The next poll
 * seeks back to the first unsettled record of each partition, and begins a new round.
 *
 * <p><b>Made anew.</b> Records are handed on only while the {@link TopicWatch} confirms their topic's id, and are otherwise put
 * back. A topic whose id has changed is read from its beginning, and the earlier topic's offsets are not committed for it.
 *
 * <p>Only the polling thread uses the consumer. A commit that another thread asks for is made at the next poll.
 */
final class CommitGate {
    private static final Logger LOG = LoggerFactory.getLogger(CommitGate.class);

    /** A long poll is cut into these, so that a commit which falls due meanwhile does not wait for its end. */
    private static final Duration SLICE = Duration.ofMillis(100);

    /** Camel hands over a batch that is not full after an empty poll, or after two if the first was a little short. */
    private static final int POLLS_TO_DRAIN = 2;

    private final Consumer<?, ?> consumer;
    private final Intake intake;
    private final Ledger ledger;
    private final KafkaConfiguration options;
    private final Commits commits;
    private final OffsetRepository repository;
    private final @Nullable Duration interval;
    private final Clock clock;

    private volatile @Nullable Thread pollingThread;
    private Deadline nextAutoCommit;
    private Deadline nextSync;
    private int pollsSinceRoundEnded;
    private int pollsSinceMadeAnew;

    /** Whether it has made its last commit, and has not polled since. */
    private boolean hasLeft = true;

    /** Takes how often to commit unasked, or null for never. */
    CommitGate(
            Consumer<?, ?> consumer,
            Intake intake,
            KafkaConfiguration options,
            @Nullable Duration interval,
            Clock clock) {
        this.consumer = consumer;
        this.intake = intake;
        this.ledger = intake.ledger();
        this.options = options;
        this.commits = new Commits(consumer, intake, options.isAllowManualCommit());
        this.repository = new OffsetRepository(options.getOffsetRepository());
        this.interval = interval;
        this.clock = clock;
        this.nextSync = clock.deadlineIn(Duration.ZERO);
        this.nextAutoCommit = clock.deadlineIn(interval == null ? Duration.ZERO : interval);
    }

    ConsumerRecords<?, ?> poll(Duration timeout) {
        pollingThread = Thread.currentThread();
        KafkaDeliveries.POLLED.set(intake);
        hasLeft = false;
        ledger.endPoll();
        pollsSinceRoundEnded = ledger.round().isOver() ? pollsSinceRoundEnded + 1 : 0;
        pollsSinceMadeAnew = intake.topics().hasMadeAnew() ? pollsSinceMadeAnew + 1 : 0;
        for (Duration left = timeout; ; left = left.minus(SLICE)) {
            boolean isLast = left.compareTo(SLICE) <= 0;
            ConsumerRecords<?, ?> records = pollSlice(isLast ? left : SLICE);
            if (!records.isEmpty()) {
                if (putBackUnconfirmed(records)) {
                    return ConsumerRecords.empty();
                }
                repository.polled(records.partitions());
                markStarts(ledger.polled(records));
                return records;
            }
            if (isLast) {
                return records;
            }
        }
    }

    /** Has the records polled again, and returns true, unless all are known to be of the topics that they would be marked under. */
    private boolean putBackUnconfirmed(ConsumerRecords<?, ?> records) {
        Map<TopicPartition, Long> firsts = new HashMap<>();
        Map<String, Boolean> startsOver = new HashMap<>();
        for (TopicPartition partition : records.partitions()) {
            List<? extends ConsumerRecord<?, ?>> polled = records.records(partition);
            if (!polled.isEmpty()) {
                long first = polled.get(0).offset();
                firsts.put(partition, first);
                startsOver.merge(partition.topic(), ledger.startsOver(partition, first), Boolean::logicalOr);
            }
        }
        boolean areConfirmed = startsOver.entrySet().stream()
                .allMatch(topic -> intake.topics().confirms(topic.getKey(), topic.getValue()));
        if (!areConfirmed) {
            firsts.forEach(consumer::seek);
        }
        return !areConfirmed;
    }

    private void beginNewTopics() {
        Set<String> topics = intake.topics().renew();
        pollsSinceMadeAnew = 0;
        LOG.warn("The topics {} have been made anew, and are read from their beginning", topics);
        Map<TopicPartition, Long> starts = new HashMap<>();
        for (TopicPartition partition : consumer.assignment()) {
            if (topics.contains(partition.topic())) {
                starts.put(partition, 0L);
                consumer.seekToBeginning(List.of(partition));
            }
        }
        forget(starts.keySet());
        repository.takeBack(starts);
    }

    private ConsumerRecords<?, ?> pollSlice(Duration timeout) {
        if (intake.topics().hasMadeAnew()) {
            // Records that are left in Camel's next batch must be handed over first, under the earlier topic's id.
            if (options.isBatching() && pollsSinceMadeAnew <= POLLS_TO_DRAIN && ledger.hasUnhanded()) {
                return pollPaused(timeout);
            }
            beginNewTopics();
        }
        boolean isOver = ledger.round().isOver();
        // Records that are left in Camel's next batch must be given up first, or they would overtake those that come
        // again.
        boolean drains =
                isOver && options.isBatching() && pollsSinceRoundEnded <= POLLS_TO_DRAIN && ledger.hasUnhanded();
        if (isOver && !drains) {
            rewind();
        }
        commitWhatIsDue();
        return drains || !intake.waits().isEmpty() ? pollPaused(timeout) : consumer.poll(timeout);
    }

    /** Stays in the group without taking records, which would only pile up in front of the cache. */
    private ConsumerRecords<?, ?> pollPaused(Duration timeout) {
        Set<TopicPartition> running = new HashSet<>(consumer.assignment());
        running.removeAll(consumer.paused());
        consumer.pause(running);
        try {
            return consumer.poll(timeout);
        } finally {
            running.retainAll(consumer.assignment());
            consumer.resume(running);
        }
    }

    private void rewind() {
        Map<TopicPartition, Long> offsets = ledger.rewind();
        pollsSinceRoundEnded = 0;
        offsets.keySet().retainAll(consumer.assignment());
        offsets.forEach(consumer::seek);
        commits.lowerTo(offsets);
        repository.takeBack(offsets);
    }

    private void commitWhatIsDue() {
        boolean isDue = interval != null && nextAutoCommit.hasPassed();
        if (interval != null && isDue) {
            nextAutoCommit = clock.deadlineIn(interval);
        }
        // Camel asks after each batch. Where that needs a sync, one serves as many batches as it would single records.
        boolean isAskedFor =
                commits.isAsked() && (nextSync.hasPassed() || intake.written().areSynced());
        if (isDue || isAskedFor) {
            nextSync = clock.deadlineIn(Duration.ofMillis(options.getAutoCommitIntervalMs()));
            if (!intake.isStopping() && intake.waits().isEmpty()) {
                ledger.sweep();
            }
            commits.makeAsync(isDue);
        }
    }

    /**
     * Commits where the group has begun to read. Otherwise a new group whose first record waits until a stop would have no
     * offset, and would begin again at the topic's end.
     */
    private void markStarts(Map<TopicPartition, Long> starts) {
        if (!starts.isEmpty() && intake.onlyGateCommits()) {
            commits.markStarts(starts);
        }
    }

    /** Returns what a commit that names no offsets asks for. */
    Map<TopicPartition, OffsetAndMetadata> positions() {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        if (isPollingThread()) {
            for (TopicPartition partition : consumer.assignment()) {
                commits.position(partition).ifPresent(offset -> offsets.put(partition, new OffsetAndMetadata(offset)));
            }
        } else {
            ledger.polledUpTo().forEach((partition, offset) -> offsets.put(partition, new OffsetAndMetadata(offset)));
        }
        return offsets;
    }

    void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable Duration timeout) {
        commits.ask(offsets, null);
        if (isPollingThread()) {
            commits.makeSync(false, timeout);
        }
    }

    void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback) {
        commits.ask(offsets, callback);
        // Camel asks for a batch's commit while the batch is still current, so that one is left to the next poll.
        if (isPollingThread() && options.isAllowManualCommit()) {
            commits.makeAsync(false);
        }
    }

    private boolean isPollingThread() {
        return Thread.currentThread().equals(pollingThread);
    }

    /** Makes the last commit before the consumer unsubscribes or is closed. */
    void leave() {
        if (!hasLeft) {
            hasLeft = true;
            ledger.endTurn();
            commitLast();
            repository.takeBack(commits.limits());
        }
    }

    /** Makes the last commit for partitions that go to another consumer. */
    void revoke(Collection<TopicPartition> partitions) {
        if (hasLeft) {
            // Closing may revoke them once more, so what is unsettled must still be known then.
            repository.takeBack(commits.limits());
        } else {
            commitLast();
            forget(partitions);
        }
    }

    void forget(Collection<TopicPartition> partitions) {
        Map<TopicPartition, Long> limits = commits.limits();
        limits.keySet().retainAll(partitions);
        repository.takeBack(limits);
        ledger.forget(partitions);
        commits.forget(partitions);
    }

    private void commitLast() {
        try {
            commits.makeSync(interval != null, Duration.ofMillis(options.getCommitTimeoutMs()));
        } catch (KafkaException e) {
            LOG.warn(
                    "The last offsets of {} were not committed, so their records will come again: {}",
                    options.getTopic(),
                    e.toString());
        }
    }
}
