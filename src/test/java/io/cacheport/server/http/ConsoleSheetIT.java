package io.cacheport.server.http;

import static io.cacheport.server.http.Browser.ENTER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cacheport.sheet.Sheet;
import io.cacheport.testing.PackedFiles;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The form of a property sheet, on a server that follows a folder. */
class ConsoleSheetIT extends ConsoleFixture {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String FORMULA =
            "COALESCE(_cacheValue, 0) + COALESCE(amount, 0) * 100 - COALESCE(amount, 0) * 99";
    private static Path sheets;

    @BeforeAll
    static void start() throws Exception {
        sheets = Files.createDirectory(folder.resolve("sheets"));
        Files.writeString(sheets.resolve("prices.json"), Site.PRICES.toJson());
        Files.writeString(sheets.resolve("totals.json"), Site.TOTALS.toJson());
        Files.writeString(sheets.resolve("people.json"), """
                // Ask Ann before you change this.
                {"name": "people", "fields": [{"name": "id", "type": "int", "key": true},
                  {"name": "phone", "type": "string"}, {"name": "fax", "type": "string"}]}""");
        Files.writeString(sheets.resolve("notes.json"), """
                {"name": "notes", "fields": [{"name": "id", "type": "int", "key": true}, {"name": "a", "type": "string"}]}""");
        follow(sheets);
    }

    private static String text() {
        return String.join("", browser.texts("#text"));
    }

    private static void dropFile(String name, String text, Charset charset) throws IOException {
        browser.drop(Files.writeString(folder.resolve(name), text, charset), ".drop");
    }

    private static void openFile(Path file) {
        browser.keys("[name=saved]", file.toAbsolutePath().normalize().toString());
    }

    private static void applyAndSee(String... words) {
        browser.click("Apply…");
        browser.click("Apply");
        see("dialog[open]", words);
    }

    /** Works a member's control and then takes that back. Returns the choices, and the file in between. */
    private static final String WORK_THE_CONTROL = """
            const isIt = member => member.dataset.place.replace(/\\[\\d+]/, '') === arguments[0];
            const member = [...document.querySelectorAll('.member:not([hidden])')].find(isIt);
            if (!member) return null;
            const control = member.querySelector('input, select, textarea, button');
            const set = value => ['input', 'change'].forEach(type => Object.assign(control, {value}).dispatchEvent(new Event(type)));
            const choices = [...control.options ?? []].map(option => option.value);
            const [old, isClicked] = [control.value, control.matches('button, [type=checkbox]')];
            isClicked ? control.click() : set(choices.findLast(choice => choice !== old) ?? '7');
            const text = document.getElementById('text').textContent;
            isClicked ? member.querySelector('[type=checkbox], [aria-label^=Remove]').click() : set(old);
            return {place: member.dataset.place, choices, text};""";

    private static void addMembers(String prefix, JsonNode schema, List<Map.Entry<String, JsonNode>> members) {
        schema.path("properties").properties().forEach(member -> {
            JsonNode inner =
                    member.getKey().equals("fields") ? member.getValue().get("items") : member.getValue();
            if (inner.has("properties")) {
                addMembers(prefix + member.getKey() + ".", inner, members);
            } else {
                members.add(Map.entry(prefix + member.getKey(), inner));
            }
        });
    }

    @Test
    void everyMemberOfTheSchemaHasAControlWithAllItsChoicesWhichLosesNothingElse() throws IOException {
        List<Map.Entry<String, JsonNode>> members = new ArrayList<>();
        addMembers("", JSON.readTree(Path.of("../cps-schemas/cache.schema.json").toFile()), members);
        open("admin", "#+new");
        dropFile("base.json", """
                {"name": "base", "threshold": {"entries": 5}, "version": {"field": "n"}, "fields": [
                  {"name": "a", "type": "string", "key": true, "match": "floor", "from": "A"},
                  {"name": "t", "type": "timestamp", "key": true}, {"name": "n", "type": "long"}],
                 "source": {"uri": "file:a.csv"}, "loader": "direct:a"}""", UTF_8);
        see("#started", "Opened base.json");
        JsonNode before = JSON.readTree(text());

        assertThat(members).hasSizeGreaterThan(50).allSatisfy(member -> {
            JsonNode worked = browser.run(WORK_THE_CONTROL, member.getKey());
            assertThat(worked.isObject()).as("a control for " + member.getKey()).isTrue();
            String place = worked.path("place").asText().replace("loader.uri", "loader"); // which is plain here
            String pointer = "/" + place.replace("]", "").replaceAll("[.\\[]", "/");
            assertThat(JSON.readTree(worked.path("text").asText()).at(pointer)).isNotEqualTo(before.at(pointer));
            assertThat(worked.path("choices").valueStream().map(JsonNode::asText))
                    .containsAll(member.getValue()
                            .path("enum")
                            .valueStream()
                            .map(JsonNode::asText)
                            .toList());
            assertThat(JSON.readTree(text())).isEqualTo(before);
        });
    }

    @Test
    void theShippedSheetsOpenAsTheyAre() throws IOException {
        open("admin", "#+new");
        try (Stream<Path> examples = Files.list(Path.of("../cps-schemas/examples"))) {
            for (Path file : examples.filter(Files::isRegularFile).sorted().toList()) {
                boolean isDraft = !browser.texts("#started p").isEmpty();
                openFile(file);
                if (isDraft) {
                    browser.click("Discard");
                }
                see("#started", "Opened " + file.getFileName());
                assertThat(Sheet.parse(text())).isEqualTo(Sheet.read(file));
            }
        }
    }

    @Test
    void aSavedSheetIsEditedAndSavedWithItsCommentsAndAllThatWasNotTouched() throws IOException {
        String saved = """
                \ufeff// head
                {"name": "saved", // its name
                 "description": "two\\nlines // and no comment",
                 /* the fields */ "fields": [
                   // the key
                   {"name": "a", "type": "string", "key": true, "ignoreCase": "simple", "optional": false},
                   {"name": "b", /* inside */ "type": "int"},
                 ],
                 "expire": {"afterWrite": "PT1H30M", "afterAdd": "P2D"}, "update": "merge",
                 "input": {"nulls": ["", "a,b"]}, "checks": [{"rule": "b > 0"}], "loader": "direct:one",
                 "migrate": {"rename": {"__proto__": "b"}}, "treshold": 5,
                } // foot""";
        open("admin", "#prices/sheet");
        dropFile("mine.json", saved, UTF_8);
        see("#verdict", "treshold is not known");
        browser.click("Take out what is not known");
        browser.type("[name='expire.afterAdd']", "3");
        browser.type("[name='checks[0].message']", "too low");
        browser.keys("[name='loader.uri']", "-more");
        browser.keys("[aria-label='Field 2: Move up']", ENTER);
        browser.reload();
        see("#verdict", "The sheet is valid.");
        browser.click("Save JSON file");

        soon(() -> assertThat(folder.resolve("saved.json")).hasContent("""
                // head
                {
                  // its name
                  "name": "saved",
                  "description": "two\\nlines // and no comment",
                  /* the fields */
                  "fields": [
                    /* inside */
                    {"name": "b", "type": "int"},
                    // the key
                    {"name": "a", "type": "string", "key": true, "ignoreCase": "simple", "optional": false}
                  ],
                  "expire": {"afterWrite": "PT1H30M", "afterAdd": "P3D"},
                  "update": "merge",
                  "input": {"nulls": ["", "a,b"]},
                  "checks": [{"rule": "b > 0", "message": "too low"}],
                  "loader": "direct:one-more",
                  "migrate": {"rename": {"__proto__": "b"}}
                }
                // foot
                """));
    }

    @Test
    void aFileThatTheFormCouldNotShowWholeIsNotOpened() throws IOException {
        open("admin", "#prices/sheet");
        List<String> texts =
                List.of("{\"name\": \"a\",\n\"name\": \"b\"}", "{\"name\": \"a\",\n\"fields\": [1]}", "{\n\"na");
        for (int i = 0; i < texts.size(); i++) {
            openFile(Files.writeString(folder.resolve("bad" + i + ".json"), texts.get(i)));
            see("#started .bad", "bad" + i + ".json can’t be opened", "Line 2");
            assertThat(browser.value("[name=name]")).isEqualTo("prices");
        }
    }

    @Test
    void aDroppedFileBecomesARunningTableWithItsRowsAlsoUnderNewNames() throws IOException {
        open("admin", "#prices");
        tabTo("+ New cache");
        browser.press(ENTER);
        dropFile("towns.csv", "code,Größe km/h\nK,405\nB,141\n", Charset.forName("windows-1252"));
        see("#started .bad", "Choose its charset");
        browser.choose("charset", "windows-1252");
        see("#started", "Inferred from towns.csv");
        browser.type("[name='fields[1].name']", "area");
        see("#text", "\"name\": \"area\"", "\"from\": \"Größe km~1h\"");

        browser.keys(".bar .solid", ENTER);
        see("dialog[open]", "Start the cache towns?", "Nothing has changed yet");
        screenshot("apply-new");
        assertThat(web.get("/caches/towns").statusCode()).isEqualTo(404);
        tabTo("Apply");
        browser.press(ENTER);
        see("dialog[open]", "towns runs with this sheet", "Loaded 2 rows");
        screenshot("applied");
        browser.press(ENTER);

        see("#view tbody td", "K|405");
        assertThat(Sheet.read(sheets.resolve("towns.json")).isPersistent()).isTrue();
        browser.click("+ New cache");
        assertThat(browser.value("[name=name]")).isEqualTo("new-cache");
        dropFile("east.csv", "code,town\nL,Łódź\n", Charset.forName("windows-1250"));
        see("#started .bad", "Choose its charset");
    }

    @Test
    void rowsAreLoadedFromWhereTheSheetFoundThemAndAgainAfterItIsMended() throws IOException {
        open("admin", "#+new");
        dropFile("nested.json", "{\"R&D\": {\"rows\": [{\"id\": 1, \"v\": \"a\"}, {\"id\": 2, \"v\": \"b\"}]}}", UTF_8);
        see("#started", "Inferred from nested.json");
        browser.choose("fields[1].type", "int");
        applyAndSee("No row of nested.json was loaded", "invalid-value");
        browser.click("Close");
        browser.choose("fields[1].type", "string");
        applyAndSee("Loaded 2 rows");
        browser.click("Close");

        byte[] workbook = PackedFiles.workbook(book -> {
            PackedFiles.tab(book, "old", List.of("code", "n"), List.of("A", 1));
            PackedFiles.tab(book, "new", List.of("code", "n"), List.of("A", 1), List.of("B", 2), List.of("C", 3));
        });
        soon(() -> assertThat(browser.value("[name=name]")).isEqualTo("new-cache"));
        browser.keys(
                "[name=table]",
                Files.write(folder.resolve("book.xlsx"), workbook).toString());
        see("#started .bad", "old", "new");
        browser.type("[name=tab]", "new" + ENTER);
        see("#started", "Inferred from book.xlsx");
        applyAndSee("Loaded 3 rows");
    }

    @Test
    void aTableOverTheLimitOfASampleIsInferredFromItsFirstRows() throws IOException {
        open("admin", "#+new");
        dropFile(
                "large.csv",
                IntStream.range(0, 9000)
                        .mapToObj(i -> i + "," + "x".repeat(1000) + "\n")
                        .collect(Collectors.joining("", "id,text\n", "")),
                UTF_8);
        see("#started", "Inferred from the first rows of large.csv");
    }

    @Test
    void applyKeepsTheValuesOfARenamedFieldAndLosesOthersOnlyWhenTold() {
        web.post("/caches/people/put", "[{\"id\":1,\"phone\":\"111\",\"fax\":\"9\"}, {\"id\":2,\"phone\":\"222\"}]");
        open("admin", "#people/sheet");
        browser.type("[name='fields[1].name']", "mobile");
        browser.keys("[aria-label='Field 3: Remove']", ENTER);
        browser.click("Storage and size");
        browser.type("[name='threshold.entries']", "1");

        browser.click("Apply…");
        see("dialog[open]", "would lose what is stored", "\"fax\" would delete 1 stored value");
        screenshot("apply-refused");
        browser.click("Let them go…");
        see(".changes", "would remove 1");
        browser.click("Let them go…");
        see(".changes", "\"phone\" is renamed to \"mobile\"", "\"fax\" would delete", "1 comment");
        assertThat(browser.texts(".changes li")).noneMatch(change -> change.contains("{"));
        screenshot("apply-change");
        assertThat(web.get("/caches/people/entries?id=1").body()).contains("\"fax\":\"9\"");
        browser.click("Apply");
        see("dialog[open]", "people runs with this sheet");
        browser.click("Close");

        see("#origin", "This is the running sheet");
        assertThat(web.get("/caches/people/export").body()).isEqualTo("{\"id\":2,\"mobile\":\"222\"}\n");
    }

    @Test
    void aFieldKeepsItsValuesWhenItIsRenamedThereAndBackAndAgain() {
        web.post("/caches/notes/put", "{\"id\":1,\"a\":\"kept\"}");
        for (String name : List.of("b", "a", "b")) {
            open("admin", "#notes/sheet");
            browser.type("[name='fields[1].name']", name);
            applyAndSee("notes runs with this sheet");
            assertThat(web.get("/caches/notes/export").body()).contains("\"" + name + "\":\"kept\"");
        }
    }

    @Test
    void anEntryThatIsBeingTypedOutlastsTheStartOfAnotherCache() throws IOException {
        open("admin", "#prices/entries");
        browser.click("Add entry");
        browser.type("dialog [name=sku]", "half typed");

        Files.writeString(sheets.resolve("later.json"), "{\"name\": \"later\", \"kind\": \"documents\"}");

        see("#caches a[href='#later/entries']", "later");
        assertThat(browser.run("return document.querySelector('dialog[open] [name=sku]')?.value")
                        .asText())
                .isEqualTo("half typed");
    }

    @Test
    void applySaysWhyASheetIsRefused() {
        open("admin", "#totals/sheet");
        browser.type("[name='loader.uri']", "direct:other");
        browser.click("Apply…");

        see("dialog[open]", "nothing has changed", "can't be added or changed over HTTP");
        assertThat(browser.texts("dialog[open] button")).containsExactly("Cancel");
    }

    @Test
    void aDraftIsMarkedOutlastsAReloadAndGoesOnlyWhenTheAnswerIsYes() throws IOException {
        Path table = Files.writeString(folder.resolve("agents.csv"), "code;since\n007;2020-01-31\n008;2020-01-31\n");
        open("admin", "#prices/sheet");
        see("#origin", "the running sheet");
        browser.type("[name=name]", "offers");
        browser.reload();
        see("#origin", "your draft");

        for (Runnable start : List.<Runnable>of(
                () -> browser.click("New"),
                () -> browser.click("Reset"),
                () -> browser.drop(table, ".drop"),
                () -> openFile(sheets.resolve("totals.json")))) {
            start.run();
            see("dialog[open]", "Discard your draft?");
            browser.click("Cancel");
            soon(() -> assertThat(browser.texts("dialog, #started[aria-busy]")).isEmpty());
            assertThat(browser.value("[name=name]")).isEqualTo("offers");
        }

        browser.click("Reset");
        browser.click("Discard");
        see("#origin", "This is the running sheet");
        browser.drop(table, "[name=name]");
        see("#text", "{\"name\": \"code\", \"type\": \"string\", \"key\": true}", "\"type\": \"date\"");
    }

    @Test
    void aSheetIsCheckedAsItIsTypedAndSavedAsAFileThatAServerTakes() {
        open("admin", "#prices/sheet");
        see("#verdict", "The sheet is valid.");
        whileTheServerIsAway(() -> {
            browser.type("[name=name]", "offers");
            see("#verdict", "does not answer");
        });
        see("#verdict", "The sheet is valid.");

        browser.click("Add field");
        browser.type("[name='fields[4].name']", "PRICE");
        browser.type("[name='threshold.entries']", "0");
        see("#verdict", "Field 5: Name repeats \"price\"", "Threshold must be at least 1");
        assertThat(browser.texts("[aria-invalid=true], .bar button:disabled")).hasSize(4);
        screenshot("sheet-faults");

        browser.click("Field 5: Name");
        browser.type(":focus", "until");
        browser.choose("fields[4].type", "date");
        browser.type("[name='threshold.entries']", "500");
        see("#sample", "\"until\": \"2027-01-31\"");
        see("#verdict", "The sheet is valid.");
        browser.click("Save JSON file");

        await().atMost(Browser.PATIENCE).ignoreExceptions().untilAsserted(() -> {
            Sheet saved = Sheet.read(folder.resolve("offers.json"));
            assertThat(saved.fields())
                    .map(field -> field.name() + " " + field.type() + " " + field.isKey())
                    .hasSize(5)
                    .contains("sku string true", "until date false");
            assertThat(saved.threshold().entries()).isEqualTo(500);
        });
    }

    @Test
    void belowAdminTheFormAsksForTheLoaderThatItMayNotShowAndHasNoApply() {
        open("read", "#totals/sheet");
        see("#verdict", "Address is shown only to an admin");
        assertThat(browser.texts(".bar .actions :not([hidden]), #new-cache:not([hidden])"))
                .containsExactly("Save JSON file");

        browser.keys("[name='loader.uri']", "direct:mine");
        browser.click("Save JSON file");
        soon(() -> assertThat(folder.resolve("totals.json")).content().contains("\"loader\": \"direct:mine\""));
    }

    @Test
    void aLongFormulaShowsWholeAndTheUnfoldedFormFitsAWideAndANarrowWindow() {
        for (int width : new int[] {1280, 360}) {
            browser.look(width, 1800, width == 360);
            open("admin", "#totals/sheet");
            browser.type("[name='fields[2].compute']", FORMULA);
            browser.click("More");
            browser.run("document.querySelectorAll('details').forEach(section => section.open = true)");

            assertThat(browser.run("""
                    const box = document.querySelector('textarea.code[name^="fields[2]"]');
                    return [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight,
                      Math.max(0, document.documentElement.scrollWidth - innerWidth)].join()""").asText()).isEqualTo("0,0,0");
            screenshot("sheet-unfolded-" + width);
        }
    }
}
