package io.cacheport.store;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.change.Attachments;
import io.cacheport.table.Row;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A cache's table through all its sheets. Methods throw {@link StoreException} if a shard can't be reached.
 *
 * <p>In a cluster, a table with {@code "scope": "node"} is two: an empty one that all servers share, which holds the sheet
 * in force, and this server's own, which has the entries and follows that sheet.
 */
public final class CacheTable {
    private static final Logger LOG = LoggerFactory.getLogger(CacheTable.class);

    private final OpenTable shared;

    /** Null outside a cluster, where every table is this server's own. */
    private final @Nullable Function<Sheet, OpenTable> openOwn;

    private volatile @Nullable OpenTable own;
    private volatile @Nullable Sheet refused;
    private volatile Consumer<List<Row>> departures = departed -> {};
    private volatile Consumer<TableClient> listener = next -> {};

    CacheTable(OpenTable shared, @Nullable Function<Sheet, OpenTable> openOwn) {

        this.shared = shared;
        this.openOwn = openOwn;
    }

    /**
     * Returns the sheet in force if {@link #start} would replace it, and otherwise null.
     *
     * @throws SheetException if it could not start at all
     */
    public @Nullable Sheet sheetToReplace() {
        return shared.sheetToReplace();
    }

    /**
     * Checks that {@link #start} could make its change, and changes nothing.
     *
     * @throws SheetException if not
     */
    public void checkStart() {
        shared.previewStart();
    }

    /**
     * Offers the sheet that the table was opened with, and returns the client of the sheet in force.
     *
     * @param leaving takes the entries that this server's calls remove by threshold or expiry
     * @param told is given the client whenever another sheet has come into force. It must not wait for a call to the table
     * @throws SheetException if the sheet is refused
     */
    public TableClient start(Consumer<List<Row>> leaving, Consumer<TableClient> told) {
        departures = leaving;
        try {
            follow(shared.start(leaving, this::follow));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        listener = told;
        return client();
    }

    /** Says what the entries name outside the table. Call this before {@link #start}, which may change the sheet. */
    public void attach(Attachments named) {
        shared.attach(named);
    }

    /** Replaces the listener that {@link #start} was given. */
    public void onChange(Consumer<TableClient> told) {
        listener = told;
    }

    /** Returns the sheet that the shards have in force, as this server last saw it. */
    public Sheet sheetOfShards() {
        return shared.sheetOfShards();
    }

    private boolean isOwn(Sheet sheet) {
        return openOwn != null && sheet.scope() == Sheet.Scope.NODE;
    }

    private void follow(TableClient ofShared) {
        Sheet sheet = ofShared.sheet();
        OpenTable before = own;
        if (openOwn == null || !isOwn(sheet)) {
            own = null;
            listener.accept(ofShared);
            if (before != null) {
                before.client().supersede();
                before.close();
            }
        } else if (before == null) {
            OpenTable opened = openOwn.apply(sheet);
            opened.start(departures, next -> listener.accept(next));
            own = opened;
            listener.accept(opened.client());
        } else {
            changeOwn(before, sheet);
        }
    }

    private void changeOwn(OpenTable ofServer, Sheet sheet) {
        try {
            ofServer.change(sheet, false);
        } catch (SheetException e) {
            if (!sheet.equals(refused)) {
                LOG.warn(
                        "This server's own entries of {} don't fit the cluster's new sheet, so it keeps the old one"
                                + " until they are mended or cleared",
                        sheet);
            }
            refused = sheet;
        }
    }

    /** Returns the client of the latest sheet that this server knows of. */
    public TableClient client() {
        OpenTable ofServer = own;
        return (ofServer != null ? ofServer : shared).client();
    }

    /** Returns when that sheet came into force. */
    public Instant inForceSince() {
        return shared.inForceSince();
    }

    /** Takes up any change that another server has made. */
    public void follow() {
        shared.follow(() -> true);
    }

    /**
     * As {@link #follow()}, if this server has its own entries: calls to those never meet the shared sheet. It also tries
     * again a sheet that those entries did not fit.
     */
    public void followIfOwn() {
        OpenTable ofServer = own;
        if (ofServer != null) {
            follow();
            Sheet sheet = shared.client().sheet();
            if (isOwn(sheet) && !sheet.equals(ofServer.client().sheet())) {
                changeOwn(ofServer, sheet);
            }
        }
    }

    /**
     * Puts a sheet in force on every server, and returns what that has done, a line each.
     *
     * @param isDryRun whether only to find out what it would do
     * @throws SheetException if it is refused, and so has changed nothing
     */
    public List<String> change(Sheet sheet, boolean isDryRun) {
        OpenTable ofServer = own;

        List<String> ofOwn = ofServer != null && isOwn(sheet) ? ofServer.change(sheet, true) : null;

        List<String> done = shared.change(sheet, isDryRun);
        return ofOwn != null ? ofOwn : done;
    }

    /** Lets go of the table. Its entries end only if they are this server's alone. */
    public void close() {
        OpenTable ofServer = own;
        if (ofServer != null) {
            ofServer.close();
        }
        shared.close();
    }
}
