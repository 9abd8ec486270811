package io.cacheport.store;

/** A request was applied when it was first sent, and has not been applied again. Its rows are no longer kept. */
public final class ReplyForgotten extends RuntimeException {
    private final int count;

    public ReplyForgotten(int count) {
        super(null, null, false, false);
        this.count = count;
    }

    /** Returns how many entries the request wrote, deleted or cleared. */
    public int count() {
        return count;
    }
}
