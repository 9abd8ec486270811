package io.cacheport.documents;

import io.cacheport.store.ChunkHeap;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.time.Clock;
import io.cacheport.value.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The chunks of a cache's documents: in the heap, and for a persistent cache also as {@link DurableChunks}. They never
 * share a key with users' data, and are never overwritten. Those that a dead server has left are found as
 * {@link Strays}.
 */
final class Chunks {
    /** A save holds back about this much, or this many chunks, for one transaction of the database. */
    private static final int BATCH_BYTES = 1 << 20;

    private static final int BATCH_CHUNKS = 256;

    /** A read takes this many chunks from the database at a time, which is about a megabyte. */
    private static final int READ_AT_ONCE = 4;

    private final ChunkHeap heap;
    /** Gives null while the sheet in force is not persistent. */
    private final Supplier<@Nullable DurableChunks> durable;

    private final Strays strays;
    private final Duration grace;
    private final Clock clock;

    Chunks(ChunkHeap heap, Supplier<@Nullable DurableChunks> durable, Duration grace, Clock clock) {
        this.clock = clock;
        this.heap = heap;
        this.durable = durable;
        this.strays = new Strays(grace, clock);
        this.grace = grace;
    }

    /** One saver's set of chunks, while it is being uploaded. */
    final class Upload {
        private final String key;
        private final long set = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
        private final long patienceNanos = grace.toNanos() * 2 / 3;
        private final long beganNanos = clock.nanos();
        private final @Nullable DurableChunks database = durable.get();
        private final List<byte[]> batch = new ArrayList<>();
        private int batchBytes;
        private long lastSentNanos = beganNanos;
        private int count;

        private Upload(String key) {
            this.key = key;
        }

        /**
         * Takes the next chunk.
         *
         * @throws Rejection if there is no room
         */
        void add(byte[] chunk) {
            batch.add(chunk);
            batchBytes += chunk.length;
            if (database == null || batchBytes >= BATCH_BYTES || batch.size() == BATCH_CHUNKS) {
                flush();
            }
        }

        /** Stores the chunks that it has taken. The database is first, so that saves fill no heap while it is away. */
        void flush() {
            if (batch.isEmpty()) {
                return;
            }
            long sent = clock.nanos();
            int first = count;
            count += batch.size();
            if (database != null) {
                insert(database, first);
            }
            for (int index = first; index < count; index++) {
                if (!heap.put(ChunkSet.name(set, index), batch.get(index - first))) {
                    throw new Rejection(
                            Fault.Code.CACHE_FULL,
                            "there is no room for the document; delete some, let them expire, or give the server more heap");
                }
            }
            if (first > 0 && clock.nanos() - lastSentNanos > patienceNanos) {
                throw giveUp();
            }
            lastSentNanos = sent;
            batch.clear();
            batchBytes = 0;
        }

        private void insert(DurableChunks target, int first) {
            try {
                target.insert(set, first, batch);
            } catch (StoreException e) {
                discard();
                throw new StoreException(e.kind(), e.getMessage() + ". Nothing was saved", e.getCause());
            }
        }

        /**
         * Returns the deadline for storing the head, in the time of the table of heads.
         *
         * @param timeBefore that table's time just before the upload began
         */
        long deadline(long timeBefore) {
            return timeBefore + TimeUnit.NANOSECONDS.toMillis(lastSentNanos - beganNanos + patienceNanos);
        }

        /** Stores its chunks, if the cache has become persistent since the upload began. */
        void storeIfNowPersistent(DocumentHead head) {
            DurableChunks now = durable.get();
            if (database == null && now != null) {
                store(now, List.of(head), () -> {});
            }
        }

        long set() {
            return set;
        }

        int count() {
            return count;
        }

        void discard() {
            remove(List.of(new ChunkSet(key, set, count)));
        }

        StoreException giveUp() {
            discard();
            return new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    "The save was held up for too long, and has been given up; send it again");
        }
    }

    Upload newUpload(String key) {
        return new Upload(key);
    }

    /** Puts a document together, or returns null if a chunk is gone. */
    @Nullable
    Document fetch(DocumentHead head) {
        Assembler content = Assembler.of(head);
        for (int index = 0; index < head.chunks(); ) {
            byte[] chunk = heap.get(ChunkSet.name(head.chunkSet(), index));
            List<byte[]> next = chunk != null ? List.of(chunk) : restore(durable.get(), head, index);
            if (next.isEmpty()) {
                return null;
            }
            next.forEach(content::add);
            index += next.size();
        }
        return new Document(head.form(), new MediaType(head.contentType()), content.whole());
    }

    /**
     * Returns the next few chunks from the database, or none if one is gone, and keeps them in the heap if that has room.
     * Should the head go meanwhile, they are strays there.
     */
    private List<byte[]> restore(@Nullable DurableChunks database, DocumentHead head, int first) {
        int end = Math.min(first + READ_AT_ONCE, head.chunks());
        List<byte[]> chunks = database == null ? List.of() : database.read(head.chunkSet(), first, end);
        if (chunks.size() < end - first) {
            return List.of();
        }
        for (int index = first; index < end; index++) {
            heap.put(ChunkSet.name(head.chunkSet(), index), chunks.get(index - first));
        }
        return chunks;
    }

    /**
     * Gives a database the chunks that it lacks of some heads. It passes over a document that has just gone, or is lost.
     *
     * @throws StoreException if a chunk may only be out of reach
     */
    void store(DurableChunks database, List<DocumentHead> heads, Runnable progress) {
        Map<Long, Integer> stored = database.sets();
        for (DocumentHead head : heads) {
            for (int index = stored.getOrDefault(head.chunkSet(), 0); index < head.chunks(); index++) {
                byte[] chunk = heap.get(ChunkSet.name(head.chunkSet(), index));
                if (chunk == null) {
                    if (!heap.isWhole()) {
                        throw outOfReach(head.key());
                    }
                    break;
                }
                database.insert(head.chunkSet(), index, List.of(chunk));
                progress.run();
            }
        }
    }

    /** Gives the heap the chunks that it lacks of some heads, and returns false if it has no room. */
    boolean load(DurableChunks database, List<DocumentHead> heads, Runnable progress) {
        for (DocumentHead head : heads) {
            for (int index = 0; index < head.chunks(); index++) {
                String name = ChunkSet.name(head.chunkSet(), index);
                if (heap.get(name) == null && !restore(database, head, index).isEmpty() && heap.get(name) == null) {
                    return false;
                }
                progress.run();
            }
        }
        return true;
    }

    static StoreException outOfReach(String key) {
        return new StoreException(
                StoreException.Kind.UNAVAILABLE,
                "Part of document " + Words.quote(key) + " is on servers that are out of reach");
    }

    /** Whether a chunk that is missing from now on is lost, and not just out of reach. */
    boolean areWithinReach() {
        return durable.get() != null || heap.isWhole();
    }

    /** Says how a chunk that is within reach can be missing. */
    String causeOfLoss() {
        return durable.get() != null ? "is missing from the database" : "was lost with the servers that held it";
    }

    /** Removes the chunks of heads that are gone. */
    void discard(Stream<DocumentHead> heads) {
        remove(heads.map(ChunkSet::of).toList());
    }

    private void remove(List<ChunkSet> sets) {
        DurableChunks database = durable.get();
        if (database != null) {
            database.retire(sets);
        }
        heap.remove(sets.stream().flatMap(ChunkSet::names).toList());
    }

    /** Deletes from the database the chunks that have been discarded. */
    void deleteDiscarded(TableClient heads) {
        DurableChunks database = durable.get();
        if (database != null) {
            database.deleteRetired(heads);
        }
    }

    /**
     * Removes the sets that have been suspected as strays for long enough.
     *
     * @param named gives the sets that heads name
     */
    synchronized void removeStrays(TableClient heads, Supplier<Set<Long>> named) {
        List<String> names = new ArrayList<>();
        Map<Long, Integer> found = strays.find(
                () -> {
                    names.addAll(heap.names());
                    return names.stream().collect(Collectors.toMap(ChunkSet::idIn, name -> 1, Integer::sum));
                },
                named);
        heap.remove(names.stream()
                .filter(name -> found.containsKey(ChunkSet.idIn(name)))
                .toList());
        DurableChunks database = durable.get();
        if (database != null) {
            database.deleteStrays(heads, named);
        }
    }
}
