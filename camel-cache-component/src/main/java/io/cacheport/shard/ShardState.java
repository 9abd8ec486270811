package io.cacheport.shard;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Change;
import io.cacheport.table.Outcome;
import io.cacheport.table.Table;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** All that a {@link Shard} holds. It has no lock: commands and commits reach it under the shard's. */
final class ShardState {
    private static final int OWNERS_REMEMBERED = 64;

    /** Tells this copy from every other, also from the one that it was read from. */
    private final long copy = ThreadLocalRandom.current().nextLong();

    private final Table table;
    private final RequestLog requestLog;
    private final Snapshots snapshots = new Snapshots();

    /** How many writes each recent owner has made. Where two copies' counts differ, their histories have forked. */
    private final Map<Long, Long> writesByOwner = new LinkedHashMap<>();

    private Position position;
    private long adoptions;
    private long discardedWrites;

    ShardState(Sheet sheet, long history) {
        table = new Table(sheet);
        requestLog = new RequestLog(sheet.shards());
        position = new Position(history, 0, 0, 0);
    }

    Table table() {
        return table;
    }

    RequestLog requestLog() {
        return requestLog;
    }

    Snapshots snapshots() {
        return snapshots;
    }

    Position position() {
        return position;
    }

    String name() {
        return table.sheet().name();
    }

    /** Returns a number that changes with the sheet, and when the shard is made anew. */
    long epoch() {
        return position.history() + adoptions;
    }

    void adopt(Sheet sheet) {
        table.adopt(sheet);
        adoptions++;
    }

    /** Has an effect, makes the changes that follow from it, and returns the commit of both. */
    Response.Applied commit(Turn turn, Effect effect, int count, Supplier<List<Change>> changes) {
        effect.applyTo(this);
        return commit(turn, effect, new Outcome(List.of(), changes.get()), count);
    }

    /** Returns the commit of what has just been done to the table. It is yet to be {@link #record}ed. */
    Response.Applied commit(Turn turn, Effect effect, Outcome outcome, int count) {
        Commit commit = new Commit(position.next(copy), turn.now(), turn.callId(), effect, outcome.changes());
        return new Response.Applied(outcome.rows(), count, commit);
    }

    /** Does what another copy's commit did, and returns it as that copy has it. It is yet to be {@link #record}ed. */
    Response.Applied replay(Response.Applied applied) {
        Commit commit = applied.commit();
        commit.effect().applyTo(this);
        return applied.with(table.replay(commit.changes(), commit.time()));
    }

    /** Makes a commit the latest. */
    void record(Response.Applied applied, boolean idsMayGrow) {
        position = applied.commit().position();
        requestLog.record(applied, idsMayGrow);
        snapshots.dropAbandoned();
        if (applied.commit().effect().isWrite()) {
            writesByOwner.merge(position.owner(), 1L, Long::sum);
            if (writesByOwner.size() > OWNERS_REMEMBERED) {
                writesByOwner.remove(writesByOwner.keySet().iterator().next());
            }
        }
    }

    long discardedWrites() {
        return discardedWrites;
    }

    /** Counts the writes that only another copy has as discarded, and returns how many they are. */
    long discard(ShardState loser) {
        long discarded = loser.writesByOwner.entrySet().stream()
                .mapToLong(owner -> Math.max(owner.getValue() - writesByOwner.getOrDefault(owner.getKey(), 0L), 0))
                .sum();
        discardedWrites += discarded;
        return discarded;
    }

    long storedBytes() {
        return table.bytes() + requestLog.idBytes();
    }

    long spareBytes() {
        return table.indexes().bytes() + requestLog.replyBytes();
    }

    /** Indexes are left out; they are built again when they are asked for. */
    void write(DataOutput out) throws IOException {
        TableCodecs.SHEET.write(out, table.sheet());
        ShardCodecs.POSITION.write(out, position);
        out.writeLong(adoptions);
        out.writeLong(discardedWrites);
        out.writeInt(writesByOwner.size());
        for (Map.Entry<Long, Long> owner : writesByOwner.entrySet()) {
            out.writeLong(owner.getKey());
            out.writeLong(owner.getValue());
        }
        requestLog.write(out);
        TableCodecs.writeContents(out, table);
    }

    static ShardState read(DataInput in) throws IOException {
        ShardState state = new ShardState(TableCodecs.SHEET.read(in), 0);
        state.position = ShardCodecs.POSITION.read(in);
        state.adoptions = in.readLong();
        state.discardedWrites = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            state.writesByOwner.put(in.readLong(), in.readLong());
        }
        state.requestLog.read(in);
        TableCodecs.readContents(in, state.table);
        return state;
    }
}
