package io.cacheport.store.roster;

import io.cacheport.store.RetryLater;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The members that one member lists at one moment. Hazelcast implements it in the product, and a fake in the simulation. */
public interface Side {
    /** Returns a number that depends only on who the members are. */
    long name();

    /** Returns those that hold data, oldest first. There are none while the member is joining or leaving. */
    List<Peer> peers();

    /**
     * Has each of the {@link #peers} {@linkplain MajorityDecider#learn learn} a report, and returns theirs.
     *
     * @throws RetryLater if one does not answer
     */
    List<RosterReport> tell(RosterReport report);

    /** Whether a machine answers that nothing listens at a member's address. Silence, as in a split, is no such answer. */
    boolean findsClosed(String address);

    /** Returns the seats of the peers. */
    default Set<String> seats() {
        return peers().stream().map(Peer::seat).collect(Collectors.toSet());
    }
}
