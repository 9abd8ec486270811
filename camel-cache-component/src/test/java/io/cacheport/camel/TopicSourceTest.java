package io.cacheport.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.cacheport.engine.Counter;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.store.Members;
import io.cacheport.testing.Ports;
import io.cacheport.testing.TestKafka;
import java.net.ConnectException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.impl.engine.DefaultClassResolver;
import org.apache.camel.spi.ClassResolver;
import org.apache.camel.support.ExceptionHelper;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table that follows a topic. */
@Tag("slow")
class TopicSourceTest {
    private static final TestKafka kafka = TestKafka.broker();

    @AutoClose
    private static final Members members = new Members(1);

    @AutoClose
    private static final Producer<String, String> producer = kafka.producer(Map.of("metadata.max.age.ms", "100"));

    @TempDir
    Path folder;

    private String topic = "unused";

    private SheetBuilder sheet(String options) {
        return Sheet.named(topic)
                .key("id", FieldType.INT)
                .data("name", FieldType.STRING)
                .data("town", FieldType.STRING)
                .source("kafka:" + topic + "?brokers=" + kafka.brokers() + "&fetchWaitMaxMs=20" + options);
    }

    private void send(int partition, int id, String value) throws Exception {
        producer.send(new ProducerRecord<>(topic, partition, "" + id, value == null ? null : Routes.json(value)))
                .get();
    }

    private String entries(Routes routes) {
        return ((TableCache) routes.component.cache(topic))
                .page(null, 100).rows().entries().stream()
                        .map(entry -> entry.values().toString())
                        .reduce("", String::concat);
    }

    private SourceStatus status(Routes routes) {
        return ((TableCache) routes.component.cache(topic)).source();
    }

    /** Waits for an assertion, and skips the second for which a reader does not look at the topic as a whole. */
    private static void soon(Routes routes, ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> {
                    routes.clock.skip(Duration.ofMillis(200));
                    assertion.run();
                });
    }

    private void awaitEntries(Routes routes, String wanted) {
        soon(routes, () -> assertThat(entries(routes)).isEqualTo(wanted));
    }

    @Test
    void itHasTheWholeTopicAtItsStartAndThenFollowsIt() throws Exception {
        topic = kafka.newTopic(2, Map.of("cleanup.policy", "compact"));
        send(0, 1, "{'name':'Ann','town':'Oslo'}");
        send(1, 2, "{'id':2,'name':'Bob','other':1}");
        send(1, 3, "{'name':'Cy'}");
        send(0, 1, "{'name':'Anna'}");
        send(1, 3, null);
        List<String> changes = new CopyOnWriteArrayList<>();
        try (Routes routes = new Routes(
                on -> on.from("cache:" + topic + ":changes")
                        .process(e -> changes.add(e.getMessage().getBody(String.class))),
                sheet("").build())) {
            assertThat(entries(routes)).isEqualTo("[1, Anna][2, Bob]");
            assertThat(status(routes).loadedAt()).isNotNull();

            send(1, 2, "{'town':'Rome'}");
            send(0, 1, null);
            awaitEntries(routes, "[2, Rome]");
            soon(routes, () -> assertThat(String.join("", changes)).contains("Rome", "deleted"));
            assertThat(String.join("", changes)).doesNotContain("Oslo", "Cy");

            routes.ask("cache:" + topic, "{'id':9,'name':'own'}");
            assertThat(routes.ask("cache:" + topic + ":refresh", ""))
                    .isEqualTo("{'added':0,'updated':0,'unchanged':1,'deleted':1}");
            routes.ask("cache:" + topic + ":clear", "");
            assertThat(entries(routes)).isEqualTo("[2, Rome]");
            send(0, 4, "{'name':'Di'}");
            awaitEntries(routes, "[2, Rome][4, Di]");
            assertThat(status(routes)).extracting("error", "behind").containsExactly(null, 0L);
        }
    }

    @Test
    void aBadRecordIsSkippedCountedAndShown() throws Exception {
        topic = kafka.newTopic(1);
        send(0, 1, "nonsense");
        send(0, 2, "{'name':'Bob','town':'Oslo'}");
        send(0, 3, "{'name':'Cy','town':'Oslo'}");
        try (Routes routes = new Routes(sheet("").unique().build())) {
            assertThat(entries(routes)).isEqualTo("[2, Bob, Oslo]");
            assertThat(status(routes).skipped()).isEqualTo(2);

            send(0, 4, "{'town':'Oslo'}");
            soon(routes, () -> assertThat(status(routes).error()).contains("id", "4", "must be unique"));
            send(0, 5, "{'id':'x'}");
            send(0, 6, "{'name':'Flo'}");
            awaitEntries(routes, "[2, Bob, Oslo][6, Flo]");
            assertThat(status(routes).skipped()).isEqualTo(4);
            assertThat(status(routes).error()).contains("offset 4 of partition 0: \"id\" must be an int");
        }
    }

    @Test
    void itPassesOverAbortedRecordsAndDoesNotWaitForAMarkerOrAnOpenTransaction() throws Exception {
        topic = kafka.newTopic(1);
        try (Producer<String, String> writer = kafka.producer(Map.of("transactional.id", topic))) {
            writer.initTransactions();
            for (int id = 1; id <= 3; id++) {
                writer.beginTransaction();
                writer.send(new ProducerRecord<>(topic, "" + id, "{\"name\":\"n\"}"))
                        .get();
                if (id == 1) {
                    writer.commitTransaction();
                } else if (id == 2) {
                    writer.abortTransaction();
                }
            }
            try (Routes routes = new Routes(sheet("").build())) {
                assertThat(entries(routes)).isEqualTo("[1, n]");
                writer.commitTransaction();
                awaitEntries(routes, "[1, n][3, n]");
                soon(routes, () -> assertThat(status(routes).behind()).isZero());
            }
        }
    }

    @Test
    void itFollowsAnEmptyTopicThatGrowsIsDeletedAndIsMadeAnew() throws Exception {
        topic = kafka.newTopic(1);
        try (Routes routes = new Routes(sheet("").shards(3).build())) {
            assertThat(entries(routes)).isEmpty();
            kafka.grow(topic, 2);
            send(1, 1, "{'name':'Ann'}");
            awaitEntries(routes, "[1, Ann]");

            kafka.delete(topic);
            soon(routes, () -> assertThat(status(routes).detail()).contains("there is no topic " + topic));
            assertThat(entries(routes)).isEqualTo("[1, Ann]");

            kafka.create(topic, 2, Map.of());
            kafka.send(IntStream.of(2, 3)
                    .mapToObj(id -> new ProducerRecord<>(topic, 1, "" + id, "{\"name\":\"new\"}"))
                    .toList());
            awaitEntries(routes, "[2, new][3, new]");
            soon(routes, () -> assertThat(status(routes).error()).isNull());
        }
    }

    private Routes stored(SheetBuilder sheet, Duration later) {
        DataSource database = Routes.sqlite(folder.resolve("tables.db"));
        Routes routes = Routes.with(context -> {
            context.getRegistry().bind("tables", database);
            context.getPropertiesComponent().addInitialProperty("camel.component.cache.data-source", "#tables");
        });
        routes.clock.skip(later);
        routes.component.addSheet(sheet.persist().build());
        routes.component.cache(topic);
        routes.component.loadSources();
        return routes;
    }

    @Test
    void aPersistentTableGoesOnWhereItLeftOffUnlessThatCouldMissSomething() throws Exception {
        topic = kafka.newTopic(1, Map.of("delete.retention.ms", "3600000"));
        send(0, 1, "{'name':'Ann'}");
        // An entry that the topic lacks lasts only until the topic is read from its start.
        String own = "{'id':9,'name':'own'}";
        try (Routes routes = stored(sheet("").shards(2), Duration.ZERO)) {
            routes.ask("cache:" + topic, own);
            send(0, 2, "{'name':'Bob'}");
            awaitEntries(routes, "[1, Ann][2, Bob][9, own]");
        }
        send(0, 1, null);
        try (Routes routes = stored(sheet("").shards(2), Duration.ZERO)) {
            assertThat(entries(routes)).isEqualTo("[2, Bob][9, own]");
            assertThat(routes.component.cache(topic).count(Counter.UPDATES)).isZero();
        }
        send(0, 3, "{'name':'Cy'}");
        try (Routes routes = stored(sheet("").shards(2), Duration.ofHours(2))) {
            assertThat(entries(routes)).as("a tombstone may be gone").isEqualTo("[2, Bob][3, Cy]");
        }
        send(0, 2, null);
        send(0, 4, "{'name':'Di'}");
        kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(5)))
                .all()
                .get();
        try (Routes routes = stored(sheet("").shards(2), Duration.ofHours(2))) {
            assertThat(entries(routes)).as("the topic was cut").isEqualTo("[4, Di]");
        }
    }

    @Test
    void oneServerOfAClusterReadsAndAnotherTakesOver() throws Exception {
        topic = kafka.newTopic(2);
        send(0, 1, "{'name':'Ann'}");
        Sheet sheet = sheet("").shards(2).scope(Sheet.Scope.REPLICATED).build();
        Routes first = new Routes(members.get(0), on -> {}, sheet);
        try (first) {
            send(0, 2, "{'name':'Bob'}");
            awaitEntries(first, "[1, Ann][2, Bob]");
        }
        send(1, 3, "{'name':'Cy'}");
        try (Routes second = new Routes(members.get(0), on -> {}, sheet);
                Routes third = new Routes(members.get(0), on -> {}, sheet)) {
            assertThat(entries(second)).isEqualTo("[1, Ann][2, Bob][3, Cy]");
            send(0, 1, null);
            awaitEntries(third, "[2, Bob][3, Cy]");
            assertThat(Stream.of(second, third)
                            .map(server -> server.component.cache(topic))
                            .mapToLong(cache -> cache.count(Counter.ADDS) + cache.count(Counter.UPDATES)))
                    .containsExactlyInAnyOrder(1L, 0L);
        }
    }

    @Test
    void eachServerReadsForATableOfItsOwn() throws Exception {
        topic = kafka.newTopic(1);
        Sheet sheet = sheet("").scope(Sheet.Scope.NODE).build();
        try (Routes first = new Routes(members.get(0), on -> {}, sheet);
                Routes second = new Routes(members.get(0), on -> {}, sheet)) {
            send(0, 1, "{'name':'Ann'}");
            awaitEntries(first, "[1, Ann]");
            awaitEntries(second, "[1, Ann]");
        }
    }

    @Test
    void noLookupGoesBackWhileTheOwnerIsKilledUnderWrites() throws Exception {
        topic = kafka.newTopic(1);
        send(0, 1, "{'name':'0'}");
        Sheet sheet = sheet("").shards(4).build();
        try (Members cluster = new Members(3);
                Routes first = new Routes(cluster.get(0), on -> {}, sheet);
                Routes second = new Routes(cluster.get(1), on -> {}, sheet)) {
            cluster.settle();
            second.ask("cache:" + topic + ":refresh", "");
            int seen = 0;
            for (int round = 1; round <= 60; round++) {
                send(0, 1, "{'name':'" + round + "'}");
                send(0, round + 1, "{'name':'n'}");
                if (round == 30) {
                    cluster.kill(cluster.get(0));
                }
                int now = Integer.parseInt(second.ask("cache:" + topic + ":get?key=1&field=name", ""));
                assertThat(now).isGreaterThanOrEqualTo(seen);
                seen = now;
            }
            await().atMost(Duration.ofSeconds(60)).until(() -> second.size(topic) == 61);
            awaitEntries(
                    second,
                    "[1, 60]"
                            + IntStream.rangeClosed(2, 61)
                                    .mapToObj(id -> "[" + id + ", n]")
                                    .collect(Collectors.joining()));
            assertThat(first.component.hasLostStore()).isTrue();
        }
    }

    @Test
    void aBackupGoesOnFromItsOwnOffsets() throws Exception {
        topic = kafka.newTopic(1);
        send(0, 1, "{'name':'Ann'}");
        stored(sheet(""), Duration.ZERO).close();
        Path backup = Files.copy(folder.resolve("tables.db"), folder.resolve("backup.db"));
        send(0, 1, null);
        send(0, 2, "{'name':'Bob'}");
        stored(sheet(""), Duration.ZERO).close();

        Files.copy(backup, folder.resolve("tables.db"), StandardCopyOption.REPLACE_EXISTING);
        try (Routes routes = stored(sheet(""), Duration.ZERO)) {
            assertThat(entries(routes)).isEqualTo("[2, Bob]");
            soon(
                    routes,
                    () -> assertThat(routes.component.cache(topic).count(Counter.DELETES))
                            .isOne());
        }
    }

    @Test
    void aFieldThatTheSheetGainsIsFilledFromTheTopic() throws Exception {
        topic = kafka.newTopic(1);
        send(0, 1, "{'name':'Ann','age':30}");
        try (Routes routes = new Routes(sheet("").build())) {
            routes.component.addSheet(sheet("").data("age", FieldType.INT).build());
            awaitEntries(routes, "[1, Ann, 30]");
            send(0, 2, "{'age':40}");
            awaitEntries(routes, "[1, Ann, 30][2, 40]");
        }
    }

    @Test
    void inARouteATombstoneDeletesByItsKeyAndABodyThatWasMadeNullDoesNot() throws Exception {
        topic = kafka.newTopic(1);
        send(0, 1, "{'v':5}");
        send(0, 2, "{'v':5}");
        send(0, 1, null);
        send(0, 3, "{'v':1}");
        Sheet[] sheets = Stream.of("plain", "data", "nulled")
                .map(name -> Sheet.named(name)
                        .key("id", FieldType.INT)
                        .data("v", FieldType.INT)
                        .version("v")
                        .build())
                .toArray(Sheet[]::new);
        try (Routes routes = new Routes(
                on -> on.from(kafka.uri(topic, topic))
                        .to("cache:plain:put?toVariable=reply")
                        .to("cache:data:put?data=${body}&toVariable=reply")
                        .filter(on.body().isNotNull())
                        .to("cache:nulled:put")
                        .setBody(exchange -> null)
                        .doTry()
                        .to("cache:nulled:put")
                        .doCatch(CacheRejectedException.class)
                        .to("log:rejected?level=OFF"),
                sheets)) {
            kafka.awaitCommitted(topic, topic);

            assertThat(Stream.of("plain", "data").map(routes::export)).containsOnly("{'id':2,'v':5} {'id':3,'v':1}");
            assertThat(routes.size("nulled")).isEqualTo(3);
        }
    }

    @Test
    void withoutCamelKafkaTheErrorSaysWhatToAdd() {
        ClassResolver withoutKafka = new DefaultClassResolver() {
            @Override
            public Class<?> resolveClass(String name) {
                return name.contains(".kafka.") ? null : super.resolveClass(name);
            }
        };

        assertThatThrownBy(() -> Routes.with(
                        context -> context.setClassResolver(withoutKafka),
                        sheet("").build()))
                .hasStackTraceContaining("add org.apache.camel:camel-kafka");
    }

    @Test
    void aFullCacheWaitsAndSkipsNothing() throws Exception {
        topic = kafka.newTopic(1);
        CacheComponent caches = new CacheComponent(new MemoryBudget(16 << 20))
                .addSheet(sheet("").build())
                .addSheet(Sheet.named("ballast")
                        .key("id", FieldType.INT)
                        .data("text", FieldType.STRING)
                        .build());
        CamelContext context = new DefaultCamelContext();
        try {
            context.addComponent("cache", caches);
            context.start();
            ProducerTemplate template = context.createProducerTemplate();
            assertThatThrownBy(() -> {
                        for (int id = 0; id < 1000; id++) {
                            template.sendBody("cache:ballast", Map.of("id", id, "text", "x".repeat(100_000)));
                        }
                    })
                    .hasStackTraceContaining("is full");
            kafka.send(topic, 5, id -> "{\"id\":" + id + ",\"name\":\"" + "y".repeat(200_000) + "\"}");
            TableCache table = (TableCache) caches.cache(topic);
            await().untilAsserted(() -> assertThat(table.source().error()).contains("is full"));
            await().until(() -> table.source().behind() == 5);

            template.sendBody("cache:ballast:clear", "");
            await().until(() -> table.size().entries() == 5);
            assertThat(table.source()).extracting("error", "behind", "skipped").containsExactly(null, 0L, 0L);
        } finally {
            context.stop();
        }
    }

    /** Reads a value as a name. It fails as a schema registry's client does, while that is away. */
    public static final class Names implements Deserializer<Map<String, String>> {
        static volatile boolean isAway;

        @Override
        public Map<String, String> deserialize(String topic, byte[] value) {
            if (isAway || value.length == 0) {
                throw new SerializationException("unread", isAway ? new ConnectException("refused") : null);
            }
            return Map.of("name", new String(value, StandardCharsets.UTF_8));
        }
    }

    @Test
    void aDeserializerGivesObjectsAndItsOutageSkipsNothing() throws Exception {
        topic = kafka.newTopic(1);
        send(0, 1, "Ann");
        send(0, 2, "");
        try (Routes routes =
                new Routes(sheet("&valueDeserializer=" + Names.class.getName()).build())) {
            assertThat(entries(routes)).isEqualTo("[1, Ann]");
            Names.isAway = true;
            send(0, 3, "Cy");
            soon(routes, () -> assertThat(status(routes).detail()).contains("refused"));
            Names.isAway = false;
            awaitEntries(routes, "[1, Ann][3, Cy]");
            assertThat(status(routes).skipped()).isEqualTo(1);
        }
    }

    @Test
    void aBrokerThatIsAwayStopsTheStartOfAnEmptyTableOnly() throws Exception {
        topic = kafka.newTopic(1);
        send(0, 1, "{'name':'Ann'}");
        SheetBuilder sheet = sheet("").source("kafka:" + topic + "?brokers={{sys:" + topic + "}}");
        String away = "127.0.0.1:" + Ports.free() + "&consumerRequestTimeoutMs=100";
        try {
            System.setProperty(topic, away);
            assertThatThrownBy(() -> new Routes(sheet.build())).hasStackTraceContaining("its source can't be read");
            System.setProperty(topic, kafka.brokers());
            try (Routes routes = stored(sheet, Duration.ZERO)) {
                assertThat(entries(routes)).isEqualTo("[1, Ann]");
            }
            System.setProperty(topic, away);
            try (Routes routes = stored(sheet, Duration.ZERO)) {
                assertThat(entries(routes)).isEqualTo("[1, Ann]");
                soon(routes, () -> assertThat(status(routes).error()).contains("its source can't be read"));
            }
        } finally {
            System.clearProperty(topic);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            source.refresh    | PT1M                               | take out source.refresh
            source.charset    | UTF-16                             | take out source.charset
            source.uri        | kafka:a?brokers=127.0.0.1:1&groupId=g | take out the option groupId
            source.uri        | kafka:a,b?brokers=127.0.0.1:1      | follows one topic
            source.uri        | kafka:a                            | brokers option
            source.uri        | kafka:a?sslKeyPassword=hunter22&no=1 | Unknown parameters
            source.uri        | kafka:a?brokers=127.0.0.1:1&securityProtocol=SASL_PLAINTEXT&saslJaasConfig=RAW(a.B required password hunter22;) | can't be read
            """)
    void aSettingThatMakesNoSenseStopsTheStartAndShowsNoSecret(String member, String value, String mend) {
        Throwable failure =
                catchThrowable(() -> new Routes(sheet("").set(member, value).build()).close());

        assertThat(failure).hasStackTraceContaining(mend);
        assertThat(ExceptionHelper.stackTraceToString(failure)).doesNotContain("hunter22");
    }
}
