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
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.store.feed.FeedWait;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Entry;
import io.cacheport.table.FieldOrder;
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
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This server's side of one shard. It agrees on the sheet with the shard, and follows when another server changes it.
 */
public final class ShardClient {

    private static final long LOOK_AGAIN_MILLIS = 1000;

    private static final Call DESCRIBE = new Call(new Command.Describe());
    private static final Call MEASURE = new Call(new Command.Measure());

    /** What we know of the shard's sheet, for as long as its epoch lasts. */
    private record View(long epoch, FieldOrder toShard, FieldOrder toServer, boolean lookupsChange) {}

    private final Sheet sheet;
    private final Transport transport;
    private final Consumer<List<Row>> departures;
    private final FeedReaders readers;
    private final SourceWait sourceWait;

    /** Null while the shard has been out of reach since this server started. */
    private volatile @Nullable View view;

    /**
     * Makes the shard if nobody knows of it, and offers it our sheet. One that is out of reach is offered it later.
     *
     * @param yields whether a sheet that the shard has replaced is to stay replaced
     * @param departures takes the entries that our calls remove by threshold or expiry
     * @throws SheetException if the sheets disagree
     * @throws SheetReplaced if it yields
     */
    ShardClient(
            Sheet sheet,
            boolean yields,
            Transport transport,
            Consumer<List<Row>> departures,
            FeedReaders readers,
            Clock clock) {
        this.sheet = sheet;
        this.transport = transport;
        this.departures = departures;
        this.readers = readers;
        this.sourceWait = new SourceWait(sheet.name(), new FeedWait(sheet.name(), transport, readers, clock), clock);
        if (transport.send(DESCRIBE) instanceof Response.Described described) {
            SheetOffer offer = SheetOffer.of(sheet, described);
            if (yields && offer.isReplaced()) {
                throw new SheetReplaced(offer.toYieldTo());
            }
            view = offerSheet(offer);
        }
    }

    private View offerSheet(SheetOffer first) {
        for (SheetOffer offer = first; ; offer = SheetOffer.of(sheet, describe())) {
            Sheet merged = offer.toAdopt();
            if (merged == null) {
                return view(offer);
            }
            if (adopt(merged, offer.described().epoch())) {
                return view(SheetOffer.of(sheet, describe()));
            }
        }
    }

    private boolean adopt(Sheet merged, long epoch) {
        Response response;
        try {
            response = send(new Call(new Command.Adopt(merged), epoch, null));
        } catch (Rejection e) {
            throw SheetOffer.refusal(e.faults());
        }
        if (response instanceof Response.Applied applied) {
            announce(applied.commit(), FieldOrder.between(sheet, merged).reversed());
        }
        return !(response instanceof Response.Stale);
    }

    /** Returns the shard's sheet, or ours if the two are alike or the shard is out of reach. */
    Sheet sheetInForce() {
        if (transport.send(DESCRIBE) instanceof Response.Described described) {
            SheetOffer offer = SheetOffer.of(sheet, described);
            return offer.isInForce() ? sheet : offer.running();
        }
        return sheet;
    }

    private Response.Described describe() {
        return (Response.Described) send(DESCRIBE);
    }

    private View view(SheetOffer offer) {
        Sheet running = offer.running();
        // The shard may have gained fields that we lack, so ours is the one that it must be able to take over from.
        if (!new SheetMigration(sheet, running).conflicts().isEmpty()) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    sheet.name() + " was made anew in the cluster with another sheet; restart this server with it");
        }
        FieldOrder toShard = FieldOrder.between(sheet, running);
        return new View(offer.described().epoch(), toShard, toShard.reversed(), Table.lookupsChange(running));
    }

    /**
     * Carries out a request.
     *
     * @throws MoreRoomNeeded if its reply needs more room than it holds
     * @throws ReplyForgotten if it is a repeat that can't be answered
     */
    public Receipt apply(Request request, @Nullable CallId id) {
        // Only a message that writes has an id. Its part for this shard may be all lookups, and must use the id up too.
        boolean writes = id != null || request.writes();
        return call(
                known -> new Command.Apply(known.toShard.of(request), writes || known.lookupsChange),
                id,
                (known, response) -> receipt(known, response, id));
    }

    Receipt applyRecords(Request request, List<LogCommand.RecordId> writing) {
        return call(
                known -> new LogCommand.ApplyRecords(known.toShard.of(request), writing),
                null,
                // If the reply was lost with a server, no record has a row, and so each is answered as a repeat.
                (known, response) -> response instanceof Response.AppliedEarlier
                        ? new Receipt(List.of(), 0, 0, 0, true)
                        : receipt(known, response, null));
    }

    void sync() {
        transport.sync();
    }

    <T> T confirmed(Supplier<T> look) {
        return transport.confirmed(look);
    }

    /** Returns what a call was answered, or null if the shard does not know it. Throws as {@link #apply} does. */
    public @Nullable Receipt recall(CallId id, ReplyRoom room) {
        return call(
                        known -> new Command.Recall(room),
                        id,
                        (known, response) -> response instanceof Response.UnknownId
                                ? Optional.<Receipt>empty()
                                : Optional.of(receipt(known, response, id)))
                .filter(Receipt::isRepeat)
                .orElse(null);
    }

    /** Returns a client of the same shard that offers it another sheet. */
    ShardClient with(Sheet other, Consumer<List<Row>> itsDepartures) {
        return new ShardClient(other, false, transport, itsDepartures, readers, sourceWait.clock());
    }

    /** Returns the request as the shard sees it, which is the same whichever server sends it. */
    Request inShardOrder(Request request) {
        return known().toShard.of(request);
    }

    /** Runs a command that takes no entries and answers no rows, and returns its count. */
    public Answer<Integer> update(Command.Update command, @Nullable CallId id) {
        if (view == null && command.mayGiveUpShard()) {
            // This only gives up the shard that is out of reach. The new one refuses the call, whose epoch is stale.
            send(new Call(command, 0, id));
        }
        return call(known -> command, id, (known, response) -> {
            if (response instanceof Response.AppliedEarlier earlier) {
                return new Answer<>(earlier.count(), id != null);
            }
            Receipt receipt = receipt(known, response, id);
            return new Answer<>(receipt.count(), receipt.isRepeat());
        });
    }

    private Receipt receipt(View known, Response response, @Nullable CallId id) {
        if (response instanceof Response.Found found) {
            return new Receipt(known.toServer.of(found.rows()), 0, 0, found.time(), false);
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
            announce(commit, known.toServer);
        }
        return new Receipt(
                known.toServer.of(applied.rows()),
                applied.count(),
                commit.position().sequence(),
                commit.time(),
                isRepeat);
    }

    private void announce(Commit commit, FieldOrder toServer) {
        List<Row> departed = Change.departures(commit.changes());
        if (!departed.isEmpty()) {
            departures.accept(toServer.of(departed));
        }
        readers.tell(commit, !departed.isEmpty());
    }

    /** Begins a new table, and returns false if the shard is building another. See {@link Command.BeginStaging}. */
    boolean beginStaging(long name, long since) {
        return !(ask(new Command.BeginStaging(name, since), null) instanceof Response.Occupied);
    }

    /** Adds entries to a new table, and returns false if the shard is no longer building it. */
    boolean stage(long name, List<StagedEntry> batch) {
        return call(
                known -> new Command.Stage(name, known.toShard.ofStaged(batch)),
                null,
                (known, response) -> !(response instanceof Response.Occupied));
    }

    /** Runs a command that takes no entries, and returns the response as it is. */
    public Response ask(Command command, @Nullable CallId id) {
        return ask(known -> command, id);
    }

    /** Runs a command that takes a request and answers no rows, and returns the response as it is. */
    Response askWith(Request request, Function<Request, Command> command) {
        return ask(known -> command.apply(known.toShard.of(request)), null);
    }

    private Response ask(Function<View, Command> command, @Nullable CallId id) {
        Response response = call(command, id, (known, answer) -> answer);
        if (response instanceof Response.Applied applied) {
            if (!applied.commit().isEarlierThan(id)) {
                announce(applied.commit(), known().toServer);
            }
            readers.nudge(FeedKind.EVICTED, applied.commit().effect() instanceof Effect.Replacement);
        }
        return response;
    }

    public List<ChangeRow> rowsOf(FeedCommand.Read read) {
        return call(
                known -> read,
                null,
                (known, response) -> ((Response.Fed) response)
                        .rows().stream()
                                .map(row -> row.with(known.toServer::of))
                                .toList());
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
        if (measured.millisUntilSweep() == 0) {
            update(new Command.Sweep(), null);
        }
        return new Swept(measured.millisUntilSweep(), measured.fullFeed());
    }

    /** Returns null if the shard is out of reach. */
    private Response.@Nullable Measured measure() {
        return transport.send(MEASURE) instanceof Response.Measured measured ? measured : null;
    }

    Page page(@Nullable Entry after, int limit) {
        return call(
                known -> new Command.ReadPage(after == null ? null : known.toShard.of(after), limit),
                null,
                ShardClient::page);
    }

    /** Returns a page of a snapshot, or null if that is gone. */
    @Nullable
    Page snapshotPage(long name, int from) {
        return call(
                        known -> new Command.ReadSnapshot(name, from),
                        null,
                        (known, response) -> response instanceof Response.Paged
                                ? Optional.of(page(known, response))
                                : Optional.<Page>empty())
                .orElse(null);
    }

    private static Page page(View known, Response response) {
        return known.toServer.of(((Response.Paged) response).page());
    }

    private <T> T call(Function<View, Command> command, @Nullable CallId id, BiFunction<View, Response, T> result) {
        boolean needsSource = sheet.source() != null && readers.role() != FeedReaders.Role.AWAITED_LOAD;
        while (true) {
            View known = known();
            Response response = send(new Call(command.apply(known), known.epoch, id, false, needsSource));
            if (!(response instanceof Response.Stale)) {
                return result.apply(known, response);
            }
            refresh(known);
        }
    }

    private View known() {
        View known = view;
        return known != null ? known : refresh(null);
    }

    private View refresh(@Nullable View stale) {
        SheetOffer offer = SheetOffer.of(sheet, describe());
        try {
            // A shard that is made anew may have the sheet of a server that lacks a field of ours.
            boolean isDue = stale == null
                    || offer.running().fields().size() < sheet.fields().size();
            View fresh = isDue && !offer.isReplaced() ? offerSheet(offer) : view(offer);
            view = fresh;
            return fresh;
        } catch (SheetException e) {
            throw new StoreException(StoreException.Kind.MISCONFIGURED, String.valueOf(e.getMessage()), e);
        }
    }

    private Response send(Call call) {
        Response response = sourceWait.send(call);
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

    void outdateReplica() {
        transport.outdateReplica();
    }

    OptionalLong replicaClearedAt() {
        return transport.replicaClearedAt();
    }

    void close() {
        transport.close();
    }
}
