package io.cacheport.store;

import static java.util.Objects.requireNonNull;

import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Outcome;
import io.cacheport.table.Page;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Maps this server's order of fields to a shard's and back. They differ only after a sheet has gained a field anywhere
 * but at its end. Fields that this server does not know come after its own, so an entry loses nothing on a round trip.
 */
final class Layout {
    /** For each of our positions, the shard's. */
    private final int[] inShard;

    /** For each of the shard's positions, ours. */
    private final int[] inServer;

    private final boolean same;

    Layout(Sheet server, Sheet shard) {
        inShard = Stream.concat(
                        server.fields().stream().map(field -> requireNonNull(shard.field(field.name()))),
                        shard.fields().stream().filter(field -> server.field(field.name()) == null))
                .mapToInt(Field::position)
                .toArray();
        inServer = new int[inShard.length];
        for (int position = 0; position < inShard.length; position++) {
            inServer[inShard[position]] = position;
        }
        same = IntStream.range(0, inShard.length).allMatch(position -> inShard[position] == position);
    }

    Request toShard(Request request) {
        return same
                ? request
                : new Request(request.steps().stream().map(this::toShard).toList(), request.replyRoom());
    }

    private Step toShard(Step step) {
        int index = step.index();
        Entry entry = toShard(step.entry());
        if (step instanceof Step.Write write) {
            return new Step.Write(
                    index,
                    entry,
                    write.unset().stream().map(field -> inShard[field]).toList());
        }
        if (step instanceof Step.Find find) {
            return new Step.Find(index, entry, find.ignored());
        }
        if (step instanceof Step.Delete delete) {
            return new Step.Delete(index, entry, delete.ignored());
        }
        if (step instanceof Step.Swap swap) {
            return new Step.Swap(index, entry, swap.expected() == null ? null : toShard(swap.expected()));
        }
        return step instanceof Step.Fill fill
                ? new Step.Fill(index, entry, fill.version())
                : new Step.Reserve(index, entry);
    }

    /** A place by age is the shard's own, and means nothing to the server; a place by key is compared across shards. */
    Page.Place toShard(Page.Place place) {
        return place instanceof Page.ByKey byKey ? new Page.ByKey(toShard(byKey.key())) : place;
    }

    private Entry toShard(Entry entry) {
        return same ? entry : entry.rearranged(inServer);
    }

    Outcome toServer(Outcome outcome) {
        return same ? outcome : new Outcome(toServer(outcome.rows()), toServer(outcome.departed()), outcome.version());
    }

    private List<Row> toServer(List<Row> rows) {
        return rows.stream()
                .map(row -> new Row(row.index(), row.action(), toServer(row.entry()), row.ignored()))
                .toList();
    }

    Page toServer(Page page) {
        return new Page(
                page.entries().stream().map(this::toServer).toList(),
                page.next() instanceof Page.ByKey byKey ? new Page.ByKey(toServer(byKey.key())) : page.next());
    }

    private Entry toServer(Entry entry) {
        return same ? entry : entry.rearranged(inShard);
    }
}
