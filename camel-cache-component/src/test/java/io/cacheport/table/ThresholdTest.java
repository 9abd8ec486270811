package io.cacheport.table;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Threshold.Remove;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How entries leave by themselves: by the threshold, and by expiry. */
class ThresholdTest {
    @Test
    void nothingLeavesBeforeTheThresholdAndExactlyOneAfter() {
        TableUnderTest table = new TableUnderTest(pairs().threshold(8));
        IntStream.rangeClosed(1, 7).forEach(k -> table.input("{'k':" + k + ",'v':'x'}"));
        assertThat(table.all()).hasSize(7);

        table.input("{'k':8,'v':'x'}{'k':9,'v':'x'}");
        assertThat(table.all()).hasSize(8).doesNotContain("1,x");
        assertThat(table.departed).containsExactly("evicted 1,x");
    }

    @ParameterizedTest
    @CsvSource({"LEAST_RECENTLY_ADDED, 234", "LEAST_RECENTLY_UPDATED, 134", "LEAST_RECENTLY_ACCESSED, 124", "ALL, 4"})
    void eachWayRemovesItsOwnEntry(Remove remove, String left) {
        TableUnderTest table = new TableUnderTest(pairs().threshold(3, remove));
        table.input(
                "{'k':1,'v':''}{'k':2,'v':''}{'k':3,'v':''} {'k':1,'v':''} {'k':2} {'$all':true} {'k':9} {'k':4,'v':''}");
        assertThat(String.join("", table.all()).replace(",", "")).isEqualTo(left);
    }

    @Test
    void anUpdateStartsTheTimeAfterWriteAgain() {
        TableUnderTest table = new TableUnderTest(pairs().expireAfterWrite(Duration.ofSeconds(2)));
        table.input("{'k':1,'v':'a'}");
        table.now = 1000;
        table.input("{'k':1,'v':'b'}");
        table.now = 2999;
        assertThat(table.input("{'k':1}")).containsExactly("found 1,b");
        table.now = 3000;
        assertThat(table.input("{'k':1}")).containsExactly("missed 1,-");
        assertThat(table.table.size(3000)).isZero();
    }

    @Test
    void anEntryThatIsRewrittenInTimeIsAlwaysFound() {
        TableUnderTest table = new TableUnderTest(pairs().expireAfterWrite(Duration.ofSeconds(3)));
        table.input("{'k':1,'v':'a'}");
        for (table.now = 1000; table.now < 20_000; table.now += 1000) {
            assertThat(table.input("{'k':1}{'k':1,'v':'a'}")).containsExactly("found 1,a", "updated 1,a");
        }
    }

    @Test
    void anExpiredEntryDoesNotCountAgainstTheThreshold() {
        TableUnderTest table = new TableUnderTest(pairs().threshold(2).expireAfterAccess(Duration.ofMillis(10)));
        table.input("{'k':1,'v':'a'}{'k':2,'v':'b'}");
        table.now = 5;
        table.input("{'k':1}");
        table.now = 10;
        table.input("{'k':3,'v':'c'}");
        assertThat(table.all()).containsExactly("1,a", "3,c");
        assertThat(table.departed).containsExactly("expired 2,b");
    }

    @Test
    void aFullTableRefusesGrowthWholeAndGoesOnServing() {
        TableUnderTest table = new TableUnderTest(pairs());
        table.input("{'k':1,'v':'abc'}{'k':2,'v':'abc'}");
        table.room = -1;

        assertThat(table.fault("{'k':1,'v':'xyz'}{'k':3,'v':'c'}").code()).isEqualTo(Fault.Code.CACHE_FULL);
        assertThat(table.input("{'k':1}{'k':2,'v':'a'}")).containsExactly("found 1,abc", "updated 2,a");
        assertThat(table.delete("{'k':1}")).containsExactly("deleted 1,abc");
    }
}
