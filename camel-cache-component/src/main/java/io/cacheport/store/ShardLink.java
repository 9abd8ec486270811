package io.cacheport.store;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetChange;
import io.cacheport.sheet.SheetException;
import io.cacheport.table.Outcome;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Table;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This server's side of one shard. It agrees on the sheet with the shard, and follows when another server changes it. */
final class ShardLink {
    private static final Logger LOG = LoggerFactory.getLogger(ShardLink.class);

    /** What we know of the shard's sheet, for as long as its epoch lasts. */
    private record View(long epoch, Layout layout, boolean lookupsChange) {}

    private final Sheet sheet;
    private final Transport transport;
    private volatile View view;

    /**
     * Makes the shard if it is missing, and offers it our sheet.
     *
     * @param departures takes the entries that a lower threshold removes
     * @throws SheetException if the sheets disagree
     */
    ShardLink(Sheet sheet, Transport transport, Consumer<List<Row>> departures) {
        this.sheet = sheet;
        this.transport = transport;
        Command create = new Command.Create(sheet, ThreadLocalRandom.current().nextLong());
        Answer.Described described = (Answer.Described) send(new Call(create, 0, null));
        Sheet running = agreed(described);
        if (running.fields().size() < sheet.fields().size()
                || !Objects.equals(running.threshold(), sheet.threshold())) {
            while (!adopt(described, departures)) {
                described = describe();
            }
            described = describe();
        }
        view = view(described);
    }

    private Sheet agreed(Answer.Described described) {
        Sheet running = running(described);
        List<String> conflicts = new SheetChange(running, sheet).conflicts();
        if (!conflicts.isEmpty()) {
            throw new SheetException(conflicts.stream()
                    .map(
                            conflict -> sheet.name() + ": " + conflict + "; a running cache can gain data fields"
                                    + " and change its threshold, and for anything else needs a new name or all servers stopped")
                    .toList());
        }
        return running;
    }

    private Sheet running(Answer.Described described) {
        return described.sheet().equals(sheet.toJson()) ? sheet : Sheet.parse(described.sheet());
    }

    private boolean adopt(Answer.Described described, Consumer<List<Row>> departures) {
        Sheet merged = new SheetChange(agreed(described), sheet).merged();
        if (send(new Call(new Command.Adopt(merged), described.epoch(), null)) instanceof Answer.Done done) {
            departures.accept(new Layout(sheet, merged).toServer(done.outcome()).departed());
            return true;
        }
        return false;
    }

    private Answer.Described describe() {
        return (Answer.Described) send(new Call(new Command.Describe(), 0, null));
    }

    private View view(Answer.Described described) {
        Sheet running = running(described);
        // The shard may have gained fields that we lack, so ours is the one that it must be able to take over from.
        List<String> conflicts = new SheetChange(sheet, running).conflicts();
        if (!conflicts.isEmpty()) {
            throw new StoreException(
                    StoreException.Kind.MISCONFIGURED,
                    sheet.name() + " was made anew in the cluster with another sheet; restart this server with it");
        }
        return new View(described.epoch(), new Layout(sheet, running), Table.lookupsChange(running));
    }

    Outcome apply(Request request, @Nullable Ticket ticket) {
        boolean writes = ticket != null || request.writes(); // a shard's part of a message that writes may not
        return call(
                known -> new Command.Apply(known.layout.toShard(request), writes || known.lookupsChange),
                ticket,
                ShardLink::outcome);
    }

    /** Returns the request as the shard sees it, which is the same whichever server sends it. */
    Request inShardOrder(Request request) {
        return view.layout.toShard(request);
    }

    Outcome sweep() {
        return call(known -> new Command.Sweep(), null, ShardLink::outcome);
    }

    private static Outcome outcome(View known, Answer answer) {
        return known.layout.toServer(((Answer.Done) answer).outcome());
    }

    int clear(@Nullable Ticket ticket) {
        return call(known -> new Command.Clear(), ticket, (known, answer) -> ((Answer.Cleared) answer).entries());
    }

    Answer.Measured measure() {
        return call(known -> new Command.Measure(), null, (known, answer) -> (Answer.Measured) answer);
    }

    Page page(Page.Place after, int limit) {
        return call(
                known -> new Command.Walk(known.layout.toShard(after), limit),
                null,
                (known, answer) -> known.layout.toServer(((Answer.Paged) answer).page()));
    }

    private <T> T call(Function<View, Command> command, @Nullable Ticket ticket, BiFunction<View, Answer, T> result) {
        while (true) {
            View known = view;
            Answer answer = send(new Call(command.apply(known), known.epoch, ticket));
            if (!(answer instanceof Answer.Stale)) {
                return result.apply(known, answer);
            }
            refresh(known);
        }
    }

    private synchronized void refresh(View stale) {
        if (view.epoch == stale.epoch) {
            view = view(describe());
            // A change of sheet counts the epoch up; a new shard draws one at random.
            if ((view.epoch - stale.epoch) >>> 32 != 0) {
                LOG.error(
                        "Cache {} lost a shard with all its copies, and a server that started has made it anew, empty",
                        sheet.name());
            }
        }
    }

    private Answer send(Call call) {
        Answer answer = transport.send(call);
        if (answer instanceof Answer.Refused refused) {
            throw new Rejection(refused.faults());
        }
        if (answer instanceof Answer.Missing) {
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE,
                    sheet.name() + " has lost a shard with all its copies. If the members that held it"
                            + " are not coming back, restart a server: that makes the shard anew, empty");
        }
        return answer;
    }

    void close() {
        transport.close();
    }
}
