package io.cacheport.server.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.camel.SheetFiles;
import io.cacheport.server.Server;
import io.cacheport.server.Servers;
import io.cacheport.server.http.Web;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class StoredFoldingTest {
    private static final List<String> KEYS = List.of("Straße", "Mu\u0308ller", "İzmir", "Plain", "Maß", "Groß");
    private static final List<String> RESPELT = List.of("STRASSE", "MÜLLER", "i\u0307zmir", "PLAIN", "MASS", "gross");

    @Test
    void aStoredTableTakesUnicodesFoldingOnceNoTwoOfItsKeysAreEqualByIt(@TempDir Path folder) throws Exception {
        Fixtures.gunzip("folding-1/sqlite.db.gz", folder.resolve("data/tables.db"));

        try (Server server = start(folder)) {
            Web web = Web.at(server.httpUrl());
            findsAll(web, "one", RESPELT);
            findsAll(web, "spread", RESPELT);
            for (String cache : List.of("one-pair", "spread-pair")) {
                findsAll(web, cache, KEYS);
                assertThat(send(web, cache + "/delete", "strasse")).contains("deleted", "\"v\":7");
            }
        }
        try (Server server = start(folder)) {
            for (String cache : List.of("one", "spread", "one-pair", "spread-pair")) {
                findsAll(Web.at(server.httpUrl()), cache, RESPELT);
            }
        }
    }

    @Test
    void aTableThatKeepsTheSimpleFoldingTakesAnotherChangeWhileItRuns(@TempDir Path folder) throws Exception {
        Fixtures.gunzip("folding-1/sqlite.db.gz", folder.resolve("data/tables.db"));

        try (Server server = start(folder)) {
            Web web = Web.at(server.httpUrl());
            for (String cache : List.of("one-pair", "spread-pair")) {
                Sheet wider = withField(cache, "{'name':'w','type':'int'}");
                assertThat(server.caches().preview(wider).changes()).containsExactly("the field \"w\" is added");
                server.caches().addSheet(wider);
                assertThat(web.get("/caches/" + cache + "/sheet").body()).contains("\"w\"", "simple");
                findsAll(web, cache, KEYS);

                assertThat(send(web, cache + "/delete", "strasse")).contains("deleted");
                server.caches().addSheet(withField(cache, "{'name':'x','type':'int'}"));
                findsAll(web, cache, RESPELT);
            }
        }
    }

    private static Sheet withField(String cache, String field) throws IOException {
        String text = Files.readString(Fixtures.FOLDER.resolve("folding-1/sheets/" + cache + ".json"));
        return Sheet.parse(text.replace("}]}", "}," + field.replace('\'', '"') + "]}"));
    }

    @Test
    void aWriteOfTheEarlierReleaseIsStillKnownWhenItsKeyHasMovedToAnotherShard(@TempDir Path folder) throws Exception {
        Fixtures.gunzip("tables-1/sqlite.db.gz", folder.resolve("data/tables.db"));

        try (Server server = Servers.start(
                folder, SheetFiles.read(List.of(Fixtures.FOLDER.resolve("tables-1/sheets/spread.json"))))) {
            Web web = Web.at(server.httpUrl());
            web.post("/caches/spread/input", "{\"k\":\"STRASSE\",\"v\":99}");
            String first = "{'k':'Straße','v':1}{'k':'b','v':20}{'k':'Ée','v':1}{'k':'f','v':6}{'k':'g','v':7}";

            assertThat(web.with("Idempotency-Key", "all-shards")
                            .post("/caches/spread/input", first.replace('\'', '"'))
                            .body())
                    .contains("{\"k\":\"Straße\",\"v\":99}");
            assertThat(send(web, "spread/lookup", "straße")).contains("\"v\":99");
        }
    }

    private static Server start(Path folder) throws Exception {
        return Servers.start(folder, SheetFiles.read(List.of(Fixtures.FOLDER.resolve("folding-1/sheets"))));
    }

    private static void findsAll(Web web, String cache, List<String> spellings) {
        for (int key = 0; key < KEYS.size(); key++) {
            assertThat(send(web, cache + "/lookup", spellings.get(key)))
                    .as(cache)
                    .contains("{\"k\":\"" + KEYS.get(key) + "\",\"v\":" + (key + 1) + "}");
        }
    }

    private static String send(Web web, String port, String key) {
        return web.post("/caches/" + port, "{\"k\":\"" + key + "\"}").body();
    }
}
