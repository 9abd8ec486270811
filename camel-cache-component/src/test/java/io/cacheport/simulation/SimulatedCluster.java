package io.cacheport.simulation;

import io.cacheport.shard.Shard;
import io.cacheport.store.roster.DatabaseDecider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Does for the members what Hazelcast's masters do: lets them join, drops the silent, places and moves copies, and
 * merges the sides of a split.
 *
 * <p>Like Hazelcast, it promotes whatever backup there is, starts a lost partition blank, and tells members of a new
 * list with a delay. Unlike Hazelcast, it moves a copy in one step, and only while all members of a side are in touch.
 */
final class SimulatedCluster {
    /** Hazelcast's four seconds without a heartbeat, and some time to agree. */
    static final Duration SILENCE = Duration.ofMillis(4500);

    final Network network;
    final List<String> shards;

    /** The addresses whose servers are running, or will be again. */
    final Set<Integer> inService = new TreeSet<>();

    private final Scheduler scheduler;
    private final Trace trace;
    private final Joining joining;
    private final List<Member> members = new ArrayList<>();

    SimulatedCluster(Scheduler scheduler, Trace trace, Joining joining, List<String> shards) {
        this.scheduler = scheduler;
        this.trace = trace;
        this.joining = joining;
        this.shards = shards;
        this.network = new Network(scheduler, World.ADDRESSES);
    }

    /** Returns the members that are alive. */
    List<Member> members() {
        members.removeIf(member -> member.machine.isDead);
        return members;
    }

    /** Whether all members are up, in touch, and done with merging. */
    boolean isWhole() {
        return members().size() == inService.size()
                && isInTouch(members.get(0))
                && members.get(0).agreed.ids().size() == inService.size()
                && members.stream().noneMatch(Member::isMerging);
    }

    /** Starts a member. Under a database it knows no addresses yet, and is to {@link #joinAny} once it does. */
    Member start(int address) {
        Member member = new Member(scheduler, network, address, joining, shards);
        joinAny(member);
        members.add(member);
        scheduler.every(Member.HEARTBEAT, member.machine, () -> {
            member.beat();
            dropSilent(member);
        });
        scheduler.every(Duration.ofMillis(300), member.machine, () -> {
            if (scheduler.oneIn(3) && isInTouch(member)) {
                giveBackups(member);
                mergeIntoAnother(member);
            }
        });
        return member;
    }

    /** Has a member that is still alone join the largest side that it finds and reaches. */
    void joinAny(Member member) {
        members().stream()
                .filter(other -> member.agreed.ids().size() == 1 && !other.equals(member) && finds(member, other))
                .filter(other -> other.machine.isAwake() && network.connects(member, other))
                .max(Comparator.comparingInt(other -> other.agreed.ids().size()))
                .ifPresent(other -> join(member, other));
    }

    /** Whether a member knows another's address. */
    private boolean finds(Member member, Member other) {
        return joining != Joining.DATABASE
                || (member.decider instanceof DatabaseDecider decider
                        && decider.addresses().contains(other.peer.address()));
    }

    private void join(Member joiner, Member host) {
        List<Member.Id> ids = new ArrayList<>(host.agreed.ids());
        ids.removeIf(id -> id.member().address == joiner.address);
        ids.add(joiner.id);
        joiner.agreed = host.agreed;
        agree(host, host.agreed.withMembers(ids, host.id));
        joiner.learnList();
    }

    /** Drops the members that none of the others on this side has heard for too long. */
    private void dropSilent(Member master) {
        List<Member.Id> heard = master.agreed.ids().stream()
                .filter(id -> master.silenceOf(id).compareTo(SILENCE) < 0)
                .toList();
        List<Member.Id> present = master.agreed.ids().stream()
                .filter(id -> heard.stream()
                        .anyMatch(witness -> witness.member().sidesWith(master)
                                && witness.member().silenceOf(id).compareTo(SILENCE) < 0))
                .toList();
        if (present.size() < master.agreed.ids().size()) {
            agree(master, master.agreed.withMembers(present, master.id));
        }
    }

    private void agree(Member master, MemberList list) {
        trace.add("members " + list.ids() + " " + list.placements());
        for (Member member : list.members().stream().filter(master::sidesWith).toList()) {
            member.agreed = list;
            scheduler.after(scheduler.between(0, 200), member.machine, member::learnList);
        }
    }

    /** Whether all members of a member's side are awake, reach each other, and know their list. */
    private boolean isInTouch(Member member) {
        return member.agreed.members().stream()
                .allMatch(other -> other.machine.isAwake()
                        && network.connects(member, other)
                        && other.sidesWith(member)
                        && other.known.equals(member.agreed));
    }

    private void giveBackups(Member master) {
        for (String shard : shards) {
            MemberList.Placement placement = master.placementOf(shard);
            if (placement.backup() == null && master.agreed.ids().size() > 1) {
                place(master, shard, placement.owner(), anyBut(master, placement.owner()));
            }
        }
    }

    /** Gives a shard to a member of a whole cluster, with any backup, as Hazelcast does to even out the load. */
    void moveAnyShard(Member owner) {
        place(owner, scheduler.anyOf(shards), owner.id, anyBut(owner, owner.id));
    }

    private Member.Id anyBut(Member master, Member.Id owner) {
        return scheduler.anyOf(
                master.agreed.ids().stream().filter(id -> !id.equals(owner)).toList());
    }

    private void place(Member master, String shard, Member.Id owner, Member.Id backup) {
        trace.add(shard + " is placed on " + owner + " and " + backup);
        Member source = master.placementOf(shard).owner().member();
        Shard copy = source.copies.get(shard);
        MemberList list = master.agreed.with(shard, new MemberList.Placement(owner, backup));
        for (Member member : list.members()) {
            member.agreed = list;
            member.known = list;
            if (copy == null || !(member.id.equals(owner) || member.id.equals(backup))) {
                member.copies.remove(shard);
            } else if (!member.equals(source)) {
                member.copies.put(shard, Network.copy(Shard.CODEC, copy));
            }
        }
    }

    /** Merges a member's side into one that is no smaller, if it finds and reaches one. */
    private void mergeIntoAnother(Member member) {
        List<Member> side = member.agreed.members();
        members().stream()
                .filter(other -> !other.sidesWith(member)
                        && other.agreed.ids().size() >= side.size()
                        && (finds(member, other) || finds(other, member))
                        && network.connects(member, other)
                        && isInTouch(other))
                .findFirst()
                .ifPresent(host -> side.forEach(each -> merge(each, host)));
    }

    /** A member that rejoins keeps nothing. It offers each copy that it owned to the shard's owner on the other side. */
    private void merge(Member member, Member host) {
        trace.add(member.id + " merges into " + host.agreed.ids());
        for (String shard : shards) {
            Shard copy = member.copies.remove(shard);
            if (copy != null && member.owns(shard)) {
                member.mergesLeft++;
                scheduler.start(member.machine, () -> {
                    do {
                        scheduler.sleep(scheduler.between(1, 1500));
                    } while (!new SimulatedLink(scheduler, network, member).merge(shard, copy));
                    member.mergesLeft--;
                });
            }
        }
        member.takeNewId();
        member.clusterName = null;
        join(member, host);
    }
}
