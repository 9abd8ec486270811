package io.cacheport.store;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Key;
import io.cacheport.table.Limits;
import io.cacheport.table.Outcome;
import io.cacheport.table.Rejection;
import io.cacheport.table.ReplyRoom;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One request, spread over the shards of a cache: a full key goes to its shard, and part of a key to all of them. */
final class Scatter {
    /** Part of the format: another seed would send keys to other shards. */
    private static final long SEED = 0x63616368_65706f72L;

    private static final int LONGEST_LIST = 2000;

    private final Sheet sheet;
    private final Key key;
    private final List<List<Step>> parts = new ArrayList<>();
    private final BitSet everywhere = new BitSet();
    private final boolean writes;
    private ReplyRoom replyRoom;

    Scatter(Sheet sheet, Key key, Request request, int shards) {
        this.sheet = sheet;
        this.key = key;
        this.writes = request.writes();
        this.replyRoom = request.replyRoom();
        for (int shard = 0; shard < shards; shard++) {
            parts.add(new ArrayList<>());
        }
        for (Step step : request.steps()) {
            if (key.isIn(step.entry())) {
                parts.get(Math.floorMod(key.hash(step.entry(), SEED), shards)).add(step);
            } else {
                parts.forEach(part -> part.add(step));
                everywhere.set(step.index());
            }
        }
    }

    /** Every call with one id goes to the same shard first, which refuses a reuse before any other shard is changed. */
    static int firstShard(@Nullable Ticket ticket, int shards) {
        return ticket == null ? 0 : Math.floorMod(ticket.id().hashCode(), shards);
    }

    Outcome run(@Nullable Ticket ticket, BiFunction<Integer, Request, Outcome> apply) {
        List<Row> rows = new ArrayList<>();
        long version = 0;
        int first = firstShard(ticket, parts.size());
        for (int i = 0; i < parts.size(); i++) {
            int shard = (first + i) % parts.size();
            if (parts.get(shard).isEmpty() && (ticket == null || shard != first)) {
                continue;
            }
            try {
                Outcome outcome = apply.apply(shard, new Request(parts.get(shard), replyRoom));
                replyRoom = replyRoom.less(outcome.rows());
                rows.addAll(outcome.rows());
                version = outcome.version();
                // Misses of a partial key are many here and one in the reply, so they are not counted yet.
                if (rows.size() > Limits.ROWS
                        && rows.stream().filter(row -> !isPartialMiss(row)).count() > Limits.ROWS) {
                    throw new Rejection(
                            Fault.Code.TOO_LARGE,
                            sheet.name()
                                    + ": the reply would have more than 1,000,000 rows; ask for less, or page through the export");
                }
            } catch (Rejection e) {
                throw writes && e.faults().get(0).code() != Fault.Code.ID_REUSED ? naming(rows, e) : e;
            }
        }
        return new Outcome(gather(rows), List.of(), version);
    }

    private boolean isPartialMiss(Row row) {
        return row.action() == Action.MISSED && everywhere.get(row.index());
    }

    /** Puts rows in the order that one shard would have given, with a miss only where every shard missed. */
    private List<Row> gather(List<Row> rows) {
        rows.sort(Comparator.comparingInt(Row::index).thenComparing(this::matchesFirst));
        List<Row> gathered = new ArrayList<>(rows.size());
        for (Row row : rows) {
            if (!isPartialMiss(row)
                    || gathered.isEmpty()
                    || gathered.get(gathered.size() - 1).index() != row.index()) {
                gathered.add(row);
            }
        }
        return gathered;
    }

    private int matchesFirst(Row a, Row b) {
        boolean aMissed = a.action() == Action.MISSED;
        boolean bMissed = b.action() == Action.MISSED;
        return aMissed || bMissed ? Boolean.compare(aMissed, bMissed) : key.compare(a.entry(), b.entry());
    }

    /** Adds to a shard's refusal which entries the shards before it have applied. */
    private static Rejection naming(List<Row> rows, Rejection refusal) {
        BitSet applied = new BitSet();
        rows.stream()
                .filter(row -> row.action() != Action.FOUND && row.action() != Action.MISSED)
                .forEach(row -> applied.set(row.index()));
        Fault fault = refusal.faults().get(0);
        String which = applied.isEmpty()
                ? "No entry went in"
                : applied.cardinality() + " entries went in: " + ranges(applied)
                        + ". Sending the whole message again does no harm";
        return new Rejection(fault.code(), fault.reason() + ". " + which);
    }

    private static String ranges(BitSet indexes) {
        StringJoiner ranges = new StringJoiner(", ");
        for (int from = indexes.nextSetBit(0); from >= 0; ) {
            if (ranges.length() > LONGEST_LIST) {
                return ranges + " and more (look the rest up to see)";
            }
            int to = indexes.nextClearBit(from);
            ranges.add(to == from + 1 ? Integer.toString(from) : from + "-" + (to - 1));
            from = indexes.nextSetBit(to);
        }
        return ranges.toString();
    }
}
