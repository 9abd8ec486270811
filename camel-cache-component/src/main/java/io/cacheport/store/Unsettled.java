package io.cacheport.store;

/** The cluster is in the midst of a change, and the call should be made again in a moment. */
public final class Unsettled extends RuntimeException {
    /** Says what is changing. */
    public Unsettled(String why) {
        super(why);
    }

    public static Unsettled changingHands() {
        return new Unsettled("a shard is changing hands");
    }
}
