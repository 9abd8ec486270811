package io.cacheport.store;

/** The cluster is in the middle of a change, and the call should be made again in a moment. */
public final class RetryLater extends RuntimeException {
    /** Says what is changing. */
    public RetryLater(String why) {
        super(why);
    }

    public static RetryLater changingHands() {
        return new RetryLater("a shard is changing hands");
    }
}
