package io.cacheport.camel;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.memory.BulkInputStream;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Members;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole tables, and conditions, on two servers of one cluster. */
class ReplaceTest {
    @AutoClose
    private static final Members members = new Members(2);

    private static final Sheet[] SHEETS = {
        pairs().build(),
        Sheet.named("spread")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .shards(4)
                .build(),
        Sheet.named("whole").key("k", FieldType.INT).data("v", FieldType.INT).build(),
        Sheet.named("few")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .unique()
                .threshold(2)
                .check("v != 0", "not zero")
                .build(),
        Sheet.named("feed")
                .key("k", FieldType.INT)
                .data("lsn", FieldType.INT)
                .version("lsn")
                .build(),
        Sheet.named("stock")
                .key("sku", FieldType.STRING)
                .data("change", FieldType.INT)
                .computed("onHand", FieldType.INT, "COALESCE(_cacheValue, 0) + change")
                .check("onHand >= 0", "out of stock")
                .build()
    };

    private static final Routes one = new Routes(members.get(0), on -> {}, SHEETS);
    private static final Routes other = new Routes(members.get(1), on -> {}, SHEETS);

    @AfterAll
    static void stop() {
        one.close();
        other.close();
    }

    private static String table(int from, int to, int value) {
        return IntStream.range(from, to)
                .mapToObj(k -> k + "," + value)
                .collect(Collectors.joining("\n", "k,v\n", "\n"));
    }

    private static String export(String cache) {
        return other.template
                .requestBody("cache:" + cache + ":export", null, String.class)
                .replace('"', '\'')
                .replace('\n', ' ');
    }

    @Test
    void deletesAreCountedOnEveryServersShards() {
        one.ask("cache:spread:replace?format=csv", table(0, 40, 1));

        assertThatThrownBy(() -> other.ask("cache:spread:replace?format=csv&maxDeletes=10%", table(5, 40, 2)))
                .hasMessageContaining("delete 5 of 40");
        assertThat(other.ask("cache:spread:replace?format=csv&maxDeletes=10%", table(4, 40, 2)))
                .isEqualTo("{'added':0,'updated':36,'unchanged':0,'deleted':4}");
        one.ask("cache:spread:clear", "");
    }

    @Test
    void aStreamThatBreaksOffIsNotTakenForTheWholeTableWhenItIsTriedAgain() {
        one.ask("cache:whole:replace?format=csv", table(0, 3, 1));
        InputStream failsOnce = new BulkInputStream() {
            private boolean hasFailed;

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                if (!hasFailed) {
                    hasFailed = true;
                    throw new IOException("reset");
                }
                return -1;
            }
        };
        InputStream rest = new ByteArrayInputStream(table(7, 8, 2).getBytes(StandardCharsets.UTF_8));

        Exchange first = one.send("cache:whole:replace?format=csv", new SequenceInputStream(failsOnce, rest), Map.of());
        Exchange second =
                one.send("cache:whole:replace?format=csv", first.getMessage().getBody(), Map.of());

        assertThat(first.getException()).hasMessage("reset");
        assertThat(second.getException()).hasMessageContaining("broken off");
        assertThat(one.size("whole")).isEqualTo(3);
    }

    @Test
    @Tag("slow")
    void aStreamOfBytesOrOfObjectsMayHaveMoreEntriesThanAMessage() {
        int entries = 1_000_001;
        try (Routes lone = new Routes(SHEETS[2])) {
            byte[] csv = table(0, entries, 1).getBytes(StandardCharsets.UTF_8);
            Exchange ofBytes = lone.send(
                    "cache:whole:replace?format=csv", new BufferedInputStream(new ByteArrayInputStream(csv)), Map.of());
            Exchange ofObjects = lone.send(
                    "cache:whole:replace",
                    IntStream.rangeClosed(0, entries).mapToObj(k -> Map.of("k", k, "v", 1)),
                    Map.of());

            assertThat(ofBytes.getException()).isNull();
            assertThat(ofObjects.getMessage().getBody())
                    .isEqualTo(Map.of("added", 1L, "updated", 0L, "unchanged", (long) entries, "deleted", 0L));
        }
    }

    @Test
    void itCountsWhatItChangesAndARepeatIsAnsweredAsAtFirst() {
        one.ask("cache:spread:replace?format=csv", table(0, 10_000, 1));
        String next = table(100, 5000, 1) + table(5000, 10_003, 2);

        for (Routes server : List.of(one, other)) {
            assertThat(server.ask("cache:spread:replace?format=csv", next, Map.of(CacheConstants.REQUEST_ID, "1")))
                    .isEqualTo("{'added':3,'updated':5000,'unchanged':4900,'deleted':100}");
        }
        assertThat(other.size("spread")).isEqualTo(9903);
        assertThatThrownBy(() -> one.ask(
                        "cache:spread:replace?format=csv", table(0, 1, 1), Map.of(CacheConstants.REQUEST_ID, "1")))
                .hasMessageContaining("another message");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
k,v/1,1/1,1/1,2 | duplicate-key | line 4: k="1" is also the key of line 2
k,v             | missing-data  | allowEmpty
k,v/1,1/2,x     | invalid-value | line 3
k,v/1,1/,2      | missing-key   | line 3
k,v/1,1/2,2/3,3 | too-large     | threshold of 2
k,v/1,1/2,1     | conflict      | must be unique
k,v/1,0         | check-failed  | not zero
""")
    void aTableThatCanNotBeLeavesTheOldOne(String lines, String code, String reason) {
        one.ask("cache:few:replace", "{'k':9,'v':9}");

        CacheRejectedException rejected = one.send("cache:few:replace?format=csv", lines.replace('/', '\n'), Map.of())
                .getException(CacheRejectedException.class);

        assertThat(rejected.code()).hasToString(code);
        assertThat(rejected).hasMessageContaining(reason);
        assertThat(export("few")).isEqualTo("{'k':9,'v':9} ");
    }

    @Test
    void itTakesItsOwnExportWithEachEntrysLifeAndMayBeToldToEmptyTheTable() {
        one.ask("cache:pairs:put", "{'k':1,'v':'a','$ttl':'PT1H'}{'k':2}");

        assertThat(one.ask("cache:pairs:replace", export("pairs")))
                .isEqualTo("{'added':0,'updated':0,'unchanged':2,'deleted':0}");
        assertThat(export("pairs"))
                .containsPattern("\\{'k':1,'v':'a','\\$ttl':'PT(59M.*|1H)'} \\{'k':2,'\\$unset':\\['v']} ");
        assertThat(one.template.requestBody("cache:pairs:replace?allowEmpty=true", List.of()))
                .isEqualTo(Map.of("added", 0L, "updated", 0L, "unchanged", 0L, "deleted", 2L));
    }

    @Test
    void itUndoesNoNewerChange() {
        one.ask("cache:feed:put", "{'k':1,'lsn':9}{'k':2,'lsn':9,'$delete':true}{'k':3,'lsn':1}");

        assertThat(one.ask("cache:feed:replace", "{'k':1,'lsn':5}{'k':2,'lsn':5}{'k':3,'lsn':5}"))
                .isEqualTo("{'added':0,'updated':1,'unchanged':1,'deleted':0}");
        assertThat(export("feed")).isEqualTo("{'k':1,'lsn':9} {'k':3,'lsn':5} ");
    }

    @Test
    void lookupsSeeOneWholeTableOrAnotherWhileTwoServersReplaceIt() throws Exception {
        one.ask("cache:whole:replace?format=csv", table(0, 10_000, 0));
        ExecutorService threads = Executors.newFixedThreadPool(2);
        List<Future<?>> replacing = Stream.of(one, other)
                .<Future<?>>map(server -> threads.submit(() -> IntStream.range(0, 4)
                        .forEach(round -> server.ask(
                                "cache:whole:replace?format=csv",
                                table(0, 10_000, server.equals(one) ? round : -round)))))
                .toList();
        threads.shutdown();

        do {
            assertThat(other.ask("cache:whole?replyFormat=csv", "{'k':0}{'k':9999}"))
                    .matches("index,action,k,v\n0,found,0,(-?\\d)\n1,found,9999,\\1\n");
        } while (!threads.isTerminated());
        for (Future<?> done : replacing) {
            done.get();
        }
    }

    @Test
    void ofThreeHundredSalesOfAHundredItemsJustAHundredSucceed() throws Exception {
        one.ask("cache:stock", "{'sku':'a','change':100}");
        ExecutorService threads = Executors.newFixedThreadPool(8);
        List<Callable<Exception>> sales = IntStream.range(0, 300)
                .<Callable<Exception>>mapToObj(sale -> () -> (sale % 2 == 0 ? one : other)
                        .send("cache:stock:put?key=a&data.change=-1", null, Map.of())
                        .getException())
                .toList();

        List<String> outcomes = new ArrayList<>();
        for (Future<Exception> sale : threads.invokeAll(sales)) {
            outcomes.add(sale.get() == null ? "sold" : sale.get().getMessage());
        }
        threads.shutdown();

        assertThat(outcomes.stream().collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting())))
                .isEqualTo(Map.of("sold", 100L, "stock, entry 0: out of stock", 200L));
    }
}
