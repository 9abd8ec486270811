package io.cacheport.shard;

import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetChange;
import io.cacheport.sheet.SheetException;
import java.io.DataInput;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A shard that is being restored from an image and the commits that followed it. */
public final class Restoration {
    private static final Logger LOG = LoggerFactory.getLogger(Restoration.class);

    private ShardState state;

    /** Reads an image that this release has written. */
    public Restoration(DataInput image) throws IOException {
        this(image, CommitCodecs.LATEST);
    }

    /** Reads an image that was written in some version of the stored forms. */
    public Restoration(DataInput image, CommitCodecs forms) throws IOException {
        state = ShardState.read(image, forms);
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
     * @throws SheetException if the entries can't be given that sheet
     */
    public void restartWith(Sheet sheet, long now) {
        Sheet stored = state.table().sheet();
        if (!stored.equals(sheet)) {
            SheetChange change = new SheetChange(stored, sheet);
            change.checkForRestart();
            state = state.restartWith(sheet, now);
            change.dropped()
                    .forEach(field -> LOG.warn(
                            "{}: the sheet no longer has the field \"{}\", so its stored values are deleted",
                            sheet.name(),
                            field.name()));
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
