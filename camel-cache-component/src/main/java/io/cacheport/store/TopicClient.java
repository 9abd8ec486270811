package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.Effect;
import io.cacheport.shard.LoadState;
import io.cacheport.shard.Response;
import io.cacheport.shard.TopicCommand;
import io.cacheport.shard.TopicPosition;
import io.cacheport.store.sharding.Placement;
import io.cacheport.table.Change;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * One reader's way to the shards of a table that follows a topic. Each shard has a position of its own, as a reader may die
 * between two of them. It is for one thread.
 */
public final class TopicClient {
    private final Placement placement;
    private final List<ShardClient> shards;
    private final long reader = ThreadLocalRandom.current().nextLong();

    /** Each shard's state, as this reader last saw it. */
    private final List<LoadState> states = new ArrayList<>();

    TopicClient(Placement placement, List<ShardClient> shards) {
        this.placement = placement;
        this.shards = shards;
    }

    /** Takes or renews the lease on reading the topic, and returns false if another server has it. */
    public boolean hold() {
        return shards.get(0).ask(new TopicCommand.Hold(reader), null) instanceof Response.Measured;
    }

    /** Asks each shard for its state, and returns whether they all were as this reader last saw them. */
    public boolean look() {
        List<LoadState> fresh = shards.stream().map(ShardClient::source).toList();
        boolean isSame = fresh.equals(states);
        states.clear();
        states.addAll(fresh);
        return isSame;
    }

    /** Returns the state of the whole table, as this reader last saw it. */
    public LoadState state() {
        return states.stream().reduce(LoadState::and).orElseThrow();
    }

    /** Returns the position of each shard. Valid if the {@link #state} has a position. */
    public List<TopicPosition> positions() {
        return states.stream().map(state -> requireNonNull(state.topic())).toList();
    }

    /**
     * Gives each shard the records that it lacks, with its new position, in one commit.
     *
     * @param reached where the reader is after these records
     * @param changed is given the changes of each commit
     * @return false if a shard was not where this reader last saw it, or is being loaded
     * @throws Rejection if the cache is full
     */
    public boolean advance(List<TopicRecord> records, TopicPosition reached, Consumer<List<Change>> changed) {
        List<TopicPosition> positions = positions();
        List<List<Step>> steps = new ArrayList<>();
        shards.forEach(shard -> steps.add(new ArrayList<>()));
        TopicPosition.Skips unread = TopicPosition.Skips.NONE;
        for (TopicRecord record : records) {
            Step step = record.step();
            int shard = step == null ? 0 : placement.shardOf(step.entry());
            if (record.offset() < positions.get(shard).offset(record.partition())) {
                continue;
            }
            if (step == null) {
                unread = unread.plus(record.describe());
            } else {
                steps.get(shard).add(step);
            }
        }
        for (int shard = 0; shard < shards.size(); shard++) {
            TopicPosition from = positions.get(shard);
            List<Long> offsets = new ArrayList<>();
            reached.offsets().forEach(offset -> offsets.add(Math.max(offset, from.offset(offsets.size()))));
            TopicPosition to = new TopicPosition(
                    from.topicId(),
                    List.copyOf(offsets),
                    reached.caughtUpAt(),
                    reached.behind(),
                    shard == 0 ? from.skips().plus(unread) : from.skips());
            if (!send(shard, to, steps.get(shard), "", "", changed)) {
                return false;
            }
        }
        return true;
    }

    /** Has the status show why the reader can't go on, and how far behind it is, unless it shows just that already. */
    public void noteFailure(String error, String detail, long behind) {
        LoadState first = states.get(0);
        TopicPosition at = first.topic();
        if (at != null && !(first.error().equals(error) && at.behind() == behind)) {
            TopicPosition to = new TopicPosition(at.topicId(), at.offsets(), at.caughtUpAt(), behind, at.skips());
            send(0, to, List.of(), error, detail, changes -> {});
        }
    }

    private boolean send(
            int shard,
            TopicPosition to,
            List<Step> steps,
            String error,
            String detail,
            Consumer<List<Change>> changed) {
        TopicPosition from = requireNonNull(states.get(shard).topic());
        Response response =
                shards.get(shard).ask(new TopicCommand.Advance(from, to, new Request(steps), error, detail), null);
        if (response instanceof Response.Applied applied
                && applied.commit().effect() instanceof Effect.Advanced advanced) {
            states.set(shard, advanced.source());
            changed.accept(applied.commit().changes());
            return true;
        }
        return false;
    }
}
