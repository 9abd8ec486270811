package io.cacheport.documents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.map.IMap;
import io.cacheport.memory.Account;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Reservation;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.store.Insides;
import io.cacheport.store.Members;
import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import io.cacheport.time.Clock;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large documents: how they are stored, and that nothing of them is ever half there or left behind. */
@Tag("slow")
class ChunksTest {
    static final Sheet FILES = Sheet.parse("{\"name\":\"files\",\"kind\":\"documents\"}");
    private static final int MB = 1_000_000;
    private static final MemoryBudget budget = new MemoryBudget(1 << 30);
    private static Members members;
    private static HazelcastStore store;
    private static Documents documents;
    private static IMap<String, byte[]> chunks;

    @BeforeAll
    static void start() {
        members = new Members(1);
        store = HazelcastStore.on(members.get(0), budget, Clock.SYSTEM);
        documents = new Documents(FILES, store, expired -> {});
        chunks = Insides.chunks(store, "files");
    }

    @AfterAll
    static void stop() {
        members.close();
    }

    @AfterEach
    void aClearLeavesNothing() {
        documents.clear(null, false);
        assertThat(chunks.size()).isZero();
    }

    private static void save(String key, String text) throws IOException {
        documents.save(key, Content.text(text, null), 1000, false, null);
    }

    private static Document read(String key) {
        try (Reservation room = budget.newReservation()) {
            return documents.read(key, false, room);
        }
    }

    /** Compares without AssertJ, which would print both. */
    private static void assertHolds(String key, Object data) throws IOException {
        assertThat(data.equals(read(key).data())).isTrue();
    }

    private static String items(String open, IntFunction<String> item, String close) {
        return IntStream.range(0, 450_000).mapToObj(item).collect(Collectors.joining(",", open, close));
    }

    @ParameterizedTest
    @ValueSource(strings = {"list", "object"})
    void aLargeListOrObjectIsCutByItems(String kind) throws IOException {
        String value = "[\"a,\\\"]" + "x".repeat(80) + "\\\\\",";
        String json = kind.equals("list")
                ? items("[", i -> value + i + "]", "]")
                : items(" {", i -> "\"" + i + "\":" + value + "0]", "}");
        assertThat(json.length()).isGreaterThan(44 * MB);

        save("k", json);

        assertHolds("k", json);
        assertThat(chunks.size()).isEqualTo(450);
    }

    @Test
    void aLargeJavaListIsCutByItems() throws IOException {
        String filler = "x".repeat(180);
        List<Object> list = IntStream.range(0, 225_000)
                .<Object>mapToObj(i -> Map.of("n", i + filler))
                .toList();

        documents.save("k", Content.objects(list, new ObjectMapper(), null), 1000, false, null);

        assertHolds("k", list);
        assertThat(chunks.size()).isEqualTo(225);
    }

    @ParameterizedTest
    @ValueSource(strings = {"string", "item"})
    void aLargeStringOrItemIsCutByBytes(String kind) throws IOException {
        String text =
                kind.equals("string") ? "0123456é".repeat(5 * MB) : "[1,\"" + "0123456789".repeat(3 * MB) + "\",2]";

        save("k", text);

        assertHolds("k", text);
        assertThat(chunks.values()).allMatch(chunk -> chunk.length <= 256 << 10);
    }

    @Test
    void overwritingOrDeletingLeavesNoChunkAndGivesTheHeapBack() throws IOException {
        long room = budget.roomInCluster(0);
        save("a", "a".repeat(3 * MB));
        save("b", "b".repeat(3 * MB));
        assertThat(room - budget.roomInCluster(0)).isGreaterThan(5L * MB);

        save("a", "small");
        documents.delete("b", LookupType.EQUALS, null);

        assertThat(chunks.size()).isOne();
        assertThat(room - budget.roomInCluster(0)).isLessThan(MB);
    }

    @Test
    void aReaderGetsOneDocumentWholeWhileOthersOverwriteAndDeleteIt() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(3);
        List<Future<?>> writers = new ArrayList<>();
        for (String letter : List.of("a", "b", "c")) {
            writers.add(threads.submit(() -> {
                for (int i = 0; i < 30; i++) {
                    save("k", letter.repeat(i % 5 == 0 ? 10 : MB));
                    if (i % 7 == 0) {
                        documents.delete("k", LookupType.EQUALS, null);
                    }
                }
                return null;
            }));
        }
        while (!writers.stream().allMatch(Future::isDone)) {
            Document document = read("k");
            if (document != null) {
                String text = (String) document.data();
                assertThat(text.length()).isIn(10, MB);
                assertThat(text.equals(text.substring(0, 1).repeat(text.length())))
                        .isTrue();
            }
        }
        for (Future<?> writer : writers) {
            writer.get();
        }
        threads.shutdown();
        assertThat(chunks.size()).isEqualTo(5);
    }

    /** Returns two megabytes, half-way through the storing of which something happens. */
    private static Content interruptedBy(Runnable event) {
        AtomicInteger passes = new AtomicInteger();
        InputStream midway = new InputStream() {
            @Override
            public int read() {
                if (passes.get() == 2) {
                    event.run();
                }
                return -1;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                return read();
            }
        };
        return Content.bytes(
                () -> {
                    passes.incrementAndGet();
                    return new SequenceInputStream(Collections.enumeration(List.of(
                            new ByteArrayInputStream(new byte[MB]), midway, new ByteArrayInputStream(new byte[MB]))));
                },
                null);
    }

    private static void sweepUntilChunksAre(Documents sweeping, int count) {
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            sweeping.sweep();
            return chunks.size() == count;
        });
    }

    @Test
    void theStraysOfASaverThatDiedAreSweptAndTheOldDocumentStays() throws IOException {
        Documents hasty = new Documents(FILES, store, expired -> {}, Duration.ofSeconds(1));
        String old = "o".repeat(MB);
        hasty.save("k", Content.text(old, null), 1, false, null);
        Content fatal = interruptedBy(() -> {
            throw new IllegalStateException("killed");
        });

        assertThatThrownBy(() -> hasty.save("k", fatal, 1, false, null)).hasMessage("killed");

        assertThat(chunks.size()).isEqualTo(9);
        sweepUntilChunksAre(hasty, 5);
        assertHolds("k", old);
    }

    @Test
    void aSaverThatWasTakenForDeadFailsRatherThanStoreHalfADocument() throws IOException {
        Documents hasty = new Documents(FILES, store, expired -> {}, Duration.ofMillis(300));
        save("k", "old");
        Content slow = interruptedBy(() -> sweepUntilChunksAre(hasty, 1));

        assertThatThrownBy(() -> hasty.save("k", slow, 1, false, null)).isInstanceOf(StoreException.class);

        assertHolds("k", "old");
    }

    @Test
    void aRedeliveryDoesNotUndoLaterWritesAndLeavesNoChunksAlsoWhenItsReplyIsForgotten() throws IOException {
        RequestId save = new RequestId("save", "queue");
        RequestId delete = new RequestId("delete", "queue");
        documents.save("k", Content.text("old", null), 1, false, save);
        documents.delete("k", LookupType.EQUALS, delete);
        save("k", "new");

        for (int others : List.of(0, 3000)) {
            for (int other = 0; other < others; other++) {
                documents.delete("other", LookupType.EQUALS, new RequestId("" + other, "queue"));
            }
            assertThat(documents.save("k", Content.text("old", null), 1, false, save))
                    .isEqualTo(Documents.Saved.BEFORE);
            assertThat(documents.delete("k", LookupType.EQUALS, delete)).isEqualTo(new Answer<>(1L, true));
            assertHolds("k", "new");
            assertThat(chunks.size()).isOne();
        }
    }

    @Test
    void aLostChunkAndADocumentThatCanNeverFitAreToldApartFromAnOutage() throws IOException {
        save("k", "ж" + "x".repeat(10 * MB));
        assertThatThrownBy(() -> documents.read("k", false, new MemoryBudget(90 * MB).newReservation()))
                .isInstanceOfSatisfying(
                        StoreException.class, e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.NO_HEAP));

        assertThatThrownBy(() -> documents.readLike("%", false, new MemoryBudget(110 * MB).newReservation()))
                .hasMessageContaining("too much for one reply");

        chunks.delete(chunks.keySet().iterator().next());
        assertThatThrownBy(() -> read("k"))
                .isInstanceOfSatisfying(
                        StoreException.class, e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.DATA_LOST));
    }

    @Test
    void aFullHeapKeepsTheOldDocumentAndTakesNewOnesAfterADelete() throws IOException {
        String old = "o".repeat(2 * MB);
        save("k", old);
        RequestId id = new RequestId("full", null);
        Account.Holder holder = new Account.Holder() {};
        Account tables = budget.open(holder);
        try {
            budget.audit();
            tables.add(budget.roomInCluster(0) - MB);
            assertFull(() -> documents.save("k", Content.text("n".repeat(2 * MB), null), 1, false, null));
            assertThat(chunks.size()).isEqualTo(9);
            assertHolds("k", old);

            tables.add(budget.roomInCluster(0) + MB);
            assertFull(() -> documents.save("small", Content.text("s", null), 1, false, id));

            documents.delete("k", LookupType.EQUALS, null);
            documents.save("small", Content.text("s", null), 1, false, id);
            assertHolds("small", "s");
        } finally {
            tables.close();
            Reference.reachabilityFence(holder);
        }
    }

    private static void assertFull(Callable<?> save) {
        assertThatThrownBy(save::call)
                .isInstanceOfSatisfying(
                        Rejection.class,
                        rejection ->
                                assertThat(rejection.faults().get(0).code()).isEqualTo(Code.CACHE_FULL));
    }
}
