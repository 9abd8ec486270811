package io.cacheport.shard;

import io.cacheport.shard.codec.Codec;
import java.util.Collection;

/**
 * What the members of a cluster know of a shard, whether or not they hold it: the latest term in which it has served.
 *
 * @param history the shard's history, or 0 if they know of no such shard
 * @param term the term
 * @param losses how often the shard had been lost by then
 * @param members how many members there were
 */
public record TermRecord(long history, long term, long losses, int members) {
    /** The record of a shard that no member knows. */
    public static final TermRecord NONE = new TermRecord(0, 0, 0, 0);

    /** The record's form as bytes. */
    public static final Codec<TermRecord> CODEC = Codec.of(
            (out, known) -> {
                out.writeLong(known.history);
                out.writeLong(known.term);
                out.writeLong(known.losses);
                out.writeInt(known.members);
            },
            in -> new TermRecord(in.readLong(), in.readLong(), in.readLong(), in.readInt()));

    /** Returns the latest of some records, or {@link #NONE}. */
    public static TermRecord latestOf(Collection<TermRecord> known) {
        return known.stream().reduce(NONE, TermRecord::latest);
    }

    /** Returns the later of two. */
    public TermRecord latest(TermRecord other) {
        return other.position().compareTo(position()) > 0 ? other : this;
    }

    /** Returns the place that a copy must have reached, if it is to have every write that was acknowledged. */
    Position position() {
        return new Position(history, term, 0);
    }
}
