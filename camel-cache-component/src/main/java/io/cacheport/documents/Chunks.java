package io.cacheport.documents;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.ChunkMap;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The chunks of a cache's documents, stored under {@code set/index}. They never share a key with users' data, and are
 * never overwritten.
 *
 * <p>A set that no head names is either still being uploaded, or a stray that a dead server left. The servers do not
 * ask each other which. Instead, a set counts as a stray once it has not grown for the grace period, and a saver gives
 * up if it can't add its next chunk, or store its head, within two thirds of that period. So a head never names chunks
 * that were swept.
 */
final class Chunks {
    /** A set that no head names, with its number of chunks and the time since which it has had that number. */
    private record Suspect(int chunks, long sinceNanos) {}

    private final ChunkMap map;
    private final Duration grace;
    private final Clock clock;

    @GuardedBy("this")
    private Map<Long, Suspect> suspects = Map.of();

    Chunks(ChunkMap map, Duration grace, Clock clock) {
        this.clock = clock;
        this.map = map;
        this.grace = grace;
    }

    /** One saver's set of chunks, while it is being uploaded. */
    final class Upload {
        private final long set = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
        private final long patienceNanos = grace.toNanos() * 2 / 3;
        private final long beganNanos = clock.nanos();
        private long lastSentNanos = beganNanos;
        private int count;

        /**
         * Stores the next chunk.
         *
         * @throws Rejection if there is no room
         */
        void add(byte[] chunk) {
            long sent = clock.nanos();
            if (!map.put(name(set, count), chunk)) {
                throw new Rejection(
                        Fault.Code.CACHE_FULL,
                        "there is no room for the document; delete some, let them expire, or give the server more heap");
            }
            if (count++ > 0 && clock.nanos() - lastSentNanos > patienceNanos) {
                throw giveUp();
            }
            lastSentNanos = sent;
        }

        /**
         * Returns the deadline for storing the head, by the clock that read {@code timeBefore} before the upload began.
         */
        long deadline(long timeBefore) {
            return timeBefore + TimeUnit.NANOSECONDS.toMillis(lastSentNanos - beganNanos + patienceNanos);
        }

        long set() {
            return set;
        }

        int count() {
            return count;
        }

        void discard() {
            remove(set, count);
        }

        StoreException giveUp() {
            discard();
            return new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    "The save was held up for too long, and has been given up; send it again");
        }
    }

    Upload newUpload() {
        return new Upload();
    }

    /** Puts a document together, or returns null if a chunk is gone. */
    @Nullable
    Document fetch(DocumentHead head) {
        Assembler content = Assembler.of(head);
        for (int index = 0; index < head.chunks(); index++) {
            byte[] chunk = map.get(name(head.chunkSet(), index));
            if (chunk == null) {
                return null;
            }
            content.add(chunk);
        }
        return new Document(head.form(), new MediaType(head.contentType()), content.whole());
    }

    /** Whether a chunk that is missing from now on is lost, and not just out of reach. */
    boolean areWithinReach() {
        return map.isWhole();
    }

    /** Removes the chunks of heads that are gone. */
    void discard(Stream<DocumentHead> heads) {
        map.remove(heads.flatMap(head -> names(head.chunkSet(), head.chunks())).toList());
    }

    /**
     * Removes the sets that have been suspected as strays for long enough.
     *
     * @param named gives the sets that heads name
     */
    synchronized void removeStrays(Supplier<Set<Long>> named) {
        long began = clock.nanos();
        Map<Long, List<String>> sets = map.names().stream()
                .collect(Collectors.groupingBy(name -> Long.valueOf(name.substring(0, name.indexOf('/')))));
        long listed = clock.nanos();
        if (!sets.isEmpty()) {
            sets.keySet().removeAll(named.get());
        }
        Map<Long, Suspect> still = new HashMap<>();
        for (Map.Entry<Long, List<String>> set : sets.entrySet()) {
            Suspect earlier = suspects.get(set.getKey());
            if (earlier == null || earlier.chunks != set.getValue().size()) {
                still.put(set.getKey(), new Suspect(set.getValue().size(), listed));
            } else if (began - earlier.sinceNanos < grace.toNanos()) {
                still.put(set.getKey(), earlier);
            } else {
                map.remove(set.getValue());
            }
        }
        suspects = still;
    }

    private void remove(long set, int count) {
        map.remove(names(set, count).toList());
    }

    private static Stream<String> names(long set, int count) {
        return IntStream.range(0, count).mapToObj(index -> name(set, index));
    }

    private static String name(long set, int index) {
        return set + "/" + index;
    }
}
