package io.cacheport.persist;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the checkpoints and commits of a shard that its header no longer needs. Their number grows with the table, so
 * they are deleted in bounded batches, one transaction each, and no batch locks the header.
 *
 * <p>Nothing reads these rows, so a slow or failed delete fails no caller. What is left goes after the next checkpoint,
 * or when the next term begins.
 */
final class ObsoleteRows {
    private static final Logger LOG = LoggerFactory.getLogger(ObsoleteRows.class);
    private static final int BATCH_ROWS = 2000;
    private static final int BATCH_BYTES = 8 << 20;

    /** The rows of a SQL table whose {@code place} is between {@code first} and {@code last}, inclusive. */
    record Range(String table, long first, long last) {
        static Range checkpoints(long first, long last) {
            return new Range("cacheport_checkpoints", first, last);
        }

        static Range commitsUpTo(long last) {
            return new Range("cacheport_commits", 0, last);
        }
    }

    private final Database database;
    private final String cache;
    private final int shard;

    ObsoleteRows(Database database, String cache, int shard) {
        this.database = database;
        this.cache = cache;
        this.shard = shard;
    }

    void delete(Range... ranges) {
        try {
            for (Range range : ranges) {
                for (Range rest = range; rest.first() <= rest.last(); ) {
                    rest = deleteBatch(rest);
                }
            }
        } catch (DatabaseException e) {
            LOG.warn("Cache {} will delete its obsolete rows later. {}", cache, e.getMessage());
        }
    }

    /** The first rows of a range: the last of them, and whether more may follow. */
    private record Batch(long place, int piece, boolean isFull) {}

    /**
     * Deletes the first rows of a range, and returns the rest of it. It reads in a transaction of its own, as SQLite does
     * not let one that has read wait for another writer.
     */
    private Range deleteBatch(Range range) {
        String from = " FROM " + range.table() + " WHERE cache = ? AND shard = ? AND place BETWEEN ? AND ?";
        Batch batch = database.inLongTransaction(session -> firstBatch(session, from, range))
                .orElse(null);
        if (batch != null) {
            database.inLongTransaction(session -> session.update(
                    "DELETE" + from + " AND (place, piece) <= (?, ?)",
                    cache,
                    shard,
                    range.first(),
                    batch.place,
                    batch.place,
                    batch.piece));
        }
        return new Range(range.table(), batch != null && batch.isFull ? batch.place : range.last() + 1, range.last());
    }

    private Optional<Batch> firstBatch(Session session, String from, Range range) throws SQLException {
        Batch batch = null;
        try (ResultSet rows = session.query(
                "SELECT place, piece, LENGTH(content)" + from + " ORDER BY place, piece LIMIT " + BATCH_ROWS,
                cache,
                shard,
                range.first(),
                range.last())) {
            long bytes = 0;
            for (int count = 1; bytes < BATCH_BYTES && rows.next(); count++) {
                bytes += rows.getLong(3);
                batch = new Batch(rows.getLong(1), rows.getInt(2), count == BATCH_ROWS || bytes >= BATCH_BYTES);
            }
        }
        return Optional.ofNullable(batch);
    }
}
