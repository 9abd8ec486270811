package io.cacheport.engine;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.Reservation;
import io.cacheport.shard.RequestId;
import io.cacheport.store.Receipt;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.table.Request;
import io.cacheport.table.reply.MoreRoomNeeded;
import io.cacheport.table.reply.ReplyRoom;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reserves the heap for one message's reply. Only the table knows the reply's size, so the request is sent with the
 * room that it is likely to need. If that is too little, the table rolls the request back and reports the size, and the
 * request is sent again with that much room.
 *
 * @param reservation the message's heap
 * @param rowMarkup the characters of a row beside its values, or 0 for a reply that is not turned into text
 */
public record ReplyBudget(Reservation reservation, int rowMarkup) {
    /** Twice the length of the longest possible string. */
    private static final long MOST_BYTES = 2L << 30;

    /** Extra room, reserved only if it is free. With it, the table need not measure a usual reply byte by byte. */
    private static final int AMPLE_BYTES_PER_STEP = 2048;

    private static final int AMPLE_BYTES_PER_BYTE = 64;

    private static final int MOST_AMPLE_BYTES = 16 << 20;

    /**
     * Has a request carried out with enough room.
     *
     * @throws StoreException if other messages hold that room for too long
     */
    Receipt run(TableClient table, Request request, @Nullable RequestId id) {
        return runBy(table, request, sized -> table.apply(sized, id));
    }

    /** Does the same, with another way to send the request once it has its room. */
    Receipt runBy(TableClient table, Request request, Function<Request, Receipt> sending) {
        int steps = request.steps().size();
        long values = 0;
        for (int i = 0; i < steps; i++) {
            values += request.steps().get(i).entry().size();
        }
        long taken = rowMarkup == 0 ? 0 : 2 * values + (long) steps * HeapEstimates.STEP;
        ReplyRoom room =
                new ReplyRoom(0, Math.min(reservation.most(), MOST_BYTES) - taken, rowMarkup, !table.isLocal());
        long needed = room.leastFor(steps, values);
        reservation.growTo(
                Math.min((long) steps * AMPLE_BYTES_PER_STEP + values * AMPLE_BYTES_PER_BYTE, MOST_AMPLE_BYTES),
                Duration.ZERO);
        while (true) {
            if (!reservation.growTo(taken + Math.min(needed, room.most()))) {
                throw StoreException.busy();
            }
            try {
                return sending.apply(request.with(request.steps(), room.holding(reservation.bytes() - taken)));
            } catch (MoreRoomNeeded e) {
                needed = room.heapFor(e.size());
            }
        }
    }
}
