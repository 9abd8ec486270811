package io.cacheport.store.roster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.store.Membership;
import io.cacheport.store.RetryLater;
import io.cacheport.store.StoreException;
import io.cacheport.store.term.TermRegistry;
import io.cacheport.time.Clock;
import io.cacheport.time.Deadline;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets a member serve while it hears a majority of the servers on an agreed {@link Roster}. It counts servers by name: a
 * mere number would let two newcomers outvote the servers that they never met.
 *
 * <p>The roster changes by dynamic voting, with a joint majority while a change is in doubt. The oldest member seats
 * newcomers, and any member may retire a server. Each step goes to every member of the side, and all must answer:
 *
 * <ol>
 *   <li>The members tell each other what they know. The side must hold a majority of every roster among that.
 *   <li>Each notes the next roster as proposed, and from then on needs a majority of that too. If an answer shows a rival
 *       proposal, or a roster of which the side has no majority, the change is dropped.
 *   <li>Each notes it as agreed, and forgets all earlier rosters.
 * </ol>
 *
 * <p>So any majority of an earlier roster has a member that knows of a later one, and no term begins unless every member
 * admits its side. A majority of the later roster may share no member with the side that began a term, though. That is why
 * every report also carries the terms: whoever knows a roster as agreed knows all terms that began before it.
 *
 * <p>A retired server that comes back is a newcomer. A server with no {@link RosterStorage} starts from the size that it is
 * set up with, so a majority of that size that restarts out of the others' reach founds a cluster of its own. Such a server may
 * also have voted for a roster that it has forgotten, so at first its own vote does not make a majority of a smaller one.
 */
public final class MajorityDecider implements Decider {
    private static final Logger LOG = LoggerFactory.getLogger(MajorityDecider.class);

    /** A lite member is told nothing, so every member asks again now and then. */
    private static final Duration ASK_AGAIN = Duration.ofSeconds(5);

    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final @Nullable String seat;
    private final TermRegistry terms;
    private final RosterStorage storage;
    private final Clock clock;
    private final ServingLease lease;

    /** Held while rosters are saved, so that a slow disk holds up no heartbeat. */
    private final Object saving = new Object();

    /** Where each server was last seen. */
    private final Map<String, String> addresses = new ConcurrentHashMap<>();

    private final Roster founding;
    private volatile Rosters known;

    /** Whether this server knows all that it has voted for: from its storage, or from a side that could tell it. */
    private volatile boolean remembers;

    /** The side for which nothing was left to do, and until when that is trusted. Only {@link #confer} uses them. */
    private long settledSide;

    private Deadline settledUntil;

    /**
     * Makes the decider of a member that has just started.
     *
     * @param seat the member's, or null if it holds no data
     * @param size how many servers the cluster is set up with, which counts until a roster is agreed
     */
    public MajorityDecider(
            @Nullable String seat,
            int size,
            TermRegistry terms,
            RosterStorage storage,
            Duration heartbeat,
            Clock clock) {
        this.seat = seat;
        this.terms = terms;
        this.storage = storage;
        this.clock = clock;
        this.lease = new ServingLease(heartbeat, clock);
        this.settledUntil = clock.deadlineIn(Duration.ZERO);
        Rosters saved = storage.load();
        this.founding = Roster.founding(size);
        this.known = saved != null && saved.latest().version() > 0 ? saved : Rosters.agreed(founding);
        this.remembers = known.latest().version() > 0;
        synchronized (this) {
            renew();
        }
    }

    @Override
    public synchronized void hear(String other) {
        if (!other.equals(seat)) {
            lease.hear(other);
            renew();
        }
    }

    @GuardedBy("this")
    private void renew() {
        long now = clock.nanos();
        long left = Long.MAX_VALUE;
        for (Roster roster : known.all()) {
            int own = seat == null ? 0 : roster.voters(Set.of(seat)).size();
            left = Math.min(left, lease.hearsFor(roster.voters(lease.heard()), roster.majority() - own));
        }
        lease.endAt(now + left);
    }

    @Override
    public long lapses() {
        return lease.lapses();
    }

    @Override
    public boolean admits(Side side) {
        Set<String> present = side.seats();
        return isInformed(present) && known.all().stream().allMatch(roster -> roster.hasMajorityIn(present));
    }

    /** Whether no later roster can have been agreed with this server's vote, without some of these servers knowing it. */
    private boolean isInformed(Set<String> present) {
        if (remembers || founding.hasMajorityIn(present)) {
            return true;
        }
        Roster agreed = known.agreed();
        return present.containsAll(agreed.ids())
                || agreed.hasMajorityIn(
                        present.stream().filter(id -> !id.equals(seat)).toList());
    }

    @Override
    public int size(Side side) {
        return known.latest().seating(side.peers()).size();
    }

    /** Adds another member's report to what this one knows, and returns all of that. */
    public RosterReport learn(RosterReport report) {
        // In this order, a term that begins meanwhile is either in the answer, or is judged by the new rosters.
        terms.inherit(report.terms());
        synchronized (saving) {
            Rosters merged = known.and(report.rosters());
            if (!merged.all().equals(known.all())) {
                storage.save(merged);
                adopt(merged);
            }
        }
        return report();
    }

    private synchronized void adopt(Rosters merged) {
        if (merged.agreed().version() > known.agreed().version()) {
            LOG.info(
                    "The cluster's size is {}: {}",
                    merged.agreed().seats().size(),
                    String.join(", ", merged.agreed().ids()));
        }
        known = merged;
        lease.end(); // so that the member judges its side anew
        renew();
    }

    private RosterReport report() {
        Rosters rosters = known;
        return new RosterReport(rosters, terms.all());
    }

    private void exchange(Side side, Rosters news) {
        side.tell(new RosterReport(known.and(news), terms.all())).forEach(this::learn);
    }

    @Override
    public void confer(Side side) {
        if (side.peers().isEmpty() || (side.name() == settledSide && !settledUntil.hasPassed())) {
            return;
        }
        side.peers().forEach(peer -> addresses.put(peer.seat(), peer.address()));
        exchange(side, known);
        if (admits(side)) {
            remembers = true;
        }
        addresses
                .keySet()
                .removeIf(id ->
                        !side.seats().contains(id) && !known.latest().ids().contains(id));
        List<Roster.Seat> seats = known.latest().seating(side.peers());
        if (mayChange(side, null)
                && (known.all().size() > 1 || !seats.equals(known.agreed().seats()))) {
            if (side.peers().get(0).seat().equals(seat)) {
                change(side, null, null);
            }
        } else {
            settledSide = side.name();
            settledUntil = clock.deadlineIn(ASK_AGAIN);
        }
    }

    private boolean mayChange(Side side, @Nullable String stopped) {
        Set<String> present = side.seats();
        return isInformed(present) && known.all().stream().allMatch(roster -> roster.mayBeChangedBy(present, stopped));
    }

    /** Takes the second and the third step, for a roster that seats all of a side. */
    private void change(Side side, @Nullable String retired, @Nullable String stopped) {
        Rosters before = known;
        Roster next = new Roster(
                before.latest().version() + 1,
                before.latest().seating(side.peers()).stream()
                        .filter(each -> !each.id().equals(retired))
                        .toList());
        exchange(side, before.proposing(next));
        Rosters after = known;
        Set<String> present = side.seats();
        for (Roster roster : after.all()) {
            if (!roster.mayBeChangedBy(present, stopped)
                    || (roster.version() >= next.version() && !roster.equals(next))) {
                throw new RetryLater("another server is changing the cluster's size");
            }
        }
        exchange(side, Rosters.agreed(next));
    }

    @Override
    public Retirement retire(Side side, String id) {
        if (side.seats().contains(id)) {
            return Retirement.RUNNING;
        }
        boolean wasSeated = false;
        for (Deadline deadline = clock.deadlineIn(PATIENCE); ; clock.pause(PAUSE)) {
            try {
                exchange(side, known);
                if (known.all().stream().noneMatch(roster -> roster.ids().contains(id))) {
                    return wasSeated ? Retirement.RETIRED : Retirement.UNKNOWN;
                }
                wasSeated = true;
                String address = addresses.get(id);
                String stopped = !mayChange(side, null) && address != null && side.findsClosed(address) ? id : null;
                if (!mayChange(side, stopped)) {
                    throw unavailable(id, lack(side) + "; start some of the others, or new servers with their ids");
                }
                change(side, id, stopped);
                return Retirement.RETIRED;
            } catch (RetryLater e) {
                if (deadline.hasPassed() || Thread.currentThread().isInterrupted()) {
                    throw unavailable(id, String.valueOf(e.getMessage()));
                }
            }
        }
    }

    private static StoreException unavailable(String id, String why) {
        return new StoreException(StoreException.Kind.UNAVAILABLE, id + " can't be retired now: " + why);
    }

    private String lack(Side side) {
        Roster roster = known.latest();
        if (roster.hasMajorityIn(side.seats()) && !isInformed(side.seats())) {
            return side.seats().size() + " servers are present, but this one is set up for "
                    + founding.seats().size();
        }
        return roster.voters(side.seats()).size() + " of " + roster.seats().size() + " servers are present"
                + (roster.version() == 0 ? "" : " (the cluster has " + String.join(", ", roster.ids()) + ")");
    }

    @Override
    public @Nullable String whyWaiting(Side side) {
        if (!admits(side) || lapses() == Membership.LAPSED) {
            return "Waiting for a majority of the cluster: " + lack(side)
                    + (storage instanceof RosterFile kept && known.latest().version() > 0
                            ? ". To found another cluster instead, delete " + kept.file()
                                    + " and its like on the other servers"
                            : "");
        }
        if (side.peers().stream().filter(peer -> peer.seat().equals(seat)).count() > 1) {
            return "Waiting, as another server is called " + seat + " too; give each an id of its own";
        }
        boolean isSeated = seat == null || known.agreed().ids().contains(seat);
        return isSeated && known.all().size() == 1 ? null : "Waiting for the servers to agree on their number";
    }

    @Override
    public ServerList servers(Side side) {
        Roster roster = known.agreed();
        Map<String, ServerList.Server> servers = new LinkedHashMap<>();
        roster.ids().forEach(id -> servers.put(id, new ServerList.Server(id, addresses.get(id), false)));
        side.peers().forEach(peer -> servers.put(peer.seat(), new ServerList.Server(peer.id(), peer.address(), true)));
        return new ServerList(roster.seats().size(), List.copyOf(servers.values()));
    }
}
