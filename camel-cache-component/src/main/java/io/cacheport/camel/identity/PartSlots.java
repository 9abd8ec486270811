package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.CallId.Fingerprints;
import io.cacheport.shard.dedup.RequestLog;
import io.cacheport.store.SlotTaken;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Matches the parts of one delivery that write the same keys at one step with those of earlier deliveries.
 *
 * <p>Such parts fill numbered slots, and a slot is a request id. The shard keeps two hashes with each: the part's
 * {@linkplain PartHashes#amounts amounts}, and its {@link Order}. A part tries the next slot. If that is empty, the part is
 * applied. If an earlier delivery has filled it, the shard says with what. A slot with the part's amounts makes it a
 * repeat. Any other is set aside for another part, and the next is looked at. When all are known, the part takes the one
 * with its order, as a repeat; or else one whose write has been taken back, or the first that was never filled.
 *
 * <p>Counting alone would not do. A part may fail before the cache while the next succeeds, and parallel parts come in any
 * order, so the first part to come is not always the one that was applied. Parts with the same amounts can stand in for
 * each other. Slots are tried under a lock, and one that a rejection leaves empty is tried again by the next part.
 */
final class PartSlots {
    /** The slots as the cache has them. Both methods throw {@link SlotTaken} for one with other fingerprints. */
    interface Cache<T> {
        /** Sends the write under the id of a slot, which it may {@code refill} if an earlier write was taken back. */
        T send(int slot, Fingerprints fingerprints, boolean refill);

        /** Returns whether a write with these fingerprints would be a repeat in a slot, and applies nothing. */
        boolean has(int slot, Fingerprints fingerprints);
    }

    /**
     * A write of this delivery.
     *
     * @param message a hash of the delivery's identity, or 0 if no consumer vouches for one
     * @param isRetry whether an error handler may have run it before
     */
    record Part(String cache, Fingerprints fingerprints, int message, boolean isRetry) {}

    private record Filled(int slot, Fingerprints fingerprints, int message) {}

    private static final int[] NONE = {};

    /** Four numbers for each part that has a slot: its order, the slot, and the slot's fingerprints. */
    @GuardedBy("this")
    private int[] claims = NONE;

    @GuardedBy("this")
    private int claimed;

    @GuardedBy("this")
    private int next;

    /** The slots that earlier deliveries have filled, and that no part of this one has claimed. */
    @GuardedBy("this")
    private @Nullable List<Filled> setAside;

    /** The slots whose writes have been taken back. */
    @GuardedBy("this")
    private @Nullable Deque<Integer> emptied;

    /** Whether no earlier delivery has filled the next slot. */
    @GuardedBy("this")
    private boolean areAllKnown;

    synchronized <T> T write(Part part, Cache<T> cache) {
        Filled own = part.isRetry() ? claimOf(part) : null;
        while (true) {
            Filled tried = own != null ? own : choose(part, cache);
            boolean refills = emptied != null && Integer.valueOf(tried.slot()).equals(emptied.peek());
            try {
                T reply = cache.send(tried.slot(), tried.fingerprints(), refills);
                pass(tried);
                claim(part, tried);
                return reply;
            } catch (SlotTaken taken) {
                pass(tried);
                note(tried.slot(), taken);
                own = null;
            }
        }
    }

    /** Returns the slot to send a part to. The next one is tried blindly only while no other could be the part's. */
    @GuardedBy("this")
    private Filled choose(Part part, Cache<?> cache) {
        Filled match = match(part);
        boolean hasOtherChoice = match != null || (emptied != null && !emptied.isEmpty());
        while (hasOtherChoice && !areAllKnown && (match == null || !hasAmountsOf(part, match))) {
            try {
                if (cache.has(next, part.fingerprints())) {
                    return new Filled(next, part.fingerprints(), part.message());
                }
                areAllKnown = true;
            } catch (SlotTaken taken) {
                Filled found = note(next++, taken);
                match = found != null && (hasAmountsOf(part, found) || hasOrderOf(part, found)) ? found : match;
            }
        }
        if (match != null && !hasAmountsOf(part, match) && match.message() != part.message()) {
            throw RequestLog.idReused(part.cache());
        }
        Integer empty = emptied == null ? null : emptied.peek();
        return match != null ? match : new Filled(empty != null ? empty : next, part.fingerprints(), part.message());
    }

    /** Returns the slot that was set aside with a part's amounts, or else with its order, if any. */
    @GuardedBy("this")
    private @Nullable Filled match(Part part) {
        Filled sameOrder = null;
        for (Filled filled : setAside != null ? setAside : List.<Filled>of()) {
            if (hasAmountsOf(part, filled)) {
                return filled;
            }
            sameOrder = hasOrderOf(part, filled) ? filled : sameOrder;
        }
        return sameOrder;
    }

    private static boolean hasAmountsOf(Part part, Filled slot) {
        return slot.fingerprints().request() == part.fingerprints().request();
    }

    private static boolean hasOrderOf(Part part, Filled slot) {
        return slot.fingerprints().delivery() == part.fingerprints().delivery();
    }

    /** Takes note of what a slot turns out to hold, and returns that unless it has been taken back. */
    @GuardedBy("this")
    private @Nullable Filled note(int slot, SlotTaken taken) {
        Fingerprints by = taken.by();
        if (by == null) {
            emptied = emptied != null ? emptied : new ArrayDeque<>();
            emptied.add(slot);
            return null;
        }
        Filled filled = new Filled(slot, by, taken.message());
        setAside = setAside != null ? setAside : new ArrayList<>();
        setAside.add(filled);
        return filled;
    }

    /** Takes a slot off those that are still to be tried. */
    @GuardedBy("this")
    private void pass(Filled tried) {
        next = Math.max(next, tried.slot() + 1);
        if (setAside != null) {
            setAside.remove(tried);
        }
        if (emptied != null) {
            emptied.remove(tried.slot());
        }
    }

    @GuardedBy("this")
    private void claim(Part part, Filled slot) {
        if (claims.length == claimed) {
            claims = Arrays.copyOf(claims, Math.max(4, 2 * claimed));
        }
        claims[claimed++] = part.fingerprints().delivery();
        claims[claimed++] = slot.slot();
        claims[claimed++] = slot.fingerprints().request();
        claims[claimed++] = slot.fingerprints().delivery();
    }

    @GuardedBy("this")
    private @Nullable Filled claimOf(Part part) {
        for (int at = claimed - 4; at >= 0; at -= 4) {
            if (claims[at] == part.fingerprints().delivery()) {
                return new Filled(claims[at + 1], new Fingerprints(claims[at + 2], claims[at + 3]), part.message());
            }
        }
        return null;
    }
}
