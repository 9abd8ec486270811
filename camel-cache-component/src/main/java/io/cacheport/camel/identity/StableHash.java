package io.cacheport.camel.identity;

/** Hashes that are the same in every JVM. Databases keep request ids that are made of them, so they must never change. */
public final class StableHash {
    private StableHash() {}

    /** Returns the hash of a text, such as the words that name a step. */
    public static long of(String text) {
        long hash = 0;
        for (int i = 0; i < text.length(); i++) {
            hash = mix(hash + text.charAt(i));
        }
        return hash;
    }

    /** SplitMix64. */
    static long mix(long value) {
        long mixed = value + 0x9e3779b97f4a7c15L;
        mixed = (mixed ^ (mixed >>> 30)) * 0xbf58476d1ce4e5b9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
        return mixed ^ (mixed >>> 31);
    }
}
