package io.cacheport.simulation;

import io.cacheport.shard.Call;
import io.cacheport.shard.Response;
import io.cacheport.shard.Shard;
import io.cacheport.shard.codec.ShardWire;
import io.cacheport.store.ClusterLink;
import io.cacheport.store.RetryLater;
import io.cacheport.store.ShardSlot;
import io.cacheport.store.term.TermRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Carries a server's calls over the simulated network, with Hazelcast's rules and time-outs for replies and backups. */
record SimulatedLink(Scheduler scheduler, Network network, Member member) implements ClusterLink {
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(8);
    private static final Duration BACKUP_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration INQUIRY_TIMEOUT = Duration.ofSeconds(2);

    /** What an operation has done on the owner, and what the backup is to do, if anything, before it acknowledges. */
    private record Outcome<T>(T result, Predicate<Member> onBackup) {}

    /** A call that is under way. */
    private static final class Pending<T> {
        Supplier<T> reply;
        boolean isBackedUp;
    }

    private static final class NoMajority extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    @Override
    public Owner ownerOf(String shard) {
        return new Owner() {
            @Override
            public Response run(Call call) {
                return onOwner(shard, true, owner -> runOn(owner, shard, call));
            }

            @Override
            public void install(Shard copy) {
                onOwner(shard, true, owner -> {
                    boolean isInstalled = owner.slotOf(shard).install(Network.copy(Shard.CODEC, copy));
                    return new Outcome<>(true, isInstalled ? wholeCopy(owner, shard) : null);
                });
            }
        };
    }

    /** The calls run side by side, so any of them may be lost, or come late. */
    @Override
    public Map<String, Response> runAll(Map<String, Call> byShard) {
        Map<String, Response> responses = new HashMap<>();
        List<String> underWay = new ArrayList<>(byShard.keySet());
        byShard.forEach((shard, call) -> scheduler.start(member.machine, () -> {
            try {
                responses.put(shard, ownerOf(shard).run(call));
            } catch (RetryLater | NoMajority e) {
                responses.remove(shard);
            }
            underWay.remove(shard);
        }));
        scheduler.await(underWay::isEmpty);
        return responses;
    }

    private Outcome<Response> runOn(Member owner, String shard, Call call) {
        boolean isLocal = owner.equals(member);
        ShardSlot slot = owner.slotOf(shard);
        Response response = slot.run(isLocal ? call : Network.copy(ShardWire.CALL, call), owner.host);
        Response.Applied commit = slot.forBackup();
        return new Outcome<>(
                isLocal ? response : Network.copy(ShardWire.RESPONSE, response),
                commit == null
                        ? null
                        : backup -> backup.slotOf(shard).follow(Network.copy(ShardWire.BACKUP, commit), backup.host));
    }

    /** Offers the owner a copy from the other side of a split, and returns whether it is known to have merged that. */
    boolean merge(String shard, Shard copy) {
        try {
            return onOwner(shard, false, owner -> {
                owner.copies.merge(shard, Network.copy(Shard.CODEC, copy), Shard::mergeWith);
                return new Outcome<>(true, wholeCopy(owner, shard));
            });
        } catch (RetryLater e) {
            return false;
        }
    }

    private static Predicate<Member> wholeCopy(Member owner, String shard) {
        Shard copy = Network.copy(Shard.CODEC, owner.copies.get(shard));
        return backup -> {
            backup.copies.put(shard, copy);
            return true;
        };
    }

    private <T> T onOwner(String shard, boolean needsMajority, Function<Member, Outcome<T>> operation) {
        if (scheduler.oneIn(60)) {
            scheduler.sleep(scheduler.between(10, 2000)); // a thread stalls between two steps of a protocol
        }
        Member.Id caller = member.id;
        Member.Id target = member.placementOf(shard).owner();
        Member owner = target.member();
        Pending<T> call = new Pending<>();
        network.send(member, target, () -> {
            if (!owner.owns(shard) || !owner.known.ids().contains(caller)) {
                refuse(owner, caller, call, new RetryLater("the call has gone to the wrong member"));
            } else if (needsMajority && !owner.hasMajority) {
                refuse(owner, caller, call, new NoMajority());
            } else {
                Outcome<T> outcome = operation.apply(owner);
                call.isBackedUp =
                        outcome.onBackup == null || owner.placementOf(shard).backup() == null;
                if (!call.isBackedUp) {
                    backUp(
                            owner,
                            shard,
                            outcome.onBackup,
                            backup -> network.send(backup, caller, () -> call.isBackedUp = true));
                }
                network.send(owner, caller, () -> call.reply = outcome::result);
            }
        });
        scheduler.await(() -> call.reply != null || !member.known.ids().contains(target), CALL_TIMEOUT);
        if (call.reply == null) {
            throw new RetryLater("the owner has not answered");
        }
        T result = call.reply.get();
        if (!scheduler.await(() -> call.isBackedUp, BACKUP_TIMEOUT)) {
            throw new RetryLater("the backup has not answered");
        }
        return result;
    }

    private <T> void refuse(Member owner, Member.Id caller, Pending<T> call, RuntimeException why) {
        network.send(
                owner,
                caller,
                () -> call.reply = () -> {
                    throw why;
                });
    }

    /** Sends the backup an operation. A backup that can't follow it asks for a whole copy, and acknowledges nothing. */
    private void backUp(Member owner, String shard, Predicate<Member> operation, Consumer<Member> acknowledge) {
        MemberList.Placement placement = owner.placementOf(shard);
        Member backup = placement.backup().member();
        network.send(owner, placement.backup(), () -> {
            if (!backup.hasPlacement(shard, placement)) {
                return;
            }
            if (operation.test(backup)) {
                acknowledge.accept(backup);
                return;
            }
            network.send(backup, placement.owner(), () -> {
                if (owner.hasPlacement(shard, placement)) {
                    backUp(owner, shard, wholeCopy(owner, shard), unused -> {});
                }
            });
        });
    }

    @Override
    public Answers askEveryMember(TermRegistry.Inquiry inquiry) {
        Member.Id caller = member.id;
        List<Supplier<TermRegistry.Statement>> statements = new ArrayList<>();
        for (Member.Id asked : member.known.ids()) {
            Pending<TermRegistry.Statement> call = new Pending<>();
            network.send(member, asked, () -> {
                if (asked.member().known.ids().contains(caller)) {
                    TermRegistry.Statement statement = asked.member().registry.answer(inquiry);
                    network.send(asked.member(), caller, () -> call.reply = () -> statement);
                } else {
                    refuse(asked.member(), caller, call, new RetryLater("the caller is no member"));
                }
            });
            statements.add(() -> {
                if (!scheduler.await(() -> call.reply != null, INQUIRY_TIMEOUT)) {
                    throw new RetryLater("member " + asked + " does not answer");
                }
                return call.reply.get();
            });
        }
        return new Answers(member.side().name(), statements, member.decider.witness(member.side(), inquiry));
    }

    @Override
    public String agreeOnName(String proposed) {
        if (member.decider.clusterName() != null) {
            return member.decider.clusterName();
        }
        if (!member.hasMajority) {
            throw new NoMajority();
        }
        List<Member> side =
                member.agreed.members().stream().filter(member::sidesWith).toList();
        String name = side.stream()
                .map(each -> each.clusterName)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(proposed);
        side.forEach(each -> each.clusterName = name);
        return name;
    }

    @Override
    public int members() {
        return member.known.ids().size();
    }

    @Override
    public boolean isRunning() {
        return !member.machine.isDead;
    }

    @Override
    public boolean hasMajority() {
        return member.hasMajority;
    }

    @Override
    public Failure failureOf(RuntimeException e) {
        return e instanceof NoMajority ? Failure.MINORITY : Failure.OTHER;
    }
}
