package io.cacheport.table;

/** What a lookup's row says to a loader. No reply shows it. */
public enum LoaderHint {
    /** Load a miss, and leave a hit alone. */
    NONE,
    /** This hit is old enough to be loaded again. */
    REFRESH,
    /** The loader has lately said that there is no such entry. */
    KNOWN_MISS
}
