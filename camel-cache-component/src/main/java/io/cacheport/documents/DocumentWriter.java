package io.cacheport.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.shard.RequestId;
import io.cacheport.shard.dedup.Fingerprint;
import io.cacheport.store.Receipt;
import io.cacheport.store.ReplyForgotten;
import io.cacheport.store.TableClient;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Saves a document: it stores the chunks, then the head, and last removes the old chunks.
 *
 * <p>The save takes effect in one step, when the new head is swapped for the old one in the table. That is an ordinary
 * write, so the table provides request ids, backup and expiry. It is a compare-and-swap because the saver must know
 * exactly which head it has replaced, and it has a deadline because of how {@link Strays} are found. A saver that
 * dies before the swap leaves the old document, with the new chunks as strays. One that dies after the swap leaves the
 * new document, with the old chunks as strays.
 */
final class DocumentWriter {
    private static final int CUT_BY_ITEMS_OVER = 20_000_000;

    private final TableClient heads;
    private final Chunks chunks;

    DocumentWriter(TableClient heads, Chunks chunks) {
        this.heads = heads;
        this.chunks = chunks;
    }

    Documents.Saved save(String key, Content content, int chunkSize, boolean readFromApi, @Nullable RequestId id)
            throws IOException {
        FirstPass first = new FirstPass(content.form(), id == null ? null : fingerprintOf(key, readFromApi));
        content.writeTo(first);
        List<byte[]> small = first.chunks();
        if (small != null && small.size() == 1 && isJsonNull(content, small.get(0))) {
            throw Documents.noData();
        }
        long fingerprint = first.fingerprint();

        try {
            // Detect a repeat before anything is uploaded. The swap detects a repeat that overtakes this call.
            if (id != null && heads.hasApplied(id, fingerprint)) {
                return Documents.Saved.BEFORE;
            }
            Receipt before = heads.apply(Request.of(new Step.Find(0, Entry.of(key), List.of())), null);
            Chunks.Upload upload = chunks.newUpload(key);
            try {
                if (small != null) {
                    small.forEach(upload::add);
                } else {
                    readAgain(content, first.size(), chunkSize, upload);
                }
                upload.flush();
                DocumentHead head = new DocumentHead(
                        key,
                        upload.set(),
                        upload.count(),
                        first.size(),
                        first.heapToRead(),
                        content.form(),
                        readFromApi,
                        content.type().header());
                return putInPlace(head, upload, before, id, fingerprint);
            } catch (Rejection | IOException e) {
                upload.discard(); // after any other failure the head may be in place, and only a sweep can tell
                throw e;
            }
        } catch (ReplyForgotten e) {
            return Documents.Saved.BEFORE;
        }
    }

    /** Returns the start of a save's fingerprint, which is stored with its request id. */
    static Fingerprint fingerprintOf(String key, boolean readFromApi) {
        return new Fingerprint("save " + readFromApi + " " + key);
    }

    private Documents.Saved putInPlace(
            DocumentHead head, Chunks.Upload upload, Receipt before, @Nullable RequestId id, long fingerprint) {
        for (Entry old = found(before); ; ) {
            Request swap = Request.of(new Step.Swap(0, head.toEntry(), old, upload.deadline(before.time())));
            Receipt receipt = heads.applyAfter(() -> upload.storeIfNowPersistent(head), swap, id, fingerprint);
            if (receipt.isRepeat()) {
                upload.discard();
                return Documents.Saved.BEFORE;
            }
            if (receipt.count() > 0) {
                chunks.discard(Stream.ofNullable(old).map(DocumentHead::of));
                return old == null ? Documents.Saved.ADDED : Documents.Saved.UPDATED;
            }
            if (receipt.time() > upload.deadline(before.time())) {
                throw upload.giveUp();
            }
            old = found(receipt);
        }
    }

    private static @Nullable Entry found(Receipt lookup) {
        Row row = lookup.rows().get(0);
        return row.action() == Action.FOUND ? row.entry() : null;
    }

    /** A JSON null is not saved, as a reader over JMS could not tell it from a miss. */
    private static boolean isJsonNull(Content content, byte[] whole) {
        return whole.length < 16
                && content.form() != Form.OBJECTS
                && !content.type().is("text/plain")
                && new String(whole, UTF_8).strip().equals("null");
    }

    private static void readAgain(Content content, int size, int chunkSize, Chunks.Upload upload) throws IOException {
        boolean byItems = size > CUT_BY_ITEMS_OVER;
        Chunker chunker = new Chunker(
                byItems ? chunkSize : Integer.MAX_VALUE, byItems && content.form() != Form.OBJECTS, upload::add);
        content.writeTo(chunker);
        if (chunker.finish() != size) {
            throw Content.changed();
        }
    }
}
