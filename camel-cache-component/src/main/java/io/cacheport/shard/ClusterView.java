package io.cacheport.shard;

/**
 * How a member sees its cluster at one moment.
 *
 * @param members the same on all members that see the same members
 * @param stamp changes whenever a member comes or goes, and after any time in which this one heard from no majority;
 *     and is {@link #NO_MAJORITY} during such a time
 */
public record ClusterView(long members, long stamp) {
    /** The stamp of a member that may have been left behind. */
    public static final long NO_MAJORITY = 0;
}
