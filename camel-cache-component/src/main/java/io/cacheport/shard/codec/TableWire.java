package io.cacheport.shard.codec;

import static io.cacheport.shard.codec.Codec.TEXT;
import static io.cacheport.shard.codec.StoredCodecs.ENTRY;
import static io.cacheport.shard.codec.StoredCodecs.NAMES;

import io.cacheport.shard.codec.Codec.Case;
import io.cacheport.table.Change;
import io.cacheport.table.Condition;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Page;
import io.cacheport.table.ReplacePreview;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.table.reply.ReplyRoom;
import io.cacheport.table.reply.ReplySize;
import java.util.List;

/** The wire forms of what a table takes and gives. No database keeps these. */
final class TableWire {
    private static final Codec<Fault.Code> CODE = Codec.constant(Fault.Code.values());
    private static final Codec<List<Integer>> POSITIONS = Codec.INT.list();
    private static final Codec<List<Entry>> ENTRIES = ENTRY.list();

    private static final Codec<Condition> CONDITION = Codec.of(
            (out, condition) -> {
                out.writeBoolean(condition.present());
                ENTRY.write(out, condition.values());
                POSITIONS.write(out, condition.lacking());
            },
            in -> new Condition(in.readBoolean(), ENTRY.read(in), POSITIONS.read(in)));

    private static final Codec<WriteOptions> WRITE_OPTIONS = Codec.of(
            (out, options) -> {
                out.writeBoolean(options.equals(WriteOptions.NONE));
                if (!options.equals(WriteOptions.NONE)) {
                    CONDITION.writeOptional(out, options.condition());
                    out.writeLong(options.life());
                }
            },
            in -> in.readBoolean() ? WriteOptions.NONE : new WriteOptions(CONDITION.readOptional(in), in.readLong()));

    private static final Codec<List<Step>> STEPS = Codec.sealed(
                    Step.class,
                    List.of(
                            step(
                                    Step.Write.class,
                                    (out, write) -> {
                                        POSITIONS.write(out, write.unset());
                                        WRITE_OPTIONS.write(out, write.options());
                                    },
                                    in -> new Step.Write(
                                            in.readInt(), ENTRY.read(in), POSITIONS.read(in), WRITE_OPTIONS.read(in))),
                            step(
                                    Step.WriteOver.class,
                                    (out, over) -> {
                                        POSITIONS.write(out, over.write().unset());
                                        WRITE_OPTIONS.write(out, over.write().options());
                                        ENTRY.writeOptional(out, over.base());
                                    },
                                    in -> new Step.WriteOver(
                                            new Step.Write(
                                                    in.readInt(),
                                                    ENTRY.read(in),
                                                    POSITIONS.read(in),
                                                    WRITE_OPTIONS.read(in)),
                                            ENTRY.readOptional(in))),
                            step(
                                    Step.Find.class,
                                    (out, find) -> NAMES.write(out, find.ignored()),
                                    in -> new Step.Find(in.readInt(), ENTRY.read(in), NAMES.read(in))),
                            step(
                                    Step.Delete.class,
                                    (out, delete) -> {
                                        NAMES.write(out, delete.ignored());
                                        WRITE_OPTIONS.write(out, delete.options());
                                    },
                                    in -> new Step.Delete(
                                            in.readInt(), ENTRY.read(in), NAMES.read(in), WRITE_OPTIONS.read(in))),
                            step(
                                    Step.Where.class,
                                    (out, where) -> out.writeBoolean(where.deletes()),
                                    in -> new Step.Where(in.readInt(), ENTRY.read(in), in.readBoolean())),
                            step(
                                    Step.Swap.class,
                                    (out, swap) -> {
                                        ENTRY.writeOptional(out, swap.expected());
                                        out.writeLong(swap.deadline());
                                    },
                                    in -> new Step.Swap(
                                            in.readInt(), ENTRY.read(in), ENTRY.readOptional(in), in.readLong())),
                            step(
                                    Step.Watch.class,
                                    (out, watch) -> out.writeLong(watch.token()),
                                    in -> new Step.Watch(in.readInt(), ENTRY.read(in), in.readLong())),
                            step(
                                    Step.Fill.class,
                                    (out, fill) -> {
                                        out.writeBoolean(fill.exists());
                                        out.writeLong(fill.life());
                                        out.writeLong(fill.token());
                                    },
                                    in -> new Step.Fill(
                                            in.readInt(),
                                            ENTRY.read(in),
                                            in.readBoolean(),
                                            in.readLong(),
                                            in.readLong())),
                            new Case<>(
                                    Step.Like.class,
                                    (out, like) -> {
                                        out.writeInt(like.index());
                                        TEXT.write(out, like.pattern());
                                        out.writeBoolean(like.deletes());
                                    },
                                    in -> new Step.Like(in.readInt(), TEXT.read(in), in.readBoolean())),
                            step(
                                    Step.DeleteThrough.class,
                                    (out, through) -> {
                                        WRITE_OPTIONS.write(
                                                out, through.delete().options());
                                        ENTRY.writeOptional(out, through.base());
                                    },
                                    in -> new Step.DeleteThrough(
                                            new Step.Delete(
                                                    in.readInt(), ENTRY.read(in), List.of(), WRITE_OPTIONS.read(in)),
                                            ENTRY.readOptional(in)))))
            .list();

    static final Codec<ReplyRoom> REPLY_ROOM = Codec.of(
            (out, room) -> {
                out.writeLong(room.bytes());
                out.writeLong(room.most());
                out.writeInt(room.rowMarkup());
                out.writeBoolean(room.travels());
                out.writeBoolean(room.isRehearsal());
            },
            in -> new ReplyRoom(in.readLong(), in.readLong(), in.readInt(), in.readBoolean(), in.readBoolean()));

    static final Codec<Request> REQUEST = Codec.of(
            (out, request) -> {
                STEPS.write(out, request.steps());
                REPLY_ROOM.write(out, request.replyRoom());
                Codec.TEXT.writeOptional(out, request.user());
            },
            in -> new Request(STEPS.read(in), REPLY_ROOM.read(in)).by(Codec.TEXT.readOptional(in)));

    static final Codec<List<Fault>> FAULTS = Codec.<Fault>of(
                    (out, fault) -> {
                        Codec.INT.writeOptional(out, fault.index());
                        CODE.write(out, fault.code());
                        TEXT.writeOptional(out, fault.field());
                        TEXT.write(out, fault.reason());
                    },
                    in -> new Fault(Codec.INT.readOptional(in), CODE.read(in), TEXT.readOptional(in), TEXT.read(in)))
            .list();

    static final Codec<ReplySize> REPLY_SIZE = Codec.of(
            (out, size) -> {
                out.writeLong(size.rows());
                out.writeLong(size.misses());
                out.writeLong(size.values());
                out.writeLong(size.escapes());
                out.writeLong(size.largest());
                out.writeBoolean(size.wide());
            },
            in -> new ReplySize(
                    in.readLong(), in.readLong(), in.readLong(), in.readLong(), in.readLong(), in.readBoolean()));

    static final Codec<Page> PAGE = Codec.of(
            (out, page) -> {
                ENTRIES.write(out, page.entries());
                Codec.LONG.list().write(out, page.lives());
                out.writeBoolean(page.hasMore());
            },
            in -> new Page(ENTRIES.read(in), Codec.LONG.list().read(in), in.readBoolean()));

    /** Unlike a commit's changes, these come with the entries that they replace. */
    private static final Codec<List<Change>> EXAMPLES = Codec.<Change>of(
                    (out, change) -> {
                        StoredCodecs.CHANGE_KIND.write(out, change.kind());
                        ENTRY.write(out, change.entry());
                        ENTRY.writeOptional(out, change.before());
                    },
                    in -> new Change(StoredCodecs.CHANGE_KIND.read(in), ENTRY.read(in), ENTRY.readOptional(in)))
            .list();

    static final Codec<ReplacePreview> REPLACE_PREVIEW = Codec.of(
            (out, preview) -> {
                StoredCodecs.REPLACED.write(out, preview.counts());
                EXAMPLES.write(out, preview.examples());
                out.writeLong(preview.checksum());
            },
            in -> new ReplacePreview(StoredCodecs.REPLACED.read(in), EXAMPLES.read(in), in.readLong()));

    private TableWire() {}

    /** Returns the case of a step that starts with its index and its entry. */
    private static <S extends Step> Case<S> step(Class<S> type, Codec.Writer<S> rest, Codec.Reader<S> whole) {
        return new Case<>(
                type,
                (out, step) -> {
                    out.writeInt(step.index());
                    ENTRY.write(out, step.entry());
                    rest.write(out, step);
                },
                whole);
    }
}
