package io.cacheport.store;

import io.cacheport.shard.Call;
import io.cacheport.shard.CallId;
import io.cacheport.shard.Command;
import io.cacheport.shard.Commit;
import io.cacheport.shard.Effect;
import io.cacheport.shard.FeedCommand;
import io.cacheport.shard.FeedKind;
import io.cacheport.shard.LoadState;
import io.cacheport.shard.LogCommand;
import io.cacheport.shard.Response;
import io.cacheport.shard.StagingCommand;
import io.cacheport.shard.TwoPhaseCommand;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.store.feed.FeedWait;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.StagedEntry;
import io.cacheport.table.Table;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This server's side of one shard, under one sheet. */
public final class ShardClient {

    private static final long LOOK_AGAIN_MILLIS = 1000;

    private static final Call DESCRIBE = new Call(new Command.Describe());
    private static final Call MEASURE = new Call(new Command.Measure());

    /** What we know of the shard's sheet, for as long as its epoch lasts. */
    private record View(long epoch, boolean lookupsChange) {}

    private final Sheet sheet;
    private final OpenTable table;
    private final Transport transport;
    private final boolean isLocal;
    private final Consumer<List<Row>> departures;
    private final FeedReaders readers;
    private final SourceWait sourceWait;

    /** Null unless the shard had the sheet in force when it was last asked. */
    private volatile @Nullable View view;

    private volatile boolean isSuperseded;

    /** {@code departures} takes the entries that our calls remove by threshold or expiry. */
    ShardClient(
            Sheet sheet,
            OpenTable table,
            Transport transport,
            boolean isLocal,
            Consumer<List<Row>> departures,
            FeedReaders readers,
            Clock clock) {
        this.sheet = sheet;
        this.table = table;
        this.transport = transport;
        this.isLocal = isLocal;
        this.departures = departures;
        this.readers = readers;
        this.sourceWait = new SourceWait(sheet.name(), new FeedWait(sheet.name(), transport, readers, clock), clock);
    }

    void takeUp(Response.@Nullable Described shard) {
        view = shard == null
                ? null
                : new View(
                        shard.epoch(),
                        Table.lookupsChange(
                                shard.sheet(), !isLocal || shard.sheet().isPersistent()));
    }

    void supersede() {
        isSuperseded = true;
    }

    /**
     * Carries out a request.
     *
     * @throws MoreRoomNeeded if its reply needs more room than it holds
     * @throws ReplyForgotten if it is a repeat that can't be answered
     */
    public Receipt apply(Request request, @Nullable CallId id) {
        return call(applying(request, id), id, response -> receipt(response, id));
    }

    /** See {@link TableClient#applyAfter}. */
    Receipt applyAfter(Runnable preparation, Request request, @Nullable CallId id) {
        return call(
                known -> {
                    preparation.run();
                    return applying(request, id).apply(known);
                },
                id,
                response -> receipt(response, id));
    }

    /** As the other {@code apply}, with a first try in a batch. Once that is sent, the result does the rest. */
    public Supplier<Receipt> apply(Request request, @Nullable CallId id, CallBatch batch) {
        return enlist(applying(request, id), id, response -> receipt(response, id), batch);
    }

    private static Function<View, Command> applying(Request request, @Nullable CallId id) {
        // Only a message that writes has an id. Its part for this shard may be all lookups, and must use the id up too.
        boolean writes = id != null || request.writes();
        return known -> new Command.Apply(request, writes || known.lookupsChange);
    }

    /** As {@code apply}, although the heap has no room. */
    public Receipt overdraw(Request request, @Nullable CallId id) {
        return call(known -> new TwoPhaseCommand.Overdraw(request), id, response -> receipt(response, id));
    }

    /** Puts a command into a batch. Once that is sent, the result gives the response as it is. */
    public Supplier<Response> enlist(Command command, CallBatch batch) {
        return enlist(
                known -> command,
                null,
                response -> {
                    if (response instanceof Response.Applied applied) {
                        announce(applied.commit());
                    }
                    return response;
                },
                batch);
    }

    Receipt applyRecords(Request request, List<LogCommand.RecordId> writing) {
        return call(
                known -> new LogCommand.ApplyRecords(request, writing),
                null,
                // If the reply was lost with a server, no record has a row, and so each is answered as a repeat.
                response -> response instanceof Response.AppliedEarlier
                        ? new Receipt(List.of(), 0, 0, 0, true)
                        : receipt(response, null));
    }

    void sync() {
        transport.sync();
    }

    <T> T confirmed(Supplier<T> look) {
        return transport.confirmed(look);
    }

    /** Returns what a call was answered, or null if the shard does not know it. Throws as {@link #apply} does. */
    public @Nullable Receipt recall(CallId id, ReplyRoom room) {
        return recall(id, room, new CallBatch()).get().orElse(null);
    }

    /** As the other {@code recall}, with a first try in a batch. */
    public Supplier<Optional<Receipt>> recall(CallId id, ReplyRoom room, CallBatch batch) {
        return enlist(
                known -> new Command.Recall(room),
                id,
                response -> response instanceof Response.UnknownId
                        ? Optional.empty()
                        : Optional.of(receipt(response, id)).filter(Receipt::isRepeat),
                batch);
    }

    /** Runs a command that takes no entries and answers no rows, and returns its count. */
    public Answer<Integer> update(Command.Update command, @Nullable CallId id) {
        if (view == null && command.mayGiveUpShard()) {
            // This only gives up the shard that is out of reach. The new one refuses the call, whose epoch is stale.
            send(new Call(command, 0, id));
        }
        return call(known -> command, id, response -> {
            if (response instanceof Response.AppliedEarlier earlier) {
                return new Answer<>(earlier.count(), id != null);
            }
            Receipt receipt = receipt(response, id);
            return new Answer<>(receipt.count(), receipt.isRepeat());
        });
    }

    private Receipt receipt(Response response, @Nullable CallId id) {
        if (response instanceof Response.Found found) {
            return new Receipt(found.rows(), 0, 0, found.time(), false);
        }
        if (response instanceof Response.AppliedEarlier earlier) {
            throw id != null
                    ? new ReplyForgotten(earlier.count())
                    : new StoreException(
                            StoreException.Kind.DATA_LOST,
                            sheet.name()
                                    + ": the message was applied, but its reply was lost with a server; do not send it again");
        }
        Response.Applied applied = (Response.Applied) response;
        Commit commit = applied.commit();
        boolean isRepeat = commit.isEarlierThan(id);
        if (!isRepeat) {
            announce(commit);
        }
        return new Receipt(applied.rows(), applied.count(), commit.position().sequence(), commit.time(), isRepeat);
    }

    private void announce(Commit commit) {
        List<Row> departed = Change.departures(commit.changes());
        if (!departed.isEmpty()) {
            departures.accept(departed);
        }
        readers.tell(commit, !departed.isEmpty());
    }

    /** Begins a new table, and returns false if the shard is building another. See {@link StagingCommand.Begin}. */
    boolean beginStaging(long name, long since) {
        return !(ask(new StagingCommand.Begin(name, since), null) instanceof Response.Occupied);
    }

    /** Adds entries to a new table, and returns false if the shard is no longer building it. */
    boolean stage(long name, List<StagedEntry> batch) {
        return call(
                known -> new StagingCommand.Stage(name, batch),
                null,
                response -> !(response instanceof Response.Occupied));
    }

    /** Runs a command that answers no rows, and returns the response as it is. */
    public Response ask(Command command, @Nullable CallId id) {
        Response response = call(known -> command, id, answer -> answer);
        if (response instanceof Response.Applied applied) {
            if (!applied.commit().isEarlierThan(id)) {
                announce(applied.commit());
            }
            readers.nudge(FeedKind.EVICTED, applied.commit().effect() instanceof Effect.Replacement);
        }
        return response;
    }

    public List<ChangeRow> rowsOf(FeedCommand.Read read) {
        return call(known -> read, null, response -> ((Response.Fed) response).rows());
    }

    /** Returns how many rows of the {@code changes} port no route has taken yet, or 0 if the shard is out of reach. */
    long changesBehind() {
        Response.Measured measured = measure();
        return measured == null ? 0 : measured.changesBehind();
    }

    /** Returns the number of the shard's latest commit. */
    long sequence() {
        return ((Response.Measured) send(MEASURE)).sequence();
    }

    long clearedAt(long ifOutOfReach) {
        Response.Measured measured = measure();
        return measured == null ? ifOutOfReach : measured.clearedAt();
    }

    LoadState source() {
        return ((Response.Measured) send(MEASURE)).source();
    }

    Size size() {
        Response.Measured measured = measure();
        return measured == null
                ? new Size(0, 0, 0, 0, 1)
                : new Size(measured.entries(), measured.bytes(), measured.discardedWrites(), measured.losses(), 0);
    }

    /** Frees the entries that have expired. */
    Swept sweep() {
        Response.Measured measured = measure();
        if (measured == null) {
            return new Swept(LOOK_AGAIN_MILLIS, null);
        }
        if (measured.isChanging()) {
            table.lookAtChange();
            return new Swept(LOOK_AGAIN_MILLIS, measured.fullFeed());
        }
        if (measured.millisUntilSweep() == 0) {
            update(new Command.Sweep(), null);
        }
        return new Swept(measured.millisUntilSweep(), measured.fullFeed());
    }

    /** Returns null if the shard is out of reach. */
    private Response.@Nullable Measured measure() {
        if (!(transport.send(MEASURE) instanceof Response.Measured measured)) {
            return null;
        }
        View known = view;
        if (known == null || known.epoch != measured.epoch() || isSuperseded) {
            refresh(known);
        }
        return measured;
    }

    Page page(@Nullable Entry after, int limit) {
        return call(known -> new Command.ReadPage(after, limit), null, response -> ((Response.Paged) response).page());
    }

    /** Returns a page of a snapshot, or null if that is gone. */
    @Nullable
    Page snapshotPage(long name, int from) {
        return call(
                        known -> new Command.ReadSnapshot(name, from),
                        null,
                        response -> response instanceof Response.Paged paged
                                ? Optional.of(paged.page())
                                : Optional.<Page>empty())
                .orElse(null);
    }

    private <T> T call(Function<View, Command> command, @Nullable CallId id, Function<Response, T> result) {
        while (true) {
            View known = known();
            Response response = send(callOf(command, known, id));
            if (!(response instanceof Response.Stale)) {
                return result.apply(response);
            }
            refresh(known);
        }
    }

    private Call callOf(Function<View, Command> command, View known, @Nullable CallId id) {
        boolean needsSource = sheet.source() != null && readers.role() != FeedReaders.Role.AWAITED_LOAD;
        return new Call(command.apply(known), known.epoch, id, false, needsSource);
    }

    private <T> Supplier<T> enlist(
            Function<View, Command> command, @Nullable CallId id, Function<Response, T> result, CallBatch batch) {
        Supplier<Response> rest = transport.enlist(callOf(command, known(), id), batch);
        return () -> {
            Response response = rest.get();
            return mustBeSentAgain(response) ? call(command, id, result) : result.apply(checked(response));
        };
    }

    /** Whether a response is one that {@link #call} waits out. */
    private static boolean mustBeSentAgain(Response response) {
        return response instanceof Response.Stale
                || response instanceof Response.Behind
                || response instanceof Response.Changing
                || response instanceof Response.Unloaded;
    }

    private View known() {
        View known = view;
        return known != null ? known : refresh(null);
    }

    @SuppressWarnings("ReferenceEquality") // another caller may have found the same epoch again
    private View refresh(@Nullable View stale) {
        if (stale == null && !isSuperseded) {
            send(DESCRIBE); // which fails at once for a shard that is out of reach
        }
        table.follow(() -> view == stale && !isSuperseded);
        if (isSuperseded) {
            throw new SheetChanged(sheet.name());
        }
        View fresh = view;
        if (fresh == null) {
            throw table.mixed();
        }
        return fresh;
    }

    private Response send(Call call) {
        Response response = sourceWait.send(call);
        while (response instanceof Response.Changing) {
            table.awaitChange();
            response = sourceWait.send(call);
        }
        return checked(response);
    }

    private Response checked(Response response) {
        if (response instanceof Response.Refused refused) {
            throw new Rejection(refused.faults());
        }
        if (response instanceof Response.SlotTaken taken) {
            throw new SlotTaken(taken.by(), taken.message());
        }
        if (response instanceof Response.NeedsRoom needs) {
            throw new MoreRoomNeeded(needs.size());
        }
        if (response instanceof Response.Missing) {
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    sheet.name()
                            + " has a shard whose copies are out of reach. It is served again when its servers are back; if they will not be, a clear gives it up");
        }
        return response;
    }

    boolean isSynced() {
        return transport.isSynced();
    }

    public void outdateReplica() {
        transport.outdateReplica();
    }

    OptionalLong replicaClearedAt() {
        return transport.replicaClearedAt();
    }
}
