package io.cacheport.documents;

import static java.util.Objects.requireNonNull;

import io.cacheport.documents.Look.Sight;
import io.cacheport.documents.Receipts.Receipt;
import io.cacheport.documents.Shelf.Change;
import io.cacheport.documents.Swap.Outcome;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.RequestId;
import io.cacheport.store.Size;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.value.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The documents of one cache. What is refused throws a {@link Rejection}, whose reason does not name the cache.
 *
 * <p>A key holds a {@link Head}, with a small document inside it or a large one in {@link Chunks} that never change. A
 * document therefore changes in one step, when its head is swapped. A reader who finds a chunk gone starts again from
 * the new head. A delete leaves a tombstone for a while, so that a late repeat of a save can't bring the document back.
 */
public final class Documents {
    /** How long a lease or a tombstone lasts: longer than the store goes on retrying a call. */
    private static final Duration GRACE = Duration.ofMinutes(1);

    /** What a save has done. */
    public enum Saved {
        /** There was no document under the key. */
        ADDED,
        /** There was one. */
        UPDATED,
        /** Nothing, as the request had been carried out before. */
        BEFORE
    }

    /**
     * What a delete has done.
     *
     * @param repeat whether the request had been carried out before, and this is that answer
     */
    public record Deleted(long count, boolean repeat) {}

    private final Duration grace;
    private final Shelf heads;
    private final Chunks chunks;
    private final Receipts receipts;
    private final Sweeper sweeper;
    private final Saving saving;

    /**
     * Opens a cache's documents.
     *
     * @param expired is told how many expired documents this server frees
     */
    public Documents(Sheet sheet, Store store, LongConsumer expired) {
        this(sheet, store, expired, GRACE);
    }

    Documents(Sheet sheet, Store store, LongConsumer expired, Duration grace) {
        store.agreeOn(sheet);
        Shelf pieces = new Shelf(store, "chunks", sheet.name());
        Shelf leases = new Shelf(store, "leases", sheet.name());
        Shelf requests = new Shelf(store, "requests", sheet.name());
        this.grace = grace;
        heads = new Shelf(store, "documents", sheet.name());
        chunks = new Chunks(pieces, leases, grace);
        receipts = new Receipts(requests);
        List<String> maps = List.of(heads.name(), pieces.name(), leases.name(), requests.name());
        sweeper = new Sweeper(store, heads, chunks, maps, grace, expired);
        saving = new Saving(heads, chunks, receipts, sweeper, sheet.expireAfterWrite(), grace);
    }

    /**
     * Saves a document in place of any under its key. If it is refused, that one stays.
     *
     * @param chunkSize the most items of a large list or object in one chunk
     * @param readFromApi whether reads that are {@code apiOnly} see it
     */
    public Saved save(String key, Content content, int chunkSize, boolean readFromApi, @Nullable RequestId id)
            throws IOException {
        return saving.save(checked(key), content, chunkSize, readFromApi, id);
    }

    /**
     * Returns the document under a key, if there is one.
     *
     * @param apiOnly whether to see only what was saved with {@code readFromApi}
     */
    public @Nullable Document read(String key, boolean apiOnly) {
        long start = System.nanoTime();
        long incomplete = Stamps.NONE;
        while (System.nanoTime() - start < grace.toNanos()) {
            Sight sight = heads.look(checked(key), Look.WHOLE);
            Head head = Head.of(sight);
            if (!isVisible(sight, apiOnly)) {
                return null;
            }
            if (head.stamp() == incomplete) {
                throw new StoreException(
                        StoreException.Kind.DATA_LOST,
                        "Part of document " + Words.quote(key)
                                + " was lost with the servers that held it; save it again, or delete it");
            }
            byte[] value = requireNonNull(sight.value());
            ReadingRoom room = ReadingRoom.of(Assembly.heapFor(head));
            try (room) {
                Assembly content = Assembly.of(head);
                content.add(Head.content(value));
                if (chunks.fetch(head, content)) {
                    return new Document(
                            requireNonNull(head.form()), new MediaType(Head.contentType(value)), content.whole());
                }
            }
            incomplete = head.stamp();
        }
        throw new StoreException(
                StoreException.Kind.UNAVAILABLE,
                "Document " + Words.quote(key) + " is overwritten faster than it can be read");
    }

    /** Returns the documents whose keys fit a pattern, by key. Each is whole, but they are not of one instant. */
    public SortedMap<String, Document> readLike(String pattern, boolean apiOnly) {
        Map<String, Sight> matches = matching(Like.of(checked(pattern)));
        matches.values().removeIf(sight -> !isVisible(sight, apiOnly));
        long bytes = matches.values().stream()
                .mapToLong(sight -> Head.of(sight).size())
                .sum();
        if (matches.size() > Limits.ROWS || bytes > Math.min(Limits.DOCUMENT_BYTES, Limits.HEAP_BYTES / 2)) {
            throw new Rejection(
                    Code.TOO_LARGE,
                    "the pattern fits " + matches.size() + " documents of " + (bytes >> 20)
                            + " MiB, too much for one reply; narrow it");
        }
        SortedMap<String, Document> documents = new TreeMap<>();
        for (String key : matches.keySet()) {
            Document document = read(key, apiOnly);
            if (document != null) {
                documents.put(key, document);
            }
        }
        return documents;
    }

    private static boolean isVisible(Sight sight, boolean apiOnly) {
        Head head = Head.of(sight);
        return head.isLive(sight.now()) && (head.readFromApi() || !apiOnly);
    }

    private Map<String, Sight> matching(Like like) {
        return heads.look(new Queries.Matching(like), Head.BYTES);
    }

    /** Deletes the document under a key, or those whose keys fit it. */
    public Deleted delete(String key, Lookup lookup, @Nullable RequestId id) {
        Like like = lookup == Lookup.LIKE ? Like.of(key) : null;
        return delete(
                "delete " + lookup + " " + checked(key),
                () -> like != null ? matching(like) : Map.of(key, heads.look(key, Head.BYTES)),
                id);
    }

    /** Deletes every document, and returns how many there were. Request ids are still remembered. */
    public long clear(@Nullable RequestId id) {
        return delete("clear", () -> matching(Like.ALL), id).count();
    }

    private Deleted delete(String request, Supplier<Map<String, Sight>> targets, @Nullable RequestId id) {
        long stamp = Stamps.next();
        if (id == null) {
            return new Deleted(bury(targets.get(), stamp, Long.MAX_VALUE), false);
        }
        Receipt receipt = receipts.open(id, Measure.fingerprint(request), stamp);
        if (receipt.isClosed()) {
            return new Deleted(receipt.answer(), true);
        }
        // Finishing an earlier attempt spares what has been saved since.
        long count = bury(targets.get(), receipt.stamp(), receipt.stamp() == stamp ? Long.MAX_VALUE : receipt.time());
        receipts.close(id, receipt, count);
        return new Deleted(count, false);
    }

    private long bury(Map<String, Sight> targets, long stamp, long writtenBy) {
        long count = 0;
        List<Head> doomed = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        for (Map.Entry<String, Sight> target : targets.entrySet()) {
            Head head = Head.of(target.getValue());
            long now = target.getValue().now();
            if (head.stamp() == stamp) {
                count++;
            } else if (head.isLive(now) && head.written() <= writtenBy) {
                doomed.add(head);
                changes.add(new Change(
                        target.getKey(),
                        head.stamp(),
                        Head.tombstone(stamp, now + grace.toMillis()).toBytes()));
            }
        }
        List<Outcome> outcomes = heads.swapAll(changes);
        sweeper.noteDelete();
        for (int i = 0; i < doomed.size(); i++) {
            // If a save has got in between, this delete counts as the earlier of the two.
            if (outcomes.get(i) == Outcome.DONE
                    || isVisible(heads.look(changes.get(i).key(), Head.BYTES), false)) {
                count++;
            }
            chunks.discard(doomed.get(i));
        }
        return count;
    }

    /** Returns how many documents there are, and their bytes. */
    public Size size() {
        long[] census = heads.aggregate(new Queries.Census());
        return new Size(census[0], census[1], 0);
    }

    /** Frees what has expired or was left behind, and keeps the heap accounts right. To be called about once a second. */
    public void sweep() {
        sweeper.sweepIfDue();
    }

    /**
     * Checks the size of a document, or of as much of it as has been seen.
     *
     * @throws Rejection if it is past the limit, or this server could not hold it and read it back
     */
    public static void checkSize(long bytes) {
        if (bytes > Limits.DOCUMENT_BYTES) {
            throw new Rejection(Code.TOO_LARGE, "the document is over 256 MiB; split it");
        }
        if (bytes > Limits.HEAP_BYTES) {
            throw new Rejection(
                    Code.CACHE_FULL,
                    "this server has room for no document over " + (Limits.HEAP_BYTES >> 20)
                            + " MiB; split it, or give the server more heap");
        }
    }

    /** Returns the rejection of a save whose data is null. */
    public static Rejection noData() {
        return new Rejection(Code.MISSING_DATA, "the body is null, so there is nothing to save");
    }

    static StoreException stalled() {
        return new StoreException(
                StoreException.Kind.UNAVAILABLE,
                "The save was held up for too long, and has been given up; send it again");
    }

    private static String checked(String key) {
        if (key.isBlank()) {
            throw new Rejection(Code.MISSING_KEY, "the key is blank");
        }
        if (key.length() > Limits.KEY_BYTES || Unicode.utf8(key, "the key").length > Limits.KEY_BYTES) {
            throw new Rejection(Code.TOO_LARGE, "the key is over 4 KiB");
        }
        return key;
    }
}
