package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.SheetException;
import io.cacheport.table.request.Intent;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AdoptedSheetTest {
    private final TableUnderTest pairs = new TableUnderTest(keyFirst());

    private static SheetBuilder keyFirst() {
        return Sheet.named("t").key("k", FieldType.INT).data("v", FieldType.INT);
    }

    private static SheetBuilder keyLast() {
        return Sheet.named("t").data("v", FieldType.INT).key("k", FieldType.INT);
    }

    @BeforeEach
    void fill() {
        pairs.input("[{'k':1,'v':7},{'k':2,'v':7}]");
    }

    @Test
    void aFieldThatIsAppendedCostsNoCopyOfTheEntries() {
        Request first = Messages.request(pairs.table.sheet(), Intent.LOOKUP, "{'k':1}");
        byte[] before = pairs.table.look(first, 0).get(0).entry().packed();

        pairs.table.adopt(keyFirst().data("w", FieldType.INT).threshold(5).build(), 0);

        assertThat(pairs.table.look(first, 0).get(0).entry().packed()).isSameAs(before);
    }

    @Test
    void entriesAreFoundByAKeyThatHasMovedAndANewExpiryCountsFromTheChange() {
        pairs.table.adopt(keyLast().expireAfterWrite(Duration.ofSeconds(1)).build(), 5000);

        pairs.now = 5999;
        assertThat(pairs.input("{'k':2}")).containsExactly("found 7,2");
        pairs.now = 6001;
        assertThat(pairs.all()).isEmpty();
    }

    @Test
    void aSheetThatTheEntriesBreakChangesNothing() {
        Sheet unique = Sheet.named("t")
                .data("v", FieldType.INT)
                .unique()
                .key("k", FieldType.INT)
                .build();
        List<String> before = pairs.all();

        assertThatThrownBy(() -> pairs.table.adopt(unique, 0)).isInstanceOf(SheetException.class);

        assertThat(pairs.all()).hasSize(2).isEqualTo(before);
        assertThat(pairs.input("{'k':2}")).containsExactly("found 2,7");
    }
}
