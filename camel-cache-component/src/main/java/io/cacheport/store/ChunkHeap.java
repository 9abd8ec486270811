package io.cacheport.store;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The chunks of one cache's documents in the servers' heaps, by name. A name never stands for other bytes than it first
 * did, so every call is safe to repeat.
 */
public interface ChunkHeap {
    /** Stores a chunk, and returns whether its owner had room for it. */
    boolean put(String name, byte[] chunk);

    /** Returns a chunk, if it is there. */
    byte @Nullable [] get(String name);

    /** Whether every member is here that may hold a chunk, so that one that is missing from now on is lost. */
    boolean isWhole();

    /** Removes chunks, many in one call. */
    void remove(List<String> names);

    /** Returns the name of every chunk. */
    Set<String> names();
}
