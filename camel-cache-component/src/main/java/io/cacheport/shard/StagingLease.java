package io.cacheport.shard;

import io.cacheport.table.StagedEntry;
import io.cacheport.table.Table;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * The lease on building a shard's new table. A shard builds one at a time, which is also why only one server of a
 * cluster loads a source.
 */
final class StagingLease {
    /** A live caller sends heartbeats more often than this. */
    private static final long SILENCE_MILLIS = 30_000;

    private static final long ABANDONED_MILLIS = 5 * 60_000;

    /** A waiting load begins within this time after the previous load was last heard of. */
    private static final long TURN_MILLIS = 2 * SILENCE_MILLIS;

    private final Table table;
    private final RecentWrites writes;
    private long name;
    private long lastHeard;

    StagingLease(Table table) {
        this.table = table;
        this.writes = new RecentWrites(table.sheet());
    }

    RecentWrites writes() {
        return writes;
    }

    /** Whether the shard is building the table of this name. */
    boolean builds(long wanted) {
        return table.staging() != null && name == wanted;
    }

    /** Whether the shard could begin another new table. */
    boolean isFree(long now) {
        return table.staging() == null || Math.abs(now - lastHeard) > SILENCE_MILLIS;
    }

    boolean isAbandoned(long now) {
        return table.staging() != null && Math.abs(now - lastHeard) > ABANDONED_MILLIS;
    }

    void begin(long of, long now, long since) {
        table.beginStaging();
        name = of;
        lastHeard = now;
        writes.beginLoad(since, now - TURN_MILLIS);
    }

    void stage(long now, List<StagedEntry> batch) {
        table.stage(batch, now);
        renew(now);
    }

    void renew(long now) {
        lastHeard = now;
    }

    /** Takes note of a commit, whose writes matter for as long as a load is under way or may be waiting. */
    void record(Commit commit) {
        if (isAbandoned(commit.time())) {
            table.dropStaging();
        }
        if (table.staging() != null || Math.abs(commit.time() - lastHeard) <= TURN_MILLIS) {
            writes.record(commit);
        } else {
            writes.clear();
        }
    }

    /** Writes all but the new table's entries, which are among the table's parts. */
    void write(DataOutput out, boolean withStaging) throws IOException {
        out.writeBoolean(withStaging && table.staging() != null);
        out.writeLong(name);
        out.writeLong(lastHeard);
    }

    void read(DataInput in) throws IOException {
        if (in.readBoolean()) {
            table.beginStaging();
        }
        name = in.readLong();
        lastHeard = in.readLong();
    }
}
