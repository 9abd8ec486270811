package io.cacheport.shard;

import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.sheet.Sheet;
import java.io.DataInput;
import java.io.IOException;
import java.util.Optional;

/** A shard that is being restored from an image and the commits that followed it. */
public final class Restoration {
    private final ShardState state;

    /** Reads an image that this release has written. */
    public Restoration(DataInput image) throws IOException {
        this(image, CommitCodecs.LATEST);
    }

    /** Reads an image that was written in some version of the stored forms. */
    public Restoration(DataInput image, CommitCodecs forms) throws IOException {
        state = ShardState.read(image, forms);
    }

    /** Returns the sheet in force so far. */
    public Sheet sheet() {
        return state.table().sheet();
    }

    /** Returns a history that begins now. */
    public static long newHistory(long now) {
        return ShardState.drawnFrom(now);
    }

    /** Returns the image of a shard at the beginning of a history, as one piece. */
    public static Response.Piece blank(Sheet sheet, long history) {
        ShardState state = new ShardState(sheet);
        state.beginHistory(history);
        state.drawEpoch();
        Image image = state.image(CopyScope.STORED);
        return new Response.Piece(image.position, Image.bytesOf(image::writeTo), false);
    }

    /** Returns the position reached so far. */
    public Position position() {
        return state.position();
    }

    /** Makes the changes of a commit, unless the image has them. */
    public void replay(Response.Applied applied) throws IOException {
        long ahead = applied.commit().position().sequence() - position().sequence();
        if (ahead > 1) {
            throw new IOException("commit " + (position().sequence() + 1) + " is missing");
        }
        if (ahead == 1) {
            state.record(state.replay(applied));
            Optional.ofNullable(state.pendingCopy()).ifPresent(PendingCopy::unpack);
        }
    }

    /**
     * Prepares the shard for a cache that restarts. Its source is to be read again, every feed's lease ends, and a change
     * of sheet that was under way has no coordinator.
     */
    public void restart(boolean isFirstShard) {
        state.restart(isFirstShard);
    }

    /** Returns the shard. */
    public Shard finish() {
        return new Shard(state);
    }
}
