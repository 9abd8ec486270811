package io.cacheport.persist;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * PostgreSQL's driver prepares a statement in the database's session at its fifth use, and COMMIT at its first. That
 * saves planning them at each write, but behind a pooler the next transaction may get another session.
 */
final class PreparedStatements {
    private static final Logger LOG = LoggerFactory.getLogger(PreparedStatements.class);

    private PreparedStatements() {}

    /**
     * Turns server-side preparing off behind a pooler. A pooler makes up the process id that it reports at login, so
     * that id differs from the process that serves the connection.
     */
    static void keepOutOfSharedSessions(Connection connection) throws SQLException {
        try {
            // The driver is the application's, and no dependency of ours.
            Class<?> type = Class.forName("org.postgresql.PGConnection");
            if (!connection.isWrapperFor(type)) {
                throw new ClassNotFoundException("the connection is no " + type.getName());
            }
            Object driver = connection.unwrap(type);
            if (!type.getMethod("getBackendPID").invoke(driver).equals(servingProcess(connection))) {
                type.getMethod("setPrepareThreshold", int.class).invoke(driver, 0);
            }
        } catch (ReflectiveOperationException e) {
            LOG.info("PostgreSQL's driver is hidden from Cacheport. Behind PgBouncer, give it prepareThreshold=0");
        }
    }

    private static int servingProcess(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
            row.next();
            return row.getInt(1);
        }
    }
}
