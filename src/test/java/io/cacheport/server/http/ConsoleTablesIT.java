package io.cacheport.server.http;

import static io.cacheport.server.http.Browser.ENTER;
import static io.cacheport.server.http.Browser.TAB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** People keep a table in the console: its entries one by one, the whole from a file, and the keys that it lacks. */
class ConsoleTablesIT extends ConsoleFixture {
    private static final Sheet KINDS = Sheet.parse("""
            {"name": "kinds", "fields": [
              {"name": "id", "type": "long", "key": true}, {"name": "price", "type": "decimal"}, {"name": "count", "type": "int"},
              {"name": "gross", "type": "decimal", "compute": "price * 2"}, {"name": "active", "type": "boolean"},
              {"name": "since", "type": "date", "format": "dd/MM/yyyy"}, {"name": "constructor", "type": "string"},
              {"name": "blank", "type": "string"}, {"name": "more", "type": "json"}]}""");
    private static final Sheet SUMS = Sheet.parse("""
            {"name": "sums", "shards": 4, "fields": [
              {"name": "account", "type": "string", "key": true}, {"name": "amount", "type": "decimal"}, {"name": "note", "type": "string"},
              {"name": "total", "type": "decimal", "compute": "COALESCE(_cacheValue, 0) + amount"}]}""");
    private static final Sheet RULES = Sheet.parse("""
            {"name": "rules", "fields": [
              {"name": "partner", "type": "string", "key": true, "match": "wildcard"},
              {"name": "least", "type": "int", "key": true, "match": "floor", "through": "most"},
              {"name": "most", "type": "int"}, {"name": "rate", "type": "decimal"}]}""");
    private static final Sheet CODES = Sheet.parse("""
            {"name": "codes", "fields": [
              {"name": "partner", "type": "string", "key": true}, {"name": "code", "type": "long", "key": true},
              {"name": "ours", "type": "string"}]}""");
    private static final Sheet TOWNS = Sheet.parse("""
            {"name": "towns", "fields": [{"name": "id", "type": "int", "key": true}, {"name": "town", "type": "string"}]}""");
    private static final Sheet PAIR = Sheet.parse("""
            {"name": "pair", "threshold": {"entries": 2, "remove": "least-recently-added"},
             "fields": [{"name": "id", "type": "int", "key": true}, {"name": "name", "type": "string"}]}""");

    @BeforeAll
    static void start() throws Exception {
        Path source = Files.writeString(folder.resolve("stock.csv"), "sku,left,lsn\nA,1,5\n");
        serve(Site.PRICES, KINDS, SUMS, RULES, CODES, TOWNS, PAIR, Sheet.parse("""
                {"name": "stock", "source": {"uri": "file:%s"}, "version": {"field": "lsn"}, "fields": [
                  {"name": "sku", "type": "string", "key": true}, {"name": "left", "type": "int"}, {"name": "lsn", "type": "long"}]}""".formatted(source)));
    }

    private static void put(String cache, String entries) {
        assertThat(web.post("/caches/" + cache + "/put", entries.replace('\'', '"'))
                        .statusCode())
                .isEqualTo(200);
    }

    private static String stored(String cache) {
        return web.get("/caches/" + cache + "/export").body().strip().replace('"', '\'');
    }

    private static void press(String label) {
        browser.keys("[aria-label='" + label + "']", ENTER);
    }

    private static void type(String field, String text) {
        browser.type("dialog [name=" + field + "]", text);
    }

    @Test
    void anEntryIsAddedEditedAndDeletedAndWhatIsNotTouchedStaysToTheLetter() {
        String untouched = "'constructor':'two\\r\\nlines','blank':'','more':{'2':9007199254740993,'1':[1.10,'},']}}";
        put("kinds", "{'id':9007199254740993,'price':0.10,'count':1,'since':'2027-02-01'," + untouched);
        open("admin", "#kinds/entries");

        press("Edit 9007199254740993");
        type("count", "12.5" + ENTER);
        see(".complaint", "\"count\" must be an int");
        screenshot("entry");
        type("count", "");
        type("price", "12345678901234567.80" + ENTER);
        see(".board", "Saved 9007199254740993");
        assertThat(stored("kinds"))
                .isEqualTo(
                        "{'id':9007199254740993,'price':12345678901234567.80,'gross':24691357802469135.60,'since':'2027-02-01',"
                                + untouched);
        see("tbody", "24691357802469135.60");
        see(":focus", "Edit");

        browser.click("Add entry");
        type("id", "7" + TAB + "1.50" + TAB + TAB + "t");
        type("more", "1,\"count\":2");
        browser.click("Save");
        see(".complaint", "not JSON");
        type("more", "");
        type("constructor", MARKUP + ENTER + ENTER);
        see(".pager", "1 to 2 of 2");
        assertThat(stored("kinds"))
                .endsWith("{'id':7,'price':1.50,'gross':3.00,'active':true,'constructor':'" + MARKUP + "'}");

        open("admin", "#kinds/entries");
        press("Edit 9007199254740993");
        browser.keys("dialog .danger", ENTER);
        browser.click("Delete");
        see(".pager", "1 to 1 of 1");
        assertThat(stored("kinds")).startsWith("{'id':7,");
    }

    @Test
    void anEditOrDeleteThatIsOvertakenIsRefusedAndShowsTheirs() {
        web.delete("/caches/prices");
        put("prices", "{'sku':'A','region':'EU','price':1.00}");
        open("admin", "#prices/entries");
        press("Edit A · EU");
        put("prices", "{'sku':'A','region':'EU','price':2.00,'stock':5}");

        type("price", "3.00" + ENTER);
        see("dialog tbody td", "price|1.00|2.00|3.00|stock||5|5");
        browser.press(ENTER);
        screenshot("overtaken");
        assertThat(stored("prices")).contains("'price':2.00");
        browser.click("Save");
        see("main tbody td", "3.00|5");

        put("prices", "{'sku':'A','region':'EU','stock':6}");
        press("Delete A · EU");
        browser.click("Delete");
        see(".board", "Nothing was deleted");
        see("main tbody td", "3.00|6");

        press("Edit A · EU");
        put("prices", "{'sku':'A','region':'EU','stock':7}");
        type("price", "4.00" + ENTER);
        see("dialog", "someone else");
        browser.click("Cancel");
        see("main tbody td", "3.00|7");
    }

    @Test
    void anEntryIsAddedToAFullTableOnlyAfterAWarning() {
        put("pair", "{'id':1,'name':'Ann'}");
        open("admin", "#pair/entries");
        browser.click("Add entry");
        put("pair", "{'id':2,'name':'Bob'}");

        type("id", "3" + ENTER);
        see("dialog", "the table is full");
        assertThat(stored("pair")).contains("Ann");
        browser.click("Save");

        see(".board", "Added 3", "evicted 1 entry");
        assertThat(stored("pair")).doesNotContain("Ann");
    }

    @Test
    void aTotalIsEditedAndMovedWithoutBeingAddedTo() {
        put("sums", "{'account':'a','amount':10}{'account':'a','amount':10}{'account':'b','amount':1}");
        browser.look(360, 800, true);
        open("admin", "#sums/entries");

        press("Edit a");
        type("note", "checked" + ENTER);
        see("main tbody td", "a|10|checked|20");

        press("Edit a");
        type("account", "b" + ENTER);
        see("dialog", "another entry has this key");
        screenshot("entry-360");
        assertThat(stored("sums")).contains("{'account':'a',", "{'account':'b','amount':1,'total':1}");
        type("total", "25");
        type("account", "c" + ENTER);
        see(".board", "Saved c");

        browser.click("Add entry");
        type("account", "d" + TAB + "4" + ENTER);
        see(".board", "Added d");
        screenshot("added-360");
        assertThat(stored("sums").lines())
                .containsExactlyInAnyOrder(
                        "{'account':'b','amount':1,'total':1}",
                        "{'account':'c','amount':10,'note':'checked','total':25}",
                        "{'account':'d','amount':4,'total':4}");
    }

    @Test
    void aRuleIsEditedItselfThoughAWildcardWouldAnswerForIt() {
        put("rules", "{'partner':'*','least':0,'rate':1}{'partner':'acme','least':10,'most':20,'rate':2}");
        open("admin", "#rules/entries");
        press("Edit acme · 10");
        type("most", "5" + ENTER);
        see(".complaint", "most");
        put("rules", "{'partner':'acme','least':10,'$delete':true}");

        type("most", ENTER);
        see("dialog", "has been deleted since you opened it");
        browser.click("Save");

        see(".board", "acme · 10");
        assertThat(stored("rules").lines())
                .containsExactly("{'partner':'*','least':0,'rate':1}", "{'partner':'acme','least':10,'rate':2}");
    }

    @Test
    void aTableWithASourceWarnsAndAVersionMustRise() {
        open("admin", "#stock/entries");
        see("#view .warn", "The next load undoes");

        press("Edit A");
        type("left", "2" + ENTER);
        see(".complaint", "Give a higher one");
        type("lsn", "6" + ENTER);
        see("main tbody td", "A|2|6");

        web.post("/caches/stock/put", "{\"sku\":\"B\",\"lsn\":1}");
        web.post("/caches/stock/refresh", "");
        open("read", "#stock/entries");
        see(".pager", "1 to 1 of 1");
        assertThat(browser.texts("main button")).containsOnly("Search", "Find", "Previous", "Next", "✕");
    }

    @Test
    void entriesAreSearchedCountedAndExportedForASpreadsheet() {
        web.delete("/caches/prices");
        put(
                "prices",
                IntStream.range(0, 120)
                        .mapToObj(i ->
                                "{'sku':'S%03d','region':'%s','price':19.90}".formatted(i, i % 2 == 0 ? "Köln" : "US"))
                        .collect(Collectors.joining()));
        open("admin", "#prices/entries");
        see(".pager", "1 to 25 of 120");

        browser.type("[name=search]", "KÖL 19.9" + ENTER);
        see(".pager", "1 to 25 of 60");
        browser.choose("pageSize", "50");
        see(".pager", "1 to 50 of 60");
        browser.click("Next");
        see(".pager", "51 to 60 of 60");

        browser.click("Export all");
        screenshot("export");
        browser.click("CSV");
        soon(() -> assertThat(folder.resolve("prices.csv")).content(UTF_8).contains("S118,Köln,", "S119,US,"));
        browser.click("Export all");
        browser.click("Excel workbook");
        soon(() -> assertThat(folder.resolve("prices.xlsx")).isNotEmptyFile());
        browser.drop(folder.resolve("prices.xlsx"), ".card");
        see("dialog", "Unchanged120", "has just these entries already");
    }

    @Test
    void aDroppedFileShowsWhatItWouldDoAndShowsItAgainIfTheTableHasChanged() throws IOException {
        put("towns", "{'id':0,'town':'Gone'}{'id':1,'town':'Lodz'}{'id':2,'town':'T2'}");
        String more =
                IntStream.range(2, 5000).mapToObj(i -> i + ",T" + i + ",\n").collect(Collectors.joining());
        Path file = Files.writeString(
                folder.resolve("towns.csv"), "id,town,remark\n1,Łódź,\n" + more, Charset.forName("windows-1250"));
        open("admin", "#towns/entries");
        see("tbody", "Gone");

        browser.drop(file, ".card");
        see("dialog", "Choose its charset");
        browser.choose("charsetOfTable", "windows-1250");
        see("dialog .figures", "Added4,997Changed1Deleted1Unchanged1");
        see("dialog", "Gone", "Lodz → Łódź", "“remark”");
        screenshot("replace");

        put("towns", "{'id':1,'town':'Edited'}");
        browser.click("Replace");
        see("dialog", "Nothing was replaced", "Edited → Łódź");

        put("towns", "{'id':-1,'town':'Meanwhile'}");
        browser.click("Replace");
        see("dialog", "Nothing was replaced", "Meanwhile");
        assertThat(status("towns", "size")).isEqualTo(4);

        put("towns", "{'id':1,'town':'Busy'}");
        browser.click("Replace without another look");
        see(".board", "4,997 added, 1 changed, 2 deleted, 1 unchanged");
        see(".pager", "of 4,999");
        see("tbody", "Łódź");
    }

    @Test
    void aMissingKeyAndARejectedMessageEachLeadToAnEntryAndTheMessageThenToRetry() {
        web.post("/caches/codes/lookup", "{\"partner\":\"acme\",\"code\":9007199254740993}".repeat(3));
        open("admin", "#codes/missing");
        see("tbody td", "acme|9007199254740993|3");
        screenshot("missing");
        browser.click("Add entry");
        browser.keys(":focus", "KGM" + ENTER);
        see("#view", "No key is missing");
        assertThat(stored("codes")).isEqualTo("{'partner':'acme','code':9007199254740993,'ours':'KGM'}");

        overJms(jms -> jms.createProducer()
                .setProperty("cacheOnMiss", "reject")
                .send(
                        jms.createQueue("cache.codes.enrich"),
                        "[{'partner':'b','code':1},{'partner':'b','code':2},{'partner':'b','code':1}]"
                                .replace('\'', '"')));
        browser.click("Errors");
        browser.click("Add the missing entry");
        browser.keys(":focus", "ONE" + ENTER);
        see(".board", "lacks 1 more key");
        screenshot("not-found");
        browser.press(ENTER);
        browser.keys("dialog :focus", "TWO" + ENTER);
        see(".board", "Now retry");
        assertThat(browser.texts(":focus")).containsExactly("Retry");
        browser.press(ENTER);

        see("#view", "Nothing waits");
        overJms(jms -> assertThat(jms.createConsumer(jms.createQueue("cache.codes.output"))
                        .receiveBody(String.class, Browser.PATIENCE.toMillis()))
                .contains("ONE", "TWO"));
    }
}
