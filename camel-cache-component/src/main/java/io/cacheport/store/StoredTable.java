package io.cacheport.store;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Outcome;
import io.cacheport.table.Page;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.Wire;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A cache's table, wherever its shards are. Every method throws {@link StoreException} if one can't be reached. Entries
 * that a call makes leave by threshold or expiry go to the listener that the table was opened with.
 */
public final class StoredTable {
    private static final int EXPORT_PAGE = 5000;

    private final Sheet sheet;
    private final Key key;
    private final List<ShardLink> shards;
    private final Consumer<List<Row>> departures;

    StoredTable(Sheet sheet, List<ShardLink> shards, Consumer<List<Row>> departures) {
        this.sheet = sheet;
        this.key = new Key(sheet);
        this.shards = shards;
        this.departures = departures;
    }

    /**
     * Carries out a request, with one call to each shard that it touches.
     *
     * @param id makes a request that writes safe to repeat
     * @throws Rejection if the table refuses it
     */
    public Outcome apply(Request request, @Nullable RequestId id) {
        return send(request, id == null || !request.writes() ? null : Ticket.of(id, fingerprint(request)));
    }

    /**
     * Replaces an entry if it is still as expected, and returns the row of that write, or else of a lookup.
     *
     * @param id makes the swaps of one key a single request, of which only the first to succeed is applied
     */
    public Row swap(Step.Swap swap, @Nullable RequestId id) {
        Request keyAlone = Request.of(new Step.Reserve(0, key.of(swap.entry())));
        return send(Request.of(swap), id == null ? null : Ticket.of(id, fingerprint(keyAlone)))
                .rows()
                .get(0);
    }

    private Outcome send(Request request, @Nullable Ticket ticket) {
        if (shards.size() == 1) {
            return announced(shards.get(0).apply(request, ticket));
        }
        Scatter scatter = new Scatter(sheet, key, request, shards.size());
        return scatter.run(ticket, (shard, part) -> announced(shards.get(shard).apply(part, ticket)));
    }

    private Outcome announced(Outcome outcome) {
        if (!outcome.departed().isEmpty()) {
            departures.accept(outcome.departed());
        }
        return outcome;
    }

    private long fingerprint(Request request) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            try (var out = new DataOutputStream(
                    new BufferedOutputStream(new DigestOutputStream(OutputStream.nullOutputStream(), digest), 512))) {
                Wire.writeSteps(out, shards.get(0).inShardOrder(request).steps());
            }
            return ByteBuffer.wrap(digest.digest()).getLong();
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Removes every entry, and returns how many there were. */
    public long clear(@Nullable RequestId id) {
        Ticket ticket = id == null ? null : Ticket.of(id, 0);
        int first = Scatter.firstShard(ticket, shards.size());
        long cleared = 0;
        for (int i = 0; i < shards.size(); i++) {
            cleared += shards.get((first + i) % shards.size()).clear(ticket);
        }
        return cleared;
    }

    /** Frees the entries that have expired. */
    public void sweep() {
        for (ShardLink shard : shards) {
            if (shard.measure().hasExpired()) {
                announced(shard.sweep());
            }
        }
    }

    /** Returns how much the table holds. */
    public Size size() {
        return shards.stream().map(shard -> shard.measure().size()).reduce(new Size(0, 0, 0), Size::plus);
    }

    /** Returns up to {@code limit} entries in ascending key order, from after a place. */
    public Page page(Page.ByKey after, int limit) {
        List<Entry> entries = new ArrayList<>();
        Entry frontier = null; // past this key, some shard has entries that it did not give
        for (ShardLink shard : shards) {
            Page page = shard.page(after, limit);
            entries.addAll(page.entries());
            if (page.next() instanceof Page.ByKey next && (frontier == null || key.compare(next.key(), frontier) < 0)) {
                frontier = next.key();
            }
        }
        entries.sort(key);
        int end = Math.min(
                limit, frontier == null ? entries.size() : Collections.binarySearch(entries, frontier, key) + 1);
        boolean more = frontier != null || end < entries.size();
        return new Page(entries.subList(0, end), more ? new Page.ByKey(entries.get(end - 1)) : null);
    }

    /** Walks every entry, a page at a time. Each shard's come in the order in which the threshold would remove them. */
    public Iterator<List<Entry>> oldestFirst() {
        return new Iterator<>() {
            private int shard;
            private Page.Place place = Page.ByAge.START;

            @Override
            public boolean hasNext() {
                return shard < shards.size();
            }

            @Override
            public List<Entry> next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                Page page = shards.get(shard).page(place, EXPORT_PAGE);
                place = page.next() != null ? page.next() : Page.ByAge.START;
                shard += page.next() != null ? 0 : 1;
                return page.entries();
            }
        };
    }

    /** Lets go of the table. Its entries end only if they are this server's alone. */
    public void close() {
        shards.forEach(ShardLink::close);
    }
}
