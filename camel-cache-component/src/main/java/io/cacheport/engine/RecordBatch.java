package io.cacheport.engine;

import io.cacheport.shard.LogCommand.RecordId;
import io.cacheport.store.TableClient;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Applies the records of a batch with one call and one commit for each shard, though each is a message of its own.
 *
 * <p>A shard applies a call whole or not at all. So a call that it refuses is halved until the bad record is alone, which
 * costs about twice the logarithm of the batch in calls for each. The writes are not synced; the caller does that once.
 */
public final class RecordBatch {
    /** Takes what became of the records. */
    public interface Outcomes {
        /** Takes rows, whose indexes are those of their records. */
        void answered(List<Row> rows);

        /** Takes the faults of a record that has changed nothing. */
        void rejected(int index, List<Fault> faults);

        /** Takes note that a record is done with, and need not be sent again after a failure. */
        void settled(int index, boolean isRepeat);
    }

    private record Waiting(RecordId id, List<Step> steps, boolean writes) {}

    private final RunningTable running;
    private final TableClient table;
    private final ReplyBudget reply;
    private final Outcomes outcomes;
    private final Map<Integer, List<Waiting>> byShard = new TreeMap<>();
    private final Map<String, Long> lastOffsets = new HashMap<>();

    /** Whose records wait. A commit has one user. */
    private @Nullable String user;

    public RecordBatch(RunningTable running, ReplyBudget reply, Outcomes outcomes) {
        this.running = running;
        this.table = running.table();
        this.reply = reply;
        this.outcomes = outcomes;
    }

    /**
     * Takes a record, if its entries are all on one shard, and each will have a row. The caller sends any other record by
     * itself, after a {@link #flush}.
     */
    public boolean add(RecordId id, Request request) {
        int shard = table.shardOf(request);
        List<Step> steps = new ArrayList<>(request.steps().size());
        for (Step step : request.steps()) {
            if (step instanceof Step.Write write) {
                steps.add(new Step.Write(id.index(), write.entry(), write.unset(), write.options()));
            } else if (step instanceof Step.Delete delete) {
                steps.add(new Step.Delete(id.index(), delete.entry(), delete.ignored(), delete.options()));
            } else if (step instanceof Step.Find find) {
                steps.add(new Step.Find(id.index(), find.entry(), find.ignored()));
            }
        }
        if (shard < 0 || steps.size() < request.steps().size()) {
            return false;
        }
        if (!Objects.equals(user, request.user())) {
            flush();
            user = request.user();
        }
        // After a rebalance a batch may have a record again, and a shard knows that only from an earlier call.
        Long before = lastOffsets.put(id.partition(), id.offset());
        if (before != null && before >= id.offset()) {
            flush();
            lastOffsets.put(id.partition(), id.offset());
        }
        byShard.computeIfAbsent(shard, unused -> new ArrayList<>()).add(new Waiting(id, steps, request.writes()));
        return true;
    }

    /** Applies the records that it has taken. */
    public void flush() {
        byShard.forEach(this::apply);
        byShard.clear();
        lastOffsets.clear();
    }

    private void apply(int shard, List<Waiting> records) {
        List<RecordId> writing = new ArrayList<>(records.size());
        for (Waiting record : records) {
            if (record.writes) {
                writing.add(record.id);
            }
        }
        Request request = requestOf(records).by(user);
        List<Row> rows;
        try {
            rows = reply.runBy(table, request, sized -> table.applyRecords(shard, sized, writing))
                    .rows();
        } catch (Rejection e) {
            if (records.size() == 1) {
                outcomes.rejected(records.get(0).id.index(), e.faults());
            } else {
                apply(shard, records.subList(0, records.size() / 2));
                apply(shard, records.subList(records.size() / 2, records.size()));
            }
            return;
        }
        running.tally(rows, 0, request.onlyWrites());
        outcomes.answered(rows);
        settle(records, rows);
    }

    private void settle(List<Waiting> records, List<Row> rows) {
        BitSet answered = new BitSet();
        rows.forEach(row -> answered.set(row.index()));
        List<Waiting> repeats = new ArrayList<>();
        for (Waiting record : records) {
            if (answered.get(record.id.index())) {
                outcomes.settled(record.id.index(), false);
            } else {
                repeats.add(record);
            }
        }
        if (!repeats.isEmpty()) {
            outcomes.answered(
                    reply.runBy(table, requestOf(repeats), table::asTheyStand).rows());
            repeats.forEach(repeat -> outcomes.settled(repeat.id.index(), true));
            running.countRepeats(repeats.size());
        }
    }

    private static Request requestOf(List<Waiting> records) {
        List<Step> steps = new ArrayList<>(records.size());
        records.forEach(record -> steps.addAll(record.steps));
        return new Request(steps);
    }
}
