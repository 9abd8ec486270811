package io.cacheport.shard;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.codec.ChangeCodecs;
import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.TableImage;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Fault;
import io.cacheport.table.NextTable;
import io.cacheport.table.Rejection;
import io.cacheport.table.Table;
import java.io.DataInput;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The table and the feeds that will take the place of a shard's, when its sheet changes.
 *
 * <p>A commit only queues its {@link Parcel}. The parcel is {@linkplain #unpack unpacked} once the shard's lock has been
 * released, so lookups do not wait for that. Whoever reads the copy holds that lock, so that no parcel can be added, and
 * unpacks what is left first.
 */
final class PendingCopy {
    private final Queue<Parcel> queued = new ConcurrentLinkedQueue<>();
    private final NextTable next;
    private final Feeds feeds;
    private Parcel.@Nullable Rest rest;

    /** Why the entries can't be in one table, once a parcel has shown that. */
    private @Nullable Rejection refusal;

    /** Stays set if a refusal or a full heap stops a parcel halfway. Its commit stands, so nothing else shows that. */
    private boolean lacksPartOfAParcel;

    private volatile long bytes;
    private volatile long packedBytes;

    PendingCopy(Sheet sheet) {
        next = new NextTable(sheet);
        feeds = new Feeds(next.table());
        measure();
    }

    void add(Parcel parcel) {
        queued.add(parcel);
    }

    /** Puts the queued parcels into the table. Returns false if they can't be in one, and the copy is of no use. */
    synchronized boolean unpack() {
        try {
            for (Parcel parcel; !lacksPartOfAParcel && (parcel = queued.poll()) != null; ) {
                lacksPartOfAParcel = true;
                unpack(parcel);
                lacksPartOfAParcel = false;
            }
        } catch (Rejection e) {
            refusal = e;
        }
        measure();
        return !lacksPartOfAParcel;
    }

    private void unpack(Parcel parcel) {
        if (parcel instanceof Parcel.Entries entries) {
            next.add(entries.part(), entries.frozen());
        } else if (parcel instanceof Parcel.EndOfEntries) {
            next.endAdding();
        } else if (parcel instanceof Parcel.Changes changes) {
            changes.moments().forEach(moment -> next.catchUp(moment.changes(), moment.time()));
        } else if (parcel instanceof Parcel.Rest all) {
            rest = all;
            all.feeds().forEach(head -> feeds.of(head.kind()).begin(head));
        } else if (parcel instanceof Parcel.Rows rows) {
            rows.rows().forEach(feeds.of(rows.kind())::append);
        }
    }

    private void measure() {
        bytes = next.table().bytes() + feeds.bytes() + (rest == null ? 0 : rest.bytes());
        packedBytes = next.table().packedBytes() + feeds.packedBytes();
    }

    /** Unpacks, and throws {@link Rejection} if the entries can't be in one table. */
    void check() {
        if (!unpack()) {
            throw refusal != null
                    ? refusal
                    : new Rejection(
                            Fault.Code.CONFLICT,
                            next.table().sheet().name()
                                    + ": the new table could not be built; try again, or raise -Xmx");
        }
    }

    Table table() {
        check();
        return next.table();
    }

    Feeds feeds() {
        check();
        return feeds;
    }

    Parcel.Rest rest() {
        check();
        return requireNonNull(rest);
    }

    /** Returns the heap that the unpacked parcels take. */
    long bytes() {
        return bytes;
    }

    long packedBytes() {
        return packedBytes;
    }

    void addTo(Image image) {
        check();
        Parcel.Rest now = rest;
        image.add(out -> ChangeCodecs.REST.writeOptional(out, now));
        feeds.addTo(image);
        TableImage.add(image, next.table().parts(false));
    }

    void read(DataInput in, CommitCodecs forms) throws IOException {
        rest = ChangeCodecs.REST.readOptional(in);
        feeds.read(in, forms.version);
        TableImage.read(in, forms.version, next.table());
        measure();
    }
}
