package io.cacheport.store.hazelcast;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.shard.codec.Codec;
import io.cacheport.store.Cluster;
import io.cacheport.store.Retries;
import io.cacheport.store.RetryLater;
import io.cacheport.store.roster.Decider;
import io.cacheport.store.roster.MajorityDecider;
import io.cacheport.store.roster.Retirement;
import io.cacheport.store.roster.RosterReport;
import io.cacheport.store.roster.ServerList;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The ways to a member's {@link Decider}, from other members and from clients. */
final class RosterTasks {
    /** Longer than a member tries to retire a server. */
    private static final long ANSWER_SECONDS = 20;

    private RosterTasks() {}

    static ServerList servers(HazelcastInstance hazelcast) {
        return Cluster.isMember(hazelcast)
                ? HazelcastMembership.of(hazelcast).decider().servers(HazelcastSide.of(hazelcast))
                : askOldest(hazelcast, new ListServers("")).value();
    }

    static Retirement retire(HazelcastInstance hazelcast, String id) {
        return Cluster.isMember(hazelcast)
                ? HazelcastMembership.of(hazelcast).decider().retire(HazelcastSide.of(hazelcast), id)
                : Retirement.valueOf(askOldest(hazelcast, new Retire(id)).value());
    }

    private static <R> R askOldest(HazelcastInstance client, Callable<R> task) {
        try {
            Member member = HazelcastSide.of(client).holders().stream()
                    .findFirst()
                    .orElseThrow(() -> new RetryLater("no member holds data"));
            return HazelcastSide.await(
                    member,
                    client.getExecutorService(MemberTask.EXECUTOR).submitToMember(task, member),
                    ANSWER_SECONDS);
        } catch (RetryLater e) {
            throw Retries.unreachable(String.valueOf(e.getMessage()), e);
        }
    }

    static final class Learn extends MemberTask<RosterReport> implements Callable<Learnt> {
        Learn() {
            this(null);
        }

        Learn(@Nullable RosterReport report) {
            super(RosterReport.CODEC, report);
        }

        @Override
        public Learnt call() {
            if (HazelcastMembership.of(member()).decider() instanceof MajorityDecider decider) {
                return new Learnt(decider.learn(value()));
            }
            throw new IllegalStateException("it does not go by a majority");
        }
    }

    static final class Learnt extends Encoded<RosterReport> {
        Learnt() {
            this(null);
        }

        Learnt(@Nullable RosterReport report) {
            super(RosterReport.CODEC, report);
        }
    }

    static final class ListServers extends MemberTask<String> implements Callable<Listed> {
        ListServers() {
            this(null);
        }

        ListServers(@Nullable String unused) {
            super(Codec.TEXT.versioned(), unused);
        }

        @Override
        public Listed call() {
            return new Listed(servers(member()));
        }
    }

    static final class Listed extends Encoded<ServerList> {
        private static final Codec<ServerList.Server> SERVER = Codec.of(
                (out, server) -> {
                    Codec.TEXT.write(out, server.id());
                    Codec.TEXT.writeOptional(out, server.address());
                    out.writeBoolean(server.isPresent());
                },
                in -> new ServerList.Server(Codec.TEXT.read(in), Codec.TEXT.readOptional(in), in.readBoolean()));

        private static final Codec<ServerList> CODEC = Codec.of(
                (out, list) -> {
                    out.writeInt(list.size());
                    SERVER.list().write(out, list.servers());
                },
                in -> new ServerList(in.readInt(), SERVER.list().read(in)));

        Listed() {
            this(null);
        }

        Listed(@Nullable ServerList list) {
            super(CODEC, list);
        }
    }

    static final class Retire extends MemberTask<String> implements Callable<Retired> {
        Retire() {
            this(null);
        }

        Retire(@Nullable String id) {
            super(Codec.TEXT.versioned(), id);
        }

        @Override
        public Retired call() {
            return new Retired(retire(member(), value()).name());
        }
    }

    static final class Retired extends Encoded<String> {
        Retired() {
            this(null);
        }

        Retired(@Nullable String outcome) {
            super(Codec.TEXT, outcome);
        }
    }
}
