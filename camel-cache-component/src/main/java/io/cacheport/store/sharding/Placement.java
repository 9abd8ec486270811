package io.cacheport.store.sharding;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Request;
import io.cacheport.table.Step;

/** Which shard of a table has an entry, by a hash of the sheet's {@code shardBy} fields. */
public final class Placement {
    /** Stands for a step or a request that no one shard can answer. */
    public static final int SEVERAL = -1;

    /** Part of the stored form: another seed would send keys to other shards. */
    private static final long SEED = 0x63616368_65706f72L;

    private final Key shardBy;
    private final int shards;

    /** Whether a lookup may find an entry whose {@code shardBy} fields differ from those that it gives. */
    private final boolean spreadsMatches;

    public Placement(Sheet sheet) {
        this.shardBy = Key.ofShardBy(sheet);
        this.shards = sheet.shards();
        this.spreadsMatches = shards > 1 && !sheet.shardBy().stream().allMatch(sheet::matchesExactly);
    }

    /** Returns the shard of an entry that has the {@code shardBy} fields. */
    public int shardOf(Entry entry) {
        return shardOf(entry, shardBy, shards);
    }

    /** Returns the one of so many shards that these fields give an entry. */
    public static int shardOf(Entry entry, Key shardBy, int shards) {
        return shards == 1 ? 0 : Math.floorMod(shardBy.hash(entry, SEED), shards);
    }

    /** Returns the one shard that a step concerns, or {@link #SEVERAL}. */
    int shardOf(Step step) {
        return !shardBy.isIn(step.entry()) || (spreadsMatches && step instanceof Step.Find)
                ? SEVERAL
                : shardOf(step.entry());
    }

    /** Returns the one shard that all steps of a request concern, or {@link #SEVERAL}, also if there are none. */
    public int shardOf(Request request) {
        int found = SEVERAL;
        for (Step step : request.steps()) {
            int shard = shardOf(step);
            if (shard == SEVERAL || (found != SEVERAL && shard != found)) {
                return SEVERAL;
            }
            found = shard;
        }
        return found;
    }
}
