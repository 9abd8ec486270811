package io.cacheport.store;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What one member knows of itself and its cluster. Hazelcast implements it in the product, and a fake in the
 * simulation.
 */
public interface Membership {
    /** What {@link #lapses} returns while the member hears from no majority. */
    long LAPSED = -1;

    /** Returns a number that rises after any time in which the member heard from no majority, or {@link #LAPSED}. */
    long lapses();

    /** Returns the member's id. It gets a new one when it rejoins after a split. */
    UUID self();

    /** Returns a number that rises as members come and go. */
    int listVersion();

    /** Returns a number that depends only on the ids of the present members. */
    long name();

    /** Whether the present members are a majority of {@link #size}. */
    boolean listsMajority();

    /** Returns how many members hold data when all are up. */
    int size();

    /** Whether the member has yet to merge the copies that it held while it was cut off. */
    boolean isMerging();

    /** Returns why the member can't keep shards, and the mend; or null if it can. */
    @Nullable
    String mapFault();
}
