package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.CallId.Fingerprints;
import io.cacheport.shard.dedup.RequestLog;
import io.cacheport.store.SlotTaken;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Matches the parts of one delivery that write the same keys at one step with those of earlier deliveries.
 *
 * <p>Such parts fill numbered slots, and a slot is a request id. The shard keeps two hashes with each: the part's
 * {@linkplain PartHashes#amounts amounts}, and its {@link Order}. A part tries the next slot. If that is empty, the part is
 * applied. If an earlier delivery has filled it, the shard says with what. The part is a repeat if the slot has its amounts
 * or its order; otherwise the slot is set aside for another part, and this one tries the next.
 *
 * <p>Parts that have changed places may take each other's slots by order. A part whose amounts are in a slot that went
 * that way takes any slot that is left, so parts that were all applied are all repeats.
 *
 * <p>A slot with the part's order and other amounts may be of another message that was given the same id. The part then
 * only looks at the further slots, as the parts may have changed places, and is rejected if none has its amounts.
 *
 * <p>Counting alone would not do. A part may fail before the cache while the next succeeds, and parallel parts come in any
 * order, so the first part to come is not always the one that was applied. Parts with the same amounts can stand in for
 * each other. Slots have no gaps, as they are tried under a lock, and one that stays empty is tried again by the next part.
 */
final class PartSlots {
    /** The calls that can be made under the id of a slot. Both throw {@link SlotTaken} if it is another part's. */
    interface Sending<T> {
        T to(int slot, Fingerprints fingerprints);

        boolean isFilled(int slot, Fingerprints fingerprints);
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

    /** How many claimed slots have each amounts hash that the part which claimed them did not have. */
    @GuardedBy("this")
    private @Nullable Map<Integer, Integer> displaced;

    synchronized <T> T write(Part part, Sending<T> sending) {
        Filled earlier = part.isRetry() ? claimOf(part) : null;
        while (true) {
            earlier = earlier != null ? earlier : match(part);
            Filled tried = earlier != null ? earlier : new Filled(next, part.fingerprints(), part.message());
            try {
                if (earlier == null
                        && hasOrderOfAnother(part)
                        && !sending.isFilled(tried.slot(), tried.fingerprints())) {
                    throw RequestLog.idReused(part.cache());
                }
                T reply = sending.to(tried.slot(), tried.fingerprints());
                pass(tried);
                claim(part, tried);
                return reply;
            } catch (SlotTaken taken) {
                pass(tried);
                if (taken.by() != null && earlier == null) {
                    setAside = setAside != null ? setAside : new ArrayList<>();
                    setAside.add(new Filled(tried.slot(), taken.by(), taken.message()));
                }
                earlier = null;
            }
        }
    }

    @GuardedBy("this")
    private void pass(Filled tried) {
        next = Math.max(next, tried.slot() + 1);
        if (setAside != null) {
            setAside.remove(tried);
        }
    }

    /** Returns the slot that was set aside for a part, if any. */
    @GuardedBy("this")
    private @Nullable Filled match(Part part) {
        Filled sameOrder = null;
        for (Filled filled : setAside != null ? setAside : List.<Filled>of()) {
            if (filled.fingerprints().request() == part.fingerprints().request()) {
                return filled;
            }
            sameOrder = filled.fingerprints().delivery() == part.fingerprints().delivery() ? filled : sameOrder;
        }
        if (sameOrder != null) {
            return sameOrder.message() == part.message() ? sameOrder : null;
        }
        boolean isDisplaced =
                displaced != null && displaced.containsKey(part.fingerprints().request());
        return isDisplaced && setAside != null && !setAside.isEmpty() ? setAside.get(0) : null;
    }

    @GuardedBy("this")
    private boolean hasOrderOfAnother(Part part) {
        return setAside != null
                && setAside.stream()
                        .anyMatch(filled -> filled.fingerprints().delivery()
                                == part.fingerprints().delivery());
    }

    @GuardedBy("this")
    private void claim(Part part, Filled slot) {
        if (slot.fingerprints().request() != part.fingerprints().request()) {
            displaced = displaced != null ? displaced : new HashMap<>();
            displaced.computeIfPresent(part.fingerprints().request(), (amounts, left) -> left == 1 ? null : left - 1);
            displaced.merge(slot.fingerprints().request(), 1, Integer::sum);
        }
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
