package io.cacheport.camel.identity;

/**
 * Which one a write is, among those that one step of a route makes for a message: the indexes of the parts that it is in,
 * the rounds of the loops, and how often steps have been entered. Hashes of it are stored.
 *
 * @param hash a sum with a term for each of those numbers
 * @param weight the product of the numbers, each counted from 1, which bounds how many writes come before this one
 * @param largest the largest of the numbers
 * @param level where on the way the largest is
 * @param isInParts whether any is that of a part or a round
 */
record Order(long hash, int weight, int largest, long level, boolean isInParts) {
    /** That of a write which the step makes once. */
    static final Order ONLY = new Order(0, 1, 0, 0, false);

    /** Up to this weight, parts are matched by their keys, which takes heap for each. */
    private static final int MOST_MATCHED = 100_000;

    /** Returns this with one more number, from 0, at the step whose site is the level. */
    Order then(long atLevel, int number, boolean isOfPart) {
        boolean isLargest = number >= largest;
        // A message that circles through a split grows heavier with each turn, though it has one part each time.
        long heavier = Math.max((long) weight * (number + 1L), weight + 1L);
        return new Order(
                hash + term(atLevel, number),
                (int) Math.min(number < 0 ? Long.MAX_VALUE : heavier, Integer.MAX_VALUE),
                isLargest ? number : largest,
                isLargest ? atLevel : level,
                isInParts || isOfPart);
    }

    private static long term(long level, int number) {
        return StableHash.mix(level + StableHash.mix(number));
    }

    /** Whether it is early enough to be matched by its keys. Later writes are known by their order alone. */
    boolean isEarly() {
        return weight <= 2 * MOST_MATCHED && largest < MOST_MATCHED;
    }

    /** Returns a hash that is the same for the writes that differ only in their largest number. */
    long withoutLargest() {
        return hash - term(level, largest) + level;
    }
}
