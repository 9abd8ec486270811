package io.cacheport.table;

/** What replacing a table did to its entries. */
public record Replaced(long added, long updated, long unchanged, long deleted) {
    /** No entries. */
    public static final Replaced NONE = new Replaced(0, 0, 0, 0);

    /** Returns the sum of two shards' counts. */
    public Replaced plus(Replaced other) {
        return new Replaced(
                added + other.added, updated + other.updated, unchanged + other.unchanged, deleted + other.deleted);
    }
}
