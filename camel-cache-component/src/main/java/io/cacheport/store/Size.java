package io.cacheport.store;

/**
 * How much a cache holds.
 *
 * @param entries the entries or documents that have not expired
 * @param bytes an estimate of the heap that one copy of them takes
 * @param discardedWrites the messages whose writes were thrown away when a split cluster merged
 * @param lostShards how often one of its shards has been lost with the servers that held it
 * @param unavailableShards how many of its shards are out of reach now; the other figures leave those out
 */
public record Size(long entries, long bytes, long discardedWrites, long lostShards, int unavailableShards) {
    Size plus(Size other) {
        return new Size(
                entries + other.entries,
                bytes + other.bytes,
                discardedWrites + other.discardedWrites,
                lostShards + other.lostShards,
                unavailableShards + other.unavailableShards);
    }
}
