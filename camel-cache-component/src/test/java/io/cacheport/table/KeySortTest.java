package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.cacheport.memory.HeapEstimates;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.request.Intent;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Abbreviated keys give the order that comparing the keys gives. */
class KeySortTest {
    private static final List<String> PIECES = List.of("", "a", "A", "\0", "é", "É", "a long stretch in common");

    private final Random random = new Random(1);

    @ParameterizedTest
    @EnumSource(names = {"STRING", "LONG", "DECIMAL", "DOUBLE", "TIMESTAMP", "BOOLEAN"})
    void slotsComeInKeyOrder(FieldType type) {
        Sheet sheet = Sheet.named("t")
                .key("a", type)
                .key("b", FieldType.STRING)
                .ignoreCase()
                .key("c", type)
                .data("v", FieldType.INT)
                .build();
        Key key = new Key(sheet);
        for (int firsts : new int[] {1, 4, 1000}) {
            List<String> values =
                    Stream.generate(() -> value(type)).limit(firsts).toList();
            List<Entry> entries = Stream.generate(() -> Entry.of(
                            sheet.fields().get(0).read(values.get(random.nextInt(firsts))),
                            text(2),
                            sheet.fields().get(2).read(value(type))))
                    .limit(2000)
                    .toList();
            SlotList slots = new SlotList();
            IntStream.range(0, entries.size()).forEach(slots::add);

            KeySort.sort(slots, key, entries::get);

            List<Entry> sorted = new ArrayList<>();
            slots.forEach(slot -> sorted.add(entries.get(slot)));
            assertThat(sorted).isEqualTo(entries.stream().sorted(key).toList());
        }
    }

    @Test
    void aDeleteThatWasSortedBeforehandTakesInWhatHasHappenedSince() {
        TableUnderTest table = new TableUnderTest(Messages.prices());
        table.input(writes(Presort.MANY + 2000, 1));
        String delete = "{'region':'EU','$match':true}";

        try (Presort presort = Presort.of(table.table, Messages.request(table.table.sheet(), Intent.DELETE, delete))) {
            table.delete(writes(500, 0));
            table.input(writes(1000, 2) + "{'sku':'!','region':'EU','stock':3}{'sku':'z','region':'EU','stock':3}");
            List<String> expected =
                    table.all().stream().map(entry -> "deleted " + entry).toList();
            presort.run();

            assertThat(table.delete(delete)).hasSizeGreaterThan(Presort.MANY).isEqualTo(expected);
        }
        assertThat(table.all()).isEmpty();
    }

    /** Any number of deletes may wait for the lock, and only the room of their replies is reserved for them. */
    @Test
    void whatIsKeptForADeleteGrowsWithItsMatchesAndNotWithTheTable() {
        Table table = new Table(Messages.prices().build());
        Contents contents = table.parts(false).get(TablePart.ENTRIES);
        for (int sku = 0; sku < 20 * Presort.MANY; sku++) {
            contents.restore(Entry.of(Integer.toString(sku), sku % 20 == 0 ? "EU" : "US"), new long[0]);
        }
        Request delete = Messages.request(table.sheet(), Intent.DELETE, "{'region':'EU','$match':true}");
        table.indexesFor(delete).forEach(table.indexes()::build);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        assertThat(Presort.of(table, delete)).isNotNull();

        long before = threads.getCurrentThreadAllocatedBytes();
        Presort.of(table, delete);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                .isLessThan((long) Presort.MANY * HeapEstimates.MESSAGE_ENTRY);
    }

    private String writes(int count, int stock) {
        return random.ints(count, 0, 100_000)
                .mapToObj(sku -> "{'sku':'" + sku + "','region':'EU','stock':" + stock + "}")
                .collect(Collectors.joining());
    }

    private String value(FieldType type) {
        long number = (random.nextLong() >> random.nextInt(64)) + (random.nextBoolean() ? 0 : 1L << 50);
        return switch (type) {
            case STRING -> text(5);
            case LONG -> Long.toString(number);
            case TIMESTAMP -> Instant.ofEpochMilli(number % 4000 * 250).toString();
            case BOOLEAN -> Boolean.toString(number > 0);
            default -> BigDecimal.valueOf(number, random.nextInt(20)).toPlainString();
        };
    }

    private String text(int pieces) {
        return random.ints(pieces, 0, PIECES.size()).mapToObj(PIECES::get).collect(Collectors.joining("", "k", ""));
    }
}
