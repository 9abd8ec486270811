package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.table.request.Intent;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The index of a mix of key fields and indexed fields. */
class MixedIndexTest {
    private static SheetBuilder codes() {
        return Sheet.named("codes")
                .data("ours", FieldType.INT)
                .index()
                .key("partner", FieldType.INT)
                .key("code", FieldType.INT)
                .data("serial", FieldType.INT)
                .unique();
    }

    private static Set<Integer> wanted(Table table, String lookup) {
        return table.indexesFor(Messages.request(table.sheet(), Intent.LOOKUP, lookup));
    }

    @Test
    void onlyAMixThatNoOtherIndexServesGetsOne() {
        Table table = new Table(codes().build());

        assertThat(wanted(table, "{'partner':1,'$where':{'ours':1}}"))
                .hasSize(1)
                .doesNotContainAnyElementsOf(wanted(table, "{'partner':1}{'code':1}"));
        assertThat(wanted(table, "{'$where':{'ours':1}}{'partner':1,'$where':{'serial':1}}"))
                .isEmpty();
    }

    @Test
    void itFindsWhatATableWithoutItFindsThroughUpdatesDeletesAndRollbacks() {
        TableUnderTest with = new TableUnderTest(codes());
        TableUnderTest without = new TableUnderTest(codes());
        Random random = new Random(1);
        for (int step = 0; step < 1000; step++) {
            String lookup = "{'partner':%d,'$where':{'ours':%d}}".formatted(random.nextInt(3), random.nextInt(3));
            if (step == 50) {
                wanted(with.table, lookup).forEach(with.table.indexes()::build);
            }
            String key = "{'partner':%d,'code':%d".formatted(random.nextInt(3), random.nextInt(6));
            String write = key + ",'ours':" + (random.nextInt(4) == 0 ? null : random.nextInt(3)) + "}";
            int kind = random.nextInt(5);
            for (TableUnderTest table : new TableUnderTest[] {with, without}) {
                switch (kind) {
                    case 0 -> table.delete(key + "}");
                    case 1 ->
                        assertThat(table.faults(Intent.PUT, write + key + ",'$if':'absent'}"))
                                .hasSize(1);
                    default -> table.put(write);
                }
            }
            assertThat(with.input(lookup)).isEqualTo(without.input(lookup));
        }
        assertThat(with.table.indexes().bytes()).isPositive();
    }
}
