package io.cacheport.documents;

import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The chunks of one save.
 *
 * @param key the only key whose head may name them
 * @param id a random number that is not negative
 */
record ChunkSet(String key, long id, int count) {
    static ChunkSet of(DocumentHead head) {
        return new ChunkSet(head.key(), head.chunkSet(), head.chunks());
    }

    /** Returns the name of a chunk in the heap. */
    static String name(long id, int index) {
        return id + "/" + index;
    }

    static long idIn(String name) {
        return Long.parseLong(name.substring(0, name.indexOf('/')));
    }

    Stream<String> names() {
        return IntStream.range(0, count).mapToObj(index -> name(id, index));
    }
}
