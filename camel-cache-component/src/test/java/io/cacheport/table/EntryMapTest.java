package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EntryMapTest {
    private static final Sheet SHEET = Sheet.named("t")
            .key("k", FieldType.STRING)
            .data("none", FieldType.INT)
            .data("price", FieldType.DECIMAL)
            .data("tags", FieldType.JSON)
            .build();
    private static final Entry ENTRY = Entry.of("é", null, "-0.50", "[1]");

    private static Map<String, Object> map() {
        return new EntryMap(SHEET, ENTRY);
    }

    @Test
    void itHasTheValuesOfItsEntryUnderTheirExactNames() {
        assertThat(map().get("price")).isEqualTo(new BigDecimal("-0.50"));
        assertThat(List.of("none", "PRICE", "other"))
                .allMatch(name -> map().get(name) == null && !map().containsKey(name));
        assertThat(map()).isEqualTo(ENTRY.toMap(SHEET)).hasToString("{k=é, price=-0.50, tags=[1]}");
    }

    @Test
    void aChangeShowsInThatMapAlone() {
        Map<String, Object> changed = map();
        ((List<?>) changed.get("tags")).clear();
        changed.put("price", 1);
        changed.remove("k");

        assertThat(changed.get("k")).isNull();
        assertThat(changed.get("price")).isEqualTo(1);
        assertThat(changed).hasToString("{price=1, tags=[]}");
        assertThat(map()).isEqualTo(ENTRY.toMap(SHEET));
    }

    @Test
    void itIsSerialisedAsAnOrdinaryMap() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(map());
        }
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            assertThat(in.readObject()).isExactlyInstanceOf(LinkedHashMap.class).isEqualTo(ENTRY.toMap(SHEET));
        }
    }
}
