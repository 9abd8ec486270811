package io.cacheport.store;

import com.hazelcast.core.HazelcastException;

/** The cluster is in the midst of a change, and the call should be made again in a moment. */
final class Unsettled extends HazelcastException {
    Unsettled(String why) {
        super(why);
    }

    static Unsettled changingHands() {
        return new Unsettled("a shard is changing hands");
    }
}
