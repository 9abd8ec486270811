package io.cacheport.simulation;

import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.store.Membership;
import io.cacheport.store.RetryLater;
import io.cacheport.store.ShardSlot;
import io.cacheport.store.roster.Decider;
import io.cacheport.store.roster.Peer;
import io.cacheport.store.roster.Side;
import io.cacheport.store.term.TermRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** A fake Hazelcast member: its list of members, its heartbeats and its copies. Its registry and its decider are real. */
final class Member implements Membership {
    static final Duration HEARTBEAT = Duration.ofSeconds(1);

    /** A member for as long as it stays on one side of a cluster. */
    record Id(Member member, UUID uuid) {
        @Override
        public String toString() {
            return member.machine.name;
        }
    }

    final int address;
    final Machine machine;
    final Peer peer;
    final TermRegistry registry = new TermRegistry(this);
    final ShardEnvironment host;
    final Map<String, Shard> copies = new TreeMap<>();
    Id id;

    /** The list that its side has agreed on. Members are on one side if they have the very same. */
    MemberList agreed;

    /** The list as far as this member has learned of it. */
    MemberList known;

    /** What Hazelcast's split-brain protection last found. It is out of date when a member wakes. */
    boolean hasMajority;

    /** Null until the database has answered, if that decides. */
    Decider decider;

    boolean hasServed;
    int mergesLeft;
    String clusterName;

    private final Scheduler scheduler;
    private final Network network;
    private final Map<Id, Long> heard = new HashMap<>();
    private long lastBeat;

    Member(Scheduler scheduler, Network network, int address, Joining joining, List<String> shards) {
        this.scheduler = scheduler;
        this.address = address;
        this.network = network;
        this.machine = scheduler.boot(String.valueOf((char) ('A' + address)));
        this.host =
                new ShardEnvironment(new MemoryBudget(1 << 30), true, new SimulatedClock(scheduler), registry::view);
        takeNewId();
        String seat = joining == Joining.DATABASE ? id.uuid.toString() : machine.name;
        this.peer = new Peer(seat, machine.name, machine.name, true);
        this.agreed = MemberList.of(id, shards);
        this.known = agreed;
    }

    void takeNewId() {
        id = new Id(this, new UUID(address, scheduler.random.nextLong()));
        heard.clear();
    }

    @SuppressWarnings("ReferenceEquality") // two sides may have equal lists
    boolean sidesWith(Member other) {
        return agreed == other.agreed;
    }

    void learnList() {
        known = agreed;
        checkMajority();
    }

    /** Sends its heartbeats. After a pause it excuses the others' silence, as Hazelcast does when the clock jumps. */
    void beat() {
        if (scheduler.now() - lastBeat > 2 * HEARTBEAT.toNanos()) {
            heard.clear();
        }
        lastBeat = scheduler.now();
        Id sender = id;
        for (Id other : known.ids()) {
            if (!other.equals(id) && sidesWith(other.member)) {
                network.sendUnlessSplit(this, other, () -> other.member.hear(sender));
            }
        }
        checkMajority();
    }

    private void hear(Id sender) {
        if (known.ids().contains(sender)) {
            heard.put(sender, scheduler.now());
            if (decider != null) {
                decider.hear(sender.member.peer.seat());
            }
            checkMajority();
        }
    }

    /** Returns for how long it has not heard a member, or since it first wondered. */
    Duration silenceOf(Id other) {
        return other.equals(id)
                ? Duration.ZERO
                : Duration.ofNanos(scheduler.now() - heard.computeIfAbsent(other, unheard -> scheduler.now()));
    }

    private void checkMajority() {
        if (decider != null) {
            decider.tick();
            hasMajority = lapses() != LAPSED && decider.admits(side());
            hasServed |= hasMajority;
        }
    }

    Side side() {
        return new SimulatedSide(scheduler, network, this, known.ids());
    }

    /** Has its decider confer from now on. */
    void decideBy(Decider chosen) {
        decider = chosen;
        scheduler.start(machine, () -> {
            while (true) {
                try {
                    chosen.confer(side());
                } catch (RetryLater e) {
                    scheduler.sleep(scheduler.between(0, 100));
                }
                checkMajority();
                scheduler.sleep(scheduler.between(100, 600));
            }
        });
    }

    MemberList.Placement placementOf(String shard) {
        return known.placements().get(shard);
    }

    /** Whether a shard has stayed where it was. Hazelcast's replica versions likewise reject a backup from before a move. */
    @SuppressWarnings("ReferenceEquality") // a shard may have moved away and back
    boolean hasPlacement(String shard, MemberList.Placement placement) {
        return placementOf(shard) == placement;
    }

    boolean owns(String shard) {
        return placementOf(shard).owner().equals(id);
    }

    ShardSlot slotOf(String shard) {
        return new ShardSlot() {
            @Override
            protected Shard get() {
                return copies.get(shard);
            }

            @Override
            protected void set(Shard copy) {
                copies.put(shard, copy);
            }

            @Override
            protected void track(Shard copy) {} // the heap never fills here

            @Override
            protected boolean awaitsBackup() {
                return placementOf(shard).backup() == null && known.ids().size() > 1;
            }
        };
    }

    @Override
    public long lapses() {
        return decider == null ? LAPSED : decider.lapses();
    }

    @Override
    public UUID self() {
        return id.uuid;
    }

    @Override
    public int listVersion() {
        return known.version();
    }

    @Override
    public long admittedSide() {
        return decider != null && decider.admits(side()) ? side().name() : NOT_ADMITTED;
    }

    @Override
    public int size() {
        return decider == null ? 0 : decider.size(side());
    }

    @Override
    public boolean isMerging() {
        return mergesLeft > 0;
    }

    @Override
    public String mapFault() {
        return null;
    }
}
