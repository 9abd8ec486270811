package io.cacheport.shard;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.StoredSheet;
import java.io.DataInput;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A shard on its way back from an image, and the commits that followed that. */
public final class Restoration {
    private static final Logger LOG = LoggerFactory.getLogger(Restoration.class);

    /**
     * The version of the forms that a database keeps: a shard's image, its commits, and all that those hold, down to
     * the order of each enum's constants. Every later release must read each version that has been released.
     */
    public static final int FORMAT = 1;

    private ShardState state;

    /** Reads an image. */
    public Restoration(DataInput image) throws IOException {
        state = ShardState.read(image);
    }

    /** Returns the image of a shard that begins a history, as one piece. */
    public static Response.Piece blank(Sheet sheet, long now) {
        ShardState state = new ShardState(sheet);
        state.beginHistory(now);
        Image image = state.image(Extent.STORED);
        return new Response.Piece(image.position, Image.bytesOf(image::writeTo), false);
    }

    /** Returns how far it has come. */
    public Position position() {
        return state.position();
    }

    /** Reads a commit, and makes its changes unless the image has them. */
    public void replay(DataInput commits) throws IOException {
        Response.Applied applied = CommitCodecs.APPLIED.read(commits);
        long ahead = applied.commit().position().sequence() - position().sequence();
        if (ahead > 1) {
            throw new IOException("commit " + (position().sequence() + 1) + " is missing");
        }
        if (ahead == 1) {
            state.record(state.replay(applied));
        }
    }

    /**
     * Readies it for a cache that starts anew, perhaps with another sheet. Its source is to be loaded again, and no
     * feed's lease holds.
     *
     * @throws SheetException if the entries can't be given that sheet
     */
    public void restartWith(Sheet sheet, long now) {
        Sheet stored = state.table().sheet();
        if (!stored.equals(sheet)) {
            StoredSheet change = new StoredSheet(stored, sheet);
            change.check();
            state = state.under(sheet, now);
            change.dropped()
                    .forEach(field -> LOG.warn(
                            "{}: the sheet no longer has the field \"{}\", so its stored values are deleted",
                            sheet.name(),
                            field.name()));
        }
        state.setSource(state.source().outdated());
        state.feeds().all.forEach(feed -> feed.lease(Feed.NOBODY, 0, 0));
    }

    /** Returns the shard. */
    public Shard finish() {
        return new Shard(state);
    }
}
