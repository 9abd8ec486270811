package io.cacheport.store.journal;

import io.cacheport.persist.ChunkRows;
import io.cacheport.store.StoreException;
import java.util.List;
import java.util.Map;

/** A cache's {@link ChunkRows}, whose failures are thrown as a {@link StoreException}. */
public final class StoredChunks {
    private final Persistence persistence;
    private final ChunkRows rows;

    StoredChunks(Persistence persistence, ChunkRows rows) {
        this.persistence = persistence;
        this.rows = rows;
    }

    /** See {@link ChunkRows#insert}. */
    public void insert(long set, int first, List<byte[]> chunks) {
        Persistence.run(() -> rows.insert(set, first, chunks));
    }

    /** See {@link ChunkRows#read}. */
    public List<byte[]> read(long set, int first, int end) {
        return Persistence.call(() -> rows.read(set, first, end));
    }

    /** See {@link ChunkRows#sets}. It fails at once while the database is known to be away, so as to hold up no other sweep. */
    public Map<Long, Integer> sets() {
        persistence.checkNoTrouble(this);
        return Persistence.call(rows::sets);
    }

    /** See {@link ChunkRows#delete}. */
    public void delete(Map<Long, Integer> sets) {
        Persistence.run(() -> rows.delete(sets));
    }
}
