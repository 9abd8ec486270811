package io.cacheport.store.roster;

import io.cacheport.shard.codec.Codec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The servers of which a majority must be present. Their number is the cluster's size.
 *
 * @param version 0 for the roster that a cluster is set up with, whose seats anybody may fill
 * @param seats in the order in which they were added
 */
record Roster(long version, List<Seat> seats) {
    /** Later versions follow earlier ones. Only clusters that were founded apart have two agreed rosters of one version. */
    static final Comparator<Roster> ORDER = Comparator.comparingLong(Roster::version)
            .thenComparingInt(roster -> roster.seats.size())
            .thenComparing(roster -> String.join("\n", roster.ids()));

    /** {@link RosterFile} stores this form. */
    static final Codec<Roster> CODEC = Codec.of(
            (out, roster) -> {
                out.writeLong(roster.version);
                Seat.CODEC.list().write(out, roster.seats);
            },
            in -> new Roster(in.readLong(), Seat.CODEC.list().read(in)));

    /**
     * One server's vote.
     *
     * @param isReserved whether the seat waits for this very server, or else goes to a newcomer while that is away
     */
    record Seat(String id, boolean isReserved) {
        private static final Codec<Seat> CODEC = Codec.of(
                (out, seat) -> {
                    Codec.TEXT.write(out, seat.id);
                    out.writeBoolean(seat.isReserved);
                },
                in -> new Seat(Codec.TEXT.read(in), in.readBoolean()));
    }

    /** Returns the roster of a cluster that has agreed on nothing yet. */
    static Roster founding(int size) {
        return new Roster(
                0,
                IntStream.rangeClosed(1, size)
                        .mapToObj(number -> new Seat("vacant-" + number, false))
                        .toList());
    }

    List<String> ids() {
        return seats.stream().map(Seat::id).toList();
    }

    int majority() {
        return seats.size() / 2 + 1;
    }

    /** Returns those of some servers that have a vote. */
    List<String> voters(Collection<String> servers) {
        return version == 0
                ? List.copyOf(servers)
                : ids().stream().filter(servers::contains).toList();
    }

    boolean hasMajorityIn(Collection<String> servers) {
        return voters(servers).size() >= majority();
    }

    /**
     * Whether some servers may replace this roster. Exactly half must be able to, or a cluster could never shrink from two to
     * one. A half shares a server with every majority. Of two halves, only the one with the first seat may, unless the other
     * is known to be short of a server.
     *
     * @param stopped a server that is known to have stopped, if there is one
     */
    boolean mayBeChangedBy(Collection<String> servers, @Nullable String stopped) {
        return hasMajorityIn(servers)
                || (2 * voters(servers).size() == seats.size()
                        && (servers.contains(seats.get(0).id) || (stopped != null && ids().contains(stopped))));
    }

    /** Returns the seats, with one for each of some servers. */
    List<Seat> seating(List<Peer> present) {
        List<String> ids = present.stream().map(Peer::seat).toList();
        List<Seat> next = new ArrayList<>(seats);
        for (Peer peer : present) {
            if (next.stream().noneMatch(seat -> seat.id.equals(peer.seat()))) {
                next.stream()
                        .filter(seat -> !seat.isReserved && !ids.contains(seat.id))
                        .findFirst()
                        .ifPresentOrElse(
                                free -> next.set(next.indexOf(free), new Seat(peer.seat(), peer.isNamed())),
                                () -> next.add(new Seat(peer.seat(), peer.isNamed())));
            }
        }
        return List.copyOf(next);
    }
}
