package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cacheport.testing.AwkwardTable;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Exports that LibreOffice has opened and saved. */
class SpreadsheetIT {
    private static final String TABLE = "/caches/awkward/";

    /** Splits at commas, semicolons and tabs, reads UTF-8, and takes whatever it can for a number, a date or a formula. */
    private static final String EAGER_CSV = "--infilter=CSV:44/59/9,34,76,1,,1033,false,true,,,,,true";

    private static Site site;
    private static Path profile;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        profile = folder;
        site = new Site(null);
        site.caches.addSheet(AwkwardTable.SHEET);
        site.start();
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @ParameterizedTest
    @CsvSource({"csv, csv", "csv, xlsx", "xlsx, xlsx"})
    void nothingChangesAndNothingRuns(String exported, String savedAs, @TempDir Path folder) throws Exception {
        Web web = site.web;
        assertThat(web.post(TABLE + "replace", AwkwardTable.lines()).statusCode())
                .isEqualTo(200);
        List<String> before = web.get(TABLE + "export").body().lines().toList();
        Path export = folder.resolve("awkward." + exported);
        web.send("GET", TABLE + "export?format=" + exported, BodyPublishers.noBody(), BodyHandlers.ofFile(export));

        Path saved = openAndSave(export, savedAs);

        assertThat(web.with("Content-Type", savedAs.equals("csv") ? "text/csv" : "application/octet-stream")
                        .send("POST", TABLE + "replace", BodyPublishers.ofFile(saved))
                        .body())
                .contains("\"added\":0");
        List<String> changed =
                new ArrayList<>(web.get(TABLE + "export").body().lines().toList());
        assertThat(changed.size()).isEqualTo(before.size());
        changed.removeAll(before);
        assertThat(changed).isEmpty();
        if (savedAs.equals("xlsx")) {
            assertThat(formulasIn(saved)).isSubsetOf("TRUE()", "FALSE()"); // which is how it saves a truth value
        }
    }

    @Test
    void aCsvWithoutEscapesIsRun(@TempDir Path folder) throws Exception {
        site.web.post(TABLE + "replace", "{\"id\":\"=1+1\",\"a int\":1}");
        String plain =
                site.web.get(TABLE + "export?format=csv&escapeFormulas=false").body();

        assertThat(formulasIn(openAndSave(Files.writeString(folder.resolve("awkward.csv"), plain), "xlsx")))
                .containsExactly("1+1");
    }

    private static Path openAndSave(Path file, String savedAs) throws Exception {
        Path folder = file.resolveSibling("saved");
        Path log = file.resolveSibling("log");
        List<String> command =
                new ArrayList<>(List.of("soffice", "--headless", "-env:UserInstallation=" + profile.toUri()));
        if (file.toString().endsWith(".csv")) {
            command.add(EAGER_CSV);
        }
        String filter = savedAs.equals("csv") ? "csv:Text - txt - csv (StarCalc):44,34,76" : savedAs;
        command.addAll(List.of("--convert-to", filter, "--outdir", folder.toString(), file.toString()));
        Process office = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(office.waitFor(3, TimeUnit.MINUTES)).isTrue();
        } finally {
            office.descendants().forEach(ProcessHandle::destroyForcibly);
            office.destroyForcibly();
        }
        Path saved = folder.resolve("awkward." + savedAs);
        assertThat(saved).as(Files.readString(log)).exists();
        return saved;
    }

    private static List<String> formulasIn(Path workbook) throws Exception {
        try (ZipFile zip = new ZipFile(workbook.toFile())) {
            byte[] cells =
                    zip.getInputStream(zip.getEntry("xl/worksheets/sheet1.xml")).readAllBytes();
            return Pattern.compile("<f(?: [^>]*)?>([^<]*)")
                    .matcher(new String(cells, UTF_8))
                    .results()
                    .map(formula -> formula.group(1))
                    .toList();
        }
    }
}
