package io.cacheport.camel;

import static io.cacheport.sheet.FieldType.INT;
import static io.cacheport.sheet.FieldType.LONG;
import static io.cacheport.sheet.FieldType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.Threshold;
import io.cacheport.store.Members;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Totals get one sheet after another while senders add to them, repeat themselves and look up. */
class SheetChangeUnderTrafficTest {
    private static final int ACCOUNTS = 5000;

    private final AtomicIntegerArray added = new AtomicIntegerArray(ACCOUNTS);
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicBoolean isOver = new AtomicBoolean();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @TempDir
    private Path folder;

    @AfterEach
    void stop() {
        isOver.set(true);
        threads.shutdown();
    }

    private static SheetBuilder totals() {
        return withSum(Sheet.named("totals").key("k", INT));
    }

    private static SheetBuilder withSum(SheetBuilder keyed) {
        return keyed.data("n", INT).computed("sum", LONG, "COALESCE(_cacheValue, 0) + n");
    }

    /** Each is another kind of change from the one before. */
    private static List<SheetBuilder> sheets() {
        return List.of(
                totals().check("n > 0", "too small"),
                withSum(Sheet.named("totals").data("note", STRING).index().key("k", INT))
                        .shards(4),
                totals().persist().shards(4),
                withSum(Sheet.named("totals").key("k", LONG)).persist().shards(3),
                totals().persist().scope(Sheet.Scope.REPLICATED),
                totals().persist().shards(2).threshold(10 * ACCOUNTS, Threshold.Remove.LEAST_RECENTLY_ACCESSED));
    }

    private Routes start(HazelcastInstance member, SheetBuilder sheet) {
        return Routes.stored(Routes.sqlite(folder.resolve("tables.db")), member, none -> {}, sheet.build());
    }

    @Test
    void aLoneServerCountsEachMessageOnceAndARestartFindsTheSame() {
        try (Routes routes = start(null, totals())) {
            change(List.of(routes));
        }
        try (Routes again = start(null, totals().persist())) {
            assertSums(again);
        }
    }

    @Test
    @Tag("slow")
    void serversOfAClusterTakeTurnsToChangeIt() {
        try (Members members = new Members(2);
                Routes first = start(members.get(0), totals());
                Routes second = start(members.get(1), totals())) {
            change(List.of(first, second));
        }
    }

    private void change(List<Routes> servers) {
        servers.get(0)
                .ask(
                        "cache:totals",
                        IntStream.range(0, ACCOUNTS)
                                .mapToObj(k -> "{'k':" + k + ",'n':1}")
                                .collect(Collectors.joining()));
        List<CompletableFuture<Void>> senders = new ArrayList<>();
        for (int sender = 0; sender < 3; sender++) {
            int seed = sender;
            senders.add(CompletableFuture.runAsync(() -> send(servers.get(seed % servers.size()), seed), threads));
        }
        int turn = 0;
        for (SheetBuilder sheet : sheets()) {
            int before = sent.get();
            await().pollInterval(Duration.ofMillis(2))
                    .atMost(Duration.ofSeconds(60))
                    .until(() -> sent.get() > before + 10 || senders.stream().anyMatch(CompletableFuture::isDone));
            servers.get(turn++ % servers.size()).component.putInForce(sheet.build());
            servers.forEach(server ->
                    assertThat(server.component.cache("totals").sheetInForce()).isEqualTo(sheet.build()));
        }
        isOver.set(true);
        senders.forEach(CompletableFuture::join);
        servers.forEach(this::assertSums);
    }

    /** Sends with no id, or with one and then again later. A message of two entries may be for two shards. */
    private void send(Routes server, int seed) {
        Random random = new Random(seed);
        List<Runnable> earlier = new ArrayList<>();
        while (!isOver.get()) {
            int[] keys = random.ints(1 + random.nextInt(2), 0, ACCOUNTS).toArray();
            String message =
                    IntStream.of(keys).mapToObj(k -> "{'k':" + k + ",'n':1}").collect(Collectors.joining());
            Map<String, Object> id = Map.of(CacheConstants.REQUEST_ID, seed + "-" + earlier.size());
            if (random.nextBoolean()) {
                server.ask("cache:totals", message);
            } else {
                earlier.add(() -> server.ask("cache:totals", message, id));
                earlier.get(earlier.size() - 1).run();
                earlier.get(Math.max(earlier.size() - 1 - random.nextInt(50), 0))
                        .run();
            }
            IntStream.of(keys).forEach(added::incrementAndGet);
            assertThat(server.ask("cache:totals:lookup", "{'k':" + random.nextInt(ACCOUNTS) + "}"))
                    .contains("found");
            sent.incrementAndGet();
        }
    }

    private void assertSums(Routes server) {
        List<CacheRow> rows = server
                .template
                .requestBody("cache:totals:lookup?typedReply=true", "{\"$all\":true}", CacheReply.class)
                .stream()
                .toList();
        assertThat(rows).hasSize(ACCOUNTS);
        for (CacheRow row : rows) {
            int account = ((Number) row.entry().get("k")).intValue();
            assertThat(row.entry().get("sum")).as("account %d", account).isEqualTo(1L + added.get(account));
        }
    }
}
