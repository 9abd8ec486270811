package io.cacheport.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.memory.Account;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MissCountsTest {
    private final MemoryBudget budget = new MemoryBudget(64 << 20);
    private final MissCounts misses =
            new MissCounts(Sheet.named("codes").key("k", FieldType.STRING).build(), budget);

    @Test
    void keysThatComeAgainStandOutFromAFloodOfOthers() {
        for (int i = 0; i < 100_000; i++) {
            misses.missed(Entry.of("once " + i), i);
            if (i >= 50_000 && i % 10 == 0) {
                misses.missed(Entry.of("often " + i / 10 % 10), i);
            }
        }

        assertThat(misses.counts()).hasSizeLessThanOrEqualTo(1024);
        assertThat(misses.counts().subList(0, 10)).allSatisfy(count -> {
            assertThat(count.key().text(0)).startsWith("often");
            assertThat(count.times()).isBetween(450L, 500L);
            assertThat(count.lastMillis()).isGreaterThanOrEqualTo(99_900);
        });
    }

    @Test
    void threadsLoseNoCount() {
        IntStream.range(0, 20_000).parallel().forEach(i -> misses.missed(Entry.of("k" + i % 2), 0));

        assertThat(misses.counts()).map(MissCounts.Count::times).containsExactly(10_000L, 10_000L);
    }

    @Test
    void longKeysTakeBoundedHeapWhichTheBudgetCanTakeBack() {
        IntStream.range(0, 2000).forEach(i -> misses.missed(Entry.of(i + "x".repeat(4000)), i));
        misses.settle();
        assertThat(misses.counts()).hasSizeBetween(60, 65);

        Account.Holder table = new Account.Holder() {};
        try (Account entries = budget.open(table)) {
            entries.add(64 << 20);
            budget.trimSpare();
        }

        assertThat(misses.counts()).isEmpty();
    }
}
