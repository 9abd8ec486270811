package io.cacheport.camel.kafka;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.time.Clock;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which records of one consumer are unsettled. The design note in {@link CommitGate} explains the terms. */
final class Ledger {
    /** Stands for no offset, and is above all. */
    static final long NONE = Long.MAX_VALUE;

    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);
    private static final Duration LONG_IN_FLIGHT = Duration.ofMinutes(1);

    /** The records that are handed over between two rewinds. It is over once one of them has been given up. */
    static final class Round {
        private volatile boolean isOver;

        boolean isOver() {
            return isOver;
        }
    }

    /** A partition, from when it was assigned until it is taken away. Its ledger guards it. */
    static final class Partition {
        private final TopicPartition name;
        private final TopicId.Stream stream;
        private long lastPolled = NONE;
        private long firstUnhanded = NONE;
        private long firstGivenUp = NONE;

        /** Where it has been rewound to, until a poll brings its records again. */
        private long rewoundTo = NONE;

        private Partition(TopicPartition name, TopicId topic) {
            this.name = name;
            this.stream = topic.stream(name.partition());
        }

        TopicPartition name() {
            return name;
        }

        TopicId.Stream stream() {
            return stream;
        }
    }

    /**
     * A delivery that the polling thread has left to others. The reference is weak because only the garbage collector can tell
     * that an exchange has been dropped, as by a queue that is full or is purged.
     */
    static final class InFlight extends WeakReference<KafkaDelivery> {
        private final Map<Partition, Long> firstOffsets;
        private final long since;
        private boolean isReported;

        private InFlight(KafkaDelivery delivery, long since) {
            super(delivery);
            this.firstOffsets = delivery.firstOffsets();
            this.since = since;
        }

        @Override
        public String toString() {
            Map.Entry<Partition, Long> first =
                    firstOffsets.entrySet().iterator().next();
            return "offset " + first.getValue() + " of " + first.getKey().name;
        }
    }

    private final TopicWatch topics;
    private final Clock clock;
    private final boolean isBatching;

    @GuardedBy("this")
    private final Map<TopicPartition, Partition> partitions = new HashMap<>();

    /** In the order in which they were handed over. */
    @GuardedBy("this")
    private final Set<InFlight> inFlight = new LinkedHashSet<>();

    /** The delivery that the polling thread is busy with. */
    @GuardedBy("this")
    private @Nullable KafkaDelivery current;

    @GuardedBy("this")
    private boolean givesUpCurrent;

    /** Saves looking up the partition of each record. */
    @GuardedBy("this")
    private @Nullable Partition lastHanded;

    @GuardedBy("this")
    private boolean hasHanded;

    private volatile Round round = new Round();

    Ledger(TopicWatch topics, Clock clock, boolean isBatching) {
        this.topics = topics;
        this.clock = clock;
        this.isBatching = isBatching;
    }

    Round round() {
        return round;
    }

    /** Whether a poll that begins at this offset is a partition's first, or goes backwards. */
    synchronized boolean startsOver(TopicPartition name, long offset) {
        Partition partition = partitions.get(name);
        return partition == null || offset <= partition.lastPolled;
    }

    /** Takes note of what a poll has brought, and returns the first offset of each partition that it is the first to bring. */
    synchronized Map<TopicPartition, Long> polled(ConsumerRecords<?, ?> records) {
        Map<TopicPartition, Long> starts = new HashMap<>();
        for (TopicPartition name : records.partitions()) {
            List<? extends ConsumerRecord<?, ?>> polled = records.records(name);
            if (polled.isEmpty()) {
                continue;
            }
            Partition partition = partition(name);
            long first = polled.get(0).offset();
            if (partition.lastPolled == NONE) {
                starts.put(name, first);
            }
            partition.lastPolled = polled.get(polled.size() - 1).offset();
            partition.firstUnhanded = Math.min(partition.firstUnhanded, first);
            partition.rewoundTo = NONE;
        }
        return starts;
    }

    @GuardedBy("this")
    private Partition partition(TopicPartition name) {
        return partitions.computeIfAbsent(name, unused -> new Partition(name, topics.idOf(name.topic())));
    }

    /** Takes note that a record has been handed to the route, and returns its partition. */
    synchronized Partition handed(String topic, int number, long offset) {
        Partition partition = lastHanded;
        if (partition == null
                || partition.name.partition() != number
                || !partition.name.topic().equals(topic)) {
            partition = partition(new TopicPartition(topic, number));
            lastHanded = partition;
        }
        // A batch may still hold records from before a seek, which say nothing of those polled since.
        if (partition.firstUnhanded <= offset && offset <= partition.lastPolled) {
            partition.firstUnhanded = offset == partition.lastPolled ? NONE : offset + 1;
        }
        return partition;
    }

    /** Takes note that the polling thread has moved on to this delivery. */
    synchronized void begin(KafkaDelivery delivery) {
        endTurn();
        current = delivery;
        hasHanded = true;
    }

    /** Takes note that the polling thread is done with the delivery that it last began. */
    synchronized void endTurn() {
        KafkaDelivery ended = current;
        current = null;
        if (ended != null && givesUpCurrent) {
            giveUp(ended);
        }
        givesUpCurrent = false;
        if (ended != null && --ended.holds > 0) {
            ended.inFlight = new InFlight(ended, clock.nanos());
            inFlight.add(ended.inFlight);
        }
    }

    /** Takes note that the polling thread has come back for more. Only a batch that is not full keeps records meanwhile. */
    synchronized void endPoll() {
        endTurn();
        if (!isBatching && !round.isOver) {
            partitions.values().forEach(partition -> partition.firstUnhanded = NONE);
        }
    }

    /** Keeps a delivery unsettled until one more {@link #release}, and returns true; unless it is settled already. */
    synchronized boolean hold(KafkaDelivery delivery) {
        if (delivery.holds == 0) {
            return false;
        }
        delivery.holds++;
        return true;
    }

    synchronized void release(KafkaDelivery delivery) {
        if (--delivery.holds == 0 && delivery.inFlight != null) {
            inFlight.remove(delivery.inFlight);
        }
    }

    /** Sees to it that a delivery comes again, and all that came after it. */
    synchronized void giveUp(KafkaDelivery delivery) {
        boolean isRewoundAlready = !delivery.round().equals(round) && delivery.holds > 0;
        if (!isRewoundAlready) {
            delivery.firstOffsets()
                    .forEach((partition, offset) -> partition.firstGivenUp = Math.min(partition.firstGivenUp, offset));
            round.isOver = true;
        }
    }

    /** Gives up the current delivery once the polling thread is done with it, so that its failure handlers can still write. */
    synchronized void giveUpAfterTurn() {
        givesUpCurrent = true;
    }

    /** Gives up a delivery whose round is over, and returns true; unless it has been settled, and so may not come again. */
    synchronized boolean giveUpUnlessSettled(KafkaDelivery delivery) {
        if (delivery.holds == 0) {
            return false;
        }
        giveUp(delivery);
        return true;
    }

    /** Returns the offset after the last that each partition has brought. */
    synchronized Map<TopicPartition, Long> polledUpTo() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        partitions.forEach((name, partition) -> {
            if (partition.lastPolled != NONE) {
                offsets.put(name, partition.lastPolled + 1);
            }
        });
        return offsets;
    }

    synchronized boolean hasUnhanded() {
        return partitions.values().stream().anyMatch(partition -> partition.firstUnhanded != NONE);
    }

    /** Starts a new round, and returns the offsets from which to poll again. */
    synchronized Map<TopicPartition, Long> rewind() {
        Map<TopicPartition, Long> offsets = firstUnsettled();
        partitions.forEach((name, partition) -> {
            partition.rewoundTo = offsets.getOrDefault(name, NONE);
            partition.firstUnhanded = NONE;
            partition.firstGivenUp = NONE;
        });
        inFlight.clear();
        round = new Round();
        return offsets;
    }

    /** Returns the lowest unsettled offset of each partition that has one. */
    synchronized Map<TopicPartition, Long> firstUnsettled() {
        Map<Partition, Long> lowest = new HashMap<>(current == null ? Map.of() : current.firstOffsets());
        for (InFlight delivery : inFlight) {
            delivery.firstOffsets.forEach((partition, offset) -> lowest.merge(partition, offset, Math::min));
        }
        // Batches that go to no route, as those of a polling consumer, would never be seen to be handed over.
        boolean countsUnhanded = hasHanded || !isBatching;
        Map<TopicPartition, Long> offsets = new HashMap<>();
        partitions.forEach((name, partition) -> {
            long first = Math.min(
                    Math.min(lowest.getOrDefault(partition, NONE), countsUnhanded ? partition.firstUnhanded : NONE),
                    Math.min(partition.firstGivenUp, partition.rewoundTo));
            if (first != NONE) {
                offsets.put(name, first);
            }
        });
        return offsets;
    }

    /** Returns the lowest offset of each partition that must be polled again, if it has one. */
    synchronized Map<TopicPartition, Long> firstToComeAgain() {
        Map<TopicPartition, Long> offsets = firstUnsettled();
        if (!round.isOver) {
            partitions.values().stream()
                    .filter(partition -> partition.rewoundTo == NONE)
                    .forEach(partition -> offsets.remove(partition.name));
        }
        return offsets;
    }

    /** Settles the deliveries whose exchanges have been dropped, and reports one that holds commits back for long. */
    synchronized void sweep() {
        int before = inFlight.size();
        InFlight dropped = null;
        for (Iterator<InFlight> all = inFlight.iterator(); all.hasNext(); ) {
            InFlight delivery = all.next();
            if (delivery.refersTo(null)) {
                all.remove();
                dropped = dropped == null ? delivery : dropped;
            }
        }
        if (dropped != null) {
            LOG.warn(
                    "{} Kafka messages were dropped before their route ended, the first at {}. Their offsets are now"
                            + " committed, as those of failed ones are. If a seda queue was full, give it blockWhenFull=true",
                    before - inFlight.size(),
                    dropped);
        }
        if (!inFlight.isEmpty()) {
            InFlight oldest = inFlight.iterator().next();
            if (!oldest.isReported && clock.since(oldest.since).compareTo(LONG_IN_FLIGHT) > 0) {
                inFlight.forEach(delivery -> delivery.isReported = true);
                LOG.warn(
                        "The Kafka record at {} has been under way for over a minute, and no later offset is committed"
                                + " until its route ends. Look for a seda queue or wireTap that no route reads",
                        oldest);
            }
        }
    }

    /** Forgets partitions that have been taken away or are assigned afresh. */
    synchronized void forget(Collection<TopicPartition> names) {
        names.forEach(partitions::remove);
        lastHanded = null;
    }
}
