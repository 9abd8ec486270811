package io.cacheport.store.change;

import io.cacheport.shard.Call;
import io.cacheport.shard.ChangeCommand;
import io.cacheport.shard.ChangePlan;
import io.cacheport.shard.Command;
import io.cacheport.shard.Parcel;
import io.cacheport.shard.PendingChange.Phase;
import io.cacheport.shard.Response;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.ShardTransports;
import io.cacheport.store.StoreException;
import io.cacheport.table.Change;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Page;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's way to the shards of one attempt at a change. Methods throw {@link SheetException} if a shard refuses
 * the change, and {@link Disturbed} if it must begin again.
 */
final class Participants {
    private static final Duration HEARTBEAT = Duration.ofSeconds(2);

    /** A shard has moved, or has been cleared or lost, or has taken the coordinator for dead. */
    static final class Disturbed extends RuntimeException {}

    final ChangePlan plan;
    private final ShardTransports transports;
    private final Settlement settlement;
    private final Clock clock;
    private final int[] parcels;
    private int begun;
    private Deadline nextHeartbeat;

    Participants(ChangePlan plan, Settlement settlement, Clock clock) {
        this.plan = plan;
        this.transports = settlement.transports();
        this.settlement = settlement;
        this.clock = clock;
        this.parcels = new int[plan.span()];
        this.nextHeartbeat = clock.deadlineIn(HEARTBEAT);
    }

    /** Has the next shard begin, and returns false if it is busy. See {@link ChangeCommand.Begin}. */
    boolean begin(long epoch, long bytes, boolean gives) {
        Response response = send(begun, new Call(new ChangeCommand.Begin(plan, bytes, gives), epoch, null));
        if (response instanceof Response.Applied applied) {
            settlement.departures().accept(Change.departures(applied.commit().changes()));
        }
        boolean hasBegun = !(response instanceof Response.Occupied);
        begun += hasBegun ? 1 : 0;
        return hasBegun;
    }

    /** Takes every shard to a phase, and returns how many things are still under way in them. */
    int advance(Phase phase) {
        int underWay = 0;
        for (int shard = 0; shard < plan.span(); shard++) {
            underWay += countOf(
                    send(shard, new ChangeCommand.Advance(plan.version(), phase, parcels[shard])), plan.sheet());
        }
        return underWay;
    }

    void hand(int shard, Parcel parcel) {
        send(shard, new ChangeCommand.Take(plan.version(), parcels[shard], parcel));
        parcels[shard]++;
    }

    /** Returns the entries of the first shard, as of one instant. */
    List<Entry> entriesOfFirst(long epoch) {
        long name = ThreadLocalRandom.current().nextLong();
        List<Entry> entries = new ArrayList<>();
        Page page;
        do {
            Call read = new Call(new Command.ReadSnapshot(name, entries.size()), epoch, null);
            page = ((Response.Paged) send(0, read)).page();
            entries.addAll(page.entries());
        } while (page.hasMore());
        return entries;
    }

    Response send(int shard, ChangeCommand command) {
        return send(shard, new Call(command));
    }

    /** Tells the first shard, every few seconds, that the coordinator is alive. */
    void keepAlive() {
        if (Thread.currentThread().isInterrupted()) {
            throw new StoreException(
                    StoreException.Kind.UNAVAILABLE, plan.sheet() + ": the change of its sheet was interrupted");
        }
        if (begun > 0 && nextHeartbeat.hasPassed()) {
            nextHeartbeat = clock.deadlineIn(HEARTBEAT);
            send(0, new ChangeCommand.Advance(plan.version(), Phase.COPYING, parcels[0]));
        }
    }

    private Response send(int shard, Call call) {
        keepAlive();
        Response response = transports.of(shard).send(call);
        if (response instanceof Response.Refused refused) {
            throw new SheetException(
                    refused.faults().stream().map(this::reasonOf).toList());
        }
        if (response instanceof Response.SnapshotGone || response instanceof Response.Stale) {
            throw new Disturbed();
        }
        if (response instanceof Response.Missing) {
            throw outOfReach(plan.sheet(), null);
        }
        return response;
    }

    private String reasonOf(Fault fault) {
        return fault.code() != Fault.Code.CACHE_FULL
                ? fault.reason()
                : plan.sheet() + ": this change builds a new table beside the old one, and the heap has no room for"
                        + " both; delete entries, or raise -Xmx";
    }

    /** Returns the count of a call that has committed. */
    static int countOf(Response response, Sheet sheet) {
        if (response instanceof Response.Applied applied) {
            return applied.count();
        }
        if (response instanceof Response.AppliedEarlier earlier) {
            return earlier.count();
        }
        throw outOfReach(sheet, null);
    }

    static StoreException outOfReach(Sheet sheet, @Nullable StoreException cause) {
        return new StoreException(
                StoreException.Kind.UNAVAILABLE,
                sheet + " has a shard that is out of reach, so its sheet can't change now",
                cause);
    }
}
