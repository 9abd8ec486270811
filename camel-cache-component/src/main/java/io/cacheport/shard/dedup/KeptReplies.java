package io.cacheport.shard.dedup;

import io.cacheport.shard.dedup.SenderLog.Kept;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The replies of one source, by the {@linkplain IdWindow#serial serial numbers} of their ids. They lie in a ring in that
 * order, as a map would miss the processor's cache for each reply that comes and each that goes.
 */
final class KeptReplies {
    /** Its length is a power of two. */
    private @Nullable Kept[] ring = new Kept[1];

    /** Unless there are none, the first reply has this number, and all are before {@link #end}. */
    private long first;

    private long end;

    /** The one that was put last. Its number is not the highest if its id had been forgotten, and has its old place again. */
    private long newest;

    private int size;
    private long rowBytes;
    private long bytes;

    int size() {
        return size;
    }

    /** Returns the sum of their {@link Kept#rowBytes}. */
    long rowBytes() {
        return rowBytes;
    }

    /** Returns the sum of their {@link Kept#bytes}. */
    long bytes() {
        return bytes;
    }

    @Nullable
    Kept get(long serial) {
        return serial >= first && serial < end ? ring[index(serial, ring.length)] : null;
    }

    /** Returns them all, oldest first. */
    Stream<Kept> stream() {
        return LongStream.range(first, end).mapToObj(this::get).filter(Objects::nonNull);
    }

    void put(long serial, Kept kept) {
        remove(serial);
        long from = size == 0 ? serial : Math.min(first, serial);
        long to = size == 0 ? serial + 1 : Math.max(end, serial + 1);
        if (to - from > ring.length) {
            growTo(Integer.highestOneBit((int) (to - from - 1)) << 1);
        }
        first = from;
        end = to;
        newest = serial;
        ring[index(serial, ring.length)] = kept;
        size++;
        rowBytes += kept.rowBytes();
        bytes += kept.bytes();
    }

    private void growTo(int length) {
        @Nullable Kept[] grown = new Kept[length];
        for (long serial = first; serial < end; serial++) {
            grown[index(serial, length)] = get(serial);
        }
        ring = grown;
    }

    /** Removes the reply with a number, if there is one. */
    void remove(long serial) {
        Kept kept = get(serial);
        if (kept != null) {
            ring[index(serial, ring.length)] = null;
            size--;
            rowBytes -= kept.rowBytes();
            bytes -= kept.bytes();
            first = size == 0 ? end : nextFrom(first);
        }
    }

    /** Removes the oldest reply. The one that was put last is the last to go, as a retry would ask for it. */
    void removeOldest() {
        remove(first == newest && size > 1 ? nextFrom(first + 1) : first);
    }

    private long nextFrom(long serial) {
        long next = serial;
        while (next < end && get(next) == null) {
            next++;
        }
        return next;
    }

    private static int index(long serial, int length) {
        return (int) serial & (length - 1);
    }
}
