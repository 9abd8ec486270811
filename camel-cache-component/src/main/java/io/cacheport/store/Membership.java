package io.cacheport.store;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What one member knows of itself and its cluster. Hazelcast implements it in the product, and a fake in the
 * simulation.
 */
public interface Membership {
    /** What {@link #lapses} returns while the member may not serve, as when it hears from no majority. */
    long LAPSED = -1;

    /** What {@link #admittedSide} returns for members that may not serve. */
    long NOT_ADMITTED = 0;

    /** Returns a number that rises after any time in which the member might not serve, or {@link #LAPSED}. */
    long lapses();

    /** Returns the member's id. It gets a new one when it rejoins after a split. */
    UUID self();

    /** Returns a number that rises as members come and go. */
    int listVersion();

    /** Returns a number that depends only on who the present members are, or {@link #NOT_ADMITTED} if they may not serve. */
    long admittedSide();

    /** Returns how many members may hold data, present or not. */
    int size();

    /** Whether the member has yet to merge the copies that it held while it was cut off. */
    boolean isMerging();

    /** Returns why the member can't keep shards, and the mend; or null if it can. */
    @Nullable
    String mapFault();
}
