package io.cacheport.store.roster;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.persist.DatabaseException;
import io.cacheport.persist.ServerRow;
import io.cacheport.persist.ServerRows;
import io.cacheport.store.Membership;
import io.cacheport.store.RetryLater;
import io.cacheport.store.StoreException;
import io.cacheport.store.term.TermRegistry;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a member serve while a database that all servers share has it seated. So any number of servers will do.
 *
 * <p>Each server has a row, and beats twice a second: in one transaction, under one lock for all, it changes the rows as
 * {@link Seating} says. A beat that finds its server seated gives that a lease of 3 seconds from when the beat was sent.
 *
 * <ul>
 *   <li>A seated server seats every member of its side, and unseats the others. After a split, the first side to do so
 *       wins. A side with less than half of the seats first leaves a larger one 4 seconds.
 *   <li>A server that is not seated waits. It takes the seats only when all their holders have been silent for 4 seconds.
 *   <li>An unseated server counts as leased until it says that it has stopped, or has been silent for 4 seconds.
 * </ul>
 *
 * <p>Silence is a beat's number that stays the same, timed by the watcher's own monotonic clock. No two clocks are compared.
 *
 * <p>Two sides that serve in turn may share no member. So the database is a witness in every poll for a term: it keeps the
 * promises and records as a member does, and refuses a side that lacks a seated or leased server. A copy that was left
 * behind is thus known for what it is, and its shard is given up only when every server that has served is present or
 * forgotten, which takes a minute of silence. Only a restart of the whole cluster clears those records: every server that
 * has served has left, is forgotten, or has a closed port. Silence alone is not enough, as a frozen server still has its copies.
 *
 * <p>While the database is away, a lease goes on for as long as its server hears every other that had a row, since none of
 * those can then take over. A newcomer can, if it reaches the database and none of them: persistent shards at once, and
 * the others when it has forgotten them. Nothing tells such servers from ones that were killed with their machines. So the
 * other choices would be to stop every lookup whenever the database restarts, or to wait for the dead for ever.
 */
public final class DatabaseDecider implements Decider {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseDecider.class);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration PERIOD = Duration.ofMillis(500);
    private static final Duration SILENCE = Duration.ofSeconds(4);

    /** A server's latest beat, and when this one first saw that. */
    private record Sighting(long beat, long nanos) {}

    private final Peer self;
    private final ServerRows database;
    private final Clock clock;
    private final ServingLease lease;

    @GuardedBy("this")
    private final Map<String, Sighting> sightings = new HashMap<>();

    /** The rows as the last beat that was answered left them. */
    private volatile Map<String, ServerRow> rows = Map.of();

    private volatile @Nullable String trouble;

    @GuardedBy("this")
    private long beats;

    @GuardedBy("this")
    private long lastSent;

    @GuardedBy("this")
    private long lastSide;

    /** When a beat last found no seated server beyond this side. */
    @GuardedBy("this")
    private long undisputedAt;

    /** Makes the decider of a server that has just started, and has a seat's name that none has had before. */
    public DatabaseDecider(Peer self, ServerRows database, Clock clock) {
        this.self = self;
        this.database = database;
        this.clock = clock;
        this.lease = new ServingLease(HEARTBEAT, clock);
        this.undisputedAt = clock.nanos();
    }

    @Override
    public synchronized void hear(String seat) {
        lease.hear(seat);
    }

    @Override
    public synchronized void tick() {
        long now = clock.nanos();
        List<String> others =
                rows.keySet().stream().filter(seat -> !seat.equals(self.seat())).toList();
        // Even a lone server gets no more than one lease's length, so that it notices a freeze.
        long left = Math.min(lease.hearsFor(others, others.size()), lease.lengthNanos());
        if (lease.left() > 0 && left > lease.left()) {
            lease.endAt(now + left);
        }
    }

    @Override
    public void confer(Side side) {
        if (isDue(side)) {
            Map<String, Long> silent = silentAt(clock.nanos());
            beat(side.seats(), silent, ended(side, silent.keySet()));
        }
    }

    /**
     * Returns the seats of all that have served if each has ended, and else none. A probe may take seconds, so only a server
     * that has never had a lease makes any.
     */
    private Set<String> ended(Side side, Set<String> silent) {
        List<ServerRow> served =
                rows.values().stream().filter(ServerRow::hasServed).toList();
        boolean haveEnded = served.stream()
                        .allMatch(row ->
                                silent.contains(row.seat()) && !row.seat().equals(self.seat()))
                && served.stream()
                        .map(ServerRow::address)
                        .allMatch(at -> at.equals(self.address()) || side.findsClosed(at));
        return haveEnded ? served.stream().map(ServerRow::seat).collect(Collectors.toSet()) : Set.of();
    }

    private synchronized boolean isDue(Side side) {
        boolean isNew = side.name() != lastSide;
        lastSide = side.name();
        return isNew || clock.since(lastSent).compareTo(PERIOD) >= 0;
    }

    /** Tells the database of this server before it looks for the others. So of two that start at once, one finds the other. */
    public void announce() {
        beat(Set.of(), Map.of(), Set.of());
    }

    private void beat(Set<String> present, Map<String, Long> silent, Set<String> ended) {
        long sent = clock.nanos();
        try {
            ServerRows.Outcome outcome = database.change(prepare(present, silent, ended, sent));
            accept(outcome, present, sent);
        } catch (DatabaseException e) {
            fail(e);
        }
    }

    private synchronized Seating prepare(Set<String> present, Map<String, Long> silent, Set<String> ended, long now) {
        lastSent = now;
        ServerRow last = rows.get(self.seat());
        return new Seating(
                new ServerRow(
                        self.seat(),
                        self.id(),
                        self.address(),
                        ++beats,
                        false,
                        false,
                        last != null && last.hasServed(),
                        Duration.ZERO),
                present,
                silent,
                ended,
                last != null && !last.isSeated() ? last.beat() : 0,
                now - undisputedAt >= SILENCE.toNanos());
    }

    private synchronized Map<String, Long> silentAt(long now) {
        Map<String, Long> silent = new HashMap<>();
        sightings.forEach((seat, seen) -> {
            if (now - seen.nanos >= SILENCE.toNanos()) {
                silent.put(seat, seen.beat);
            }
        });
        return silent;
    }

    private synchronized void accept(ServerRows.Outcome outcome, Set<String> present, long sent) {
        long now = clock.nanos();
        rows = outcome.after();
        sightings.keySet().retainAll(rows.keySet());
        rows.forEach((seat, row) -> sightings.merge(
                seat, new Sighting(row.beat(), now), (old, last) -> old.beat == last.beat ? old : last));
        boolean isSeated = requireNonNull(rows.get(self.seat())).isSeated();
        if (!isSeated
                || present.isEmpty()
                || rivals(rows.values(), present).stream().noneMatch(ServerRow::isSeated)) {
            undisputedAt = now;
        }
        ServerRow before = outcome.before().get(self.seat());
        if (!isSeated || before == null || !before.isLeased()) {
            lease.end();
        }
        if (isSeated && sent + lease.lengthNanos() - now > lease.left()) {
            lease.endAt(sent + lease.lengthNanos());
        }
        if (trouble != null) {
            trouble = null;
            LOG.info("The database that decides who serves is back");
        }
    }

    private synchronized void fail(DatabaseException e) {
        // The others may have been kept from the database too, so their silence is timed anew.
        sightings.clear();
        if (trouble == null) {
            LOG.warn("This server serves only while it hears all the others. {}", e.getMessage());
        }
        trouble = String.valueOf(e.getMessage());
    }

    /** Returns the servers beyond a side that may be serving. */
    private static List<ServerRow> rivals(Collection<ServerRow> all, Set<String> present) {
        return all.stream()
                .filter(row -> (row.isSeated() || row.isLeased()) && !present.contains(row.seat()))
                .toList();
    }

    /**
     * Returns where other servers may be listening. However long one has been silent, it may have lost only the database, and
     * still be serving. A newcomer that did not look for it would forget it, and begin its tables empty.
     */
    public List<String> addresses() {
        return rows.values().stream()
                .filter(row -> !row.seat().equals(self.seat()))
                .map(ServerRow::address)
                .toList();
    }

    @Override
    public long lapses() {
        return lease.lapses();
    }

    /** A member has no say of its own: the {@link #witness} judges sides. */
    @Override
    public boolean admits(Side side) {
        return true;
    }

    @Override
    public int size(Side side) {
        return side.peers().size();
    }

    @Override
    public Supplier<TermRegistry.Statement> witness(Side side, TermRegistry.Inquiry inquiry) {
        Set<String> present = side.seats();
        return () -> {
            ServerRows.Testimony said;
            try {
                said = database.testify(
                        all -> all.containsKey(self.seat())
                                && all.get(self.seat()).isSeated()
                                && rivals(all.values(), present).isEmpty(),
                        inquiry.shard(),
                        inquiry.term(),
                        inquiry.begun());
            } catch (DatabaseException e) {
                throw new RetryLater(String.valueOf(e.getMessage()));
            }
            if (said == null) {
                throw new RetryLater("the database has yet to decide which servers serve");
            }
            long away = said.servers().stream()
                    .filter(row -> row.hasServed() && !present.contains(row.seat()))
                    .count();
            return new TermRegistry.Statement(
                    said.promised(), List.of(said.known()), side.name(), present.size() + (int) away, false, null);
        };
    }

    @Override
    public String clusterName() {
        return database.clusterName();
    }

    @Override
    public @Nullable String whyWaiting(Side side) {
        List<ServerRow> rivals = rivals(rows.values(), side.seats());
        if (trouble != null) {
            return "Waiting for the database. " + trouble;
        }
        if (!rivals.isEmpty()) {
            return "Waiting to reach the servers that the database lists, or for them to fall silent: "
                    + rivals.stream().map(ServerRow::address).sorted().collect(Collectors.joining(", "))
                    + ". This one listens on " + self.address()
                    + ". If they are on other hosts or pods, set clusterHost (--cluster-host) on each to its address on their network";
        }
        return lapses() == Membership.LAPSED ? "Waiting for the database to let this server serve" : null;
    }

    @Override
    public ServerList servers(Side side) {
        Collection<ServerRow> all = rows.values();
        Set<String> present = side.seats();
        return new ServerList(
                (int) all.stream().filter(ServerRow::isSeated).count(),
                all.stream()
                        .map(row -> new ServerList.Server(row.id(), row.address(), present.contains(row.seat())))
                        .toList());
    }

    /** The database would forget the server by itself, but only after a minute. */
    @Override
    public Retirement retire(Side side, String id) {
        Set<String> present = side.seats();
        Map<String, Long> silent = silentAt(clock.nanos());
        try {
            ServerRows.Outcome outcome = database.change(all -> {
                all.values()
                        .removeIf(row -> row.id().equals(id)
                                && !present.contains(row.seat())
                                && Long.valueOf(row.beat()).equals(silent.get(row.seat())));
                return false;
            });
            if (outcome.after().size() < outcome.before().size()) {
                return Retirement.RETIRED;
            }
            return outcome.after().values().stream().anyMatch(row -> row.id().equals(id))
                    ? Retirement.RUNNING
                    : Retirement.UNKNOWN;
        } catch (DatabaseException e) {
            throw new StoreException(StoreException.Kind.UNAVAILABLE, String.valueOf(e.getMessage()), e);
        }
    }

    /** Takes this server's row out, so that the others need not wait for its silence. */
    @Override
    public void leave() {
        try {
            database.change(all -> {
                all.remove(self.seat());
                return false;
            });
        } catch (DatabaseException e) {
            LOG.debug("The other servers will wait a moment", e);
        }
    }
}
