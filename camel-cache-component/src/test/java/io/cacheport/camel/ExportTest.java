package io.cacheport.camel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.format.ExportFormat;
import io.cacheport.format.common.Body;
import io.cacheport.format.file.Unpacking;
import io.cacheport.infer.SheetInference;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import io.cacheport.table.Messages;
import io.cacheport.testing.AwkwardTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExportTest {
    @AutoClose
    private static final Routes routes = new Routes(
            on -> on.from("direct:export")
                    .to("cache:pairs:export")
                    .log("exported")
                    .convertBodyTo(String.class),
            Messages.pairs().build(),
            Messages.prices().build(),
            Messages.totals().data("note", FieldType.JSON).build());

    @Test
    void theExportGivesEveryEntryOldestFirstOverManyPages() {
        String lines = IntStream.range(0, 12_000)
                .mapToObj(i -> "{'k':" + -i + ",'v':'x'}\n")
                .collect(Collectors.joining());
        routes.ask("cache:pairs", lines);
        assertThat(routes.ask("direct:export", "")).isEqualTo(lines);
    }

    @Test
    void anExportThatIsReadSlowlyEndsAndIsOfOneInstantHoweverBusyItsTable() throws IOException {
        routes.component.addSheet(Sheet.named("busy")
                .key("k", FieldType.INT)
                .data("v", FieldType.STRING)
                .threshold(100_000, Threshold.Remove.LEAST_RECENTLY_ACCESSED)
                .build());
        String lines = IntStream.range(0, 25_000)
                .mapToObj(i -> "{'k':" + i + ",'v':'" + "x".repeat(50) + "'}\n")
                .collect(Collectors.joining());
        routes.ask("cache:busy", lines);

        StringBuilder read = new StringBuilder();
        try (InputStream export = ((TableCache) routes.component.cache("busy")).export()) {
            for (int piece = 0; piece < 6; piece++) {
                read.append(new String(export.readNBytes(500_000), UTF_8));
                routes.ask("cache:busy", lines.replace("x", "y"));
            }
        }

        assertThat(read.toString().equals(Routes.json(lines))).isTrue();
    }

    @Test
    void inputTakesAnExportBackWithNothingLostOrAddedAgain() {
        routes.ask(
                "cache:totals",
                "{'account':'a','amount':2.50,'note':{'n':[1.0]}}{'account':'a','amount':1}"
                        + "{'account':'reset','amount':1,'$unset':['total']}{'account':'bare','$unset':['total']}");
        String before = routes.ask("cache:totals", "{'$all':true}");
        String export = routes.ask("cache:totals:export", "");

        routes.ask("cache:totals:clear", "");
        routes.ask("cache:totals", export);

        assertThat(routes.ask("cache:totals", "{'$all':true}"))
                .isEqualTo(before)
                .contains("'total':3.50", "bare", "reset");
    }

    @Test
    void cursorsLeadThroughEveryEntryInKeyOrder() {
        routes.ask(
                "cache:prices",
                "{'sku':'é/?','region':'a.b','stock':3}{'sku':'B','region':'EU','stock':2}{'sku':'A','region':'EU','stock':1}");
        TableCache cache = (TableCache) routes.component.cache("prices");
        List<Object> stocks = new ArrayList<>();
        String cursor = null;
        do {
            TableCache.EntryPage page = cache.page(cursor, 1);
            page.rows().entries().forEach(entry -> stocks.add(entry.get("stock")));
            cursor = page.next();
        } while (cursor != null);

        assertThat(stocks).containsExactly(1, 2, 3);
        assertThatThrownBy(() -> cache.page("no cursor", 1)).isInstanceOf(IllegalArgumentException.class);
    }

    private static byte[] export(String cache, ExportFormat format) throws IOException {
        try (InputStream export = ((TableCache) routes.component.cache(cache)).export(format)) {
            return export.readAllBytes();
        }
    }

    /** Loads a table, and checks that each format brings it back into an empty cache. */
    private static void assertComesBack(Sheet sheet, String lines) throws IOException {
        routes.component.addSheet(sheet);
        String replace = "cache:" + sheet.name() + ":replace?onReject=throw";
        assertThat(routes.send(replace, lines, Map.of()).getException()).isNull();
        String before = routes.export(sheet.name());
        for (ExportFormat format : List.of(ExportFormat.JSONL, ExportFormat.CSV, ExportFormat.XLSX)) {
            byte[] file = export(sheet.name(), format);
            routes.ask("cache:" + sheet.name() + ":clear", "");

            assertThat(routes.send(replace, file, Map.of(Exchange.CONTENT_TYPE, format.contentType()))
                            .getException())
                    .as(format.toString())
                    .isNull();
            assertThat(routes.export(sheet.name())).as(format.toString()).isEqualTo(before);
        }
    }

    @Test
    void replaceTakesAwkwardValuesBackFromEachFormat() throws IOException {
        assertComesBack(AwkwardTable.SHEET, AwkwardTable.lines());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            rule    | {'name':'k','type':'string','key':true}]                         | {'k':'--'}{'k':'(2 rows)'}{'k':'a;b'}
            single  | {'name':'k','type':'double','key':true}]                         | {'k':1.234}
            header  | $K,{'name':'v','type':'string'}]                                 | {'k':'k','v':'v'}{'k':'v','v':'k'}
            footer  | $K,{'name':'v','type':'int'}]                                    | {'k':'a','v':1}{'k':'b','v':2}{'k':'Total','v':3}
            names   | {'name':'=1+1','type':'int','key':true},{'name':'007','type':'int'}] | {'=1+1':1,'007':2}
            comment | $K,{'name':'v','type':'int'}],'input':{'comment':'REM'}          | {'k':'REM1','v':1}
            columns | $K,{'name':'v','type':'string'}],'input':{'columns':['v','k']}   | {'k':'007','v':'x'}
            pattern | $K,{'name':'v','type':'date','format':'dd/MM/yyyy','from':'on'}] | {'k':'a','v':'01/02/2027'}
            reset   | $K,{'name':'v','type':'int'},{'name':'t','type':'int','compute':'v + 1'}] | {'k':'a','v':1,'$unset':['t']}{'k':'b','v':1,'t':9}""")
    void noEntryOfAnExportIsTakenForAnythingElse(String name, String fields, String lines) throws IOException {
        String sheet = "{'name':'" + name + "','fields':[" + fields + "}";
        assertComesBack(
                Sheet.parse(Routes.json(sheet.replace("$K", "{'name':'k','type':'string','key':true}"))),
                Routes.json(lines));
    }

    @Test
    void theSheetThatIsInferredFromAnExportHasItsFieldsAndTheirTypes() throws IOException {
        String export = "code,price,$escaped\r\n'007,'19.90,\r\n'008,1.5,\r\n";

        Sheet sheet = Sheet.parse(
                SheetInference.of("codes.csv", new Body.Text(export), null, new Unpacking(null, 1 << 20, bytes -> {})));

        assertThat(sheet.fields())
                .map(field -> field.name() + " " + field.type())
                .containsExactly("code string", "price decimal");
    }

    @Test
    void aTableHasOnlyTheExtraColumnsThatItNeeds() throws IOException {
        routes.component.addSheet(Sheet.named("lives")
                .key("k", FieldType.STRING)
                .data("v", FieldType.DECIMAL)
                .build());
        routes.ask("cache:lives", "{'k':'Łódź','v':-1.5}");
        assertThat(new String(export("lives", ExportFormat.CSV), UTF_8)).isEqualTo("\ufeffk,v\r\nŁódź,-1.5\r\n");

        routes.ask("cache:lives", "{'k':'=1+1','v':2,'$ttl':'PT90M'}");
        assertThat(new String(export("lives", ExportFormat.CSV), UTF_8))
                .startsWith("\ufeffk,v,$ttl,$escaped\r\nŁódź,-1.5,,\r\n'=1+1,2,PT1H");
    }

    @Test
    void theMostMissedKeysAreListedUntilTheTableHasThem() {
        routes.component.addSheet(Sheet.parse(Routes.json("{'name':'codes','fields':[{'name':'v','type':'int'},"
                + "{'name':'k','type':'string','key':true,'ignoreCase':true},{'name':'n','type':'int','key':true}]}")));
        TableCache cache = (TableCache) routes.component.cache("codes");
        routes.ask("cache:codes:lookup", "{'k':'b','n':1}{'k':'a','n':1}{'k':'A','n':1}{'k':'part'}{'$all':true}");
        routes.ask("cache:codes:enrich", "{'k':'a','n':1,'other':true}");
        routes.ask("cache:codes:delete", "{'k':'deleted','n':1}");

        assertThat(cache.misses(10))
                .map(missed -> missed.key() + " " + missed.count())
                .containsExactly("{k=a, n=1} 3", "{k=b, n=1} 1");

        routes.ask("cache:codes", "{'k':'A','n':1,'v':1}");
        assertThat(cache.misses(1)).map(missed -> missed.key().get("k")).containsExactly("b");
    }
}
