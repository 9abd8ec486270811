package io.cacheport.persist;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The chunks of one cache's documents in the database, each under its set and its place in that set. A row never
 * changes, and means nothing until a stored head names its set. So no statement here looks at a shard's header, and none
 * takes longer for a larger document.
 */
public final class ChunkRows {
    private static final String TABLE = """
      CREATE TABLE IF NOT EXISTS cacheport_chunks (
        cache VARCHAR NOT NULL, chunk_set BIGINT NOT NULL, place INTEGER NOT NULL,
        content BYTES NOT NULL,
        PRIMARY KEY (cache, chunk_set, place))""";
    private static final String RANGE =
            " FROM cacheport_chunks WHERE cache = ? AND chunk_set = ? AND place >= ? AND place < ?";
    private static final int DELETED_AT_ONCE = 128;
    private static final int SETS_A_PAGE = 5000;

    /** The chunks of a set from {@code first} to before {@code end}. */
    private record Range(long set, int first, int end) {}

    private final Database database;
    private final String cache;

    /**
     * Makes the SQL table if it is missing. Only a document cache asks for it, so those who have none need no right to
     * create a table when they upgrade.
     */
    public ChunkRows(Database database, String cache) {
        this.database = database;
        this.cache = cache;
        database.readOrCreate(
                session -> {
                    session.first(row -> true, "SELECT 1" + RANGE, cache, 0L, 0, 0);
                    return Optional.of(true);
                },
                this::create);
    }

    private boolean create(Session session) throws SQLException {
        database.dialect().lockSchema(session);
        session.execute(TABLE.replace("BYTES", database.dialect().bytesType));
        return true;
    }

    /** Stores some chunks of a set in one transaction. */
    public void insert(long set, int first, List<byte[]> chunks) {
        List<byte[]> rows = chunks.stream()
                .map(chunk -> BlobRows.withChecksum(chunk, chunk.length))
                .toList();
        database.inTransaction(session -> {
            for (int i = 0; i < rows.size(); i++) {
                session.update(
                        "INSERT INTO cacheport_chunks VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                        cache,
                        set,
                        first + i,
                        rows.get(i));
            }
            return true;
        });
    }

    /** Returns the chunks of a set from {@code first} to before {@code end}, as far as they are there. */
    public List<byte[]> read(long set, int first, int end) {
        return database.inTransaction(session -> {
            List<byte[]> chunks = new ArrayList<>();
            try (ResultSet rows = session.query("SELECT content" + RANGE + " ORDER BY place", cache, set, first, end)) {
                while (rows.next()) {
                    chunks.add(contentOf(rows));
                }
            }
            return chunks;
        });
    }

    private byte[] contentOf(ResultSet row) throws SQLException, IOException {
        try {
            return BlobRows.withoutChecksum(row.getBytes(1));
        } catch (IOException e) {
            throw new IOException("in a document of cache " + cache + ", " + e.getMessage(), e);
        }
    }

    /** Returns every set, with the place after its last chunk. */
    public Map<Long, Integer> sets() {
        Map<Long, Integer> sets = new HashMap<>();
        for (SortedMap<Long, Integer> page = setsAfter(-1); ; page = setsAfter(page.lastKey())) {
            sets.putAll(page);
            if (page.size() < SETS_A_PAGE) {
                return sets;
            }
        }
    }

    private SortedMap<Long, Integer> setsAfter(long set) {
        return database.inLongTransaction(session -> {
            SortedMap<Long, Integer> page = new TreeMap<>();
            try (ResultSet rows = session.query(
                    "SELECT chunk_set, MAX(place) + 1 FROM cacheport_chunks WHERE cache = ? AND chunk_set > ?"
                            + " GROUP BY chunk_set ORDER BY chunk_set LIMIT " + SETS_A_PAGE,
                    cache,
                    set)) {
                while (rows.next()) {
                    page.put(rows.getLong(1), rows.getInt(2));
                }
            }
            return page;
        });
    }

    /** Deletes sets, each given with the place after its last chunk. Small ones share a transaction, and a large one takes several. */
    public void delete(Map<Long, Integer> sets) {
        List<Range> batch = new ArrayList<>();
        int room = DELETED_AT_ONCE;
        for (Map.Entry<Long, Integer> set : sets.entrySet()) {
            for (int first = 0; first < set.getValue(); ) {
                int count = Math.min(room, set.getValue() - first);
                batch.add(new Range(set.getKey(), first, first + count));
                first += count;
                room -= count;
                if (room == 0) {
                    deleteTogether(batch);
                    batch.clear();
                    room = DELETED_AT_ONCE;
                }
            }
        }
        if (!batch.isEmpty()) {
            deleteTogether(batch);
        }
    }

    private void deleteTogether(List<Range> ranges) {
        database.inLongTransaction(session -> {
            for (Range range : ranges) {
                session.update("DELETE" + RANGE, cache, range.set, range.first, range.end);
            }
            return true;
        });
    }
}
