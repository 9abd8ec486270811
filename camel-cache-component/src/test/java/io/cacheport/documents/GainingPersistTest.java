package io.cacheport.documents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.ChunkHeap;
import io.cacheport.store.Members;
import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.time.Clock;
import io.cacheport.time.PooledTasks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteDataSource;

/** While a running cache gains {@code persist}, the database never has a head before its chunks. */
class GainingPersistTest {
    private static final MemoryBudget budget = new MemoryBudget(1 << 30);
    private static final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private static final ExecutorService workers = Executors.newCachedThreadPool();

    @TempDir
    private static Path folder;

    private static Members members;
    private static HazelcastStore store;

    private final Heap heap = new Heap();
    private final List<Documents> opened = new ArrayList<>();
    private String name;
    private Documents first;

    @BeforeAll
    static void start() {
        SQLiteDataSource database = new SQLiteDataSource();
        database.setUrl("jdbc:sqlite:" + folder.resolve("tables.db"));
        members = new Members(1);
        store = HazelcastStore.on(members.get(0), budget, Clock.SYSTEM);
        store.equip(new PooledTasks(timer, workers, StoreException.class), database);
    }

    @AfterAll
    static void stop() {
        store.close();
        timer.shutdownNow();
        workers.shutdownNow();
        members.close();
    }

    @BeforeEach
    void saveOneDocument(TestInfo test) {
        name = "files" + Integer.toHexString(test.getDisplayName().hashCode());
        first = open(sheet());
        save(first, "old");
    }

    @AfterEach
    void close() {
        opened.forEach(Documents::close);
    }

    private SheetBuilder sheet() {
        return Sheet.named(name).kind(Sheet.Kind.DOCUMENTS);
    }

    /** Opens the cache as one more server would. */
    private Documents open(SheetBuilder sheet) {
        Documents documents =
                new Documents(sheet.build(), store.transports(), heap, expired -> {}, Duration.ofHours(1));
        opened.add(documents);
        return documents;
    }

    private void gainPersist() {
        first.change(sheet().persist().build(), false);
    }

    private boolean isPersistent() {
        first.table().follow();
        return first.table().sheetOfShards().isPersistent();
    }

    private static void save(Documents documents, String key) {
        try {
            documents.save(key, Content.text("text of " + key, null), 1, false, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Has the heap lose every chunk as soon as the database may have the second head, as a crash then would. */
    private void loseTheHeapOnceBothHeadsAreStored() {
        heap.isLost = () -> isPersistent() && first.heads().size().entries() == 2;
    }

    private void assertTheDatabaseHasBoth() throws IOException {
        heap.isLost = () -> true;
        for (String key : List.of("old", "new")) {
            try (Reservation room = budget.newReservation()) {
                assertThat(first.read(key, false, room).data()).isEqualTo("text of " + key);
            }
        }
    }

    @Test
    void aSaveThatEndsWhileChunksAreCopiedIsStoredWhole() throws IOException {
        loseTheHeapOnceBothHeadsAreStored();
        heap.atNextUse.set(() -> save(first, "new"));

        gainPersist();

        assertTheDatabaseHasBoth();
    }

    @Test
    void aSaveThatEndsWhileAnotherServerStartsWithPersistIsStoredWhole() throws IOException {
        loseTheHeapOnceBothHeadsAreStored();
        heap.atNextUse.set(() -> save(first, "new"));

        open(sheet().persist());

        assertTheDatabaseHasBoth();
    }

    @Test
    void aSaveWhoseServerHasYetToHearOfTheChangeIsStoredWhole() throws IOException {
        Documents second = open(sheet());
        loseTheHeapOnceBothHeadsAreStored();
        heap.atNextUse.set(this::gainPersist);

        save(second, "new");

        assertTheDatabaseHasBoth();
    }

    @Test
    void theChangeIsRefusedWhileAChunkIsOutOfReach() {
        heap.isLost = () -> true;
        heap.isWhole = false;

        assertThatThrownBy(this::gainPersist).hasMessageContainingAll("\"old\"", "out of reach");
        assertThat(isPersistent()).isFalse();
    }

    private static final class Heap implements ChunkHeap {
        final AtomicReference<Runnable> atNextUse = new AtomicReference<>(() -> {});
        BooleanSupplier isLost = () -> false;
        boolean isWhole = true;

        private final Map<String, byte[]> chunks = new ConcurrentHashMap<>();

        @Override
        public boolean put(String name, byte[] chunk) {
            atNextUse.getAndSet(() -> {}).run();
            chunks.put(name, chunk);
            return true;
        }

        @Override
        public byte[] get(String name) {
            atNextUse.getAndSet(() -> {}).run();
            return isLost.getAsBoolean() ? null : chunks.get(name);
        }

        @Override
        public boolean isWhole() {
            return isWhole;
        }

        @Override
        public void remove(List<String> names) {
            names.forEach(chunks::remove);
        }

        @Override
        public Set<String> names() {
            return Set.copyOf(chunks.keySet());
        }
    }
}
