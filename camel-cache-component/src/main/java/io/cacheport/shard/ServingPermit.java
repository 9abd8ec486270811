package io.cacheport.shard;

/**
 * Whether one copy of a shard may serve. The permit is not part of the shard's state, so a copy that has just arrived
 * has none.
 */
final class ServingPermit {
    private long claimedIn = ClusterView.NO_MAJORITY;
    private long firstTerm;
    private boolean open;

    /**
     * Records that the copy has begun a term. Several servers may begin terms at once, and any of them may then open
     * the permit.
     */
    void claim(long term, ClusterView view) {
        if (claimedIn != view.stamp()) {
            claimedIn = view.stamp();
            firstTerm = term;
            open = false;
        }
    }

    /**
     * Lets the copy serve, as every member has been told of a term, unless the cluster has changed since the term
     * began.
     */
    void open(long term, ClusterView view) {
        open |= claimedIn == view.stamp() && term >= firstTerm;
    }

    /** Records that another copy is the owner. */
    void end() {
        claimedIn = ClusterView.NO_MAJORITY;
        open = false;
    }

    boolean isOpen(ClusterView view) {
        return open && claimedIn == view.stamp();
    }
}
