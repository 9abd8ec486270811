package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import io.cacheport.store.StoreException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What follows a shard's commits in a cluster: its database, its feed and its replicas. The servers are clients, and so outlive members. */
@Tag("slow")
class CopiesTest {
    @TempDir
    private static Path folder;

    @AutoClose
    private static final Members members = new Members(3);

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name).key("k", FieldType.INT).data("v", FieldType.INT);
    }

    private static SheetBuilder totals(String name) {
        return pairs(name)
                .computed("total", FieldType.LONG, "COALESCE(_cacheValue, 0) + v")
                .persist();
    }

    private static Routes server(
            HazelcastInstance hazelcast, String database, LambdaRouteBuilder routes, SheetBuilder sheet) {
        return Routes.stored(Routes.sqlite(folder.resolve(database)), hazelcast, routes, sheet.build());
    }

    @Test
    void aShardWhoseCopiesBothDieComesBackFromTheDatabaseAndItsFeedGoesOn() {
        Mirror mirror = new Mirror();
        LambdaRouteBuilder following = on -> on.from("cache:both:changes").process(mirror);
        HazelcastInstance client = members.client();
        try (Routes a = server(client, "both.db", following, totals("both"));
                Routes b = server(client, "both.db", following, totals("both"))) {
            IntStream.range(0, 200)
                    .parallel()
                    .forEach(i -> (i % 2 == 0 ? a : b)
                            .ask(
                                    "cache:both",
                                    "{'k':" + i % 5 + ",'v':1}",
                                    Map.of(CacheConstants.REQUEST_ID, "id" + i)));
            HazelcastInstance backup = members.backupOf("both");
            int[] ports = {members.kill(members.ownerOf("both")), members.kill(backup)};
            IntStream.of(ports).forEach(members::start);
            members.settle();

            await().atMost(Duration.ofMinutes(1))
                    .ignoreException(StoreException.class)
                    .until(() -> a.ask("cache:both", "{'k':0,'v':1}", Map.of(CacheConstants.REQUEST_ID, "id0"))
                            .contains("total"));
            assertThat(b.ask("cache:both", "{'k':0,'v':1}")).contains("'total':41");
            assertThat(a.component.cache("both").size().lostShards()).isZero();
            mirror.awaitEqual(a, "both");
        }
    }

    @Test
    void aServerWithAnotherDatabaseIsRefused() {
        try (Routes first = server(members.get(0), "one.db", none -> {}, totals("apart"))) {
            assertThatThrownBy(() -> server(members.get(1), "other.db", none -> {}, totals("apart")))
                    .hasMessageContaining("the same PostgreSQL");
            assertThat(first.ask("cache:apart", "{'k':1,'v':1}")).contains("added");
        }
    }

    @Test
    void aTableMovesFromOneServerToAClusterAndGainsAFieldThere() {
        try (Routes alone =
                server(null, "moved.db", none -> {}, pairs("moved").shards(3).persist())) {
            alone.ask("cache:moved", "{'k':1,'v':1}{'k':2,'v':2}{'k':3,'v':3}");
        }
        SheetBuilder wider = pairs("moved").data("w", FieldType.INT).shards(3).persist();
        try (Routes a = server(members.get(0), "moved.db", none -> {}, wider);
                Routes b = server(members.get(1), "moved.db", none -> {}, wider.data("x", FieldType.INT))) {
            b.ask("cache:moved", "{'k':1,'w':5,'x':6}");
            assertThat(a.ask("cache:moved", "{'k':1}{'k':3}")).contains("{'k':1,'v':1,'w':5,'x':6}", "{'k':3,'v':3}");
        }
    }

    @Test
    void rowsThatOneServerHasNotFinishedAreDeliveredByAnother() throws Exception {
        Mirror mirror = new Mirror();
        AtomicInteger tries = new AtomicInteger();
        Sheet sheet = pairs("passed").build();
        try (Routes writer = new Routes(members.get(0), none -> {}, sheet)) {
            Routes failing = new Routes(
                    members.get(1),
                    on -> on.from("cache:passed:changes")
                            .errorHandler(on.noErrorHandler())
                            .process(exchange -> {
                                tries.incrementAndGet();
                                throw new IllegalStateException("down");
                            }),
                    sheet);
            writer.ask("cache:passed", "{'k':1,'v':1}{'k':2,'v':2}");
            await().until(() -> tries.get() > 0);
            Routes other = new Routes(
                    members.get(2), on -> on.from("cache:passed:changes").process(mirror), sheet);
            try (other) {
                await().during(Duration.ofMillis(600))
                        .until(() -> mirror.entries().isEmpty());
                failing.close();
                mirror.awaitEqual(writer, "passed");
            }
        }
    }

    /** Counts the calls that the members have had for any shard. */
    private static long shardCalls() {
        return IntStream.range(0, 3)
                .mapToLong(member -> members.get(member)
                        .getMap("cacheport.shards")
                        .getLocalMapStats()
                        .getHits())
                .sum();
    }

    @Test
    void aReplicaSeesItsOwnWritesAtOnceAndOthersSoonAndEachMessageWhole() {
        Sheet sheet = pairs("copied").index().scope(Sheet.Scope.REPLICATED).build();
        try (Routes a = new Routes(members.get(0), none -> {}, sheet);
                Routes b = new Routes(members.client(), none -> {}, sheet)) {
            CompletableFuture<?> writing = CompletableFuture.runAsync(() -> {
                for (int v = 1; v <= 300; v++) {
                    a.ask(
                            "cache:copied:" + (v % 100 == 50 ? "replace" : "put"),
                            "{'k':1,'v':%d}{'k':2,'v':%d}".formatted(v, v));
                    assertThat(a.ask("cache:copied", "{'k':1}")).contains("'v':" + v + "}");
                }
            });
            while (!writing.isDone()) {
                assertThat(b
                                .template
                                .requestBody("cache:copied", List.of(Map.of("k", 1), Map.of("k", 2)), CacheReply.class)
                                .stream()
                                .map(row -> row.entry().get("v"))
                                .distinct())
                        .hasSize(1);
            }
            writing.join();
            await().until(() -> b.ask("cache:copied", "{'$where':{'v':300}}").split("found", -1).length == 3);

            b.ask("cache:copied", "{'k':3,'v':3}");
            assertThat(b.ask("cache:copied:enrich", "{'k':3}")).isEqualTo("{'k':3,'v':3}");
            b.ask("cache:copied:clear", "");
            assertThat(b.ask("cache:copied", "{'k':3}")).contains("missed");
            await().until(() -> a.ask("cache:copied", "{'k':3}{'k':1}").split("missed", -1).length == 3);
        }
    }

    @Test
    void aReplicaAnswersWithNoCallAndNotOnceItMayBeOld() {
        HazelcastInstance client = members.client();
        try (Routes routes = new Routes(
                client, none -> {}, pairs("cut").scope(Sheet.Scope.REPLICATED).build())) {
            routes.ask("cache:cut", "{'k':1,'v':1}");
            await().until(() -> {
                long before = shardCalls();
                IntStream.range(0, 200).forEach(unused -> routes.ask("cache:cut", "{'k':1}"));
                return shardCalls() - before < 100 && before > 0;
            });

            client.shutdown();
            await().untilAsserted(() ->
                    assertThatThrownBy(() -> routes.ask("cache:cut", "{'k':1}")).isInstanceOf(StoreException.class));
        }
    }
}
