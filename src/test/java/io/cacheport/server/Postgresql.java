package io.cacheport.server;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/** An empty database in the PostgreSQL that .ci/postgresql has started. */
public record Postgresql(String name) {
    /** The variable that holds the server's URL. Tests that need it are skipped without it. */
    public static final String URL = "POSTGRESQL_URL";

    public static boolean isRunning() {
        return System.getenv(URL) != null;
    }

    public static Postgresql newDatabase() throws SQLException {
        Postgresql database =
                new Postgresql("test_" + UUID.randomUUID().toString().replace("-", ""));
        administer("CREATE DATABASE " + database.name);
        return database;
    }

    public String url() {
        return System.getenv(URL).replace("/postgres?", "/" + name + "?");
    }

    /** Returns its URL at a PgBouncer in transaction mode, which has two connections to it. */
    public String pooledUrl() {
        return System.getenv("PGBOUNCER_URL").replace("/postgres?", "/" + name + "?");
    }

    /** Ends its connections, and takes no new ones. */
    public void goAway() throws SQLException {
        administer("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false");
        administer("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + name + "'");
    }

    public void comeBack() throws SQLException {
        administer("ALTER DATABASE " + name + " ALLOW_CONNECTIONS true");
    }

    private static void administer(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(System.getenv(URL));
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
