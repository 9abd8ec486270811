package io.cacheport.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.camel.util.FileUtil;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteJDBCLoader;

/** Turns the options into the database of persistent tables. Nothing is made or reached until one is opened. */
final class ServerDatabase {
    private static final String SQLITE = "jdbc:sqlite:";
    private static final String POSTGRESQL = "jdbc:postgresql:";
    private static final String FILE = "tables.db";
    private static final String UNPACK_TO = "org.sqlite.tmpdir";

    private ServerDatabase() {}

    /** Returns the database. The URL is never shown, as it may hold a password. */
    static DataSource of(ServeOptions options) {
        String url = options.database;
        if (url != null && isPostgresql(options)) {
            PGSimpleDataSource source = new PGSimpleDataSource();
            source.setConnectTimeout(5);
            // Unlike a login timeout, this ends the thread that is logging in to a silent server.
            source.setSocketTimeout(10);
            try {
                source.setURL(url);
            } catch (IllegalArgumentException e) {
                throw new Failure(
                        "--database is no URL of PostgreSQL's, such as jdbc:postgresql://host/db?user=NAME&password=SECRET");
            }
            return source;
        }
        if (url != null
                && (!url.startsWith(SQLITE)
                        || url.equals(SQLITE)
                        || url.contains(":memory:")
                        || url.contains("mode=memory"))) {
            throw new Failure("--database must be " + POSTGRESQL + "//HOST/DATABASE or " + SQLITE + "FILE");
        }
        SQLiteDataSource source = new SQLiteDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                if (options.hasPeers()) {
                    throw new Failure(
                            "A cluster keeps its persistent tables in one PostgreSQL; give every server the same --database "
                                    + POSTGRESQL + "//HOST/DATABASE");
                }
                if (url == null) {
                    makeFolder(options.data);
                }
                loadDriver();
                return super.getConnection();
            }
        };
        source.setUrl(
                url != null
                        ? url
                        : SQLITE + options.data.resolve(FILE).toAbsolutePath().toUri());
        return source;
    }

    static boolean isPostgresql(ServeOptions options) {
        return options.database != null && options.database.startsWith(POSTGRESQL);
    }

    /** Returns where the database is, without the URL's options. */
    static String describe(ServeOptions options) {
        return options.database == null
                ? options.data.resolve(FILE).toString()
                : options.database.replaceFirst("\\?.*", "");
    }

    private static void makeFolder(Path data) throws SQLException {
        try {
            Files.createDirectories(data);
        } catch (IOException e) {
            throw new SQLException(data + " can't be made; give another folder with --data", e);
        }
    }

    /** The driver unpacks its native code, and would leave that behind each time that a server halts or is killed. */
    private static synchronized void loadDriver() throws SQLException {
        if (System.getProperty(UNPACK_TO) != null) {
            return;
        }
        try {
            Path folder = Files.createTempDirectory("cacheport-sqlite");
            System.setProperty(UNPACK_TO, folder.toString());
            try {
                SQLiteJDBCLoader.initialize();
            } finally {
                FileUtil.removeDir(folder.toFile());
            }
        } catch (Exception e) {
            throw new SQLException("SQLite's driver can't be loaded from the temporary folder: " + e.getMessage(), e);
        }
    }
}
