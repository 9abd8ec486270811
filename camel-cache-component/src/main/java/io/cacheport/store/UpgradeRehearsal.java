package io.cacheport.store;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.ShardTransports.Home;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.store.sharding.ShardCalls;

/**
 * Tries the start of persistent tables on copies of what an earlier release has stored. A real start upgrades the database
 * for good, and the mend for a sheet that is refused may need that earlier release.
 */
public final class UpgradeRehearsal {
    private final TransportFactory tables;

    public UpgradeRehearsal(Store store) {
        this.tables = store.transports();
    }

    /** Whether the database of a persistent table is still as an earlier release has left it. */
    public boolean isDue(Sheet persistent) {
        return tables.persistence(persistent).isOfEarlierRelease();
    }

    /**
     * Checks that a persistent table which runs nowhere could start with a sheet, and writes nothing to the database.
     *
     * @throws SheetException if not
     */
    public void check(Sheet sheet) {
        OpenTable copy = new OpenTable(
                new ShardTransports(tables, sheet, sheet.name(), Home.REHEARSAL),
                sheet,
                new ShardCalls(null, new FeedReaders(), true),
                tables.clock(),
                false);
        try {
            if (copy.sheetToReplace() != null) {
                copy.previewStart();
            }
        } finally {
            copy.close();
        }
    }
}
