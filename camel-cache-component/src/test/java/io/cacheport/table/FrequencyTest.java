package io.cacheport.table;

import static io.cacheport.sheet.Threshold.Remove.LEAST_FREQUENTLY_ACCESSED;
import static io.cacheport.sheet.Threshold.Remove.LEAST_RECENTLY_ACCESSED;
import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Threshold.Remove;
import io.cacheport.table.request.Intent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code least-frequently-accessed} keeps. */
class FrequencyTest {
    private final TableUnderTest table = tableOf(100, LEAST_FREQUENTLY_ACCESSED);

    private static TableUnderTest tableOf(int entries, Remove remove) {
        return new TableUnderTest(pairs().threshold(entries, remove));
    }

    /** Looks each key up, adds it if it is missed, and returns the share that was found. */
    private static double hits(TableUnderTest table, IntStream keys) {
        return keys.map(key -> {
                    if (table.input("{'k':" + key + "}").get(0).startsWith("found")) {
                        return 1;
                    }
                    table.input("{'k':" + key + ",'v':'x'}");
                    return 0;
                })
                .average()
                .orElseThrow();
    }

    private static IntStream loop(int from, int keys, int rounds) {
        return IntStream.range(0, keys * rounds).map(at -> from + at % keys);
    }

    @Test
    void aScanLeavesTheEntriesThatAreUsedOften() {
        hits(table, loop(0, 50, 10));
        hits(table, loop(1000, 1000, 1));

        assertThat(hits(table, loop(0, 50, 1))).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {105, 200, 500})
    void aLoopThatIsLargerThanTheTableFindsWhatFits(int keys) {
        hits(table, loop(0, keys, 10));

        assertThat(hits(table, loop(0, keys, 10))).isGreaterThan(0.9 * 100 / keys);
    }

    @Test
    void entriesThatAreNoLongerUsedGiveWay() {
        hits(table, loop(0, 100, 50));
        hits(table, loop(1000, 80, 20));

        assertThat(hits(table, loop(1000, 80, 1))).isOne();
    }

    @Test
    void whereOnlyRecencyMattersItDoesNearlyAsWellAsRecency() {
        Random random = new Random(1);
        int[] keys =
                IntStream.range(0, 8000).map(at -> at / 4 + random.nextInt(70)).toArray();

        assertThat(hits(table, IntStream.of(keys)))
                .isGreaterThan(0.9 * hits(tableOf(100, LEAST_RECENTLY_ACCESSED), IntStream.of(keys)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 40})
    void aNewEntryIsAlwaysStoredAndExactlyOneLeaves(int entries) {
        TableUnderTest full = tableOf(entries, LEAST_FREQUENTLY_ACCESSED);
        hits(full, loop(0, entries, 20));

        for (int key = 100; key < 150; key++) {
            assertThat(hits(full, IntStream.of(key, key))).isEqualTo(0.5);
            assertThat(full.all()).hasSize(entries);
        }
        assertThat(full.departed).hasSize(50);
    }

    @Test
    void aRejectedMessageHasNoSayInWhatIsRemoved() {
        TableUnderTest disturbed = tableOf(100, LEAST_FREQUENTLY_ACCESSED);
        Random random = new Random(1);
        for (int message = 0; message < 1500; message++) {
            int key = random.nextInt(1 + random.nextInt(400));
            disturbed.faults(
                    Intent.INPUT,
                    "{'k':%d}{'k':%d,'v':'x'}{'k':-1,'v':'x','$if':'present'}"
                            .formatted(random.nextInt(400), random.nextInt(400)));
            hits(disturbed, IntStream.of(key));
            hits(table, IntStream.of(key));
        }

        assertThat(disturbed.departed).isNotEmpty().isEqualTo(table.departed);
    }

    @Test
    void anotherSheetKeepsTheCountsAndALowerThresholdTheMostUsed() {
        hits(table, loop(0, 100, 1));
        hits(table, loop(40, 3, 5));
        table.input("{'k':41,'v':'x','$ttl':'PT1S'}");

        table.changeTo(pairs().data("n", FieldType.INT)
                .expireAfterWrite(Duration.ofHours(1))
                .threshold(3, LEAST_FREQUENTLY_ACCESSED));
        table.table.sweep(0);

        assertThat(table.all()).containsExactly("40,x,-", "41,x,-", "42,x,-");
        table.now = 1000;
        assertThat(table.all()).containsExactly("40,x,-", "42,x,-");
    }

    @Test
    void theBudgetIsChargedForTheCountsBeforeTheTableIsFull() {
        TableUnderTest plain = tableOf(100, LEAST_RECENTLY_ACCESSED);
        hits(plain, loop(1000, 100, 1));
        hits(table, loop(1000, 100, 1));
        assertThat(table.table.bytes() - plain.table.bytes()).isEqualTo(100L * HeapEstimates.SLOT_FREQUENCY);

        table.room = 0;
        assertThat(table.input("{'k':2000,'v':'x'}")).containsExactly("added 2000,x");
    }

    @ParameterizedTest
    @EnumSource(names = {"LEAST_RECENTLY_ACCESSED", "LEAST_FREQUENTLY_ACCESSED"})
    void lookupsSideBySideAreAllCounted(Remove remove) {
        TableUnderTest shared = tableOf(100, remove);
        hits(shared, loop(0, 100, 1));
        List<Request> lookups = IntStream.range(0, 50)
                .mapToObj(key -> Messages.request(shared.table.sheet(), Intent.LOOKUP, "{'k':" + key + "}"))
                .toList();

        loop(0, 50, 200).parallel().forEach(key -> {
            shared.table.look(lookups.get(key), 0);
            assertThat(shared.table.snapshot(0).entries().size()).isEqualTo(100);
        });
        hits(shared, loop(0, 50, 1));
        hits(shared, loop(1000, 50, 1));

        assertThat(hits(shared, loop(0, 50, 1))).isOne();
    }

    @Test
    void aLookupThatReordersTheTableHidesNoEntryFromThePreviewOfAReplace() {
        TableUnderTest shared = tableOf(100, LEAST_RECENTLY_ACCESSED);
        hits(shared, loop(0, 10, 1));
        shared.table.beginStaging();
        List<String> doomed = new ArrayList<>();

        shared.table.differences(0, change -> {
            doomed.add(change.entry().text(0));
            shared.input("{'k':" + change.entry().text(0) + "}");
        });

        assertThat(doomed).containsExactly("0", "1", "2", "3", "4", "5", "6", "7", "8", "9");
    }
}
