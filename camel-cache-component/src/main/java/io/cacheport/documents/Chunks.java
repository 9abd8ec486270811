package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.documents.Look.Sight;
import io.cacheport.documents.Shelf.Change;
import io.cacheport.documents.Swap.Outcome;
import io.cacheport.store.StoreException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * The chunks of large documents, under {@code stamp/index}. No key of a user's is among them, and none is ever written
 * over.
 *
 * <p>Each set has a lease, from before its first chunk until after its last is gone, that names the document's key. A
 * set is a stray if its lease has run out and that key's head is another's.
 */
final class Chunks {
    private static final int LEASE_HEAD = 2 * Long.BYTES;

    private final Shelf chunks;
    private final Shelf leases;
    private final Duration grace;

    Chunks(Shelf chunks, Shelf leases, Duration grace) {
        this.chunks = chunks;
        this.leases = leases;
        this.grace = grace;
    }

    /** One saver's set of chunks, on its way in. */
    final class Upload {
        private final String key;
        private final long stamp;
        private long leaseStamp = Stamps.NONE;
        private long renewed;
        private int count;

        private Upload(String key, long stamp) {
            this.key = key;
            this.stamp = stamp;
        }

        /** Stores the next chunk, unless there is no room. */
        boolean add(byte[] chunk) {
            if (leaseStamp == Stamps.NONE || System.nanoTime() - renewed > grace.toNanos() / 4) {
                renew();
            }
            Outcome outcome = chunks.fill(new Change(name(stamp, count), Stamps.ANY, chunk), Swap.NO_DEADLINE);
            count += outcome == Outcome.DONE ? 1 : 0;
            return outcome == Outcome.DONE;
        }

        /** Makes sure that the chunks are all there, and will be for the time of grace. */
        void renew() {
            renewed = System.nanoTime();
            byte[] lease = lease(leases.look(name(stamp), 0).now() + grace.toMillis(), key);
            if (leases.swap(new Change(name(stamp), leaseStamp, lease)) != Outcome.DONE) {
                throw Documents.stalled();
            }
            leaseStamp = Stamps.of(lease);
        }

        int count() {
            return count;
        }

        void discard() {
            if (leaseStamp != Stamps.NONE) {
                remove(name(stamp), names(stamp, count));
            }
        }
    }

    Upload upload(String key, long stamp) {
        return new Upload(key, stamp);
    }

    /** Gives out a document's chunks, and returns whether all were still there. */
    boolean fetch(Head head, Assembly into) {
        for (int index = 0; index < head.chunks(); index++) {
            byte[] chunk = chunks.get(name(head.stamp(), index));
            if (chunk == null) {
                return false;
            }
            into.add(chunk);
        }
        return true;
    }

    /** Removes the chunks of a head that is gone. */
    void discard(Head head) {
        if (head.chunks() > 0) {
            remove(name(head.stamp()), names(head.stamp(), head.chunks()));
        }
    }

    /**
     * Removes what was left by a server that died while it saved, overwrote or deleted.
     *
     * @param isCurrent whether the head under a key has a stamp
     * @throws StoreException if the store can't be reached
     */
    void removeStrays(BiPredicate<String, Long> isCurrent) {
        Map<String, List<String>> sets = new HashMap<>();
        leases.keys().forEach(set -> sets.put(set, new ArrayList<>()));
        for (String name : chunks.keys()) {
            sets.computeIfAbsent(name.substring(0, name.indexOf('/')), set -> new ArrayList<>())
                    .add(name);
        }
        sets.forEach((set, names) -> {
            if (condemn(set, isCurrent)) {
                remove(set, names);
            }
        });
    }

    /** Takes a lease that has run out from its saver, who may only be slow, and will now fail to renew it. */
    private boolean condemn(String set, BiPredicate<String, Long> isCurrent) {
        Sight sight = leases.look(set, Look.WHOLE);
        byte[] lease = sight.value();
        if (lease == null) {
            return true;
        }
        String key = new String(lease, LEASE_HEAD, lease.length - LEASE_HEAD, UTF_8);
        return ByteBuffer.wrap(lease).getLong(Long.BYTES) <= sight.now()
                && !isCurrent.test(key, Long.valueOf(set))
                && leases.swap(new Change(set, Stamps.of(lease), lease(0, key))) == Outcome.DONE;
    }

    private void remove(String set, List<String> names) {
        chunks.swapAll(
                names.stream().map(name -> new Change(name, Stamps.ANY, null)).toList());
        leases.swap(new Change(set, Stamps.ANY, null));
    }

    private static byte[] lease(long until, String key) {
        byte[] utf8 = key.getBytes(UTF_8);
        return ByteBuffer.allocate(LEASE_HEAD + utf8.length)
                .putLong(Stamps.next())
                .putLong(until)
                .put(utf8)
                .array();
    }

    private static List<String> names(long stamp, int count) {
        return IntStream.range(0, count).mapToObj(index -> name(stamp, index)).toList();
    }

    private static String name(long stamp) {
        return Long.toString(stamp);
    }

    private static String name(long stamp, int index) {
        return stamp + "/" + index;
    }
}
