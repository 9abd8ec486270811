package io.cacheport.persist;

import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The SQL tables. {@link ShardRows} says what they hold. */
final class DatabaseTables {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseTables.class);
    private static final String TABLES = """
      CREATE TABLE IF NOT EXISTS cacheport_format (version INTEGER NOT NULL PRIMARY KEY);
      CREATE TABLE IF NOT EXISTS cacheport_holders (holder VARCHAR NOT NULL PRIMARY KEY, seen BIGINT NOT NULL);
      CREATE TABLE IF NOT EXISTS cacheport_shards (
        cache VARCHAR NOT NULL, shard INTEGER NOT NULL,
        holder VARCHAR NOT NULL, fence BIGINT NOT NULL,
        history BIGINT NOT NULL, term BIGINT NOT NULL, sequence BIGINT NOT NULL, commit_bytes BIGINT NOT NULL,
        checkpoint BIGINT NOT NULL, checkpoint_sequence BIGINT NOT NULL, checkpoint_bytes BIGINT NOT NULL,
        checkpoints_begun BIGINT NOT NULL,
        PRIMARY KEY (cache, shard));
      CREATE TABLE IF NOT EXISTS cacheport_checkpoints (
        cache VARCHAR NOT NULL, shard INTEGER NOT NULL, place BIGINT NOT NULL, piece INTEGER NOT NULL,
        content BYTES NOT NULL,
        PRIMARY KEY (cache, shard, place, piece));
      CREATE TABLE IF NOT EXISTS cacheport_commits (
        cache VARCHAR NOT NULL, shard INTEGER NOT NULL, place BIGINT NOT NULL, piece INTEGER NOT NULL,
        content BYTES NOT NULL,
        PRIMARY KEY (cache, shard, place, piece))""";

    private DatabaseTables() {}

    /** Returns the version of the stored forms, or 0 if the database does not say. */
    static int format(Session session) throws SQLException {
        return session.first(row -> row.getInt(1), "SELECT MAX(version) FROM cacheport_format")
                .orElse(0);
    }

    /** Makes the tables that are missing, and returns their {@link #format}. */
    static int create(Session session, Dialect dialect) throws SQLException {
        dialect.lockSchema(session);
        for (String table : TABLES.replace("BYTES", dialect.bytesType).split(";", -1)) {
            session.execute(table);
        }
        if (format(session) == 0) {
            LOG.info("The database has no tables of Cacheport's yet, so every persistent cache starts empty");
            session.update("INSERT INTO cacheport_format VALUES (?)", StoredForm.VERSION);
        }
        return format(session);
    }

    /**
     * Brings the tables to this release's version, in the transaction of a shard's first write.
     */
    static void upgrade(Session session) throws SQLException {
        int format = format(session);
        StoredForm.checkReadable(format);
        if (format < StoredForm.VERSION) {
            LOG.info(
                    "The database goes from version {} to {}, which earlier releases refuse",
                    format,
                    StoredForm.VERSION);
            session.update("INSERT INTO cacheport_format VALUES (?) ON CONFLICT DO NOTHING", StoredForm.VERSION);
        }
    }
}
