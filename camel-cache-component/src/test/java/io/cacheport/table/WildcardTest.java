package io.cacheport.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WildcardTest {
    private static SheetBuilder codes() {
        return Sheet.named("codes")
                .key("partner", FieldType.STRING)
                .match(Matching.Kind.WILDCARD)
                .data("ours", FieldType.STRING)
                .key("code", FieldType.STRING)
                .match(Matching.Kind.WILDCARD);
    }

    private static TableUnderTest filled() {
        TableUnderTest codes = new TableUnderTest(codes());
        codes.put("{'partner':'acme','code':'KG','ours':'1'}{'partner':'acme','code':'*','ours':'2'}"
                + "{'partner':'*','code':'EA','ours':'3'}{'partner':'*','code':'*','ours':'4'}");
        return codes;
    }

    @Test
    void anExactValueWinsAndAnEarlierFieldOutranksALaterOne() {
        assertThat(filled().input("{'partner':'acme','code':'KG'}{'partner':'acme','code':'EA'}"
                        + "{'partner':'beta','code':'EA'}{'partner':'beta','code':'KG'}{'partner':'*','code':'EA'}"))
                .containsExactly("found acme,1,KG", "found acme,2,*", "found *,3,EA", "found *,4,*", "found *,3,EA");
    }

    @Test
    void writesDeletesAndPartsOfTheKeyStayExact() {
        TableUnderTest codes = filled();

        assertThat(codes.delete("{'partner':'beta','code':'EA'}")).containsExactly("missed beta,-,EA");
        assertThat(codes.input("{'code':'KG'}")).containsExactly("found acme,1,KG");
        assertThat(codes.put("{'partner':'beta','code':'EA','ours':'5'}")).containsExactly("added beta,5,EA");
    }

    @Test
    void aLookupTriesOnlyThePatternsThatAreStored() {
        SheetBuilder sheet = Sheet.named("wide");
        IntStream.range(0, Sheet.MOST_KEY_FIELDS)
                .forEach(field -> sheet.key("f" + field, FieldType.STRING).match(Matching.Kind.WILDCARD));
        TableUnderTest wide = new TableUnderTest(sheet);
        wide.put(json(32, field -> "*")
                + json(32, field -> field == 0 ? "a" : "*")
                + json(32, field -> field == 0 ? "*" : "a"));

        assertThat(wide.input(json(32, field -> "a") + json(32, field -> "b")))
                .containsExactly("found a" + ",*".repeat(31), "found *" + ",*".repeat(31));
    }

    private static String json(int fields, IntFunction<String> value) {
        return IntStream.range(0, fields)
                .mapToObj(field -> "'f" + field + "':'" + value.apply(field) + "'")
                .collect(Collectors.joining(",", "{", "}"));
    }

    /** The nearest field's values are such that, of two that match, the nearer sorts last, as a value does after a star. */
    @ParameterizedTest
    @CsvSource({"FLOOR,0", "FLOOR,1", "FLOOR,2", "PREFIX,0", "PREFIX,1", "NETWORK,0", "NETWORK,2"})
    void aNearestFieldRanksByItsPlaceAmongTheWildcards(Matching.Kind kind, int place) {
        List<String> near = kind == Matching.Kind.NETWORK
                ? List.of("1.0.0.0/12", "1.0.0.0/16", "1.0.0.0/24", "1.0.0.9")
                : List.of("1", "12", "123", "1234");
        SheetBuilder sheet = Sheet.named("t");
        for (int field = 0; field < 4; field++) {
            sheet.key("f" + field, field == place && kind == Matching.Kind.NETWORK ? FieldType.IP : FieldType.STRING)
                    .match(field == place ? kind : Matching.Kind.WILDCARD);
        }
        TableUnderTest table = new TableUnderTest(sheet);
        Set<String> stored = new TreeSet<>();
        Random random = new Random(place);
        for (int round = 0; round < 400; round++) {
            List<String> key = new ArrayList<>();
            for (int field = 0; field < 4; field++) {
                key.add(
                        field == place
                                ? near.get(random.nextInt(4))
                                : List.of("*", "a", "b").get(random.nextInt(3)));
            }
            String json = json(4, key::get);
            String best = stored.stream()
                    .filter(entry -> IntStream.range(0, 4).allMatch(field -> {
                        String value = entry.split(",", -1)[field];
                        return field == place
                                ? near.indexOf(value) <= near.indexOf(key.get(field))
                                : value.equals("*") || value.equals(key.get(field));
                    }))
                    .max(Comparator.naturalOrder())
                    .map(entry -> "found " + entry)
                    .orElse("missed " + String.join(",", key));
            assertThat(table.input(json)).containsExactly(best);

            if (random.nextInt(4) == 0) {
                table.put(json);
                stored.add(String.join(",", key));
            } else {
                table.delete(json);
                stored.remove(String.join(",", key));
            }
        }
    }

    @Test
    void onlyAStringKeyCanBeAWildcard() {
        assertThatThrownBy(() -> codes().key("size", FieldType.INT)
                        .match(Matching.Kind.WILDCARD)
                        .build())
                .hasMessageContaining("fields[3].match is for a key field of the type string");
    }
}
