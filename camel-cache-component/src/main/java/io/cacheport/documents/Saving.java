package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.documents.Documents.Saved;
import io.cacheport.documents.Look.Sight;
import io.cacheport.documents.Receipts.Receipt;
import io.cacheport.documents.Shelf.Change;
import io.cacheport.documents.Swap.Outcome;
import io.cacheport.store.RequestId;
import io.cacheport.table.Fault.Code;
import io.cacheport.table.Rejection;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Saves a document: its chunks first, then its head, and last the old chunks go.
 *
 * <p>The head is swapped against the one that the save first saw. If another has taken its place, then that write came
 * while this one was under way, and this one counts as the earlier of the two. So however often the swap is repeated,
 * by a retry or a redelivery, it never lands on a later write.
 */
final class Saving {
    private static final int CUT_BY_ITEMS_OVER = 20_000_000;

    private final Shelf heads;
    private final Chunks chunks;
    private final Receipts receipts;
    private final Sweeper sweeper;
    private final @Nullable Duration lifetime;

    /** A swap this late is refused, well before its lease ends or a tombstone that should stop it is gone. */
    private final long patienceMillis;

    Saving(
            Shelf heads,
            Chunks chunks,
            Receipts receipts,
            Sweeper sweeper,
            @Nullable Duration lifetime,
            Duration grace) {
        this.heads = heads;
        this.chunks = chunks;
        this.receipts = receipts;
        this.sweeper = sweeper;
        this.lifetime = lifetime;
        this.patienceMillis = grace.toMillis() * 2 / 3;
    }

    Saved save(String key, Content content, int chunkSize, boolean readFromApi, @Nullable RequestId id)
            throws IOException {
        Measure measure = new Measure(id == null ? null : "save " + readFromApi + " " + key);
        content.writeTo(measure);
        byte[] inline = measure.inline();
        if (isJsonNull(content, inline)) {
            throw Documents.noData();
        }
        long fingerprint = measure.fingerprint();
        if (id != null && !measure.isSmall() && receipts.isClosed(id, fingerprint)) {
            return Saved.BEFORE;
        }
        long stamp = Stamps.next();
        Chunks.Upload upload = chunks.upload(key, stamp);
        try {
            if (!measure.isSmall()) {
                upload(content, measure.size(), chunkSize, upload);
            }
            Sight sight = heads.look(key, Head.BYTES);
            Head old = Head.of(sight);
            if (!measure.isSmall()) {
                upload.renew();
            }
            Receipt receipt = id == null ? null : receipts.open(id, fingerprint, old.stamp());
            if (receipt != null && receipt.isClosed()) {
                upload.discard();
                return Saved.BEFORE;
            }
            Head head = new Head(
                    stamp, sight.now(), due(sight.now()), content.form(), readFromApi, measure.size(), upload.count());
            Outcome outcome = commit(
                    new Change(
                            key,
                            receipt == null ? old.stamp() : receipt.stamp(),
                            head.toBytes(content.type().header(), inline)),
                    sight.now() + patienceMillis);
            if (id != null && receipt != null) {
                settle(id, receipt, outcome);
            }
            if (outcome == Outcome.FULL) {
                throw full();
            }
            if (outcome != Outcome.DONE) {
                upload.discard();
                return Saved.UPDATED;
            }
            chunks.discard(old);
            return old.isLive(sight.now()) ? Saved.UPDATED : Saved.ADDED;
        } catch (Rejection | IOException e) {
            upload.discard(); // after any other failure the head may be in place, and only the sweeper can tell
            throw e;
        }
    }

    /** A reader over JMS could not tell it from a miss. */
    private static boolean isJsonNull(Content content, byte[] inline) {
        return inline.length < 16
                && content.form() != Form.OBJECTS
                && !content.type().is("text/plain")
                && new String(inline, UTF_8).strip().equals("null");
    }

    private void upload(Content content, int size, int chunkSize, Chunks.Upload upload) throws IOException {
        boolean byItems = size > CUT_BY_ITEMS_OVER;
        Cutter cutter = new Cutter(
                byItems ? chunkSize : Integer.MAX_VALUE, byItems && content.form() != Form.OBJECTS, chunk -> {
                    if (!upload.add(chunk) && !(sweeper.makeRoom() && upload.add(chunk))) {
                        throw full();
                    }
                });
        content.writeTo(cutter);
        if (cutter.finish() != size) {
            throw Content.changed();
        }
    }

    private long due(long now) {
        return lifetime == null ? Long.MAX_VALUE : now + Math.min(lifetime.toMillis(), Long.MAX_VALUE - now);
    }

    private Outcome commit(Change change, long deadline) {
        Outcome outcome = heads.fill(change, deadline);
        if (outcome == Outcome.FULL && sweeper.makeRoom()) {
            outcome = heads.fill(change, deadline);
        }
        if (outcome == Outcome.LATE) {
            throw Documents.stalled();
        }
        // The old head has been swept away, which is no write.
        return outcome == Outcome.GONE
                ? commit(new Change(change.key(), Stamps.NONE, change.value()), deadline)
                : outcome;
    }

    private void settle(RequestId id, Receipt receipt, Outcome outcome) {
        if (outcome == Outcome.FULL) {
            receipts.withdraw(id, receipt);
        } else {
            receipts.close(id, receipt, 0);
        }
    }

    private static Rejection full() {
        return new Rejection(
                Code.CACHE_FULL,
                "there is no room for the document; delete some, let them expire, or give the server more heap");
    }
}
