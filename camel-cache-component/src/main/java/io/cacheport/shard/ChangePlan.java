package io.cacheport.shard;

import io.cacheport.sheet.Sheet;

/**
 * A change of sheet, as every shard that takes part is told of it.
 *
 * @param version names the change, and the sheet once it is in force. It rises with each change
 * @param copies whether the shards build new tables. If not, the entries stay as they are
 * @param changesKey whether entries get other keys
 * @param span how many shards take part: those of the old sheet or of the new one, whichever has more
 * @param replaced the earlier sheets, once this one is in force
 */
public record ChangePlan(
        long version, Sheet sheet, boolean copies, boolean changesKey, int span, ReplacedSheets replaced) {
    /** Returns a version that is above another, and unlikely to be drawn twice. */
    public static long versionAfter(long version, long now) {
        return ShardState.drawnFrom(Math.max(now, timeOf(version) + 1));
    }

    /** Returns when the change that has a version began, or 0 for the version of a sheet that has never changed. */
    public static long timeOf(long version) {
        return version >> ShardState.RANDOM_BITS;
    }
}
