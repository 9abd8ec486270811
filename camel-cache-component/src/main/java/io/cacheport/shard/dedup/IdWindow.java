package io.cacheport.shard.dedup;

import io.cacheport.shard.CallId;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The latest ids of one source, oldest first, each with its fingerprint and count. They lie in a ring of bare numbers,
 * as a map would take four times the heap, and a cache keeps its ids however empty it is.
 *
 * <p>Each id has a serial number, which rises by one. Ids with the same hash are chained by those numbers, newest first, as
 * in zlib's window. A chain ends at the first number that has left the window, so dropping an id edits no chain.
 */
final class IdWindow {
    static final int ABSENT = -1;

    /**
     * The two halves of the id, the two fingerprints, and the message's hash and flag beside the count. An id that has
     * been forgotten has a negative count.
     */
    private static final int WORDS = 4;

    private static final int FIRST_CAPACITY = 16;

    private final long seed = ThreadLocalRandom.current().nextLong() | 1;
    private long[] ring = {};

    /** For each place, its message's number of shards. */
    private short[] shards = {};

    /** For each hash, the low half of its newest id's serial number; and for each place, that of the next id with its hash. */
    private int[] firstByHash = {0};

    private int[] nextByPlace = {};
    private int oldest;
    private long oldestSerial = 1;
    private int size;

    boolean isFull() {
        return size == nextByPlace.length;
    }

    int size() {
        return size;
    }

    /** Returns the place of the id that has so many older ones. */
    int place(int age) {
        int place = oldest + age;
        return place < nextByPlace.length ? place : place - nextByPlace.length;
    }

    /** Returns the serial number of the id at a place. Unlike its place, that stays when the window grows. */
    long serial(int place) {
        return oldestSerial + (place >= oldest ? place - oldest : place - oldest + nextByPlace.length);
    }

    UUID id(int place) {
        return new UUID(ring[place * WORDS], ring[place * WORDS + 1]);
    }

    CallId.Fingerprints fingerprints(int place) {
        long both = ring[place * WORDS + 2];
        return new CallId.Fingerprints((int) (both >>> 32), (int) both);
    }

    int count(int place) {
        return (int) ring[place * WORDS + 3];
    }

    CallId.Message message(int place) {
        int packed = (int) (ring[place * WORDS + 3] >>> 32);
        return new CallId.Message(packed >>> 1, (packed & 1) != 0, shards[place]);
    }

    /** Returns the place of an id, or {@link #ABSENT}. */
    int find(UUID id) {
        return find(id, false);
    }

    /** Returns the place of an id that has been forgotten, or {@link #ABSENT}. */
    int findForgotten(UUID id) {
        return find(id, true);
    }

    /** A link that is billions of ids old may seem to be in the window. It leads only to other ids, and never in a circle. */
    private int find(UUID id, boolean isForgotten) {
        int newer = size;
        int age = firstByHash[hash(id)] - (int) oldestSerial;
        while (age >= 0 && age < newer) {
            int place = place(age);
            if (id(place).equals(id) && (count(place) < 0) == isForgotten) {
                return place;
            }
            newer = age;
            age = nextByPlace[place] - (int) oldestSerial;
        }
        return ABSENT;
    }

    /** Makes any later call with one of these ids count as a repeat, whatever it asks. Parts keep theirs, by which they are matched. */
    void forgetFingerprints() {
        for (int age = 0; age < size; age++) {
            if (!message(place(age)).isSplit()) {
                ring[place(age) * WORDS + 2] =
                        pack(CallId.Fingerprints.ANY.request(), CallId.Fingerprints.ANY.delivery());
            }
        }
    }

    void forget(int place) {
        ring[place * WORDS + 3] |= 0xffffffffL;
    }

    /** Removes the oldest id, and returns it unless it had been forgotten. */
    @Nullable
    UUID dropOldest() {
        UUID dropped = count(oldest) < 0 ? null : id(oldest);
        oldest = place(1);
        oldestSerial++;
        size--;
        return dropped;
    }

    /** Adds an id to a window that is not full, and returns its place. */
    int add(UUID id, CallId.Fingerprints fingerprints, int count, CallId.Message message) {
        int place = place(size++);
        set(place, id, fingerprints, count, message);
        link(place);
        return place;
    }

    /** Writes an id to a place, which is a new one or that of the same id. */
    void set(int place, UUID id, CallId.Fingerprints fingerprints, int count, CallId.Message message) {
        ring[place * WORDS] = id.getMostSignificantBits();
        ring[place * WORDS + 1] = id.getLeastSignificantBits();
        ring[place * WORDS + 2] = pack(fingerprints.request(), fingerprints.delivery());
        ring[place * WORDS + 3] = pack(message.hash() << 1 | (message.isSplit() ? 1 : 0), count);
        shards[place] = (short) message.shards();
    }

    private static long pack(int high, int low) {
        return (long) high << 32 | Integer.toUnsignedLong(low);
    }

    /** Doubles a window that is full, but to no more than so many ids. */
    void growUpTo(int most) {
        if (size >= most) {
            return;
        }
        int capacity = Math.min(Math.max(size * 2, FIRST_CAPACITY), most);
        long[] grown = new long[capacity * WORDS];
        short[] grownShards = new short[capacity];
        for (int age = 0; age < size; age++) {
            System.arraycopy(ring, place(age) * WORDS, grown, age * WORDS, WORDS);
            grownShards[age] = shards[place(age)];
        }
        ring = grown;
        shards = grownShards;
        oldest = 0;
        firstByHash = new int[capacity];
        nextByPlace = new int[capacity];
        for (int place = 0; place < size; place++) {
            link(place);
        }
    }

    private void link(int place) {
        int hash = hash(id(place));
        nextByPlace[place] = firstByHash[hash];
        firstByHash[hash] = (int) serial(place);
    }

    private int hash(UUID id) {
        return (int) (((id.getLeastSignificantBits() ^ id.getMostSignificantBits()) * seed) >>> 33)
                % firstByHash.length;
    }

    long bytes() {
        return 8L * ring.length + 10L * nextByPlace.length;
    }
}
