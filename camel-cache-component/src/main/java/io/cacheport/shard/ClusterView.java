package io.cacheport.shard;

/**
 * How a member sees its cluster at one moment.
 *
 * @param members a number for the list of members, equal on all members that see the same list
 * @param stamp changes whenever a member comes or goes, and after any time in which this member heard from no majority;
 *     and is {@link #NO_MAJORITY} during such a time
 */
public record ClusterView(long members, long stamp) {
    /** The stamp of a member that hears from no majority, so that the others may have gone on without it. */
    public static final long NO_MAJORITY = 0;
}
