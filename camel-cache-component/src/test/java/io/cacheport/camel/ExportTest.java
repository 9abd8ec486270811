package io.cacheport.camel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.Threshold;
import io.cacheport.table.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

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
}
