package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Insides;
import io.cacheport.store.Members;
import io.cacheport.store.ServerStatus;
import io.cacheport.store.ServerStatus.Cause;
import io.cacheport.store.hazelcast.HazelcastClearBoard;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Two servers, one a member and one a client, that share their caches. */
@Tag("slow")
class ServersTest {
    @AutoClose
    private static final Members members = new Members(1);

    private static final HazelcastInstance client = members.client();

    private static SheetBuilder pairs(String name) {
        return Sheet.named(name).key("k", FieldType.INT).data("v", FieldType.INT);
    }

    @Test
    void theClearOfAReplicatedTableIsAnnouncedSoThatNoReplicaWaitsForItsPoll() {
        List<String> heard = new CopyOnWriteArrayList<>();
        client.<String>getTopic("cacheport.cleared").addMessageListener(cache -> heard.add(cache.getMessageObject()));
        try (Routes a = new Routes(
                members.get(0),
                none -> {},
                pairs("announced").scope(Sheet.Scope.REPLICATED).build())) {
            a.ask("cache:announced:clear", "");

            await().until(() -> heard.contains("announced"));
        }
    }

    @ParameterizedTest
    @EnumSource(Sheet.Scope.class)
    void aClearOnOneServerReachesTheOtherAndBothSaySo(Sheet.Scope scope) {
        Sheet sheet = pairs("clear-" + scope).scope(scope).build();
        String uri = "cache:" + sheet.name();
        try (Routes a = new Routes(members.get(0), none -> {}, sheet)) {
            Cache cache = a.component.cache(sheet.name());
            try (Routes b = new Routes(client, none -> {}, sheet)) {
                b.ask(uri, "{'k':1,'v':1}");
                if (scope == Sheet.Scope.REPLICATED) { // a replica may be a second behind
                    await().until(() -> a.ask(uri, "{'k':1}").contains("found"));
                }
                assertThat(a.ask(uri, "{'k':1}")).contains(scope == Sheet.Scope.NODE ? "missed" : "found");
                assertThat(cache.lastCleared()).isNull();
                assertThat(cache.servers())
                        .extracting(ServerStatus::cause)
                        .containsExactly(Cause.STARTUP, Cause.STARTUP);

                a.ask(uri + ":clear", "");
                a.ask(uri, "{'k':2,'v':2}");

                await().untilAsserted(() -> assertThat(cache.servers())
                        .extracting(ServerStatus::cause)
                        .containsExactly(Cause.REQUESTED, Cause.REQUESTED));
                assertThat(b.ask(uri, "{'k':1}")).contains("missed");
                assertThat(a.ask(uri, "{'k':2}")).contains("found");
                assertThat(cache.lastCleared()).isNotNull();
            }
            assertThat(cache.servers()).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"CLUSTER,1", "CLUSTER,3", "REPLICATED,1", "REPLICATED,3"})
    void sharedShardsKeepTheirClearsWithNoTokenAndAServerThatStartsLaterTakesThemForNoNews(
            Sheet.Scope scope, int shards) {
        Sheet sheet =
                pairs("shared-" + scope + shards).scope(scope).shards(shards).build();
        String uri = "cache:" + sheet.name();
        Map<String, Object> id = Map.of(CacheConstants.REQUEST_ID, "first");
        try (Routes a = new Routes(members.get(0), none -> {}, sheet)) {
            a.ask(uri, "{'k':1,'v':1}{'k':2,'v':2}");
            a.ask(uri + ":clear", "", id);
            Cache atA = a.component.cache(sheet.name());
            Instant first = atA.lastCleared();
            assertThat(atA.servers()).extracting(ServerStatus::cause).containsExactly(Cause.REQUESTED);

            try (Routes b = new Routes(client, none -> {}, sheet)) {
                Cache atB = b.component.cache(sheet.name());
                b.ask(uri, "{'k':3,'v':3}");
                assertThat(b.ask(uri + ":clear", "", id)).isEqualTo("{'cleared':2}");
                assertThat(b.size(sheet.name())).isOne();
                assertThat(atB.lastCleared()).isNotNull().isEqualTo(first);
                assertThat(atB.servers())
                        .extracting(ServerStatus::cause)
                        .containsExactlyInAnyOrder(Cause.REQUESTED, Cause.STARTUP);

                a.ask(uri + ":clear", "");

                assertThat(atB.lastCleared()).isAfter(first);
                await().until(() -> atB.servers().stream()
                        .allMatch(server ->
                                server.clearedAt().equals(atB.lastCleared()) && server.cause() == Cause.REQUESTED));
                assertThat(b.ask(uri, "{'k':3}")).contains("missed");
                assertThat(members.get(0).getMap(HazelcastClearBoard.REQUESTS).containsKey(sheet.name()))
                        .isFalse();
            }
        }
    }

    @Test
    void aServerThatHeardNoSignalStillClearsWhateverTheAskersClockSaid() {
        Sheet sheet = pairs("unheard").scope(Sheet.Scope.NODE).build();
        try (Routes b = new Routes(members.get(0), none -> {}, sheet)) {
            b.ask("cache:unheard", "{'k':1,'v':1}");
            Insides.clearUnheard(members.get(0), "unheard");

            await().until(() -> b.size("unheard") == 0);
        }
    }

    @Test
    void aRepeatOfAnEarlierClearClearsNoServerAgain() {
        Sheet sheet = pairs("repeated").scope(Sheet.Scope.NODE).build();
        try (Routes a = new Routes(members.get(0), none -> {}, sheet);
                Routes b = new Routes(client, none -> {}, sheet)) {
            for (String id : List.of("first", "second")) {
                b.ask("cache:repeated", "{'k':1,'v':1}");
                a.ask("cache:repeated:clear", "", Map.of(CacheConstants.REQUEST_ID, id));
                await().until(() -> b.size("repeated") == 0);
            }
            b.ask("cache:repeated", "{'k':1,'v':1}");

            a.ask("cache:repeated:clear", "", Map.of(CacheConstants.REQUEST_ID, "first"));

            await().during(Duration.ofSeconds(1)).until(() -> b.size("repeated") == 1);
        }
    }

    @Test
    void slowEvictedRoutesDoNotHoldUpAClear() {
        Sheet sheet = pairs("followed").scope(Sheet.Scope.NODE).build();
        Semaphore gate = new Semaphore(0);
        try (Routes a = new Routes(members.get(0), none -> {}, sheet);
                Routes b = new Routes(client, none -> {}, sheet)) {
            for (String name : List.of("slow1", "slow2")) {
                b.component.addSheet(
                        pairs(name).expireAfterWrite(Duration.ofMillis(1)).build());
                b.add(on -> on.from("cache:" + name + ":evicted").process(exchange -> gate.acquire()));
                b.ask("cache:" + name, "{'k':1,'v':1}");
            }
            try {
                await().until(() -> gate.getQueueLength() == 2);
                b.ask("cache:followed", "{'k':1,'v':1}");
                a.ask("cache:followed:clear", "");

                await().until(() -> b.size("followed") == 0);
            } finally {
                gate.release(2);
            }
        }
    }

    @Test
    void eachEntryThatLeavesIsAnnouncedOnceAndWholeEvenWhenNoMessageComes() {
        Sheet sheet = pairs("leaving")
                .threshold(2)
                .expireAfterWrite(Duration.ofMillis(500))
                .build();
        List<Object> announced = new CopyOnWriteArrayList<>();
        LambdaRouteBuilder listening = on -> on.from("cache:leaving:evicted?typedReply=true")
                .process(exchange -> exchange.getMessage()
                        .getBody(CacheReply.class)
                        .forEach(row -> announced.add(row.action() + " " + row.entry())));
        try (Routes a = new Routes(members.get(0), listening, sheet);
                Routes b = new Routes(client, listening, sheet)) {
            b.ask("cache:leaving", "{'k':1,'v':1}{'k':2,'v':2}{'k':3,'v':3}");

            await().during(Duration.ofMillis(600)).until(() -> announced.size() == 3);
            assertThat(announced)
                    .containsExactlyInAnyOrder("evicted {k=1, v=1}", "expired {k=2, v=2}", "expired {k=3, v=3}");
            assertThat(a.size("leaving")).isZero();
        }
    }

    @Test
    void whatALowerThresholdRemovesAtStartUpIsAnnounced() {
        List<String> announced = new CopyOnWriteArrayList<>();
        LambdaRouteBuilder listening = on -> on.from("cache:lowered:evicted")
                .process(exchange -> announced.add(exchange.getMessage().getBody(String.class)));
        try (Routes a = new Routes(members.get(0), listening, pairs("lowered").build())) {
            a.ask("cache:lowered", "{'k':1,'v':1}{'k':2,'v':2}");
            new Routes(
                            client,
                            listening,
                            pairs("lowered").threshold(1).migrateEvict().build())
                    .close();
            await().untilAsserted(() -> assertThat(announced)
                    .containsExactly(
                            Routes.json("[{'index':0,'action':'evicted','entry':{'k':1,'v':1},'sequence':1}]")));
        }
    }

    @Test
    void theFunctionIsAtomicAcrossServers() {
        Sheet sheet = pairs("hits").build();
        LambdaRouteBuilder counting = on -> on.from("direct:hit")
                .setBody(CacheFunction.cache("hits", "1", on.simple("${sum(${variable._cacheValue}, 1)}")));
        try (Routes a = new Routes(members.get(0), counting, sheet);
                Routes b = new Routes(client, counting, sheet)) {
            IntStream.range(0, 400).parallel().forEach(i -> (i % 2 == 0 ? a : b).ask("direct:hit", ""));
            assertThat(a.ask("cache:hits", "{'k':1}")).contains("'v':400");
        }
    }
}
