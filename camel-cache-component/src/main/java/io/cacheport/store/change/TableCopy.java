package io.cacheport.store.change;

import io.cacheport.shard.ChangeCommand;
import io.cacheport.shard.Feed;
import io.cacheport.shard.FeedKind;
import io.cacheport.shard.Parcel;
import io.cacheport.shard.Response;
import io.cacheport.shard.dedup.RequestLog;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.sharding.Placement;
import io.cacheport.table.Action;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeRow;
import io.cacheport.table.Contents;
import io.cacheport.table.Conversion;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.TablePart;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries what the shards hold into their copies under the new sheet. It all passes through the coordinator, a few
 * {@link Parcel}s at a time, so no server needs room for the whole table, and no shard is held up for long.
 */
final class TableCopy {
    private static final int BATCH_ENTRIES = 4000;
    private static final int BATCH_BYTES = 1 << 20;

    /** One shard's parcels. */
    private final class Source {
        final int shard;
        final Conversion conversion;
        private int reads;
        private @Nullable Parcel ahead;

        Source(int shard, Conversion conversion) {
            this.shard = shard;
            this.conversion = conversion;
        }

        /** Returns its next parcel if that is of a type, and otherwise null. */
        <P extends Parcel> @Nullable P next(Class<P> type) {
            if (ahead == null) {
                Response given = shards.send(shard, new ChangeCommand.Give(shards.plan.version(), reads++, moves));
                ahead = ((Response.Parcels) given).parcels().stream().findAny().orElse(null);
            }
            P next = type.isInstance(ahead) ? type.cast(ahead) : null;
            ahead = next == null ? ahead : null;
            return next;
        }

        int targetOf(Entry entry) {
            return !moves ? shard : key.isIn(entry) ? placement.shardOf(entry) : 0;
        }
    }

    /** The entries that wait for one shard. */
    private static final class Batch {
        private final List<byte[]> entries = new ArrayList<>();
        private long[] times = new long[64];
        private int each;

        void add(Entry entry, long[] itsTimes) {
            each = itsTimes.length;
            if (times.length < (entries.size() + 1) * each) {
                times = Arrays.copyOf(times, 2 * times.length);
            }
            System.arraycopy(itsTimes, 0, times, entries.size() * each, each);
            entries.add(entry.packed());
        }

        Contents.Frozen frozen() {
            return new Contents.Frozen(entries, each, Arrays.copyOf(times, entries.size() * each));
        }
    }

    private final Participants shards;
    private final Sheet sheet;
    private final Key key;
    private final Placement placement;
    private final boolean moves;
    private final boolean startsEmpty;
    private final List<Source> sources;
    private final Map<TablePart, Map<Integer, Batch>> batches = new EnumMap<>(TablePart.class);
    private long waitingEntries;
    private long waitingBytes;

    /**
     * Makes a copy that has yet to begin.
     *
     * @param conversions one for each shard of the old sheet
     * @param moves whether entries may go to other shards
     * @param startsEmpty whether no entry is carried over
     */
    TableCopy(Participants shards, List<Conversion> conversions, boolean moves, boolean startsEmpty) {
        this.shards = shards;
        this.sheet = shards.plan.sheet();
        this.key = new Key(sheet);
        this.placement = new Placement(sheet);
        this.moves = moves;
        this.startsEmpty = startsEmpty;
        this.sources = IntStream.range(0, conversions.size())
                .mapToObj(shard -> new Source(shard, conversions.get(shard)))
                .toList();
    }

    /**
     * Copies the entries as they were at the beginning. The shards are read in turns, so that where their entries meet,
     * the oldest of each come first.
     *
     * @param isRefused once this holds, the rest is only counted
     */
    void copyEntries(BooleanSupplier isRefused) {
        List<Source> left = new ArrayList<>(sources);
        while (!left.isEmpty()) {
            left.removeIf(source -> !copyPiece(source, isRefused));
        }
        flush(isRefused);
        sources.forEach(source -> source.next(Parcel.EndOfEntries.class));
        for (int shard = 0; shard < sheet.shards(); shard++) {
            shards.hand(shard, new Parcel.EndOfEntries());
        }
    }

    private boolean copyPiece(Source source, BooleanSupplier isRefused) {
        Parcel.Entries piece = source.next(Parcel.Entries.class);
        if (piece == null || startsEmpty) {
            return piece != null;
        }
        Map<Integer, Batch> byShard = batches.computeIfAbsent(piece.part(), unused -> new TreeMap<>());
        source.conversion.entries(piece.part(), piece.frozen(), (entry, times) -> {
            byShard.computeIfAbsent(source.targetOf(entry), unused -> new Batch())
                    .add(entry, times);
            waitingEntries++;
            waitingBytes += entry.size();
        });
        int scale = Math.min(sheet.shards(), 16);
        if (waitingEntries >= (long) BATCH_ENTRIES * scale || waitingBytes >= (long) BATCH_BYTES * scale) {
            flush(isRefused);
        }
        return true;
    }

    private void flush(BooleanSupplier isRefused) {
        if (!isRefused.getAsBoolean()) {
            batches.forEach((part, byShard) ->
                    byShard.forEach((shard, batch) -> shards.hand(shard, new Parcel.Entries(part, batch.frozen()))));
        }
        batches.clear();
        waitingEntries = 0;
        waitingBytes = 0;
    }

    /** Copies one parcel of changes from each shard, and returns how many changes the largest had. */
    int catchUp() {
        Map<Integer, List<Parcel.Moment>> byShard = new TreeMap<>();
        int most = 0;
        for (Source source : sources) {
            Parcel.Changes changes = source.next(Parcel.Changes.class);
            int count = 0;
            for (Parcel.Moment moment : changes == null ? List.<Parcel.Moment>of() : changes.moments()) {
                count += moment.changes().size();
                divide(source, moment)
                        .forEach((shard, part) -> byShard.computeIfAbsent(shard, unused -> new ArrayList<>())
                                .add(new Parcel.Moment(moment.time(), part)));
            }
            most = Math.max(most, count);
        }
        byShard.forEach((shard, moments) -> {
            if (moves) {
                moments.sort(Comparator.comparingLong(Parcel.Moment::time));
            }
            shards.hand(shard, new Parcel.Changes(moments));
        });
        return most;
    }

    private Map<Integer, List<Change>> divide(Source source, Parcel.Moment moment) {
        Map<Integer, List<Change>> byShard = new TreeMap<>();
        for (Change change : startsEmpty ? List.<Change>of() : moment.changes()) {
            for (Change converted : source.conversion.change(change)) {
                byShard.computeIfAbsent(source.targetOf(converted.entry()), unused -> new ArrayList<>())
                        .add(converted);
            }
        }
        return byShard;
    }

    /** Copies all that is left, from shards that are fenced. */
    void finish() {
        while (catchUp() > 0) {}
        List<Parcel.Rest> rests = new ArrayList<>();
        for (Source source : sources) {
            Parcel.Rest rest = source.next(Parcel.Rest.class);
            if (rest == null) {
                throw new Participants.Disturbed();
            }
            rests.add(rest);
        }
        Parcel.Rest ofAll = moves ? union(rests) : null;
        Parcel.Rest ofNone = new Parcel.Rest(RequestLog.unionOf(List.of()), List.of(), 0, 0);
        for (int shard = 0; shard < shards.plan.span(); shard++) {
            shards.hand(shard, ofAll == null ? rests.get(shard) : shard < sheet.shards() ? ofAll : ofNone);
        }
        sources.forEach(this::copyRows);
    }

    /** An id has no key to move with, and its repeat may come to any shard. So each gets the ids of all. */
    private static Parcel.Rest union(List<Parcel.Rest> rests) {
        return new Parcel.Rest(
                RequestLog.unionOf(rests.stream().map(Parcel.Rest::ids).toList()),
                Stream.of(FeedKind.values()).map(kind -> union(kind, rests)).toList(),
                rests.stream().mapToLong(Parcel.Rest::loadedAt).min().orElseThrow(),
                rests.stream()
                        .mapToLong(Parcel.Rest::clearedAt)
                        .filter(time -> time > 0)
                        .min()
                        .orElse(0));
    }

    /** The rows get numbers that no shard has given out, so each shard's still rise. */
    private static Parcel.FeedHead union(FeedKind kind, List<Parcel.Rest> rests) {
        List<Parcel.FeedHead> heads = rests.stream()
                .flatMap(rest -> rest.feeds().stream())
                .filter(head -> head.kind() == kind)
                .toList();
        long next = heads.stream().mapToLong(Parcel.FeedHead::next).max().orElseThrow();
        Feed.Standing standing = Stream.of(Feed.Standing.FOLLOWED, Feed.Standing.DROPPED)
                .filter(wanted -> heads.stream().anyMatch(head -> head.standing() == wanted))
                .findFirst()
                .orElse(Feed.Standing.NEVER_FOLLOWED);
        return new Parcel.FeedHead(kind, standing, next, next);
    }

    private void copyRows(Source source) {
        for (Parcel.Rows rows; (rows = source.next(Parcel.Rows.class)) != null; ) {
            Map<Integer, List<ChangeRow>> byShard = new TreeMap<>();
            for (ChangeRow row : rows.rows()) {
                if (moves && row.action() == Action.CLEARED) {
                    throw new SheetException(List.of(sheet + ": the route on its changes port has yet to take the row"
                            + " of a clear, which is for one of the present shards; let it catch up first"));
                }
                ChangeRow converted = source.conversion.row(row);
                byShard.computeIfAbsent(source.targetOf(converted.entry()), unused -> new ArrayList<>())
                        .add(converted);
            }
            FeedKind kind = rows.kind();
            byShard.forEach((shard, part) -> shards.hand(shard, new Parcel.Rows(kind, part)));
        }
    }
}
