package io.cacheport.benchmarks;

import io.cacheport.camel.CacheComponent;
import io.cacheport.sheet.Sheet;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import javax.sql.DataSource;

/**
 * Overwrites a persistent document in SQLite, beside a plain blob that is synced in the same way. Each rate is a median
 * of five rounds, after two to warm up, and includes deleting what was replaced.
 */
record StoredDocuments(Report report) {

    void run() throws Exception {
        compare("1 KB", 1_000, 2_000);
        compare("1 MB", 1_000_000, 100);
    }

    private void compare(String size, int bytes, int savesARound) throws Exception {
        byte[][] versions = {new byte[bytes], new byte[bytes]}; // SQLite does not write a page that is unchanged
        Random random = new Random(1);
        Arrays.stream(versions).forEach(random::nextBytes);
        try (Grid grid = new Grid(1)) {
            report.compareRates(
                    "Saving a persistent document of " + size,
                    ofCache(grid.sqlite(), versions, savesARound),
                    "a blob by JDBC",
                    ofBlob(grid.sqlite(), versions, savesARound));
        }
    }

    private static double ofCache(DataSource database, byte[][] versions, int saves) throws Exception {
        CacheComponent component = new CacheComponent()
                .addSheet(Sheet.named("files")
                        .kind(Sheet.Kind.DOCUMENTS)
                        .persist()
                        .build());
        component.setDataSource(database);
        try (StartedCaches caches = new StartedCaches(component)) {
            return rate(saves, () -> {
                for (int i = 0; i < saves; i++) {
                    caches.send("cache:files:save?key=k", versions[i % 2]);
                }
                caches.send("cache:files:clear", "");
                return true;
            });
        }
    }

    private static double ofBlob(DataSource database, byte[][] versions, int saves) throws Exception {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("PRAGMA journal_mode = WAL");
            statement.execute("PRAGMA synchronous = FULL");
            statement.execute("CREATE TABLE files (name VARCHAR PRIMARY KEY, content BLOB)");
            try (PreparedStatement save = connection.prepareStatement("INSERT OR REPLACE INTO files VALUES ('k', ?)")) {
                return rate(saves, () -> {
                    for (int i = 0; i < saves; i++) {
                        save.setBytes(1, versions[i % 2]);
                        save.executeUpdate();
                    }
                    return true;
                });
            }
        }
    }

    private static double rate(int saves, Callable<?> round) throws Exception {
        double[] rates = new double[Rounds.COUNT];
        for (int i = 0; i < Rounds.COUNT; i++) {
            long start = System.nanoTime();
            round.call();
            rates[i] = saves / Rounds.secondsSince(start);
        }
        return Rounds.median(rates);
    }
}
