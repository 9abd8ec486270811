package io.cacheport.camel;

import java.time.Duration;

/** Shortens a wait of the library's that has no option. */
public final class Impatience {
    private Impatience() {}

    public static void withSources(CacheComponent component, Duration longestSilence) {
        component.running().limitSilenceOfSources(longestSilence);
    }
}
