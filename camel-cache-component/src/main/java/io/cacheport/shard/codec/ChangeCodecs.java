package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.Codec.BYTES;
import static io.cacheport.shard.codec.Codec.single;
import static io.cacheport.shard.codec.StoredCodecs.CHANGE;
import static io.cacheport.shard.codec.StoredCodecs.ENTRY;
import static io.cacheport.shard.codec.StoredCodecs.FEED;
import static io.cacheport.shard.codec.StoredCodecs.FEED_STANDING;
import static io.cacheport.shard.codec.StoredCodecs.REPLACED_SHEETS;
import static io.cacheport.shard.codec.StoredCodecs.SHEET;
import static io.cacheport.shard.codec.StoredCodecs.TABLE_PART;

import io.cacheport.shard.ChangePlan;
import io.cacheport.shard.Effect;
import io.cacheport.shard.Parcel;
import io.cacheport.shard.PendingChange.Phase;
import io.cacheport.shard.codec.Codec.Case;
import io.cacheport.table.Change;
import io.cacheport.table.Contents;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The stored forms of a change of sheet. See {@link StoredCodecs}. */
public final class ChangeCodecs {
    public static final Codec<ChangePlan> PLAN = Codec.of(
            (out, plan) -> {
                out.writeLong(plan.version());
                SHEET.write(out, plan.sheet());
                out.writeBoolean(plan.copies());
                out.writeBoolean(plan.changesKey());
                out.writeInt(plan.span());
                REPLACED_SHEETS.write(out, plan.replaced());
            },
            in -> new ChangePlan(
                    in.readLong(),
                    SHEET.read(in),
                    in.readBoolean(),
                    in.readBoolean(),
                    in.readInt(),
                    REPLACED_SHEETS.read(in)));

    public static final Codec<Phase> PHASE = Codec.taggedConstant(
            Phase.class,
            Map.of(0, Phase.COPYING, 1, Phase.DRAINING, 2, Phase.FENCED, 3, Phase.SEALED, 4, Phase.DECIDED));

    private static final Codec<List<Parcel.FeedHead>> FEED_HEADS = Codec.<Parcel.FeedHead>of(
                    (out, head) -> {
                        FEED.write(out, head.kind());
                        FEED_STANDING.write(out, head.standing());
                        out.writeLong(head.first());
                        out.writeLong(head.next());
                    },
                    in -> new Parcel.FeedHead(FEED.read(in), FEED_STANDING.read(in), in.readLong(), in.readLong()))
            .list();

    public static final Codec<Parcel.Rest> REST = Codec.of(
            (out, rest) -> {
                BYTES.write(out, rest.ids());
                FEED_HEADS.write(out, rest.feeds());
                out.writeLong(rest.loadedAt());
                out.writeLong(rest.clearedAt());
            },
            in -> new Parcel.Rest(BYTES.read(in), FEED_HEADS.read(in), in.readLong(), in.readLong()));

    private static final Codec<List<Change>> CHANGES_WITH_BEFORE = Codec.<Change>of(
                    (out, change) -> {
                        CHANGE.write(out, change);
                        ENTRY.writeOptional(out, change.before());
                    },
                    in -> {
                        Change change = CHANGE.read(in);
                        return new Change(change.kind(), change.entry(), ENTRY.readOptional(in), change.life());
                    })
            .list();

    private static final Codec<List<Parcel.Moment>> MOMENTS = Codec.<Parcel.Moment>of(
                    (out, moment) -> {
                        out.writeLong(moment.time());
                        CHANGES_WITH_BEFORE.write(out, moment.changes());
                    },
                    in -> new Parcel.Moment(in.readLong(), CHANGES_WITH_BEFORE.read(in)))
            .list();

    static final Codec<Parcel> PARCEL = Codec.tagged(
            Parcel.class,
            Map.of(
                    0,
                    new Case<>(Parcel.Entries.class, ChangeCodecs::writeEntries, ChangeCodecs::readEntries),
                    1,
                    new Case<>(Parcel.EndOfEntries.class, Parcel.EndOfEntries::new),
                    2,
                    single(Parcel.Changes.class, MOMENTS, Parcel.Changes::moments, Parcel.Changes::new),
                    3,
                    new Case<>(Parcel.Rest.class, REST::write, REST::read),
                    4,
                    new Case<>(
                            Parcel.Rows.class,
                            (out, rows) -> {
                                FEED.write(out, rows.kind());
                                StoredCodecs.CHANGE_ROW.list().write(out, rows.rows());
                            },
                            in -> new Parcel.Rows(
                                    FEED.read(in),
                                    StoredCodecs.CHANGE_ROW.list().read(in)))));

    static final Case<Effect.ChangeBegun> BEGUN = new Case<>(
            Effect.ChangeBegun.class,
            (out, begun) -> {
                PLAN.write(out, begun.plan());
                out.writeLong(begun.bytes());
                out.writeLong(begun.time());
            },
            in -> new Effect.ChangeBegun(PLAN.read(in), in.readLong(), in.readLong()));

    static final Case<Effect.ChangeAdvanced> ADVANCED = new Case<>(
            Effect.ChangeAdvanced.class,
            (out, advanced) -> {
                PHASE.write(out, advanced.phase());
                out.writeLong(advanced.time());
            },
            in -> new Effect.ChangeAdvanced(PHASE.read(in), in.readLong()));

    static final Case<Effect.ParcelTaken> TAKEN =
            single(Effect.ParcelTaken.class, PARCEL, Effect.ParcelTaken::parcel, Effect.ParcelTaken::new);

    static final Case<Effect.ChangeSettled> SETTLED = new Case<>(
            Effect.ChangeSettled.class,
            (out, settled) -> {
                out.writeLong(settled.version());
                out.writeBoolean(settled.switches());
                out.writeBoolean(settled.keepsRecord());
            },
            in -> new Effect.ChangeSettled(in.readLong(), in.readBoolean(), in.readBoolean()));

    private ChangeCodecs() {}

    private static void writeEntries(DataOutput out, Parcel.Entries entries) throws IOException {
        TABLE_PART.write(out, entries.part());
        BYTES.list().write(out, entries.frozen().entries());
        out.writeInt(entries.frozen().timesPerEntry());
        for (long time : entries.frozen().times()) {
            out.writeLong(time);
        }
    }

    private static Parcel.Entries readEntries(DataInput in) throws IOException {
        var part = TABLE_PART.read(in);
        List<byte[]> entries = BYTES.list().read(in);
        int each = in.readInt();
        long[] times = new long[entries.size() * each];
        for (int i = 0; i < times.length; i++) {
            times[i] = in.readLong();
        }
        return new Parcel.Entries(part, new Contents.Frozen(entries, each, times));
    }
}
