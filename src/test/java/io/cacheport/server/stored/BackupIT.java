package io.cacheport.server.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cacheport.server.Postgresql;
import io.cacheport.server.Server;
import io.cacheport.server.Servers;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.ProducerTemplate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/persistence.md, with the programs that .ci/postgresql installs. */
@EnabledIfEnvironmentVariable(named = Postgresql.URL, matches = ".+")
class BackupIT {
    private static final int NOTES = 300;
    private static final List<Sheet> SHEETS = List.of(
            Sheet.named("notes")
                    .key("k", FieldType.INT)
                    .data("note", FieldType.STRING)
                    .persist()
                    .build(),
            Sheet.named("counts")
                    .key("k", FieldType.INT)
                    .data("n", FieldType.INT)
                    .persist()
                    .build(),
            Sheet.named("files").kind(Sheet.Kind.DOCUMENTS).persist().build());

    @TempDir
    private Path folder;

    /** Returns the command in the manual that starts so. */
    private static String command(String program) throws IOException {
        Matcher command = Pattern.compile("`(" + program + " [^`]+)`")
                .matcher(Files.readString(Path.of("../docs/persistence.md")));
        assertThat(command.find()).as(program).isTrue();
        return command.group(1);
    }

    /** Returns a document of two chunks. */
    private static String document(int version) {
        return "%09d ".formatted(version).repeat(25_000);
    }

    /** Runs a command, and returns how many bytes it has written. */
    private long run(String command) throws Exception {
        Process shell = new ProcessBuilder("sh", "-c", "timeout 60 " + command + " && grep wchar /proc/$$/io")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(command + ": " + output).isZero();
        assertThat(output).doesNotContain("ERROR");
        return Long.parseLong(output.substring(output.lastIndexOf(' ')).strip());
    }

    @Test
    void aBackupOfSqliteUnderWritesIsWrittenOnceAndRestoresOneInstant() throws Exception {
        AtomicInteger answered = new AtomicInteger();
        AtomicBoolean writing = new AtomicBoolean(true);
        int before;
        int after;
        try (Server server = Servers.start(folder, SHEETS)) {
            ProducerTemplate template = server.context().createProducerTemplate();
            template.sendBody(
                    "cache:notes:replace",
                    IntStream.range(0, NOTES)
                            .mapToObj(k -> "{\"k\":" + k + ",\"note\":\"" + "x".repeat(50_000) + "\"}")
                            .collect(Collectors.joining()));
            CompletableFuture<?> writer = CompletableFuture.runAsync(
                    () -> {
                        for (int n = 1; writing.get(); n++) {
                            template.sendBody("cache:counts", "{\"k\":1,\"n\":" + n + "}{\"k\":2,\"n\":" + n + "}");
                            template.sendBody("cache:files:save?key=k", document(n));
                            answered.set(n);
                        }
                    },
                    task -> new Thread(task).start());
            try {
                before = await().atMost(Duration.ofMinutes(1)).until(answered::get, n -> n > 100);
                long written = run(command("sqlite3").replace("cacheport-data", "data"));
                after = answered.get();
                assertThat(written).isLessThan(2 * Files.size(folder.resolve("backup.db")));
            } finally {
                writing.set(false);
                writer.get(1, TimeUnit.MINUTES);
            }
        }

        for (String file : List.of("tables.db", "tables.db-wal", "tables.db-shm")) {
            Files.deleteIfExists(folder.resolve("data").resolve(file));
        }
        Files.copy(folder.resolve("backup.db"), folder.resolve("data/tables.db"));

        try (Server server = Servers.start(folder, SHEETS)) {
            ProducerTemplate template = server.context().createProducerTemplate();
            int first = template.requestBody("cache:counts:get?key=1&field=n", "", Integer.class);
            int second = template.requestBody("cache:counts:get?key=2&field=n", "", Integer.class);
            assertThat(first).isEqualTo(second).isBetween(before, after + 1);
            assertThat(server.caches().cache("notes").size().entries()).isEqualTo(NOTES);
            String read = template.requestBody("cache:files:read?key=k", "", String.class);
            assertThat(read.equals(document(first)) || read.equals(document(first - 1)))
                    .isTrue();
        }
    }

    @Test
    void aDumpOfVersion1OnPostgresqlAnswersAsTheReleaseThatWroteItDid() throws Exception {
        Postgresql database = Postgresql.newDatabase();
        Fixtures.gunzip("tables-1/postgresql.sql.gz", folder.resolve("backup.sql"));

        run(command("psql").replace("DATABASE", "'" + database.url().substring("jdbc:".length()) + "'"));

        StoredTables.check(folder, "--database=" + database.url());
    }
}
