package io.cacheport.simulation;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.impl.MemberImpl;
import com.hazelcast.version.MemberVersion;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.Shard;
import io.cacheport.shard.ShardEnvironment;
import io.cacheport.store.Membership;
import io.cacheport.store.ShardSlot;
import io.cacheport.store.hazelcast.Majority;
import io.cacheport.store.term.TermRegistry;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** A fake Hazelcast member: its list of members, its heartbeats and its copies. Its registry and majority are real. */
final class Member implements Membership {
    static final Duration HEARTBEAT = Duration.ofSeconds(1);

    /** A member for as long as it stays on one side of a cluster. */
    record Id(Member member, UUID uuid) {
        com.hazelcast.cluster.Member asSeenBy(Member observer) {
            Address address = new Address(InetAddress.getLoopbackAddress(), member.address);
            return new MemberImpl(address, MemberVersion.UNKNOWN, member.equals(observer), uuid);
        }

        @Override
        public String toString() {
            return member.machine.name;
        }
    }

    final int address;
    final Machine machine;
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

    int mergesLeft;
    String clusterName;

    private final Scheduler scheduler;
    private final int size;
    private final Majority majority;
    private final Map<Id, Long> heard = new HashMap<>();
    private long lastBeat;

    Member(Scheduler scheduler, int address, int size, List<String> shards) {
        this.scheduler = scheduler;
        this.address = address;
        this.size = size;
        this.machine = scheduler.boot(String.valueOf((char) ('A' + address)));
        this.host =
                new ShardEnvironment(new MemoryBudget(1 << 30), true, new SimulatedClock(scheduler), registry::view);
        this.majority = new Majority(size / 2 + 1, HEARTBEAT, host.clock());
        takeNewId();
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
    void beat(Network network) {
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
            majority.onHeartbeat(sender.asSeenBy(this), 0);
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
        hasMajority = majority.apply(
                known.ids().stream().map(each -> each.asSeenBy(this)).toList());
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
        return majority.lapses();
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
    public long name() {
        return known.ids().stream()
                .mapToLong(each -> each.uuid.getLeastSignificantBits())
                .reduce(0, (a, b) -> a ^ b);
    }

    @Override
    public boolean listsMajority() {
        return known.ids().size() > size / 2;
    }

    @Override
    public int size() {
        return size;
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
