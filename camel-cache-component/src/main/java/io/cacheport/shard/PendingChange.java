package io.cacheport.shard;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.codec.ChangeCodecs;
import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.TableImage;
import io.cacheport.table.NextTable;
import io.cacheport.table.Table;
import java.io.DataInput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A shard's part in a change of sheet that is under way. It is made by commits, so the backup and the database have it
 * too. {@code SheetChange} describes the protocol.
 */
public final class PendingChange {
    /** A live coordinator is heard from more often than this. */
    private static final long SILENCE_MILLIS = 10_000;

    /** How far the change has come. It only goes forward. */
    public enum Phase {
        /** The shard works as ever, and its entries are being copied. */
        COPYING,
        /** The shard begins nothing that takes several calls, so that what has begun can end. */
        DRAINING,
        /** Writes wait, and the last of the copy is made. */
        FENCED,
        /** The shard is ready to switch, and has promised to if that is decided. */
        SEALED,
        /** This is the first shard. It has switched or given up, and the others may not have heard of that. */
        DECIDED
    }

    /** The table and the feeds that will take the place of the shard's. */
    record Copy(NextTable next, Feeds feeds) {
        Table table() {
            return next.table();
        }
    }

    final ChangePlan plan;

    /** The room that is kept for the copy from the beginning, so that no change runs out of it halfway. */
    private final long reservedBytes;

    private Phase phase = Phase.COPYING;
    private long heardAt;
    private int parcels;
    private @Nullable Copy copy;
    private Parcel.@Nullable Rest rest;
    private @Nullable Outbox outbox;

    PendingChange(ChangePlan plan, long reservedBytes, long now) {
        this.plan = plan;
        this.reservedBytes = reservedBytes;
        this.heardAt = now;
        if (plan.copies()) {
            NextTable next = new NextTable(plan.sheet());
            copy = new Copy(next, new Feeds(next.table()));
        }
    }

    Phase phase() {
        return phase;
    }

    /** Whether it has come as far as a phase, and is not decided. */
    boolean hasReached(Phase wanted) {
        return phase.compareTo(wanted) >= 0 && phase != Phase.DECIDED;
    }

    void advance(Phase next, long now) {
        phase = next.compareTo(phase) > 0 ? next : phase;
        heardAt = now;
    }

    boolean isSilent(long now) {
        return Math.abs(now - heardAt) > SILENCE_MILLIS;
    }

    /** Takes note that its coordinator has stopped. */
    void orphan() {
        heardAt = 0;
    }

    /** Keeps nothing but the plan. */
    void decide() {
        phase = Phase.DECIDED;
        copy = null;
        rest = null;
        outbox = null;
    }

    @Nullable
    Copy copy() {
        return copy;
    }

    Parcel.Rest rest() {
        return requireNonNull(rest);
    }

    /** Returns how many parcels it has taken. */
    int parcels() {
        return parcels;
    }

    void take(Parcel parcel) {
        Copy target = requireNonNull(copy);
        if (parcel instanceof Parcel.Entries entries) {
            target.next.add(entries.part(), entries.frozen());
        } else if (parcel instanceof Parcel.EndOfEntries) {
            target.next.endAdding();
        } else if (parcel instanceof Parcel.Changes changes) {
            changes.moments().forEach(moment -> target.next.catchUp(moment.changes(), moment.time()));
        } else if (parcel instanceof Parcel.Rest all) {
            rest = all;
            all.feeds().forEach(head -> target.feeds.of(head.kind()).begin(head));
        } else if (parcel instanceof Parcel.Rows rows) {
            rows.rows().forEach(target.feeds.of(rows.kind())::append);
        }
        parcels++;
    }

    /** Begins to keep what the shard must give to the change. */
    void openOutbox(Table table) {
        outbox = new Outbox(table);
    }

    @Nullable
    Outbox outbox() {
        return outbox;
    }

    /** Takes note of a commit. */
    void record(Commit commit) {
        if (commit.effect() instanceof Effect.Clearance) {
            outbox = null;
        } else if (outbox != null && !(commit.effect() instanceof Effect.ChangeBegun)) {
            outbox.record(commit);
        }
    }

    long bytes() {
        return copy == null ? 0 : Math.max(heldBytes(), reservedBytes) + (outbox == null ? 0 : outbox.bytes());
    }

    boolean hasUsedItsRoom() {
        return heldBytes() > reservedBytes;
    }

    private long heldBytes() {
        return copy == null ? 0 : copy.table().bytes() + copy.feeds.bytes() + (rest == null ? 0 : rest.bytes());
    }

    long packedBytes() {
        return copy == null ? 0 : copy.table().packedBytes() + copy.feeds.packedBytes();
    }

    void addTo(Image image) {
        image.add(out -> {
            ChangeCodecs.PLAN.write(out, plan);
            out.writeLong(reservedBytes);
            out.writeLong(heardAt);
            ChangeCodecs.PHASE.write(out, phase);
            out.writeInt(parcels);
            ChangeCodecs.REST.writeOptional(out, rest);
        });
        if (copy != null) {
            copy.feeds.addTo(image);
            TableImage.add(image, copy.table().parts(false));
        }
    }

    static PendingChange read(DataInput in, CommitCodecs forms) throws IOException {
        PendingChange change = new PendingChange(ChangeCodecs.PLAN.read(in), in.readLong(), in.readLong());
        change.phase = ChangeCodecs.PHASE.read(in);
        change.parcels = in.readInt();
        change.rest = ChangeCodecs.REST.readOptional(in);
        if (change.phase == Phase.DECIDED) {
            change.decide();
        }
        Copy copy = change.copy;
        if (copy != null) {
            copy.feeds.read(in, forms.version);
            TableImage.read(in, forms.version, copy.table());
        }
        return change;
    }
}
