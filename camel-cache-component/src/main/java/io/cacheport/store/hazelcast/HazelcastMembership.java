package io.cacheport.store.hazelcast;

import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import io.cacheport.store.Cluster;
import io.cacheport.store.Membership;
import io.cacheport.store.StoreException;
import io.cacheport.store.roster.Decider;
import io.cacheport.store.roster.MajorityDecider;
import io.cacheport.store.roster.Peer;
import io.cacheport.store.roster.RosterStorage;
import io.cacheport.store.term.TermRegistry;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a Hazelcast member knows of its cluster. It asks Hazelcast each time, as listeners are told too late. */
final class HazelcastMembership implements Membership {
    private static final Logger LOG = LoggerFactory.getLogger(HazelcastMembership.class);
    private static final String KEY = "cacheport.membership";
    private static final String DECIDER = "cacheport.decider";
    private static final String STORAGE = "cacheport.rosters";
    private static final Duration CONFER_AGAIN = Duration.ofMillis(100);

    private record Choice(Function<Peer, Decider> decider) {}

    private final HazelcastInstance member;
    private final TermRegistry registry = new TermRegistry(this);

    /** Null for a member with no {@link SplitGuard}, which will be refused. */
    private final @Nullable Decider decider;

    private final Thread conferring = new Thread(this::conferUntilShutdown, "CacheRoster");
    private volatile boolean merging;
    private volatile boolean leaving;

    private HazelcastMembership(HazelcastInstance member) {
        this.member = member;
        this.decider = SplitGuard.isIn(member.getConfig()) ? newDecider(member, registry) : null;
        // Hazelcast reports MERGING before the member rejoins, and another state once its copies have been merged.
        member.getLifecycleService().addLifecycleListener(event -> {
            merging = event.getState() == LifecycleState.MERGING;
            leaving = event.getState() == LifecycleState.SHUTTING_DOWN || event.getState() == LifecycleState.SHUTDOWN;
        });
    }

    /** Has a configuration's member go by another decider than a majority. */
    static void decideBy(Config config, Function<Peer, Decider> decider) {
        config.getUserContext().put(DECIDER, new Choice(decider));
    }

    /** Has a configuration's member keep its rosters between runs. */
    static void keepRosters(Config config, RosterStorage storage) {
        config.getUserContext().put(STORAGE, storage);
    }

    private static Decider newDecider(HazelcastInstance member, TermRegistry registry) {
        Peer self = HazelcastSide.peerOf(member.getCluster().getLocalMember());
        if (member.getUserContext().get(DECIDER) instanceof Choice choice) {
            return choice.decider.apply(self);
        }
        return new MajorityDecider(
                member.getConfig().isLiteMember() ? null : self.seat(),
                Cluster.sizeOf(member),
                registry,
                member.getUserContext().get(STORAGE) instanceof RosterStorage storage ? storage : RosterStorage.NONE,
                Duration.ofSeconds(HazelcastInternals.heartbeatSeconds(member.getConfig())),
                Clock.SYSTEM);
    }

    /** Returns a member's one instance, which is made at the first call. */
    static HazelcastMembership of(HazelcastInstance member) {
        if (member.getUserContext().get(KEY) instanceof HazelcastMembership known) {
            return known;
        }
        return (HazelcastMembership)
                member.getUserContext().computeIfAbsent(KEY, unused -> new HazelcastMembership(member));
    }

    /** Returns a member's one registry. */
    static TermRegistry registryOf(HazelcastInstance member) {
        return of(member).registry;
    }

    /** Returns the decider of a member with a guard, or null for any other member and for a client. */
    static @Nullable Decider deciderOf(HazelcastInstance hazelcast) {
        return Cluster.isMember(hazelcast) ? of(hazelcast).decider : null;
    }

    Decider decider() {
        if (decider == null) {
            throw new StoreException(StoreException.Kind.MISCONFIGURED, String.valueOf(SplitGuard.faultOf(member)));
        }
        return decider;
    }

    /** The member has a thread of its own for this, as it may run no component. */
    void startConferring() {
        conferring.setDaemon(true);
        conferring.start();
    }

    private void conferUntilShutdown() {
        boolean served = false;
        boolean hasStarted = false;
        while (member.getLifecycleService().isRunning()) {
            try {
                // A review during the member's start would make the executor that Hazelcast then fails to register.
                hasStarted = hasStarted || HazelcastInternals.hasJoined(member);
                if (hasStarted && served != mayServe()) {
                    served = !served;
                    HazelcastInternals.reviewProtection(member);
                }
                boolean takesPart = !leaving && HazelcastInternals.hasJoined(member);
                decider().confer(takesPart ? HazelcastSide.of(member) : new HazelcastSide(member, Set.of()));
            } catch (RuntimeException e) {
                LOG.debug("The members can't agree now on who serves", e);
            }
            Clock.SYSTEM.pause(CONFER_AGAIN);
        }
        decider().leave();
    }

    /** Waits until the decider of a member that has shut down has left. */
    void awaitLeaving() throws InterruptedException {
        conferring.join();
    }

    boolean mayServe() {
        return lapses() != LAPSED && decider().admits(HazelcastSide.of(member));
    }

    @Override
    public long lapses() {
        return decider == null ? 0 : decider.lapses();
    }

    @Override
    public UUID self() {
        return member.getLocalEndpoint().getUuid();
    }

    @Override
    public int listVersion() {
        return HazelcastInternals.memberListVersion(member);
    }

    @Override
    public long admittedSide() {
        HazelcastSide side = HazelcastSide.of(member);
        return decider == null || decider.admits(side) ? side.name() : NOT_ADMITTED;
    }

    @Override
    public int size() {
        return decider == null ? 1 : decider.size(HazelcastSide.of(member));
    }

    @Override
    public boolean isMerging() {
        return merging;
    }

    @Override
    public @Nullable String mapFault() {
        return MapCheck.faultOfLiveMap(member, MapCheck.SHARDS);
    }
}
