package io.cacheport.table;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Puts entries from one order of fields into another. A server's order and a shard's differ only after a sheet has
 * gained a field anywhere but at its end. Fields that the server does not know come after its own, so an entry loses
 * nothing on a round trip.
 */
public final class FieldOrder {
    /** For each old position, the new one. */
    private final int[] targets;

    /** For each new position, the old one. */
    private final int[] sources;

    private final boolean same;

    private FieldOrder(int[] targets) {
        this.targets = targets;
        this.sources = new int[targets.length];
        for (int position = 0; position < targets.length; position++) {
            sources[targets[position]] = position;
        }
        this.same = Arrays.equals(targets, IntStream.range(0, targets.length).toArray());
    }

    /** Returns the mapping from a server's sheet to a shard's sheet, which has all the server's fields. */
    public static FieldOrder between(Sheet server, Sheet shard) {
        return new FieldOrder(Stream.concat(
                        server.fields().stream().map(field -> requireNonNull(shard.field(field.name()))),
                        shard.fields().stream().filter(field -> server.field(field.name()) == null))
                .mapToInt(Field::position)
                .toArray());
    }

    /** Returns the inverse mapping. */
    public FieldOrder reversed() {
        return new FieldOrder(sources);
    }

    int of(int position) {
        return targets[position];
    }

    /** Returns the entry in the other order. */
    public Entry of(Entry entry) {
        return same ? entry : entry.rearranged(sources);
    }

    /** Returns the request in the other order. */
    public Request of(Request request) {
        return same
                ? request
                : new Request(
                        request.steps().stream()
                                .map(step -> step.rearranged(this))
                                .toList(),
                        request.replyRoom());
    }

    /** Returns the rows in the other order. */
    public List<Row> of(List<Row> rows) {
        return same
                ? rows
                : rows.stream()
                        .map(row -> new Row(row.index(), row.action(), of(row.entry()), row.ignored(), row.hint()))
                        .toList();
    }

    /** Returns the entries of a new table in the other order. */
    public List<StagedEntry> ofStaged(List<StagedEntry> batch) {
        return same
                ? batch
                : batch.stream()
                        .map(each -> new StagedEntry(each.index(), each.line(), of(each.entry()), each.life()))
                        .toList();
    }

    /** Returns the page in the other order. */
    public Page of(Page page) {
        return same ? page : new Page(page.entries().stream().map(this::of).toList(), page.lives(), page.hasMore());
    }
}
