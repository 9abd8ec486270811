package io.cacheport.persist;

import io.cacheport.persist.ObsoleteRows.Range;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Position;
import io.cacheport.shard.Response;
import io.cacheport.shard.Restoration;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Change;
import io.cacheport.table.Row;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One shard in the database: its {@link ShardHeader}, a checkpoint, and the commits since that, in their
 * {@link StoredForm}.
 *
 * <p>Any server may write any of them. Each write is a transaction that first updates the header, on condition that the
 * header is still as the writer knows it and that its fence is the writer's term. So commits go in once and in order,
 * and an owner that has been deposed writes nothing.
 *
 * <p>A checkpoint is an image of the shard, written one piece in each transaction so that commits go on meanwhile. It
 * counts only once the header names it. The commits that it holds, and every checkpoint before it, are then
 * {@link ObsoleteRows}. So no statement that writes takes longer for a larger table.
 */
public final class ShardRows {
    private static final String SHARD = " WHERE cache = ? AND shard = ?";

    /** Selects nothing once the header names another checkpoint, as the rows may then be half deleted. */
    private static final String UNDER_CHECKPOINT = " AND ? = (SELECT checkpoint FROM cacheport_shards" + SHARD + ")";

    private static final String INSERT_PIECE = "INSERT INTO cacheport_checkpoints VALUES (?, ?, ?, ?, ?)";
    private static final int COMMIT_BYTES = 150;
    private static final int ENTRY_BYTES = 16;

    private final Database database;
    private final String cache;
    private final int shard;
    private final ObsoleteRows obsolete;

    /** What the last checkpoint has made obsolete, until a caller deletes it. It covers what earlier ones have. */
    private final AtomicReference<Range @Nullable []> superseded = new AtomicReference<>();

    ShardRows(Database database, String cache, int shard) {
        this.database = database;
        this.cache = cache;
        this.shard = shard;
        this.obsolete = new ObsoleteRows(database, cache, shard);
    }

    /** Returns the shard's header, or null if the database has no such shard. */
    public @Nullable ShardHeader head() {
        return database.inTransaction(this::head).orElse(null);
    }

    private Optional<ShardHeader> head(Session session) throws SQLException {
        return session.first(
                row -> new ShardHeader(
                        row.getString(1),
                        row.getLong(2),
                        new Position(row.getLong(3), row.getLong(4), row.getLong(5)),
                        row.getLong(6),
                        row.getLong(7),
                        row.getLong(8)),
                "SELECT holder, fence, history, term, sequence, commit_bytes, checkpoint, checkpoint_bytes FROM cacheport_shards"
                        + SHARD,
                cache,
                shard);
    }

    /** Returns the shard's header, after storing an empty shard if there was none. */
    public ShardHeader headOrNew(Sheet sheet) {
        ShardHeader header = head();
        long history = Restoration.newHistory(database.clock().millis());
        return header != null ? header : database.inTransaction(session -> create(session, sheet, history));
    }

    /** Whether this is the first shard of its table. */
    public boolean isFirst() {
        return shard == 0;
    }

    /** Stores an empty shard at the beginning of a history, in place of whatever is stored. */
    public ShardHeader restart(Sheet sheet, long history) {
        return database.inLongTransaction(session -> {
            for (String table : List.of("cacheport_shards", "cacheport_checkpoints", "cacheport_commits")) {
                session.update("DELETE FROM " + table + SHARD, cache, shard);
            }
            return create(session, sheet, history);
        });
    }

    private ShardHeader create(Session session, Sheet sheet, long history) throws SQLException, IOException {
        Response.Piece blank = Restoration.blank(sheet, history);
        if (session.update(
                        "INSERT INTO cacheport_shards VALUES (?, ?, '', 0, ?, 0, 0, 0, 0, 0, 0, 0) ON CONFLICT DO NOTHING",
                        cache,
                        shard,
                        blank.position().history())
                > 0) {
            if (session.first(row -> true, "SELECT 1 FROM cacheport_checkpoints" + SHARD + " LIMIT 1", cache, shard)
                    .isPresent()) {
                throw new IOException("cache " + cache + " has data, but no row in cacheport_shards");
            }
            DatabaseTables.upgrade(session);
            byte[] piece = StoredForm.firstPiece(blank.bytes());
            session.update(INSERT_PIECE, cache, shard, 0L, 0, BlobRows.withChecksum(piece, piece.length));
        }
        return head(session).orElseThrow();
    }

    /** Reads the shard as of a header, and writes nothing. Returns null if the header has changed meanwhile. */
    public @Nullable Restoration read(ShardHeader header) {
        try {
            return database.inLongTransaction(session -> read(session, header));
        } catch (DatabaseException e) {
            if (e.kind() == DatabaseException.Kind.DAMAGED && !header.equals(head())) {
                return null;
            }
            throw e;
        }
    }

    private Restoration read(Session session, ShardHeader header) throws SQLException, IOException {
        // A later release may have come since this server started.
        StoredForm.checkReadable(DatabaseTables.format(session));
        try {
            Restoration restoration;
            try (ResultSet pieces = session.query(
                    "SELECT content FROM cacheport_checkpoints" + SHARD + " AND place = ?" + UNDER_CHECKPOINT
                            + " ORDER BY piece",
                    cache,
                    shard,
                    header.checkpoint(),
                    header.checkpoint(),
                    cache,
                    shard)) {
                restoration = StoredForm.readCheckpoint(new BlobRows.Input(pieces));
            }
            try (ResultSet pieces = session.query(
                    "SELECT content FROM cacheport_commits" + SHARD + " AND place > ?" + UNDER_CHECKPOINT
                            + " ORDER BY place, piece",
                    cache,
                    shard,
                    restoration.position().sequence(),
                    header.checkpoint(),
                    cache,
                    shard)) {
                BlobRows.Input commits = new BlobRows.Input(pieces);
                while (restoration.position().sequence() < header.position().sequence()) {
                    restoration.replay(StoredForm.readCommit(commits));
                }
                if (!restoration.position().equals(header.position()) || hasLaterCommits(session, header)) {
                    throw new IOException("its rows disagree");
                }
            }
            return restoration;
        } catch (IOException | RuntimeException e) {
            if (e.getCause() instanceof SQLException failure) {
                throw failure;
            }
            throw new IOException(
                    "in cache " + cache + ", "
                            + (e instanceof IOException && !(e instanceof EOFException)
                                    ? e.getMessage()
                                    : "rows are missing"),
                    e);
        }
    }

    private boolean hasLaterCommits(Session session, ShardHeader header) throws SQLException {
        return session.first(
                        row -> true,
                        "SELECT 1 FROM cacheport_commits" + SHARD + " AND place > ? LIMIT 1",
                        cache,
                        shard,
                        header.position().sequence())
                .isPresent();
    }

    /**
     * Lets only this term write from now on, and returns the header as of then. Returns null if the database already
     * has this term or a later one, or has another holder than {@code known} names.
     */
    public @Nullable ShardHeader fence(ShardHeader known, String holder, long term) {
        Fenced fenced = database.inTransaction(session -> fence(session, known, holder, term))
                .orElse(null);
        if (fenced == null) {
            return null;
        }
        // No checkpoint that was begun in an earlier term can be finished now.
        long checkpoint = fenced.header().checkpoint();
        obsolete.delete(
                Range.checkpoints(0, checkpoint - 1),
                Range.checkpoints(checkpoint + 1, fenced.checkpointsBegun()),
                Range.commitsUpTo(fenced.checkpointSequence()));
        return fenced.header();
    }

    private record Fenced(ShardHeader header, long checkpointsBegun, long checkpointSequence) {}

    private Optional<Fenced> fence(Session session, ShardHeader known, String holder, long term) throws SQLException {
        if (session.update(
                        "UPDATE cacheport_shards SET holder = ?, fence = ?" + SHARD
                                + " AND fence < ? AND holder IN (?, ?)",
                        holder,
                        term,
                        cache,
                        shard,
                        term,
                        known.holder(),
                        holder)
                == 0) {
            return Optional.empty();
        }
        DatabaseTables.upgrade(session);
        ShardHeader header = head(session).orElseThrow();
        return session.first(
                row -> new Fenced(header, row.getLong(1), row.getLong(2)),
                "SELECT checkpoints_begun, checkpoint_sequence FROM cacheport_shards" + SHARD,
                cache,
                shard);
    }

    /**
     * Stores the commits that follow a header, and returns the new header. Returns null if {@code known} is out of
     * date.
     */
    public @Nullable ShardHeader append(ShardHeader known, List<Response.Applied> commits) {
        Position last = commits.get(commits.size() - 1).commit().position();
        ShardHeader next = new ShardHeader(
                known.holder(),
                known.fence(),
                last,
                known.commitBytes() + bytesOf(commits),
                known.checkpoint(),
                known.checkpointBytes());
        boolean isStored = database.inTransaction(session -> {
            if (session.update(
                            "UPDATE cacheport_shards SET term = ?, sequence = ?, commit_bytes = ?" + SHARD
                                    + " AND history = ? AND fence = ? AND sequence = ? AND checkpoint = ?",
                            last.term(),
                            last.sequence(),
                            next.commitBytes(),
                            cache,
                            shard,
                            last.history(),
                            last.term(),
                            known.position().sequence(),
                            known.checkpoint())
                    == 0) {
                return false;
            }
            try (DataOutputStream out = new DataOutputStream(new BlobRows.Output((piece, content) -> session.update(
                    "INSERT INTO cacheport_commits VALUES (?, ?, ?, ?, ?)",
                    cache,
                    shard,
                    last.sequence(),
                    piece,
                    content)))) {
                for (Response.Applied commit : commits) {
                    StoredForm.writeCommit(out, commit);
                }
            }
            return true;
        });
        return isStored ? next : null;
    }

    /** An entry that is both a row and a change is stored once. */
    private static long bytesOf(List<Response.Applied> commits) {
        long bytes = 0;
        for (Response.Applied applied : commits) {
            bytes += COMMIT_BYTES;
            if (applied.commit().effect() instanceof Effect.ParcelTaken taken) {
                bytes += taken.parcel().bytes();
            }
            for (Row row : applied.rows()) {
                bytes += ENTRY_BYTES + row.entry().size();
            }
            for (Change change : applied.commit().changes()) {
                bytes += applied.rows().isEmpty() || change.isDeparture()
                        ? ENTRY_BYTES + change.entry().size()
                        : Integer.BYTES;
            }
        }
        return bytes;
    }

    /** Makes an image the checkpoint, unless its term has been fenced out or a later checkpoint gets there first. */
    public void checkpoint(Position position, Iterator<byte[]> pieces) {
        Begun begun =
                database.inTransaction(session -> begin(session, position)).orElse(null);
        if (begun == null) {
            return;
        }
        long number = begun.number();
        boolean isFinished;
        try {
            long bytes = write(number, pieces);
            isFinished = database.inTransaction(session -> finish(session, position, begun, bytes));
        } catch (RuntimeException e) {
            // Delete the pieces, or those of repeated tries would keep a full disk full.
            if (database.inTransaction(session -> isUnnamed(session, number))) {
                obsolete.delete(Range.checkpoints(number, number));
            }
            throw e;
        }
        if (isFinished) {
            superseded.set(new Range[] {Range.checkpoints(0, number - 1), Range.commitsUpTo(position.sequence())});
        } else {
            obsolete.delete(Range.checkpoints(number, number));
        }
    }

    /**
     * Deletes what this server's checkpoints have made obsolete, if anything. That may take long, so the caller should hold
     * no lock.
     */
    public void deleteSuperseded() {
        Range[] ranges = superseded.getAndSet(null);
        if (ranges != null) {
            obsolete.delete(ranges);
        }
    }

    private long write(long number, Iterator<byte[]> pieces) {
        long bytes = 0;
        for (int piece = 0; pieces.hasNext(); piece++) {
            byte[] content = piece == 0 ? StoredForm.firstPiece(pieces.next()) : pieces.next();
            Object[] row = {cache, shard, number, piece, BlobRows.withChecksum(content, content.length)};
            database.inTransaction(session -> session.update(INSERT_PIECE, row));
            bytes += content.length;
        }
        return bytes;
    }

    /**
     * Whether the header names another checkpoint than this. It uses an update, to wait for any transaction whose
     * answer was lost and that may yet name this checkpoint.
     */
    private boolean isUnnamed(Session session, long number) throws SQLException {
        return session.update(
                        "UPDATE cacheport_shards SET checkpoint = checkpoint" + SHARD + " AND checkpoint <> ?",
                        cache,
                        shard,
                        number)
                > 0;
    }

    /** A checkpoint that is being written, and about how many bytes of commits it will make obsolete. */
    private record Begun(long number, long commitBytes) {}

    /** Numbers a new checkpoint, unless its term has been fenced out. */
    private Optional<Begun> begin(Session session, Position position) throws SQLException {
        if (session.update(
                        "UPDATE cacheport_shards SET checkpoints_begun = checkpoints_begun + 1" + SHARD
                                + " AND history = ? AND fence = ?",
                        cache,
                        shard,
                        position.history(),
                        position.term())
                == 0) {
            return Optional.empty();
        }
        return session.first(
                row -> new Begun(row.getLong(1), row.getLong(2)),
                "SELECT checkpoints_begun, commit_bytes FROM cacheport_shards" + SHARD,
                cache,
                shard);
    }

    private boolean finish(Session session, Position position, Begun begun, long bytes) throws SQLException {
        long sequence = position.sequence();
        if (session.update(
                        "UPDATE cacheport_shards SET checkpoint = ?, checkpoint_sequence = ?, checkpoint_bytes = ?,"
                                + " commit_bytes = CASE WHEN commit_bytes > ? THEN commit_bytes - ? ELSE 0 END"
                                + SHARD
                                + " AND history = ? AND fence = ? AND checkpoint < ? AND checkpoint_sequence <= ?",
                        begun.number(),
                        sequence,
                        bytes,
                        begun.commitBytes(),
                        begun.commitBytes(),
                        cache,
                        shard,
                        position.history(),
                        position.term(),
                        begun.number(),
                        sequence)
                == 0) {
            return false;
        }
        session.update(
                "UPDATE cacheport_shards SET term = ?, sequence = ?" + SHARD + " AND sequence < ?",
                position.term(),
                sequence,
                cache,
                shard,
                sequence);
        return true;
    }
}
