package io.cacheport.store.journal;

import io.cacheport.persist.ShardHeader;
import io.cacheport.persist.ShardRows;
import io.cacheport.shard.Position;
import io.cacheport.shard.Restoration;
import io.cacheport.shard.Shard;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.RetryLater;
import io.cacheport.store.StoreException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The database's part in the beginning of a persistent shard's term.
 *
 * <p>The database has every write that was acknowledged, so it alone decides which copy may serve. The new term first
 * fences all earlier terms out of the database. A copy that has reached the database's position may then serve. Any
 * other copy is replaced by what the database holds, so a persistent shard is never lost, and never waits for a server
 * that is away. All is read and checked before anything is written.
 */
public final class DatabaseRecovery {
    private final Persistence persistence;
    private final ShardRows rows;

    private final ShardHeader header;
    private final @Nullable Restoration restoration;

    /**
     * Reads the shard from the database, unless the copy at {@code held} is recent enough.
     *
     * @throws RetryLater if another server is writing it
     */
    public DatabaseRecovery(Persistence persistence, ShardRows rows, Sheet sheet, Position held) {
        this.persistence = persistence;
        this.rows = rows;

        this.header =
                checked(sheet, held, Persistence.call(held.history() == 0 ? () -> rows.headOrNew(sheet) : rows::head));
        persistence.checkFree(sheet.name(), header);
        if (held.compareTo(header.position()) >= 0) {
            restoration = null;
            return;
        }
        persistence.checkRoom(sheet.name(), header);
        restoration = Persistence.call(() -> rows.read(header));
        if (restoration == null) {
            throw contended();
        }
    }

    /** Whether the database has a table that a start would take up, under a sheet's name. It reads the first shard. */
    public static boolean hasPersistentTable(Persistence persistence, Sheet sheet) {
        ShardRows rows = persistence.shard(sheet.name(), 0);
        ShardHeader header = Persistence.call(rows::head);
        if (header == null) {
            return false;
        }
        persistence.checkRoom(sheet.name(), header);
        Restoration stored = Persistence.call(() -> rows.read(header));
        return stored == null || stored.sheet().isPersistent(); // only a table that is in use changes while it is read
    }

    /** Returns a shard as a start would restore it, and writes nothing. It is blank if none is stored, or one is in use. */
    public static Shard copyOf(Persistence persistence, Sheet sheet, int number) {
        ShardRows rows = persistence.shard(sheet.name(), number);
        ShardHeader header = Persistence.call(rows::head);
        if (header == null) {
            return new Shard(sheet);
        }
        persistence.checkRoom(sheet.name(), header);
        Restoration stored = Persistence.call(() -> rows.read(header));
        if (stored == null) {
            return new Shard(sheet);
        }
        stored.restart(rows.isFirst());
        return stored.finish();
    }

    /** Makes the database ready to keep a running shard that it has not kept so far. */
    public static void adopt(ShardRows rows, Sheet sheet, long history) {
        Persistence.call(() -> rows.restart(sheet, history));
    }

    /** Returns the shard's header, after checking that it has the same history as the copy. */
    static ShardHeader checked(Sheet sheet, Position copy, @Nullable ShardHeader header) {
        if (header == null
                || (copy.history() != 0 && copy.history() != header.position().history())) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    sheet.name()
                            + " is running from another database than this server's; give all servers of a cluster the same PostgreSQL, and stop them all to change it");
        }
        return header;
    }

    private static RetryLater contended() {
        return new RetryLater("a shard is changing hands in the database");
    }

    /** Returns the latest term that the database knows. */
    public long term() {
        return header.fence();
    }

    /**
     * Fences earlier terms out, and returns the position that a copy must have reached.
     *
     * @param startsAnew whether the cache is running nowhere
     * @param install takes the shard, if it had to be read
     */
    public Position begin(long term, boolean startsAnew, Consumer<Shard> install) {
        if (restoration != null && startsAnew) {
            restoration.restart(rows.isFirst());
        }
        String holder = persistence.hold();
        ShardHeader fenced = Persistence.call(() -> rows.fence(header, holder, term));
        if (fenced == null || (restoration != null && !fenced.position().equals(header.position()))) {
            throw contended();
        }
        if (restoration != null) {
            install.accept(restoration.finish());
        }
        return fenced.position();
    }
}
