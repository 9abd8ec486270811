package io.cacheport.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cacheport.table.Messages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SheetTest {
    private static final String FIELDS = "'fields':[{'name':'k','type':'int','key':true},{'name':'v','type':'int'}";

    private static Sheet read(String json) {
        return Sheet.read(json.replace('\'', '"').getBytes(UTF_8), "s.json");
    }

    private static List<String> faults(String json) {
        return catchThrowableOfType(SheetException.class, () -> read(json)).faults();
    }

    @Test
    void theExamplesAreValid() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("../cps-schemas/examples"))) {
            assertThat(files.filter(Files::isRegularFile).map(Sheet::read).map(Sheet::name))
                    .contains("prices", "customers", "totals");
        }
    }

    @Test
    void defaultsAreAsDocumented() {
        Sheet sheet = read("{'name':'s'," + FIELDS + "],'threshold':{'entries':5}}");
        assertThat(sheet.threshold()).isEqualTo(new Threshold(5, Threshold.Remove.LEAST_RECENTLY_ADDED));
        assertThat(List.<Object>of(sheet.kind(), sheet.update(), sheet.scope(), sheet.shards()))
                .containsExactly(Sheet.Kind.TABLE, Sheet.Update.MERGE, Sheet.Scope.CLUSTER, 1);
    }

    @Test
    void aSheetAsAnEditorSavesItLoads() {
        assertThat(read("\ufeff// prices\r\n{'name':'s', /* two */\r\n" + FIELDS + ",],}\r\n"))
                .isEqualTo(read("{'name':'s'," + FIELDS + "]}"));
    }

    @Test
    void theBuilderMakesTheSameSheetAsAFile() {
        Sheet built = Sheet.named("s")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .expireAfterWrite(Duration.ofMinutes(1))
                .build();
        assertThat(built).isEqualTo(read("{'name':'s'," + FIELDS + "],'expire':{'afterWrite':'PT1M'}}"));
        assertThatThrownBy(() -> Sheet.named("s").data("v", FieldType.INT).build())
                .hasMessageContaining("needs a key field");
    }

    @Test
    void everyFaultIsReportedAtOnceWithItsPlaceAndMend() {
        assertThat(faults("""
                {
                  'name': 'my prices',
                  'fields': [
                    {'name': 'sku', 'type': 'integer', 'key': true},
                    {'name': 'SKU', 'type': 'decimal', 'compute': 'prise + 1'},
                    {'name': 'price', 'type': 'decimal'}
                  ],
                  'treshold': {'entries': 10}
                }"""))
                .satisfiesExactly(
                        fault -> assertThat(fault)
                                .startsWith("s.json:2:3: name can't be \"my prices\"")
                                .contains("letters, digits"),
                        fault -> assertThat(fault)
                                .startsWith("s.json:4:21: fields[0].type is \"integer\"; did you mean \"int\"?"),
                        fault -> assertThat(fault).startsWith("s.json:5:6: fields[1].name repeats \"sku\""),
                        fault -> assertThat(fault)
                                .endsWith(
                                        "fields[1].compute uses \"prise\", which is no field; did you mean \"price\"?"),
                        fault -> assertThat(fault)
                                .isEqualTo("s.json:8:3: treshold is not known; did you mean \"threshold\"?"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ],'threshold':{'entries':0}                                 | threshold.entries must be at least 1
            ],'threshold':100                                           | threshold must be an object
            ],'threshold':{}                                            | threshold needs "entries"
            ],'threshold':{'entries':1.5}                               | must be a whole number
            ],'expire':{'afterWrite':'10m'}                             | such as PT30S
            ],'expire':{'afterAccess':'PT0S'}                           | must be from a millisecond
            ],'shards':2,'threshold':{'entries':1}                      | is more than the threshold
            ],'shards':2,'scope':'node'                                 | is not spread
            ],'kind':'documents'                                        | fields is for tables
            ],'loader':'load'                                           | or direct:load-price
            ],'name':'again'                                            | Duplicate field
            ] 'update':'merge'                                          | this is not JSON
            ]}{                                                         | a file holds one sheet
            ],'shards':2,'shardBy':['v']                                | which is no key field
            ,{'name':'_c','type':'int'}]                                | does not start with $ or _
            ,{'name':'c','type':'json','key':true}]                     | can't be "json" in a key field
            ,{'name':'c','type':'int','key':'true'}]                    | must be true or false
            ,{'name':'c','type':'int','format':'dd'}]                   | is for date and timestamp fields
            ,{'name':'c','type':'date','format':'dd/mm/yyyy'}]          | MM is the month
            ,{'name':'c','type':'timestamp','format':'yyyy-MM-dd HH:mm'}] | date, time and zone
            ,{'name':'c','type':'int','compute':'c + 1'}]               | use _cacheValue
            ,{'name':'c','type':'int','compute':'_stored.w'}]           | "w", which is no field
            ,{'name':'c','type':'int','compute':'v.class'}]             | does not follow _stored
            ,{'name':'c','type':'int','compute':'RANDOM()'}]            | uses RANDOM, which a formula can't
            ,{'name':'c','type':'int','compute':'DT_NOW()'}]            | uses DT_NOW, which a formula can't
            ,{'name':'c','type':'int','compute':'9 ^ v'}]               | uses ^, which a formula can't
            ,{'name':'c','type':'int','compute':'(v + '}]               | fields[2].compute
            ,{'name':'c','type':'int','compute':''}]                    | fields[2].compute
            ,7]                                                         | fields[2] must be an object
            """)
    void aWrongSheetSaysWhy(String rest, String fault) {
        assertThat(faults("{'name':'s'," + FIELDS + rest + "}"))
                .singleElement()
                .asString()
                .startsWith("s.json:1:")
                .contains(fault);
    }

    @Test
    void aMissingOrEmptyFileSaysSo() {
        assertThatThrownBy(() -> Sheet.read(Path.of("nowhere.json"))).hasMessage("nowhere.json: no such file");
        assertThat(faults(" ")).singleElement().asString().contains("the file is empty");
        assertThat(faults("[]")).singleElement().asString().contains("the sheet must be an object");
    }

    /** Shards store the hash, so it must stay as it is. */
    @Test
    void theHashOfASheetIsFixedAndIgnoresWhatEachServerMayHaveItsOwnWay() {
        Sheet sheet = Sheet.named("s")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .threshold(3)
                .build();
        Sheet elsewhere = Sheet.named("s")
                .key("k", FieldType.INT)
                .data("v", FieldType.INT)
                .threshold(3)
                .source("file:other.csv")
                .build();

        assertThat(SheetMigration.hashOf(sheet))
                .isEqualTo(SheetMigration.hashOf(elsewhere))
                .isEqualTo(-2261549986604208326L);
    }

    @Test
    void onlyAChangeOfRulesOrAFieldAtTheEndLeavesTheEntriesAsTheyAre() {
        Supplier<SheetBuilder> pairs =
                () -> Sheet.named("s").key("k", FieldType.INT).data("v", FieldType.INT);
        Function<SheetBuilder, SheetMigration> to =
                next -> new SheetMigration(pairs.get().build(), next.build());

        assertThat(to.apply(pairs.get()
                        .computed("n", FieldType.INT, "v")
                        .threshold(3)
                        .check("v > 0", "low")))
                .returns(true, SheetMigration::keepsLayout);
        assertThat(to.apply(pairs.get().index()))
                .returns(false, SheetMigration::keepsLayout)
                .returns(false, SheetMigration::movesEntries);
        assertThat(to.apply(pairs.get().shards(2)))
                .returns(true, SheetMigration::movesEntries)
                .returns(false, SheetMigration::changesKey);
        assertThat(to.apply(Sheet.named("s").key("k", FieldType.LONG).data("w", FieldType.INT)))
                .returns(true, SheetMigration::changesKey)
                .extracting(SheetMigration::differences)
                .isEqualTo(List.of(
                        "the field \"k\" changes from int to long",
                        "the field \"w\" is added",
                        "the field \"v\" is taken out"));
    }

    @Test
    void serversShareWhatChoosesTheShardAndAnotherChoiceMovesEntries() {
        Sheet byWholeKey = Messages.prices().shards(4).build();
        Sheet spelledOut = Messages.prices().shards(4).shardBy("region", "sku").build();
        Sheet bySku = Messages.prices().shards(4).shardBy("sku").build();

        assertThat(SheetMigration.hashOf(byWholeKey))
                .isEqualTo(SheetMigration.hashOf(spelledOut))
                .isNotEqualTo(SheetMigration.hashOf(bySku));
        assertThat(new SheetMigration(byWholeKey, bySku).movesEntries()).isTrue();
        assertThat(new SheetMigration(byWholeKey, bySku).keepsLayout()).isFalse();
    }
}
