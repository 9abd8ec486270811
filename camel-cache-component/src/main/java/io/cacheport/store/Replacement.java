package io.cacheport.store;

import io.cacheport.shard.CallId;
import io.cacheport.shard.Command;
import io.cacheport.shard.DeleteCheck;
import io.cacheport.shard.Effect;
import io.cacheport.shard.LoadState;
import io.cacheport.shard.RequestId;
import io.cacheport.shard.Response;
import io.cacheport.shard.StagingCommand;
import io.cacheport.shard.TopicCommand;
import io.cacheport.shard.TopicPosition;
import io.cacheport.shard.TopicPosition.Skips;
import io.cacheport.shard.dedup.Fingerprint;
import io.cacheport.sheet.DeleteLimit;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.sharding.Placement;
import io.cacheport.store.sharding.ShardRouter;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.ReplacePreview;
import io.cacheport.table.Replaced;
import io.cacheport.table.Request;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Step;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A new table on its way to the shards, to take the place of their entries.
 *
 * <p>Each shard builds its part beside the live one, a batch at a time, and lookups go on between the batches. Whatever
 * could refuse the new table is found out on the way, so of the swaps at the end, one for each shard, only the first can
 * refuse it: for its deletes, or for a unique value that a write has taken meanwhile. A shard builds one
 * table at a time, and shards are taken in their order, so two replacements neither mix nor deadlock. If a server dies
 * on the way, the next replacement takes the shards over once they have heard nothing for a while.
 */
public final class Replacement implements AutoCloseable {
    /** Every refresh asks the same, whatever the source holds by then. */
    private static final long LOAD = new Fingerprint("refresh").finish();

    private static final Logger LOG = LoggerFactory.getLogger(Replacement.class);
    private static final int BATCH_ENTRIES = 2000;
    private static final int BATCH_BYTES = 512 << 10;
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(20);

    private final Sheet sheet;
    private final Placement placement;
    private final Clock clock;
    private final List<ShardClient> shards;
    private final @Nullable RequestId id;
    private final Fingerprint fingerprint = new Fingerprint("replace");
    private final long name = ThreadLocalRandom.current().nextLong();
    private final List<List<StagedEntry>> batches = new ArrayList<>();

    /** The shards that are building the new table. */
    private final Set<ShardClient> building = ConcurrentHashMap.newKeySet();

    private volatile Deadline nextHeartbeat;
    private volatile long entries;
    private int waitingEntries;
    private long waitingBytes;
    private @Nullable DeleteLimit maxDeletes;
    private @Nullable String user;
    private String error = "";
    private String detail = "";

    Replacement(Sheet sheet, List<ShardClient> shards, @Nullable RequestId id, Clock clock) {
        this.clock = clock;
        this.nextHeartbeat = clock.deadlineIn(HEARTBEAT);
        this.sheet = sheet;
        this.placement = new Placement(sheet);
        this.shards = shards;
        this.id = id;
        shards.forEach(shard -> batches.add(new ArrayList<>()));
    }

    /**
     * Has every shard begin the new table.
     *
     * @throws StoreException if another replacement holds a shard for longer than {@code patience}
     */
    public void begin(Duration patience) {
        Deadline deadline = clock.deadlineIn(patience);
        // The load begins now, however long it waits for its turn. Only a table with versions keeps later writes.
        long[] since = shards.stream()
                .mapToLong(shard -> sheet.versioning() == null ? 0 : shard.sequence())
                .toArray();
        for (int place = 0; place < shards.size(); place++) {
            ShardClient shard = shards.get(place);
            while (!shard.beginStaging(name, since[place])) {
                if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                    throw new StoreException(
                            StoreException.Kind.BUSY,
                            sheet.name() + " is being replaced or loaded already; try again when that is done");
                }
                clock.pause(LOOK_AGAIN);
                keepAlive();
            }
            building.add(shard);
        }
    }

    /**
     * Adds an entry.
     *
     * @throws Rejection if this entry, or an earlier one of its batch, can't be in the table
     */
    public void add(StagedEntry staged) {
        batches.get(placement.shardOf(staged.entry())).add(staged);
        if (id != null) {
            fingerprint.add(staged.entry());
        }
        waitingBytes += staged.entry().size();
        int scale = Math.min(shards.size(), 16);
        if (++waitingEntries >= BATCH_ENTRIES * scale || waitingBytes >= (long) BATCH_BYTES * scale) {
            flush();
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // only one thread adds
    private void flush() {
        for (int shard = 0; shard < shards.size(); shard++) {
            if (!batches.get(shard).isEmpty()
                    && !shards.get(shard).stage(name, batches.set(shard, new ArrayList<>()))) {
                throw ousted();
            }
        }
        entries += waitingEntries;
        waitingEntries = 0;
        waitingBytes = 0;
        keepAlive();
    }

    /**
     * Applies a topic's records to the new table, in their order, and returns those that were skipped.
     *
     * @throws Rejection if the cache is full
     */
    @SuppressWarnings("NonAtomicVolatileUpdate") // only one thread adds
    public Skips addRecords(List<TopicRecord> records) {
        Skips skips = Skips.NONE;
        List<List<Step>> steps = new ArrayList<>();
        shards.forEach(shard -> steps.add(new ArrayList<>()));
        for (TopicRecord record : records) {
            Step step = record.step();
            if (step == null) {
                skips = skips.plus(record.describe());
            } else {
                steps.get(placement.shardOf(step.entry())).add(step);
            }
        }
        for (int shard = 0; shard < shards.size(); shard++) {
            Response response =
                    shards.get(shard).ask(new TopicCommand.StageRecords(name, new Request(steps.get(shard))), null);
            if (response instanceof Response.Occupied) {
                throw ousted();
            }
            if (response instanceof Response.Applied applied
                    && applied.commit().effect() instanceof Effect.StagedChanges staged) {
                skips = skips.plus(staged.skips());
            }
        }
        entries += records.size();
        return skips;
    }

    /**
     * Has the new table refused if it would delete more than a limit. The first swap decides, with its own deletes and those
     * that the other shards have counted just before. No later swap may refuse, as that would leave half a table.
     */
    public void limitDeletes(@Nullable DeleteLimit limit) {
        maxDeletes = limit;
    }

    /** Returns how many entries the shards have been sent. */
    public long entries() {
        return entries;
    }

    /** Tells the shards, every few seconds, that the new table is still wanted. Any thread may call this. */
    public void keepAlive() {
        if (nextHeartbeat.hasPassed()) {
            nextHeartbeat = clock.deadlineIn(HEARTBEAT);
            building.forEach(shard -> shard.stage(name, List.of()));
        }
    }

    private StoreException ousted() {
        return new StoreException(
                StoreException.Kind.UNAVAILABLE,
                sheet.name() + ": the new table was held up for too long, or its sheet has changed; send it again");
    }

    /**
     * Puts the new table in place.
     *
     * @throws Rejection if it has no entries and must have some, would delete too many, or its id is another message's
     */
    public Answer<Replaced> finish(boolean allowEmpty) {
        return finish(
                allowEmpty,
                shard -> new StagingCommand.Replace(name, false, 0, null, user, null),
                fingerprint.finish());
    }

    /** Says who has sent the new table. */
    public void sentBy(@Nullable String sender) {
        user = sender;
    }

    /** As {@link #finish(boolean)}, for a load of the source, whose file has this checksum if it is one. */
    public Answer<Replaced> finishLoad(boolean allowEmpty, long checksum) {
        return finish(allowEmpty, shard -> new StagingCommand.Replace(name, true, checksum, null), LOAD);
    }

    /** As {@link #finish(boolean)}, for a topic that has been read from its start up to a position. It may be empty. */
    public Answer<Replaced> finishTopic(TopicPosition reached) {
        return finish(
                true,
                shard -> new StagingCommand.Replace(name, true, 0, shard == 0 ? reached : reached.with(Skips.NONE)),
                LOAD);
    }

    /**
     * Returns what {@link #finish(boolean)} would do now, and leaves the table as it is.
     *
     * @throws Rejection as that would
     */
    public ReplacePreview preview(boolean allowEmpty) {
        endEntries(allowEmpty);
        ReplacePreview preview = compare(shards);
        if (maxDeletes != null) {
            new DeleteCheck(maxDeletes, Replaced.NONE).check(sheet.name(), preview.counts());
        }
        return preview;
    }

    private Answer<Replaced> finish(boolean allowEmpty, IntFunction<StagingCommand.Replace> swap, long asked) {
        endEntries(allowEmpty);
        CallId call = id == null ? null : CallId.of(id, asked).onShards(shards.size());
        int first = ShardRouter.order(call, shards.size())[0];
        StagingCommand.Replace firstSwap = limited(swap.apply(first), first);
        Answer<Replaced> answer = askAll(shard -> shard == first ? firstSwap : swap.apply(shard), call);
        if (answer == null) {
            throw ousted();
        }
        return answer;
    }

    private StagingCommand.Replace limited(StagingCommand.Replace swap, int shard) {
        DeleteLimit limit = maxDeletes;
        if (limit == null) {
            return swap;
        }
        List<ShardClient> others = new ArrayList<>(shards);
        others.remove(shard);
        return swap.under(new DeleteCheck(limit, compare(others).counts()));
    }

    private void endEntries(boolean allowEmpty) {
        flush();
        if (entries == 0 && !allowEmpty) {
            throw new Rejection(
                    Fault.Code.MISSING_DATA,
                    sheet.name()
                            + ": there are no entries, so the table is kept; to empty it, set \"allowEmpty\" to true");
        }
    }

    private ReplacePreview compare(List<ShardClient> some) {
        ReplacePreview all = ReplacePreview.NONE;
        for (ShardClient shard : some) {
            if (!(shard.ask(new StagingCommand.Preview(name), null) instanceof Response.WouldReplace part)) {
                throw ousted();
            }
            all = all.plus(part.preview());
            keepAlive();
        }
        return all;
    }

    /** Returns what an earlier load under this id was answered, or null unless it has reached every shard. */
    public @Nullable Answer<Replaced> earlierLoad() {
        return id == null ? null : askAll(shard -> new Command.Recall(ReplyRoom.ROWS), CallId.of(id, LOAD));
    }

    /** Returns the sum of the shards' swaps, or null at the first that has made none. It is a repeat if all of them are. */
    private @Nullable Answer<Replaced> askAll(IntFunction<Command> command, @Nullable CallId call) {
        Replaced counts = Replaced.NONE;
        boolean isRepeat = true;
        for (int shard : ShardRouter.order(call, shards.size())) {
            Response response = shards.get(shard).ask(command.apply(shard), call);
            if (response instanceof Response.Applied applied
                    && applied.commit().effect() instanceof Effect.Replacement done) {
                counts = counts.plus(done.counts());
                isRepeat &= applied.commit().isEarlierThan(call);
                // A call with an id may have been a repeat, which leaves the new table in the shard for close to drop.
                if (call == null) {
                    building.remove(shards.get(shard));
                }
            } else if (response instanceof Response.AppliedEarlier earlier) {
                counts = counts.plus(new Replaced(0, 0, earlier.count(), 0));
            } else {
                return null;
            }
        }
        return new Answer<>(counts, isRepeat);
    }

    /** Has the shards note, when this is closed, that a load of the source has failed. See {@link LoadState}. */
    public void failWith(String publicWords, String more) {
        error = publicWords;
        detail = more;
    }

    /** Has the shards drop the new table, if they still have it: after a failure, or a repeat. */
    @Override
    public void close() {
        for (ShardClient shard : building) {
            try {
                shard.ask(new StagingCommand.Abandon(name, error, detail), null);
            } catch (StoreException e) {
                LOG.debug("A shard of {} is left to give its new table up by itself", sheet.name(), e);
            }
        }
        building.clear();
    }
}
