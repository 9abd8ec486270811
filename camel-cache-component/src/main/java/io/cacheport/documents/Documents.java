package io.cacheport.documents;

import static java.util.Objects.requireNonNull;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.Reservation;
import io.cacheport.shard.RequestId;
import io.cacheport.shard.dedup.Fingerprint;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.Answer;
import io.cacheport.store.CacheTable;
import io.cacheport.store.ChunkHeap;
import io.cacheport.store.Receipt;
import io.cacheport.store.ReplyForgotten;
import io.cacheport.store.Size;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.store.TransportFactory;
import io.cacheport.store.change.Attachments;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Limits;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import io.cacheport.value.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The documents of one cache. A refused request throws a {@link Rejection}, whose reason does not name the cache.
 *
 * <p>A document is a {@link DocumentHead} in an ordinary table, and {@link Chunks} that never change. It therefore
 * changes in one step, when its head does, and the table gives it request ids, expiry and a backup. Whoever removes a
 * head removes its chunks next. A reader who finds a chunk gone starts again from the head; if the head is unchanged,
 * the chunk is lost. {@link DurableChunks} says what a persistent cache adds.
 */
public final class Documents {
    private static final Logger LOG = LoggerFactory.getLogger(Documents.class);

    /** How long chunks that no head names are left alone: longer than the store goes on retrying a call. */
    private static final Duration GRACE = Duration.ofMinutes(1);

    /** The pause after a pass over every head is this many times as long as the pass. */
    private static final int REST_PER_WORK = 20;

    private static final int FEW_DOCUMENTS = 10_000;

    /** What a save has done. */
    public enum Saved {
        /** There was no document under the key. */
        ADDED,
        /** A document under the key was replaced. */
        UPDATED,
        /** Nothing, as the request had been carried out before. */
        BEFORE
    }

    /** The bytes of all documents, as last added up. */
    private record Census(long bytes, Deadline goodUntil) {}

    private final Duration grace;
    private final Clock clock;
    private final Chunks chunks;
    private final Supplier<DurableChunks> openDatabase;
    private final AtomicReference<@Nullable DurableChunks> database = new AtomicReference<>();
    private final CacheTable table;
    private final TableClient heads;
    private final DocumentWriter writer;
    private volatile Census census;
    private volatile Deadline nextSearchForStrays;

    /**
     * Opens a cache's documents.
     *
     * @param expired is told how many expired documents this server frees
     */
    public Documents(Sheet sheet, Store store, LongConsumer expired) {
        this(sheet, store, expired, GRACE);
    }

    Documents(Sheet sheet, Store store, LongConsumer expired, Duration grace) {
        this(sheet, store.transports(), store.openChunks(sheet), expired, grace);
    }

    /** Opens a cache's documents on any cluster. {@code grace} is how long chunks that no head names are left alone. */
    public Documents(Sheet sheet, TransportFactory tables, ChunkHeap heap, LongConsumer expired, Duration grace) {
        clock = tables.clock();
        nextSearchForStrays = clock.deadlineIn(Duration.ZERO);
        census = new Census(0, nextSearchForStrays);
        openDatabase = () -> new DurableChunks(tables.openChunks(sheet), grace, clock);
        table = tables.heads(sheet, DocumentHead.sheetFor(sheet));
        Chunks opened = new Chunks(heap, () -> isPersistent() ? database() : null, grace, clock);
        this.grace = grace;
        chunks = opened;
        table.attach(new ChunksOfHeads(sheet.name()));
        heads = table.start(
                rows -> {
                    expired.accept(rows.size());
                    opened.discard(headsIn(rows));
                },
                next -> {});
        writer = new DocumentWriter(heads, chunks);
    }

    private boolean isPersistent() {
        return table.sheetOfShards().isPersistent();
    }

    private DurableChunks database() {
        DurableChunks open = database.get();
        if (open == null) {
            database.compareAndSet(null, openDatabase.get());
        }
        return requireNonNull(database.get());
    }

    /** Puts a sheet in force, as {@link CacheTable#change} does. */
    public List<String> change(Sheet next, boolean isDryRun) {
        return table.change(sheetOfHeads(next), isDryRun);
    }

    private final class ChunksOfHeads implements Attachments {
        private final String cache;

        ChunksOfHeads(String cache) {
            this.cache = cache;
        }

        @Override
        public void store(List<Entry> entries, Runnable progress) {
            chunks.store(database(), entries.stream().map(DocumentHead::of).toList(), progress);
        }

        @Override
        public void load(List<Entry> entries, Runnable progress) {
            if (!chunks.load(database(), entries.stream().map(DocumentHead::of).toList(), progress)) {
                throw new SheetException(List.of(
                        cache + ": the heap has no room for all its documents; keep \"persist\", or raise -Xmx"));
            }
        }
    }

    /** Returns the sheet of the table that holds a cache's heads. It has all that the servers must agree on. */
    public static Sheet sheetOfHeads(Sheet documents) {
        return DocumentHead.sheetFor(documents);
    }

    /** Returns the table of the heads, through all its sheets. */
    public CacheTable table() {
        return table;
    }

    /** Returns the sheet in force, which is this server's own unless the cluster has replaced that. */
    public Sheet sheetInForce(Sheet own) {
        Sheet ofHeads = table.sheetOfShards();
        return ofHeads.equals(sheetOfHeads(own))
                ? own
                : Sheet.withStorageOf(ofHeads).kind(Sheet.Kind.DOCUMENTS).build();
    }

    /**
     * Saves a document in place of any under its key. If the save is refused, the old document stays.
     *
     * @param chunkSize the most items of a large list or object in one chunk
     * @param readFromApi whether reads that are {@code apiOnly} see it
     */
    public Saved save(String key, Content content, int chunkSize, boolean readFromApi, @Nullable RequestId id)
            throws IOException {
        return writer.save(checked(key), content, chunkSize, readFromApi, id);
    }

    /** Returns the key that an earlier delivery of a message saved under, if that is still known. */
    public Optional<String> keySavedBy(RequestId delivery) {
        return headsIn(heads.firstReply(delivery)).map(DocumentHead::key).findAny();
    }

    /**
     * Returns the document under a key, if there is one.
     *
     * @param apiOnly whether to see only what was saved with {@code readFromApi}
     * @param room grows to what the document takes
     */
    public @Nullable Document read(String key, boolean apiOnly, Reservation room) {
        Step lookup = new Step.Find(0, Entry.of(checked(key)), List.of());
        DocumentHead incomplete = null;
        DocumentHead lost = null;
        for (Deadline deadline = clock.deadlineIn(grace); !deadline.hasPassed(); ) {
            DocumentHead head = visible(lookup, apiOnly).stream().findAny().orElse(null);
            if (head == null) {
                return null;
            }
            if (head.equals(lost)) {
                throw new StoreException(
                        StoreException.Kind.DATA_LOST,
                        "Part of document " + Words.quote(key) + " " + chunks.causeOfLoss()
                                + "; save it again, or delete it");
            }
            if (head.equals(incomplete) && !chunks.areWithinReach()) {
                throw Chunks.outOfReach(key);
            }
            if (head.heapToRead() > room.most()) {
                throw new StoreException(
                        StoreException.Kind.NO_HEAP,
                        "Reading document " + Words.quote(key) + " takes " + (head.heapToRead() >> 20)
                                + " MiB of heap, and this server has " + (room.most() >> 20) + " to spare; raise -Xmx");
            }
            reserve(room, head.heapToRead());
            Document document = chunks.fetch(head);
            if (document != null) {
                return document;
            }
            lost = head.equals(incomplete) ? head : null;
            incomplete = head;
        }
        throw new StoreException(
                StoreException.Kind.BUSY,
                "Document " + Words.quote(key) + " is overwritten faster than it can be read");
    }

    /**
     * Returns the documents whose keys fit a pattern, by key. Each is whole, but they are not read at the same instant.
     */
    public SortedMap<String, Document> readLike(String pattern, boolean apiOnly, Reservation room) {
        List<DocumentHead> matches = visible(new Step.Like(0, checked(pattern), false), apiOnly);
        long bytes = matches.stream().mapToLong(DocumentHead::size).sum();
        if (bytes > Math.min(Limits.DOCUMENT_BYTES, room.most() / HeapEstimates.PER_JOINED_CHARACTER)) {
            throw new Rejection(
                    Code.TOO_LARGE,
                    "the pattern fits " + matches.size() + " documents of " + (bytes >> 20)
                            + " MiB, too much for one reply; narrow it");
        }
        reserve(room, bytes * HeapEstimates.PER_JOINED_CHARACTER);
        SortedMap<String, Document> documents = new TreeMap<>();
        for (DocumentHead head : matches) {
            Document fetched = chunks.fetch(head);
            Document document = fetched != null ? fetched : read(head.key(), apiOnly, room);
            if (document != null) {
                documents.put(head.key(), document);
            }
        }
        return documents;
    }

    /** Returns the heads of up to {@code limit} documents that were saved with {@code readFromApi}, by key. */
    public List<DocumentHead> readableFromApi(@Nullable String after, int limit) {
        List<DocumentHead> found = new ArrayList<>();
        for (Page page = heads.page(after == null ? null : Entry.of(after), FEW_DOCUMENTS);
                ;
                page = heads.page(page.last(), FEW_DOCUMENTS)) {
            page.entries().stream()
                    .map(DocumentHead::of)
                    .filter(DocumentHead::readFromApi)
                    .limit(limit - found.size())
                    .forEach(found::add);
            if (found.size() == limit || !page.hasMore()) {
                return found;
            }
        }
    }

    private List<DocumentHead> visible(Step lookup, boolean apiOnly) {
        return headsIn(heads.apply(Request.of(lookup), null).rows())
                .filter(head -> head.readFromApi() || !apiOnly)
                .toList();
    }

    private static Stream<DocumentHead> headsIn(List<Row> rows) {
        return rows.stream().filter(row -> row.action() != Action.MISSED).map(row -> DocumentHead.of(row.entry()));
    }

    /** Deletes the document under a key, or those whose keys fit it, and returns how many there were. */
    public Answer<Long> delete(String key, LookupType lookup, @Nullable RequestId id) {
        long fingerprint = fingerprintOfDelete(checked(key), lookup);
        Step delete = lookup == LookupType.LIKE
                ? new Step.Like(0, key, true)
                : new Step.Delete(0, Entry.of(key), List.of(), WriteOptions.NONE);
        try {
            Receipt receipt = heads.apply(Request.of(delete), id, fingerprint);
            chunks.discard(headsIn(receipt.rows()));
            return new Answer<>((long) receipt.count(), receipt.isRepeat());
        } catch (ReplyForgotten e) {
            return new Answer<>((long) e.count(), true);
        }
    }

    /** A database keeps this fingerprint with the request id, so how it is made must never change. */
    static long fingerprintOfDelete(String key, LookupType lookup) {
        return new Fingerprint("delete " + lookup + " " + key).finish();
    }

    /** Deletes every document, and returns how many there were. Request ids are still remembered, unless it {@code forgetsIds}. */
    public Answer<Long> clear(@Nullable RequestId id, boolean forgetsIds) {
        heads.sweep(); // or the chunks of what has just expired would be left as strays
        List<DocumentHead> before = heads.size().unavailableShards() > 0 ? List.of() : allHeads(Collectors.toList());
        Answer<Long> cleared = heads.clear(id, forgetsIds);
        Set<Long> kept = namedSets();
        chunks.discard(before.stream().filter(head -> !kept.contains(head.chunkSet())));
        try {
            chunks.deleteDiscarded(heads); // now, as a cache is cleared before it is removed, and then has no sweep
        } catch (StoreException e) {
            LOG.debug("The chunks of cleared documents will leave the database later", e);
        }
        return cleared;
    }

    /** Returns the table of their heads, whose clears are the cache's. */
    public TableClient heads() {
        return heads;
    }

    /** Returns how many documents there are, and their bytes. The figures of a large cache may be a few seconds old. */
    public Size size() {
        Size table = heads.size();
        long start = clock.nanos();
        if (table.unavailableShards() > 0) {
            return table;
        }
        if (table.entries() <= FEW_DOCUMENTS || census.goodUntil.hasPassed()) {
            census = new Census(
                    allHeads(Collectors.summingLong(DocumentHead::size)), clock.deadlineIn(restAfter(start)));
        }
        return new Size(table.entries(), table.bytes() + census.bytes, table.discardedWrites(), table.lostShards(), 0);
    }

    /** Frees expired documents and stray chunks, and returns the milliseconds until the next sweep is needed. */
    public long sweep() {
        long millis = heads.sweep().millisUntilNext();
        chunks.deleteDiscarded(heads);
        long start = clock.nanos();
        if (nextSearchForStrays.hasPassed()) {
            chunks.removeStrays(heads, this::namedSets);
            nextSearchForStrays = clock.deadlineIn(restAfter(start).plus(grace.dividedBy(2)));
        }
        return millis;
    }

    private Duration restAfter(long start) {
        return clock.since(start).multipliedBy(REST_PER_WORK);
    }

    private Set<Long> namedSets() {
        return allHeads(Collectors.mapping(DocumentHead::chunkSet, Collectors.toSet()));
    }

    private <A, R> R allHeads(Collector<DocumentHead, A, R> collector) {
        return heads.snapshot(
                0,
                Collector.<Page, A, R>of(
                        collector.supplier(),
                        (all, page) -> page.entries()
                                .forEach(entry -> collector.accumulator().accept(all, DocumentHead.of(entry))),
                        collector.combiner(),
                        collector.finisher()));
    }

    /** Closes this server's access. The documents are dropped only if no other server shares them. */
    public void close() {
        heads.close();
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

    private static String checked(String key) {
        if (key.isBlank()) {
            throw new Rejection(Code.MISSING_KEY, "the key is blank");
        }
        if (key.length() > Limits.KEY_BYTES || Unicode.utf8(key, "the key").length > Limits.KEY_BYTES) {
            throw new Rejection(Code.TOO_LARGE, "the key is over 4 KiB");
        }
        return key;
    }

    private static void reserve(Reservation room, long bytes) {
        if (!room.growTo(bytes)) {
            throw StoreException.busy();
        }
    }
}
