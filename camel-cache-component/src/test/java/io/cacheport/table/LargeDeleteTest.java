package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.request.Intent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A delete of many entries takes them out of the key index in one pass, and makes its rows only as they are read. */
class LargeDeleteTest {
    private static final int ENTRIES = 2700;
    private static final String DELETE = "{'region':'EU','$match':true}";

    private final TableUnderTest table = new TableUnderTest(Messages.prices());

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 10, 100})
    void eachOtherEntryIsStillFoundByItsKey(int oneIn) {
        table.input(entries(oneIn, ",'stock':1"));

        assertThat(table.delete(DELETE)).hasSize(ENTRIES / oneIn);

        List<String> rows = table.input(entries(oneIn, ""));
        for (int sku = 0; sku < ENTRIES; sku++) {
            assertThat(rows.get(sku)).startsWith(sku % oneIn == 0 ? "missed" : "found");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 10, 100})
    void aLaterFaultInTheMessagePutsEveryEntryBack(int oneIn) {
        table.input(entries(oneIn, ",'stock':1"));
        List<String> found = table.input(entries(oneIn, ""));
        List<Entry> byAge = table.table.snapshot(0).entries();

        List<Fault> faults = table.faults(Intent.DELETE, DELETE + "{'sku':'0','region':'EU','$if':'present'}");

        assertThat(faults).extracting(Fault::code).containsExactly(Fault.Code.CONFLICT);
        assertThat(table.input(entries(oneIn, ""))).isEqualTo(found);
        assertThat(table.table.snapshot(0).entries()).isEqualTo(byAge);
    }

    @Test
    void oneThatFailsHalfWayIsRolledBack() {
        Sheet sheet = table.table.sheet();
        Slots slots = new Slots(new Key(sheet), sheet);
        IntStream.rangeClosed(1, ENTRIES).forEach(sku -> slots.add(Entry.of("" + sku, "EU")));
        slots.commit();

        assertThatThrownBy(() -> slots.emptyAll(slots.select(entry -> true), slot -> {
                    if (slot == ENTRIES / 2) {
                        throw new OutOfMemoryError();
                    }
                    slots.set(slot, null);
                }))
                .isInstanceOf(OutOfMemoryError.class);
        slots.rollBack();

        for (int sku = 1; sku <= ENTRIES; sku++) {
            assertThat(slots.find(Entry.of("" + sku, "EU"))).isEqualTo(sku);
        }
    }

    @Test
    void aRunOfAnyLengthKeepsItsPlaceAmongTheOtherElements() {
        List<Entry> expected = new ArrayList<>();
        List<Entry> list = new ArrayList<>();
        for (int length : new int[] {0, 3, 2, 20, 0, 100, 1}) {
            byte[][] run = new byte[length][];
            for (int i = 0; i < length; i++) {
                expected.add(Entry.of("" + expected.size()));
                run[i] = expected.get(expected.size() - 1).packed();
            }
            list = EntryRun.append(list, run, entry -> entry);
            list.add(Entry.of("after " + length));
            expected.add(Entry.of("after " + length));
        }
        assertThat(list).isEqualTo(expected);
    }

    private static String entries(int oneIn, String data) {
        return IntStream.range(0, ENTRIES)
                .mapToObj(
                        sku -> "{'sku':'" + sku + "','region':'" + (sku % oneIn == 0 ? "EU" : "US") + "'" + data + "}")
                .collect(Collectors.joining());
    }
}
