package io.cacheport.persist;

import io.cacheport.shard.Response;
import io.cacheport.shard.Restoration;
import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.StoredCodecs;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The form of checkpoints and commits in the database, and its versions.
 *
 * <p>Each checkpoint and each commit starts with a byte that gives its version, and is read by the codecs of that
 * version. So an upgrade rewrites nothing: new commits follow an old checkpoint, until the next checkpoint replaces
 * both. The table {@code cacheport_format} has the latest version that any row may have, so that an earlier release
 * refuses the database before it reads a row. {@link DatabaseTables#upgrade} raises it with this release's first write.
 *
 * <p>To change what is stored, or to add a tag, after a release:
 *
 * <ol>
 *   <li>Raise {@link StoredCodecs#VERSION}, and add the version to {@link #READABLE} and to the table below.
 *   <li>Change the writer. Its reader is given the version, and turns each earlier form into today's objects.
 *   <li>If the SQL tables change, alter them in {@link DatabaseTables#upgrade}.
 *   <li>Give {@code StoredFormTest} a sample of the new version, and leave the earlier samples as they are.
 * </ol>
 *
 * <table>
 *   <caption>Versions</caption>
 *   <tr><td>1<td>0.2.0<td>It has no version byte. It starts with a count below 2<sup>24</sup>, so its first byte is 0.
 *       Its {@code ignoreCase} is the simple folding.
 *   <tr><td>2<td>0.3.0<td>Tags for feeds and for a table's parts, a flag for split messages, the time and user of a feed's row,
 *       a commit's user, its room for its id and the calls that it takes back, the sheets that were replaced,
 *       a change of sheet that is under way, the parts that were written under another key, the time of the last clear,
 *       whether a clear forgets ids, the parts and decisions of messages for several shards,
 *       and a source's position in its topic.
 * </table>
 *
 * <p>Version 2 also has the tables of {@link ServerRows}, if its servers join through the database.
 *
 * <p>A document's head is an ordinary entry, which has a version of its own for itself and its {@link ChunkRows}. See
 * {@code documents.DocumentHead}.
 *
 * <p>Hashes are stored too, and can't be migrated, as what they were made from is gone: fingerprints, request ids, the
 * names of route steps, and the hash that gives a key its shard. Tests hold each to fixed values.
 */
final class StoredForm {
    /** The version that this release writes. */
    static final int VERSION = StoredCodecs.VERSION;

    /** The codecs of each version, from 1. */
    private static final List<CommitCodecs> READABLE = List.of(new CommitCodecs(1), CommitCodecs.LATEST);

    private StoredForm() {}

    /** Throws unless this release can read a version. */
    static void checkReadable(int version) {
        if (version < 1 || version > VERSION) {
            throw new DatabaseException(
                    DatabaseException.Kind.UNSUITABLE,
                    "The database has version " + version
                            + " of Cacheport's tables, and this release knows versions 1 to " + VERSION
                            + "; use the release that wrote it, or a later one",
                    null);
        }
    }

    /** Returns the first piece of a checkpoint: the version byte, then the image's first piece. */
    static byte[] firstPiece(byte[] ofImage) {
        return ByteBuffer.allocate(1 + ofImage.length)
                .put((byte) VERSION)
                .put(ofImage)
                .array();
    }

    static Restoration readCheckpoint(InputStream pieces) throws IOException {
        PushbackInputStream in = new PushbackInputStream(pieces);
        return new Restoration(new DataInputStream(in), readVersion(in));
    }

    static void writeCommit(DataOutput out, Response.Applied commit) throws IOException {
        out.writeByte(VERSION);
        CommitCodecs.LATEST.applied.write(out, commit);
    }

    /** Reads the next commit, and no byte beyond it. */
    static Response.Applied readCommit(InputStream pieces) throws IOException {
        PushbackInputStream in = new PushbackInputStream(pieces);
        return readVersion(in).applied.read(new DataInputStream(in));
    }

    private static CommitCodecs readVersion(PushbackInputStream in) throws IOException {
        int first = in.read();
        if (first < 0) {
            throw new EOFException();
        }
        if (first == 0) {
            in.unread(first);
            return READABLE.get(0);
        }
        if (first > VERSION) {
            throw new IOException("a row has no known version");
        }
        return READABLE.get(first - 1);
    }
}
