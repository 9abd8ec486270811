package io.cacheport.shard;

import io.cacheport.sheet.DeleteLimit;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Replaced;

/**
 * Holds a new table to {@code maxDeletes}.
 *
 * @param elsewhere what the new table would do to the other shards
 */
public record DeleteCheck(DeleteLimit limit, Replaced elsewhere) {
    /**
     * Checks the whole table, given what the new table would do here.
     *
     * @throws Rejection if it would delete too many
     */
    public void check(String cache, Replaced here) {
        Replaced counts = here.plus(elsewhere);
        long stored = counts.deleted() + counts.updated() + counts.unchanged();
        if (!limit.allows(counts.deleted(), stored)) {
            throw new Rejection(
                    Fault.Code.CONFLICT,
                    cache + ": the new table would delete " + counts.deleted() + " of " + stored
                            + " entries, and \"maxDeletes\" is " + limit
                            + ", so the table is kept; if they are to go, raise that");
        }
    }
}
