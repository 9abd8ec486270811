package io.cacheport.benchmarks;

import io.cacheport.camel.CacheComponent;
import io.cacheport.sheet.Sheet;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.sqlite.SQLiteDataSource;

/**
 * Overwrites a persistent document in SQLite, beside a plain blob that is synced in the same way. Each rate is a median
 * of five rounds, after two to warm up, and includes deleting what was replaced.
 */
record StoredDocuments(Report report) {
    private static final int ROUNDS = 7;

    void run() throws Exception {
        compare("1 KB", 1_000, 2_000);
        compare("1 MB", 1_000_000, 100);
    }

    private void compare(String size, int bytes, int savesARound) throws Exception {
        byte[][] versions = {new byte[bytes], new byte[bytes]}; // SQLite does not write a page that is unchanged
        Random random = new Random(1);
        Arrays.stream(versions).forEach(random::nextBytes);
        try (Grid grid = new Grid(1);
                DefaultCamelContext context = new DefaultCamelContext();
                Connection plain = sqlite(grid.folder().resolve("plain.db")).getConnection()) {
            CacheComponent caches = new CacheComponent()
                    .addSheet(Sheet.named("files")
                            .kind(Sheet.Kind.DOCUMENTS)
                            .persist()
                            .build());
            caches.setDataSource(sqlite(grid.folder().resolve("tables.db")));
            context.addComponent("cache", caches);
            context.start();
            ProducerTemplate template = context.createProducerTemplate();
            double ours = rate(savesARound, () -> {
                for (int i = 0; i < savesARound; i++) {
                    template.sendBody("cache:files:save?key=k", versions[i % 2]);
                }
                return template.requestBody("cache:files:clear", "");
            });

            try (Statement statement = plain.createStatement()) {
                statement.execute("PRAGMA journal_mode = WAL");
                statement.execute("PRAGMA synchronous = FULL");
                statement.execute("CREATE TABLE files (name VARCHAR PRIMARY KEY, content BLOB)");
            }
            try (PreparedStatement save = plain.prepareStatement("INSERT OR REPLACE INTO files VALUES ('k', ?)")) {
                double its = rate(savesARound, () -> {
                    for (int i = 0; i < savesARound; i++) {
                        save.setBytes(1, versions[i % 2]);
                        save.executeUpdate();
                    }
                    return true;
                });
                report.compareRates("Saving a persistent document of " + size, ours, "a blob by JDBC", its);
            }
        }
    }

    private static SQLiteDataSource sqlite(Path file) {
        SQLiteDataSource database = new SQLiteDataSource();
        database.setUrl("jdbc:sqlite:" + file);
        return database;
    }

    private static double rate(int saves, Callable<?> round) throws Exception {
        double[] rates = new double[ROUNDS];
        for (int i = 0; i < ROUNDS; i++) {
            long start = System.nanoTime();
            round.call();
            rates[i] = saves * 1e9 / (double) (System.nanoTime() - start);
        }
        return Arrays.stream(rates).skip(2).sorted().skip(2).findFirst().orElseThrow();
    }
}
