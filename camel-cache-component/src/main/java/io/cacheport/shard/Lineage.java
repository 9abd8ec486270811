package io.cacheport.shard;

import io.cacheport.shard.codec.StoredCodecs;
import io.cacheport.sheet.Sheet;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a copy knows of its own past, so that two copies can be merged when a split heals. One is kept whole, and counts
 * what only the other had.
 *
 * <p>Two copies have different histories when members who could not know of the older one have made the shard anew. The
 * first row that fits decides:
 *
 * <pre>
 * The two copies                           Kept         What only the other had
 * ---------------------------------------  -----------  ------------------------------------
 * have the same history                    the later    adds to discardedWrites
 * the newer is an heir, who inherited
 *   before where the older stands          the older    is not counted
 *   in the older's history                 the newer    adds to discardedWrites
 *   in a later history                     the newer    is one loss, if it has any write
 * the newer has taken a write              the newer    is one loss, if it has any write
 * the newer is of another kind             the newer    is one loss, if it has any write
 * otherwise                                the older    is nothing
 * </pre>
 *
 * <p>The later copy is the one with the later term, and then the one with more commits. An older copy that is kept
 * becomes an <em>heir</em>: it takes over the newer history, by which the members know the shard, and is an heir until
 * its next write. A persistent shard counts nothing and has no heirs, as its database has every write that was acknowledged.
 */
final class Lineage {
    private static final int TERMS_REMEMBERED = 64;

    /** One side of a merge. */
    record Copy(Position position, Sheet sheet, Lineage lineage) {
        /** Whether this copy is kept rather than the other. */
        boolean outranks(Copy other) {
            if (position.history() == other.position.history()) {
                return position.compareTo(other.position) >= 0;
            }
            if (position.history() < other.position.history()) {
                return !other.outranks(this);
            }
            if (lineage.inherited != null) {
                return lineage.inherited.compareTo(other.position) >= 0;
            }
            return !lineage.writesByTerm.isEmpty() || other.sheet.kind() != sheet.kind();
        }

        /** Takes the place of a copy that it outranks. */
        Merged supersede(Copy loser) {
            return sheet.isPersistent() ? new Merged(position, 0) : lineage.supersede(position, loser);
        }
    }

    /**
     * How a merge leaves the copy that is kept.
     *
     * @param position the kept copy's position, which is in another history if the copy has become an heir
     * @param discarded how many writes only the other copy had
     */
    record Merged(Position position, long discarded) {}

    /** How many writes each recent term has had, by its name. Two copies have forked where their counts differ. */
    private final TreeMap<Long, Long> writesByTerm = new TreeMap<>();

    /** How often the shard has gone on without writes that were acknowledged. */
    private long losses;

    /** The latest earlier history that {@link #losses} has taken into account, so that none is counted twice. */
    private long predecessor;

    /** The present term with some random bits, as two sides of a split may give their terms the same number. */
    private long termName;

    /** Where this copy stood when it became an heir, or null if it is not an heir. */
    private @Nullable Position inherited;

    /** How many writes merges have discarded from this history. None of them was acknowledged. */
    private long discardedWrites;

    long losses() {
        return losses;
    }

    long discardedWrites() {
        return discardedWrites;
    }

    /**
     * Returns the effect that begins a term.
     *
     * @param known what the members know of the shard
     * @param outdated whether this copy lacks acknowledged writes of the latest history that is known
     */
    Effect.Succession nextTerm(
            Sheet sheet, long epoch, long history, long name, List<TermRecord> known, boolean outdated) {
        // A member that was away may know of an earlier history that this copy has never heard of, and of which no copy
        // is left.
        TermRecord earlier = TermRecord.latestOf(
                known.stream().filter(each -> each.history() < history).toList());
        long lost = Math.max(
                TermRecord.latestOf(known).losses() + (outdated ? 1 : 0),
                earlier.history() > predecessor ? earlier.losses() + 1 : 0);
        return new Effect.Succession(
                sheet, epoch, Math.max(losses, lost), Math.max(predecessor, earlier.history()), name);
    }

    void succeed(Effect.Succession succession) {
        losses = succession.losses();
        predecessor = succession.predecessor();
        termName = succession.termName();
    }

    void countWrite() {
        inherited = null;
        writesByTerm.merge(termName, 1L, Long::sum);
        if (writesByTerm.size() > TERMS_REMEMBERED) {
            writesByTerm.pollFirstEntry();
        }
    }

    private Merged supersede(Position position, Copy loser) {
        Position lost = loser.position;
        if (position.history() == lost.history() || (inherited != null && inherited.history() == lost.history())) {
            long discarded = writesOnlyIn(loser.lineage);
            discardedWrites += discarded;
            return new Merged(position, discarded);
        }
        long discarded = loser.lineage.writesByTerm.values().stream()
                .mapToLong(Long::longValue)
                .sum();
        if (position.history() > lost.history()) {
            losses = Math.max(losses, loser.lineage.losses + (discarded > 0 ? 1 : 0));
            predecessor = Math.max(predecessor, lost.history());
            return new Merged(position, discarded);
        }
        inherited = position;
        predecessor = Math.max(position.history(), loser.lineage.predecessor);
        return new Merged(
                new Position(
                        lost.history(),
                        Math.max(position.term(), lost.term()),
                        Math.max(position.sequence(), lost.sequence())),
                discarded);
    }

    /** Counts the writes that only another copy of this history has, in the terms that this one still remembers. */
    private long writesOnlyIn(Lineage other) {
        long firstRemembered = writesByTerm.size() < TERMS_REMEMBERED ? Long.MIN_VALUE : writesByTerm.firstKey();
        return other.writesByTerm.tailMap(firstRemembered).entrySet().stream()
                .mapToLong(term -> Math.max(term.getValue() - writesByTerm.getOrDefault(term.getKey(), 0L), 0))
                .sum();
    }

    /** Writes the lineage, as part of an image. A database stores this form. */
    void write(DataOutput out) throws IOException {
        out.writeLong(losses);
        out.writeLong(predecessor);
        out.writeLong(termName);
        StoredCodecs.POSITION.writeOptional(out, inherited);
        out.writeLong(discardedWrites);
        out.writeInt(writesByTerm.size());
        for (Map.Entry<Long, Long> term : writesByTerm.entrySet()) {
            out.writeLong(term.getKey());
            out.writeLong(term.getValue());
        }
    }

    void read(DataInput in) throws IOException {
        losses = in.readLong();
        predecessor = in.readLong();
        termName = in.readLong();
        inherited = StoredCodecs.POSITION.readOptional(in);
        discardedWrites = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            writesByTerm.put(in.readLong(), in.readLong());
        }
    }
}
