package io.cacheport.shard;

import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.SheetMigration;
import java.io.DataInput;
import java.io.IOException;
import java.util.List;

/** A shard that is being restored from an image and the commits that followed it. */
public final class Restoration {
    private ShardState state;

    /** Reads an image that this release has written. */
    public Restoration(DataInput image) throws IOException {
        this(image, CommitCodecs.LATEST);
    }

    /** Reads an image that was written in some version of the stored forms. */
    public Restoration(DataInput image, CommitCodecs forms) throws IOException {
        state = ShardState.read(image, forms);
    }

    /** Reads only the sheet, with which an image of every version begins. */
    public static Sheet sheetOf(DataInput image) throws IOException {
        return StoredCodecs.SHEET.read(image);
    }

    /** Returns the image of a shard that begins a history, as one piece. */
    public static Response.Piece blank(Sheet sheet, long now) {
        ShardState state = new ShardState(sheet);
        state.beginHistory(now);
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
        }
    }

    /**
     * Prepares the shard for a cache that restarts, perhaps with another sheet. Its source is to be read again, and
     * every feed's lease ends.
     *
     * @param inCluster whether a sheet that has been replaced stays so, as this server may only have missed the change
     * @throws SheetException if the entries can't be given that sheet
     */
    public void restartWith(Sheet offered, boolean inCluster, long now) {
        Sheet stored = state.table().sheet();
        Sheet sheet = inCluster && state.replacedSheets().contains(offered) ? stored : offered;
        if (!stored.equals(sheet)) {
            new SheetMigration(stored, sheet).checkKeyAndShards();
            List<String> refusals = state.lossesUnder(sheet, now);
            if (!refusals.isEmpty()) {
                throw new SheetException(refusals);
            }
            state = state.restartWith(sheet, now);
        }
        state.setSource(
                stored.equals(sheet)
                        ? state.source().restarted()
                        : state.source().outdated());
        state.feeds().all.forEach(feed -> feed.lease(Feed.NOBODY, 0, 0));
    }

    /** Returns the shard. */
    public Shard finish() {
        return new Shard(state);
    }
}
