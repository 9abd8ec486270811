package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.documents.Look.Sight;
import io.cacheport.documents.Shelf.Change;
import io.cacheport.documents.Swap.Outcome;
import io.cacheport.store.RequestId;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A cache's memory of request ids. Each id hashes to one of a fixed number of buckets, which keeps its latest receipts:
 * in all, about 200,000 of the ids that senders choose, and 25,000 for each queue.
 *
 * <p>A receipt is opened before its request takes effect and closed after. One that is found open belongs to an attempt
 * that may or may not have got that far, and holds what the next attempt needs to do no harm either way.
 */
final class Receipts {
    private static final int SENDER_BUCKETS = 4096;
    private static final int QUEUE_BUCKETS = 512;
    private static final int PER_BUCKET = 48;
    private static final int RECEIPT_BYTES = 6 * Long.BYTES;
    private static final long OPEN = -1;

    /**
     * One request.
     *
     * @param stamp for a save, the stamp of the head that it replaces; for a delete, the one that its tombstones get
     * @param time when it was opened
     */
    record Receipt(long fingerprint, long stamp, long time, long answer) {
        boolean isClosed() {
            return answer != OPEN;
        }
    }

    private interface Edit {
        @Nullable
        Receipt apply(@Nullable Receipt known, long now);
    }

    private final Shelf shelf;

    Receipts(Shelf shelf) {
        this.shelf = shelf;
    }

    /** Whether the request has been carried out. */
    boolean isClosed(RequestId id, long fingerprint) {
        Receipt receipt = edit(id, fingerprint, (known, now) -> known);
        return receipt != null && receipt.isClosed();
    }

    /** Returns the receipt of an earlier attempt, or else a new one with this stamp. */
    Receipt open(RequestId id, long fingerprint, long stamp) {
        return Objects.requireNonNull(edit(
                id, fingerprint, (known, now) -> known != null ? known : new Receipt(fingerprint, stamp, now, OPEN)));
    }

    void close(RequestId id, Receipt open, long answer) {
        edit(
                id,
                open.fingerprint(),
                (known, now) -> known != null && known.isClosed()
                        ? known
                        : new Receipt(open.fingerprint(), open.stamp(), open.time(), answer));
    }

    /** Forgets a request that was refused, so that sending it again is a new one. */
    void withdraw(RequestId id, Receipt open) {
        edit(id, open.fingerprint(), (known, now) -> open.equals(known) ? null : known);
    }

    private @Nullable Receipt edit(RequestId request, long fingerprint, Edit edit) {
        UUID id = UUID.nameUUIDFromBytes(request.id().getBytes(UTF_8));
        String bucket = request.queue() == null
                ? Integer.toString(Math.floorMod(id.hashCode(), SENDER_BUCKETS))
                : Math.floorMod(id.hashCode(), QUEUE_BUCKETS) + " " + request.queue();
        while (true) {
            Sight sight = shelf.look(bucket, Look.WHOLE);
            Map<UUID, Receipt> receipts = read(sight.value());
            Receipt known = receipts.get(id);
            if (known != null && known.fingerprint() != fingerprint) {
                throw new Rejection(
                        Code.ID_REUSED, "the request id was used for another message; give each message its own");
            }
            Receipt edited = receipts.compute(id, (same, unused) -> edit.apply(known, sight.now()));
            if (Objects.equals(edited, known)
                    || shelf.swap(new Change(bucket, Stamps.of(sight.value()), write(receipts))) == Outcome.DONE) {
                return edited;
            }
        }
    }

    private static Map<UUID, Receipt> read(byte @Nullable [] bucket) {
        Map<UUID, Receipt> receipts = new LinkedHashMap<>();
        if (bucket != null) {
            for (ByteBuffer in = ByteBuffer.wrap(bucket).position(Long.BYTES); in.hasRemaining(); ) {
                receipts.put(
                        new UUID(in.getLong(), in.getLong()),
                        new Receipt(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
            }
        }
        return receipts;
    }

    private static byte[] write(Map<UUID, Receipt> receipts) {
        if (receipts.size() > PER_BUCKET) {
            receipts.remove(receipts.keySet().iterator().next());
        }
        ByteBuffer out = ByteBuffer.allocate(Long.BYTES + receipts.size() * RECEIPT_BYTES)
                .putLong(Stamps.next());
        receipts.forEach((id, receipt) -> out.putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .putLong(receipt.fingerprint())
                .putLong(receipt.stamp())
                .putLong(receipt.time())
                .putLong(receipt.answer()));
        return out.array();
    }
}
