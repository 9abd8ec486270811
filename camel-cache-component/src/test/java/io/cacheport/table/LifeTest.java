package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code expire.afterAdd} and {@code expire.field}, where {@link TableModelTest} does not reach. */
class LifeTest {
    private static SheetBuilder tokens() {
        return Sheet.named("tokens")
                .key("k", FieldType.INT)
                .data("seconds", FieldType.DECIMAL)
                .data("end", FieldType.TIMESTAMP);
    }

    private static List<String> keysAt(TableUnderTest table, long now) {
        table.now = now;
        return table.all().stream().map(entry -> entry.split(",", -1)[0]).toList();
    }

    private static void replace(TableUnderTest table, long swapAt, Entry... entries) {
        table.table.beginStaging();
        table.table.stage(
                Stream.of(entries).map(entry -> new StagedEntry(0, 0, entry, 0)).toList(), table.now);
        table.table.swap(List.of(), swapAt, () -> {});
    }

    private static List<String> refusals(TableUnderTest table, SheetBuilder next) {
        Table before = table.table;
        List<String> refusals = table.changeTo(next);
        table.table = before;
        return refusals;
    }

    @Test
    void anEntryEndsAtItsTimestampOrElseAfterTheSheetsOwnTime() {
        TableUnderTest tokens = new TableUnderTest(tokens().expireField("END").expireAfterWrite(Duration.ofSeconds(2)));
        tokens.put("{'k':1,'end':'1970-01-01T00:00:05Z'}{'k':2,'end':null}{'k':3,'end':'1970-01-01T00:00:00Z'}");

        assertThat(tokens.departed).containsExactly("expired 3,-,1970-01-01T00:00:00Z");
        assertThat(keysAt(tokens, 1999)).containsExactly("1", "2");
        assertThat(keysAt(tokens, 4999)).containsExactly("1");
        assertThat(tokens.table.millisUntilSweep(5000)).isZero();
        assertThat(keysAt(tokens, 5000)).isEmpty();
    }

    @Test
    void secondsMayBeAFractionNegativeOrHuge() {
        TableUnderTest tokens = new TableUnderTest(tokens().expireField("seconds"));
        tokens.now = 1000;
        tokens.put("{'k':1,'seconds':0.25}{'k':2,'seconds':-1e30}{'k':3,'seconds':1e30}");

        assertThat(keysAt(tokens, 1249)).containsExactly("1", "3");
        assertThat(keysAt(tokens, 1250)).containsExactly("3");
    }

    @Test
    void aReplaceDoesNotRenewTheLifeOfAKeyThatStays() {
        TableUnderTest tokens = new TableUnderTest(tokens().expireAfterAdd(Duration.ofSeconds(1)));
        tokens.put("{'k':2,'seconds':1}");
        tokens.now = 500;
        replace(tokens, 600, Entry.of("1"), Entry.of("2", "7"));

        assertThat(keysAt(tokens, 999)).containsExactly("1", "2");
        assertThat(tokens.table.size(1000)).isEqualTo(1);
        assertThat(keysAt(tokens, 1599)).containsExactly("1");
        assertThat(keysAt(tokens, 1600)).isEmpty();
    }

    @Test
    void theSecondsOfANewTableCountFromItsSwap() {
        TableUnderTest tokens = new TableUnderTest(tokens().expireField("seconds"));
        replace(tokens, 5000, Entry.of("1", "2"));

        assertThat(keysAt(tokens, 6999)).containsExactly("1");
        assertThat(keysAt(tokens, 7000)).isEmpty();
    }

    @Test
    void livesRunOnUnderAnotherSheet() {
        TableUnderTest tokens =
                new TableUnderTest(tokens().expireField("seconds").expireAfterAdd(Duration.ofSeconds(5)));
        tokens.put("{'k':1,'seconds':2}{'k':2,'seconds':60}");
        tokens.now = 1000;
        SheetBuilder renamed = Sheet.named("tokens")
                .key("k", FieldType.INT)
                .data("end", FieldType.TIMESTAMP)
                .data("ttl", FieldType.INT)
                .migrateRename("seconds", "ttl")
                .expireField("ttl")
                .expireAfterAdd(Duration.ofSeconds(4));

        assertThat(tokens.changeTo(renamed)).isEmpty();

        assertThat(keysAt(tokens, 1999)).containsExactly("1", "2");
        assertThat(keysAt(tokens, 2000)).containsExactly("2");
        assertThat(keysAt(tokens, 4000)).isEmpty();
    }

    @Test
    void entriesStayOnceTheirFieldNoLongerEndsThem() {
        TableUnderTest tokens = new TableUnderTest(tokens().expireField("seconds"));
        tokens.put("{'k':1,'seconds':2}{'k':2,'seconds':60,'$ttl':'PT3S'}");

        tokens.changeTo(tokens());

        assertThat(keysAt(tokens, 3000)).containsExactly("1");
    }

    @Test
    void aShorterOrNewLifeNeedsLeaveToEvict() {
        TableUnderTest tokens = new TableUnderTest(tokens().expireAfterAdd(Duration.ofSeconds(9)));
        tokens.put("{'k':1,'end':'1970-01-01T00:00:01Z'}");
        tokens.now = 2000;

        for (SheetBuilder next : List.of(
                tokens().expireAfterAdd(Duration.ofSeconds(2)),
                tokens().expireAfterAdd(Duration.ofSeconds(9)).expireField("end"))) {
            assertThat(refusals(tokens, next)).singleElement().asString().contains("would remove 1 stored entry");
            assertThat(refusals(tokens, next.migrateEvict())).isEmpty();
        }
    }

    @Test
    void onlyANumberOrTimestampDataFieldGivesALife() {
        for (String name : List.of("k", "note", "nothing")) {
            assertThatThrownBy(() -> tokens().data("note", FieldType.STRING)
                            .expireField(name)
                            .build())
                    .hasMessageContaining(
                            "expire.field must be the name of a data field that holds a number of seconds");
        }
    }
}
