package io.cacheport.table;

import static io.cacheport.table.Messages.pairs;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Threshold.Remove;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagesTest {
    private final TableUnderTest table = new TableUnderTest(pairs().threshold(10_000, Remove.LEAST_RECENTLY_UPDATED));

    private List<String> show(List<Entry> entries) {
        return entries.stream()
                .map(entry -> Messages.show(table.table.sheet(), entry))
                .toList();
    }

    @Test
    void aSnapshotIsOfOneInstantWhateverFollows() {
        table.input("{'k':4,'v':'a'}{'k':3,'v':'a'}{'k':2,'v':'a'}");
        List<Entry> snapshot = table.table.snapshot(0).entries();
        table.input("{'k':4,'v':'b'}{'k':1,'v':'b'}");
        table.delete("{'k':3}");

        assertThat(show(snapshot)).containsExactly("4,a", "3,a", "2,a");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWalkByKeyGoesOnWhenItsLastEntryIsDeletedAndShowsEntriesAsTheyNowStand(boolean indexed) {
        table.input("{'k':4,'v':'a'}{'k':3,'v':'a'}{'k':2,'v':'a'}{'k':1,'v':'a'}");
        if (indexed) {
            table.table.indexes().build(Indexes.SORTED);
        }
        Page first = table.table.page(null, 2, 0);
        table.delete("{'k':2}{'k':3}");
        table.input("{'k':4,'v':'b'}");

        assertThat(show(first.entries())).containsExactly("1,a", "2,a");
        assertThat(show(table.table.page(first.last(), 9, 0).entries())).containsExactly("4,b");
    }

    @Test
    void theIndexInKeyOrderFollowsThousandsOfAddsAndDeletesWithoutBeingBuiltAgain() {
        table.table.indexes().build(Indexes.SORTED);
        TreeMap<Integer, String> expected = new TreeMap<>();
        Random random = new Random(11);
        for (int change = 0; change < 12_000; change++) {
            int key = random.nextInt(3000);
            if (random.nextInt(12_000) < change) {
                table.delete("{'k':" + key + "}");
                expected.remove(key);
            } else {
                table.input("{'k':" + key + ",'v':'a'}");
                expected.put(key, key + ",a");
            }
            int after = random.nextInt(3000);
            assertThat(show(table.table.page(Entry.of("" + after), 3, 0).entries()))
                    .isEqualTo(expected.tailMap(after, false).values().stream()
                            .limit(3)
                            .toList());
        }

        assertThat(table.table.indexes().has(Indexes.SORTED)).isTrue();
        assertThat(show(table.table.page(null, 9999, 0).entries())).isEqualTo(List.copyOf(expected.values()));
    }
}
