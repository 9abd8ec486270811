package io.cacheport.store;

/**
 * How much a cache holds.
 *
 * @param entries the entries or documents that have not expired
 * @param bytes an estimate of the heap that one copy of them takes
 * @param discardedWrites the messages whose writes were thrown away when a split cluster merged
 */
public record Size(long entries, long bytes, long discardedWrites) {

    Size plus(Size other) {
        return new Size(entries + other.entries, bytes + other.bytes, discardedWrites + other.discardedWrites);
    }
}
