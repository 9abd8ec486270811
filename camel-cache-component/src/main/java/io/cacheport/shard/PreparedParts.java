package io.cacheport.shard;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.cacheport.shard.codec.CommitCodecs;
import io.cacheport.shard.codec.TwoPhaseCodecs;
import io.cacheport.table.Change;
import io.cacheport.table.ChangeKind;
import io.cacheport.table.Entry;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.table.Table;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shard's side of the messages for several shards: the parts that it has prepared, and the decisions that other shards
 * may yet ask it for. {@code ShardedTransaction} describes the protocol.
 *
 * <p>A part holds its id, and the key of each of its rows and changes. If it adds to a table with a threshold, it also
 * holds the right to add, as it has chosen already what to remove. The {@code await} methods throw {@link KeysHeld} if
 * a command must wait for a part.
 */
final class PreparedParts {
    private static final long DECISION_LEASE_NANOS = MILLISECONDS.toNanos(5000);

    /** The times are by the shard's {@link Uptime}. They only tell when to ask, so copies need not agree on them. */
    private record Holding(PreparedPart part, Set<String> keys, boolean holdsRoom, long bytes, long due) {}

    private record Decided(Response.Unsettled.Decision decision, long due) {}

    private final Supplier<Table> table;
    private final Uptime uptime;
    private final Map<Long, Holding> parts = new LinkedHashMap<>();
    private final Map<Long, Decided> decisions = new LinkedHashMap<>();
    final WaitingLine line;
    private long bytes;

    PreparedParts(Supplier<Table> table, Uptime uptime) {
        this.table = table;
        this.uptime = uptime;
        this.line = new WaitingLine(uptime);
    }

    /** Whether no part is prepared. A decision that is left holds nothing. */
    boolean isEmpty() {
        return parts.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    @Nullable
    PreparedPart get(long transaction) {
        Holding holding = parts.get(transaction);
        return holding == null ? null : holding.part;
    }

    boolean hasDecided(long transaction) {
        return decisions.containsKey(transaction);
    }

    void add(PreparedPart part) {
        add(part, MILLISECONDS.toNanos(part.leaseMillis()));
    }

    private void add(PreparedPart part, long leaseNanos) {
        Set<String> keys = new HashSet<>();
        part.outcome().rows().forEach(row -> addKey(keys, row.entry()));
        boolean adds = false;
        for (Change change : part.changes()) {
            adds |= change.kind() == ChangeKind.ADDED;
            if (!change.kind().isWriteOrDelete()) {
                addKey(keys, change.entry()); // the others have rows
            }
        }
        boolean holdsRoom = adds && table.get().sheet().threshold() != null;
        Holding holding = new Holding(part, keys, holdsRoom, part.bytes(), uptime.nanos() + leaseNanos);
        remove(part.transaction());
        parts.put(part.transaction(), holding);
        bytes += holding.bytes;
    }

    private void addKey(Set<String> keys, Entry entry) {
        if (table.get().key().isIn(entry)) {
            keys.add(table.get().key().identity(entry));
        }
    }

    void remove(long transaction) {
        Holding removed = parts.remove(transaction);
        bytes -= removed == null ? 0 : removed.bytes;
    }

    void decide(long transaction, List<Integer> others) {
        decisions.put(
                transaction,
                new Decided(
                        new Response.Unsettled.Decision(transaction, others), uptime.nanos() + DECISION_LEASE_NANOS));
    }

    void forget(List<Long> transactions) {
        transactions.forEach(decisions::remove);
    }

    /** Forgets every decision, at a change of sheet. No shard has a part then, and some may be about to go. */
    void forgetAll() {
        decisions.clear();
    }

    /** Lets anybody settle the parts at once, as their senders may have gone with the last term. */
    void endLeases() {
        List.copyOf(parts.values()).forEach(holding -> add(holding.part, 0));
    }

    /** Waits for every part, for a command that may change any entry. */
    void awaitAll() {
        for (Holding holding : parts.values()) {
            throw held(holding);
        }
    }

    /** Waits for the parts that have been left by their senders, for a command that may read any entry. */
    void awaitOverdue() {
        for (Holding holding : parts.values()) {
            if (isOverdue(holding)) {
                throw held(holding);
            }
        }
    }

    /** Waits for the parts that have an id of a call, or one that the call takes back. */
    void awaitId(@Nullable CallId call) {
        if (call == null || parts.isEmpty()) {
            return;
        }
        for (Holding holding : parts.values()) {
            CallId held = holding.part.id();
            if (held != null && overlap(held, call)) {
                throw held(holding);
            }
        }
    }

    private static boolean overlap(CallId held, CallId call) {
        Set<List<Object>> names = names(held).collect(Collectors.toSet());
        return names(call).anyMatch(names::contains);
    }

    private static Stream<List<Object>> names(CallId call) {
        return Stream.concat(
                Stream.of(List.of(call.source(), call.id())),
                Stream.concat(Stream.ofNullable(call.given()), call.undoes().stream())
                        .flatMap(PreparedParts::names));
    }

    /** Waits for the parts that hold keys which a request may write. A lookup waits only for one that is overdue. */
    void awaitKeys(Request request) {
        if (parts.isEmpty()) {
            return;
        }
        for (Step step : request.steps()) {
            String key =
                    table.get().key().isIn(step.entry()) ? table.get().key().identity(step.entry()) : null;
            for (Holding holding : parts.values()) {
                if ((key == null ? !holding.keys.isEmpty() : holding.keys.contains(key))
                        && (step.writes() || isOverdue(holding))) {
                    throw held(holding);
                }
            }
        }
    }

    /** Waits for the parts that a request turns out to disturb: by adding, or by what expires or is evicted. */
    void awaitChanges(List<Change> changes) {
        if (parts.isEmpty()) {
            return;
        }
        for (Change change : changes) {
            String key = change.isDeparture() ? table.get().key().identity(change.entry()) : null;
            for (Holding holding : parts.values()) {
                if (key == null ? holding.holdsRoom && change.kind() == ChangeKind.ADDED : holding.keys.contains(key)) {
                    throw held(holding);
                }
            }
        }
    }

    private KeysHeld held(Holding holding) {
        return new KeysHeld(new Response.Held(isOverdue(holding) ? nameOf(holding) : null));
    }

    private static Response.Unsettled.Part nameOf(Holding holding) {
        return new Response.Unsettled.Part(holding.part.transaction(), holding.part.decider());
    }

    private boolean isOverdue(Holding holding) {
        return uptime.nanos() - holding.due >= 0;
    }

    /** Returns what is left for others to settle. */
    Response.Unsettled unsettled() {
        return new Response.Unsettled(
                parts.size(),
                parts.values().stream()
                        .filter(this::isOverdue)
                        .map(PreparedParts::nameOf)
                        .toList(),
                decisions.values().stream()
                        .filter(decided -> uptime.nanos() - decided.due >= 0)
                        .map(Decided::decision)
                        .toList());
    }

    /** Returns the time until a part or a decision is overdue, or the given time if that is less. */
    long millisUntilDue(long most) {
        return LongStream.concat(
                        parts.values().stream().mapToLong(Holding::due),
                        decisions.values().stream().mapToLong(Decided::due))
                .map(due -> Math.max(0, NANOSECONDS.toMillis(due - uptime.nanos())))
                .reduce(most, Math::min);
    }

    void write(DataOutput out) throws IOException {
        TwoPhaseCodecs.part(CommitCodecs.LATEST.applied)
                .list()
                .write(out, parts.values().stream().map(Holding::part).toList());
        TwoPhaseCodecs.DECISIONS.write(
                out, decisions.values().stream().map(Decided::decision).toList());
    }

    /** Version 1 had no transactions. */
    void read(DataInput in, CommitCodecs forms) throws IOException {
        if (forms.version > 1) {
            TwoPhaseCodecs.part(forms.applied).list().read(in).forEach(this::add);
            TwoPhaseCodecs.DECISIONS.read(in).forEach(each -> decide(each.transaction(), each.others()));
        }
    }
}
