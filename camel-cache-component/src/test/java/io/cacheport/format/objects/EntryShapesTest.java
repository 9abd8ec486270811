package io.cacheport.format.objects;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.format.TableFixture;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.request.EntryShapes;
import io.cacheport.table.request.Intent;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the requests of known shapes to those that the rules make of the same random maps. */
class EntryShapesTest {
    private static final JavaObjects OBJECTS = new JavaObjects(new ObjectMapper());
    private static final List<String> ODD_NAMES = List.of("K", "code", "other", "$match", "$if", "total");
    private static final List<Object> ODD_VALUES = Arrays.asList(
            null,
            "",
            " ",
            " 1",
            "NA",
            "007",
            "é",
            "*",
            "1e3",
            "x".repeat(5000),
            1L << 40,
            1.5,
            true,
            new BigDecimal("1E+3"));

    private final Random random = new Random(1);

    private Map<String, Object> entry() {
        List<String> names = new ArrayList<>(List.of("k", "n", "a", "b"));
        Collections.shuffle(names, random);
        names.removeIf(name -> random.nextInt(4) == 0);
        if (random.nextInt(8) == 0) {
            names.add(ODD_NAMES.get(random.nextInt(ODD_NAMES.size())));
        }
        Map<String, Object> entry = new LinkedHashMap<>();
        for (String name : names) {
            entry.put(
                    name,
                    random.nextInt(8) == 0 ? ODD_VALUES.get(random.nextInt(ODD_VALUES.size())) : random.nextInt(9));
        }
        return entry;
    }

    private static Object byTheRules(Sheet sheet, Map<String, Object> entry, Intent intent) throws IOException {
        try {
            return OBJECTS.read(sheet, entry, intent);
        } catch (Rejection e) {
            return e.faults();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                | ``                                                     | ``
            ,'from':'code'    | ``                                                     | 'version':{'field':'b'}
            ,'ifEmpty':'none' | ,{'name':'total','type':'long','compute':'b + 1'}      | ``
            ``                | ``                                                     | 'input':{'nulls':['7']}
            """)
    void anEntryOfAKnownShapeAsksWhatTheRulesWouldMakeOfIt(String ofKey, String fields, String more)
            throws IOException {
        Sheet sheet = TableFixture.of(
                        "{'name':'a','type':'string'}, {'name':'k','type':'string','key':true" + ofKey
                                + "}, {'name':'n','type':'int','key':true}, {'name':'b','type':'decimal'}" + fields,
                        more)
                .sheet;
        int known = 0;
        for (Intent intent : List.of(Intent.INPUT, Intent.LOOKUP, Intent.PUT, Intent.DELETE)) {
            EntryShapes shapes = new EntryShapes(sheet);
            for (int sent = 0; sent < 500; sent++) {
                Map<String, Object> entry = entry();
                Object expected = byTheRules(sheet, entry, intent);
                EntryShapes.Candidate candidate = OBJECTS.candidate(entry, sheet.names(), shapes);
                if (candidate != null && candidate.request() != null) {
                    assertThat((Object) candidate.request())
                            .as("%s %s", intent, entry)
                            .isEqualTo(expected);
                    known++;
                } else if (candidate != null && expected instanceof Request read) {
                    candidate.learn(read);
                }
            }
        }
        assertThat(known).isGreaterThan(100);
    }
}
