package io.cacheport.store.hazelcast;

import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.store.roster.Decider;
import io.cacheport.store.roster.Retirement;
import io.cacheport.store.roster.ServerList;
import io.cacheport.store.roster.Side;

/** Lets tests in other packages at the deciders of members. */
public final class Deciders {
    private Deciders() {}

    /** Whether the others have agreed to count a member, if it has a decider. */
    public static boolean isSeated(HazelcastInstance member) {
        Decider decider = HazelcastMembership.deciderOf(member);
        return decider == null || decider.whyWaiting(HazelcastSide.of(member)) == null;
    }

    /** Has a configuration's member serve on any side of a split. */
    public static void admitEverySide(Config config, int size) {
        HazelcastMembership.decideBy(config, self -> new Decider() {
            @Override
            public void hear(String seat) {}

            @Override
            public void confer(Side side) {}

            @Override
            public long lapses() {
                return 0;
            }

            @Override
            public boolean admits(Side side) {
                return true;
            }

            @Override
            public int size(Side side) {
                return size;
            }

            @Override
            public String whyWaiting(Side side) {
                return null;
            }

            @Override
            public ServerList servers(Side side) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Retirement retire(Side side, String id) {
                throw new UnsupportedOperationException();
            }
        });
    }
}
