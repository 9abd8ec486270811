package io.cacheport.engine;

import io.cacheport.shard.CallId;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.table.Key;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The messages to one table that a queue's reader has applied, and will acknowledge together. If the reader dies first,
 * they are all redelivered, and each must then be answered as if the later ones had not been applied.
 *
 * <p>A message that writes is answered from its shard's request log. So a group is full before it has more replies than
 * the log keeps for a queue. A message that only looks up is not in the log, and is simply run again. So before a write
 * that could change such a lookup's answer, the group is acknowledged, and the write begins the next group.
 *
 * <p>Not thread-safe.
 */
public final class DeliveryGroup {
    private final Runnable acknowledge;
    private Sheet sheet;
    private Key key;
    private final Set<String> keysLookedUp = new HashSet<>();
    private boolean anyWriteMayShow;
    private long replyBytes;

    /**
     * Makes an empty group.
     *
     * @param acknowledge acknowledges the messages so far. If it throws, the message under way is not applied
     */
    public DeliveryGroup(Sheet sheet, Runnable acknowledge) {
        this.sheet = sheet;
        this.key = new Key(sheet);
        this.acknowledge = acknowledge;
    }

    /**
     * Applies the next message as {@link RunningTable#apply} does, after acknowledging the group if that is necessary.
     */
    public Answer<List<Row>> apply(
            RunningTable table,
            Request request,
            @Nullable RequestId id,
            ReplyBudget reply,
            Loader.@Nullable Backend source) {
        if (!table.sheet().equals(sheet)) {
            anyWriteMayShow |= !keysLookedUp.isEmpty(); // they were noted by the old key
            sheet = table.sheet();
            key = new Key(sheet);
        }
        if (request.writes() && (anyWriteMayShow || (!keysLookedUp.isEmpty() && touchesLookups(request)))) {
            acknowledge.run();
            clear();
        }
        Answer<List<Row>> rows = table.apply(request, id, reply, source);
        add(request, rows.value());
        return rows;
    }

    private boolean touchesLookups(Request request) {
        for (Step step : request.steps()) {
            if (step.writes() && (!isOfOneKey(step) || keysLookedUp.contains(key.identity(step.entry())))) {
                return true;
            }
        }
        return false;
    }

    private boolean isOfOneKey(Step step) {
        return key.isIn(step.entry()) && !(step instanceof Step.Where);
    }

    private void add(Request request, List<Row> rows) {
        replyBytes += CallId.heapOfReply(rows);
        if (request.writes() || isFull()) {
            return;
        }
        // A write can evict any entry, or add a nearer match than the one that a lookup found.
        anyWriteMayShow |= sheet.threshold() != null || sheet.lookups().matching() != null;
        for (Step step : request.steps()) {
            anyWriteMayShow |= !isOfOneKey(step);
            if (!anyWriteMayShow) {
                keysLookedUp.add(key.identity(step.entry()));
            }
        }
    }

    /** Whether the group must be acknowledged before another message is applied. */
    public boolean isFull() {
        return replyBytes > CallId.Kind.QUEUE.replyBytes(sheet.shards());
    }

    /** Empties the group, once its messages have been acknowledged. */
    public void clear() {
        keysLookedUp.clear();
        anyWriteMayShow = false;
        replyBytes = 0;
    }
}
