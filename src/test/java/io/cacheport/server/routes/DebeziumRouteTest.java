package io.cacheport.server.routes;

import static io.cacheport.server.routes.Example.await;
import static io.cacheport.server.routes.Example.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The worked route that follows Debezium's change events. */
class DebeziumRouteTest {
    @TempDir
    static Path folder;

    private static Example feed;

    @BeforeAll
    static void start() throws Exception {
        feed = new Example("debezium", folder, Map.of("events.folder", folder.toString()));
    }

    @AfterAll
    static void stop() {
        feed.close();
    }

    @BeforeEach
    void truncate() {
        send("{'source':{'lsn':8},'op':'t'}");
        assertThat(table()).as("after a TRUNCATE").isEmpty();
    }

    @Test
    void sampleGivesItsTableAndItsReplayChangesNothing() throws Exception {
        String sample = Files.readString(Example.folder("debezium").resolve("samples/events.jsonl"));
        for (int round = 0; round < 2; round++) {
            drop(sample, "done");
            assertThat(table())
                    .containsExactly("1,steel kettle,1.5 litres", "4,grill,for four", "30,mixer,five speeds");
        }
    }

    @Test
    @Tag("slow")
    void aTopicGivesTheSameTableWithItsTombstonesAndWithOrWithoutSchemas(@TempDir Path own) throws Exception {
        TestKafka kafka = TestKafka.broker();
        String topic = kafka.newTopic(1);
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (String line : Files.readAllLines(Example.folder("debezium").resolve("samples/events.jsonl"))) {
            String event = records.size() % 2 == 0 ? line : json("{'schema':{'type':'struct'},'payload':") + line + "}";
            // The tombstones have the key of an entry that lives on, which they must not delete.
            records.add(new ProducerRecord<>(topic, json("{'id':1}"), line.equals("null") ? null : event));
        }
        records.add(new ProducerRecord<>(topic, json("{'id':9}"), json(event("c", 9, "'last'", 9000, 1))));
        kafka.send(records);

        try (Example follower = new Example(
                "debezium",
                own,
                Map.of(
                        "events.folder",
                        own.toString(),
                        "events.topic",
                        topic,
                        "events.group",
                        topic,
                        "events.brokers",
                        kafka.brokers()))) {
            await().untilAsserted(() -> assertThat(table(follower))
                    .containsExactly(
                            "1,steel kettle,1.5 litres", "4,grill,for four", "9,p,last", "30,mixer,five speeds"));
        }
    }

    @Test
    void eventsAfterATombstoneOrABlankLineAreApplied() throws Exception {
        drop(
                String.join(
                        "\r\n",
                        event("c", 1, "'a'", 10, 1),
                        event("d", 1, "null", 20, 2),
                        "null",
                        event("c", 2, "'b'", 30, 3),
                        "",
                        " ",
                        "{'after':{'id':'s1'},'source':{'table':'debezium_signal','lsn':35},'op':'c'}",
                        event("c", 3, "'${body}'", 40, 4)),
                "done");
        feed.template.sendBody("direct:event", null);

        assertThat(table()).containsExactly("2,p,b", "3,p,${body}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nonsense", "{'payload':{'op':'c'}}", "{'source':{'lsn':1},'op':'x'}"})
    void fileWithALineThatIsNoEventFails(String line) throws Exception {
        drop(event("c", 1, "'a'", 10, 1) + "\n" + line + "\n" + event("c", 2, "'b'", 20, 2), "failed");

        assertThat(table()).containsExactly("1,p,a");
    }

    @Test
    void changesThatTheSnapshotMissedAreAppliedAndOutliveItsReplay() {
        String[] snapshot = {
            event("r", 1, "'old'", 100, 1), event("r", 2, "'old'", 100, 1), event("r", 3, "'old'", 100, 1)
        };
        send(snapshot);
        send(event("u", 1, "null", 90, 2), event("d", 2, "null", 91, 2), event("d", 3, "null", 92, 2));
        send(event("c", 3, "'again'", 93, 2));
        send(snapshot);

        assertThat(table()).containsExactly("1,p,", "3,p,again");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'lsn':500", "'snapshot':'incremental','lsn':null", "'file':'','pos':0,'row':0"})
    void laterSnapshotMendsAnEntryAndGivesWayToTheNextChange(String source) {
        String change = event("u", 1, "'old'", 100, 1);
        String row =
                "{'after':{'id':1,'name':'p','description':'mended'},'source':{" + source + "},'op':'r','ts_ms':2}";
        send(change, row, change);
        assertThat(table()).containsExactly("1,p,mended");

        send(event("u", 1, "'new'", 101, 3), row);
        assertThat(table()).containsExactly("1,p,new");
    }

    @Test
    void changesFromBeforeASnapshotsRowAreStale() {
        send(event("c", 1, "'first'", 100, 10));
        for (int id = 1; id <= 4; id++) {
            send(event("r", id, "'newer'", 5000, 90));
        }
        send(event("u", 1, "'older'", 300, 60), event("u", 2, "'older'", 301, 60));
        send(event("d", 3, "null", 302, 61), event("c", 4, "'older'", 302, 61));
        assertThat(table()).containsExactly("1,p,newer", "2,p,newer", "3,p,newer", "4,p,newer");

        send(event("u", 1, "'missed'", 4000, 90), event("d", 2, "null", 4001, 1767225600000L));
        send(event("u", 1, "'clock set back'", 6000, 95), event("u", 1, "'last'", 6001, 94));
        assertThat(table()).containsExactly("1,p,last", "3,p,newer", "4,p,newer");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {"true||", "true|,'ts_ms':90|", "true||,'ts_ms':60", "incremental||", "incremental||,'ts_ms':60"})
    void changeFollowsASnapshotsRowIfEitherHasNoTime(String snapshot, String rowTime, String changeTime) {
        send(
                "{'after':{'id':1,'name':'row'},'source':{'snapshot':'%s','lsn':5000},'op':'r'%s}"
                        .formatted(snapshot, Objects.toString(rowTime, "")),
                "{'after':{'id':1,'name':'missed'},'source':{'lsn':300},'op':'u'%s}"
                        .formatted(Objects.toString(changeTime, "")));

        assertThat(table()).containsExactly("1,missed,");
    }

    @Test
    void incrementalSnapshotWithoutATimeIsApplied() {
        send(
                "{'after':{'id':1,'name':'a'},'source':{'lsn':7},'op':'c'}",
                "{'after':{'id':1,'name':'b'},'source':{'snapshot':'incremental'},'op':'r'}");

        assertThat(table()).containsExactly("1,b,");
    }

    @Test
    void changesOfMysqlGoByFileOffsetAndRow() {
        String event =
                "{'after':{'id':1,'name':'%s'},'source':{'file':'binlog.%s','pos':%d,'row':%d},'op':'u','ts_ms':%d}";
        send(
                event.formatted("first", "100001", 900, 0, 1767225600000L),
                event.formatted("last", "100002", 40, 1, 1767225600001L),
                event.formatted("late", "100002", 40, 0, 1767225600002L),
                event.formatted("late", "100001", 1200, 0, 1767225600003L));

        assertThat(table()).containsExactly("1,last,");

        send(
                "{'before':{'id':1},'source':{'file':'binlog.100002','pos':90,'row':0},'op':'d'}",
                "{'after':{'id':2},'source':{'file':'binlog.100002','pos':90,'row':1},'op':'c'}");
        assertThat(table()).as("the next row is no change of key").containsExactly("2,,");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'__debezium_unavailable_value'",
                "'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='",
                "'5f5f646562657a69756d5f756e617661696c61626c655f76616c7565'",
                "'{\\'__debezium_unavailable_value\\':\\'__debezium_unavailable_value\\'}'",
                "{'__debezium_unavailable_value':'__debezium_unavailable_value'}",
                "['__debezium_unavailable_value']",
                "['X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==']",
                "['b68a35a7-17ad-35b3-af2a-ae46edb4545a']",
                "[95,95,100,101,98,101,122,105,117,109,95,117,110,97,118,97,105,108,97,98,108,101,95,118,97,108,117,101]"
            })
    void unavailableValueLeavesTheOldOneAlsoUnderANewKey(String placeholder) {
        send(event("c", 1, "'long'", 10, 1), event("u", 1, placeholder, 20, 2));
        assertThat(table()).containsExactly("1,p,long");

        send(event("d", 1, "null", 30, 3), "null", event("c", 2, placeholder, 30, 3));
        send(event("c", 3, placeholder, 40, 4));
        assertThat(table()).containsExactly("2,p,long", "3,p,");
    }

    private static String event(String op, int id, String description, int lsn, long time) {
        return "{'%s':{'id':%d,'name':'p','description':%s},'source':{'lsn':%d},'op':'%s','ts_ms':%d}"
                .formatted(op.equals("d") ? "before" : "after", id, description, lsn, op, time);
    }

    private static void send(String... events) {
        for (String event : events) {
            feed.template.sendBody("direct:event", json(event));
        }
    }

    private static void drop(String events, String goal) throws IOException {
        String name = UUID.randomUUID() + ".jsonl";
        Files.move(
                Files.writeString(folder.resolve(name), json(events)),
                Files.createDirectories(folder.resolve("in")).resolve(name));
        await().until(() ->
                Files.exists(folder.resolve("done/" + name)) || Files.exists(folder.resolve("failed/" + name)));
        assertThat(folder.resolve(goal).resolve(name)).exists();
    }

    /** Returns the id, name and description of each entry. */
    private static List<String> table() {
        return table(feed);
    }

    private static List<String> table(Example server) {
        return server.ask("products:lookup?replyFormat=csv", "{'$all':true}")
                .lines()
                .filter(row -> row.startsWith("0,found,"))
                .map(row -> String.join(",", List.of(row.split(",", -1)).subList(2, 5)))
                .toList();
    }
}
