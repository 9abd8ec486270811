package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.ChangeCodecs.PARCEL;
import static io.cacheport.shard.codec.ChangeCodecs.PHASE;
import static io.cacheport.shard.codec.ChangeCodecs.PLAN;
import static io.cacheport.shard.codec.Codec.single;
import static io.cacheport.shard.codec.StoredCodecs.ENTRY;
import static io.cacheport.shard.codec.StoredCodecs.REPLACED_SHEETS;
import static io.cacheport.shard.codec.StoredCodecs.SHEET;

import io.cacheport.shard.ChangeCommand;
import io.cacheport.shard.Response;
import io.cacheport.shard.Response.Described;
import io.cacheport.shard.codec.Codec.Case;

/** The wire forms of the commands and responses of a change of sheet. */
final class ChangeWire {
    private static final Codec<ChangeCommand.Wish> WISH = Codec.constant(ChangeCommand.Wish.values());

    static final Case<ChangeCommand.Begin> BEGIN = new Case<>(
            ChangeCommand.Begin.class,
            (out, begin) -> {
                PLAN.write(out, begin.plan());
                out.writeLong(begin.bytes());
                out.writeBoolean(begin.gives());
            },
            in -> new ChangeCommand.Begin(PLAN.read(in), in.readLong(), in.readBoolean()));

    static final Case<ChangeCommand.Advance> ADVANCE = new Case<>(
            ChangeCommand.Advance.class,
            (out, advance) -> {
                out.writeLong(advance.version());
                PHASE.write(out, advance.phase());
                out.writeInt(advance.parcels());
            },
            in -> new ChangeCommand.Advance(in.readLong(), PHASE.read(in), in.readInt()));

    static final Case<ChangeCommand.Give> GIVE = new Case<>(
            ChangeCommand.Give.class,
            (out, give) -> {
                out.writeLong(give.version());
                out.writeInt(give.number());
                out.writeBoolean(give.withIds());
            },
            in -> new ChangeCommand.Give(in.readLong(), in.readInt(), in.readBoolean()));

    static final Case<ChangeCommand.Take> TAKE = new Case<>(
            ChangeCommand.Take.class,
            (out, take) -> {
                out.writeLong(take.version());
                out.writeInt(take.number());
                PARCEL.write(out, take.parcel());
            },
            in -> new ChangeCommand.Take(in.readLong(), in.readInt(), PARCEL.read(in)));

    static final Case<ChangeCommand.CountSurplus> COUNT_SURPLUS = single(
            ChangeCommand.CountSurplus.class,
            Codec.LONG,
            ChangeCommand.CountSurplus::version,
            ChangeCommand.CountSurplus::new);

    static final Case<ChangeCommand.Settle> SETTLE = new Case<>(
            ChangeCommand.Settle.class,
            (out, settle) -> {
                out.writeLong(settle.version());
                WISH.write(out, settle.wish());
                out.writeBoolean(settle.keepsRecord());
            },
            in -> new ChangeCommand.Settle(in.readLong(), WISH.read(in), in.readBoolean()));

    private static final Codec<Described.Pending> PENDING = Codec.of(
            (out, pending) -> {
                out.writeLong(pending.version());
                out.writeInt(pending.span());
            },
            in -> new Described.Pending(in.readLong(), in.readInt()));

    static final Case<Described> DESCRIBED = new Case<>(
            Described.class,
            (out, described) -> {
                out.writeLong(described.epoch());
                SHEET.write(out, described.sheet());
                out.writeLong(described.version());
                out.writeLong(described.since());
                REPLACED_SHEETS.write(out, described.replaced());
                PENDING.writeOptional(out, described.pending());
                out.writeLong(described.holding().entries());
                out.writeLong(described.holding().bytes());
                out.writeLong(described.holding().idBytes());
            },
            in -> new Described(
                    in.readLong(),
                    SHEET.read(in),
                    in.readLong(),
                    in.readLong(),
                    REPLACED_SHEETS.read(in),
                    PENDING.readOptional(in),
                    new Described.Holding(in.readLong(), in.readLong(), in.readLong())));

    static final Case<Response.Parcels> PARCELS =
            single(Response.Parcels.class, PARCEL.list(), Response.Parcels::parcels, Response.Parcels::new);

    static final Case<Response.Surplus> SURPLUS = new Case<>(
            Response.Surplus.class,
            (out, surplus) -> {
                out.writeLong(surplus.count());
                ENTRY.write(out, surplus.oldest());
            },
            in -> new Response.Surplus(in.readLong(), ENTRY.read(in)));

    private ChangeWire() {}
}
