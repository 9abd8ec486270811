package io.cacheport.shard;

import static java.util.Objects.requireNonNull;

import io.cacheport.shard.codec.ChangeCodecs;
import io.cacheport.shard.codec.CommitCodecs;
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

    final ChangePlan plan;

    /** The room that is kept for the copy from the beginning, so that no change runs out of it halfway. */
    private final long reservedBytes;

    private Phase phase = Phase.COPYING;
    private long heardAt;
    private int parcels;
    private @Nullable PendingCopy copy;
    private @Nullable Outbox outbox;

    PendingChange(ChangePlan plan, long reservedBytes, long now) {
        this.plan = plan;
        this.reservedBytes = reservedBytes;
        this.heardAt = now;
        this.copy = plan.copies() ? new PendingCopy(plan.sheet()) : null;
    }

    Phase phase() {
        return phase;
    }

    /** Whether it has come as far as a phase, and is not decided. */
    boolean hasReached(Phase wanted) {
        return phase.compareTo(wanted) >= 0 && phase != Phase.DECIDED;
    }

    /** Throws as {@link #checkCopy} does, so that a backup whose copy has failed follows no seal. */
    void advance(Phase next, long now) {
        checkCopy();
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
        outbox = null;
    }

    @Nullable
    PendingCopy copy() {
        return copy;
    }

    /** Throws {@link io.cacheport.table.Rejection} if the parcels so far can't be in one table. */
    void checkCopy() {
        if (copy != null) {
            copy.check();
        }
    }

    /** Whether its copy has been refused, so that it can only be given up. */
    boolean isRefused() {
        return copy != null && !copy.unpack();
    }

    /** Returns how many parcels it has taken. */
    int parcels() {
        return parcels;
    }

    void take(Parcel parcel) {
        requireNonNull(copy).add(parcel);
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
        return copy == null ? 0 : Math.max(copy.bytes(), reservedBytes) + (outbox == null ? 0 : outbox.bytes());
    }

    boolean hasUsedItsRoom() {
        return copy != null && copy.bytes() > reservedBytes;
    }

    long packedBytes() {
        return copy == null ? 0 : copy.packedBytes();
    }

    void addTo(Image image) {
        image.add(out -> {
            ChangeCodecs.PLAN.write(out, plan);
            out.writeLong(reservedBytes);
            out.writeLong(heardAt);
            ChangeCodecs.PHASE.write(out, phase);
            out.writeInt(parcels);
        });
        if (copy != null) {
            copy.addTo(image);
        }
    }

    static PendingChange read(DataInput in, CommitCodecs forms) throws IOException {
        PendingChange change = new PendingChange(ChangeCodecs.PLAN.read(in), in.readLong(), in.readLong());
        change.phase = ChangeCodecs.PHASE.read(in);
        change.parcels = in.readInt();

        if (change.phase == Phase.DECIDED) {
            change.decide();
        }
        if (change.copy != null) {
            change.copy.read(in, forms);
        }
        return change;
    }
}
