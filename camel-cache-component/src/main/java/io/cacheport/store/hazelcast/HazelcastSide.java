package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNullElse;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.RetryLater;
import io.cacheport.store.roster.Peer;
import io.cacheport.store.roster.RosterReport;
import io.cacheport.store.roster.Side;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The members that a Hazelcast member or client lists at one moment. */
record HazelcastSide(HazelcastInstance hazelcast, Set<Member> members) implements Side {
    /** The attribute that gives a member an id that outlasts its address. */
    static final String ID = "cacheport.serverId";

    /** The attribute that names one run of a member that has joined through a database. */
    static final String SEAT = "cacheport.seat";

    private static final long ANSWER_SECONDS = 2;

    static HazelcastSide of(HazelcastInstance hazelcast) {
        return new HazelcastSide(hazelcast, hazelcast.getCluster().getMembers());
    }

    static Peer peerOf(Member member) {
        Address at = member.getAddress();
        String address = addressOf(at.getHost(), at.getPort());
        String name = member.getAttribute(ID);
        String id = requireNonNullElse(name, address);
        return new Peer(requireNonNullElse(member.getAttribute(SEAT), id), id, address, name != null);
    }

    @Override
    public long name() {
        return members.stream()
                .mapToLong(each -> each.getUuid().getLeastSignificantBits())
                .reduce(0, (a, b) -> a ^ b);
    }

    List<Member> holders() {
        return members.stream().filter(member -> !member.isLiteMember()).toList();
    }

    @Override
    public List<Peer> peers() {
        return holders().stream().map(HazelcastSide::peerOf).toList();
    }

    @Override
    public List<RosterReport> tell(RosterReport report) {
        return askAll(new RosterTasks.Learn(report)).stream().map(Supplier::get).toList();
    }

    @Override
    public boolean findsClosed(String address) {
        try (Socket probe = new Socket()) {
            probe.connect(socketOf(address), (int) TimeUnit.SECONDS.toMillis(ANSWER_SECONDS));
            return false;
        } catch (IOException e) {
            return e instanceof ConnectException;
        }
    }

    static String addressOf(String host, int port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    static InetSocketAddress socketOf(String address) {
        URI uri = URI.create("//" + address);
        return new InetSocketAddress(uri.getHost(), uri.getPort());
    }

    /** Sends a task to the members that hold data. Each supplier waits for one answer, or throws {@link RetryLater}. */
    <T, R extends Encoded<T>> List<Supplier<T>> askAll(Callable<R> task) {
        List<Member> holders = holders();
        if (holders.isEmpty()) {
            throw new RetryLater("no member holds data");
        }
        List<Supplier<T>> answers = new ArrayList<>();
        hazelcast
                .getExecutorService(MemberTask.EXECUTOR)
                .submitToMembers(task, holders)
                .forEach((member, reply) ->
                        answers.add(() -> await(member, reply, ANSWER_SECONDS).value()));
        return answers;
    }

    static <R> R await(Member member, Future<R> reply, long seconds) {
        try {
            return reply.get(seconds, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new RetryLater("member " + member.getAddress() + " does not answer"
                    + (e.getCause() == null ? "" : ": " + e.getCause().getMessage()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RetryLater("interrupted");
        }
    }
}
