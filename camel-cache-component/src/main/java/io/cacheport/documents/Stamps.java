package io.cacheport.documents;

import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Every stored value but a chunk starts with a stamp: a random number that changes whenever the value does. */
final class Stamps {
    /** Stands for the stamp of a value that is not there. */
    static final long NONE = 0;

    /** Matches every stamp. */
    static final long ANY = -1;

    private Stamps() {}

    static long next() {
        return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    }

    static long of(byte @Nullable [] value) {
        return value == null ? NONE : ByteBuffer.wrap(value).getLong();
    }
}
