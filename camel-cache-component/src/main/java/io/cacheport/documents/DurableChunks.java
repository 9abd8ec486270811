package io.cacheport.documents;

import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.store.journal.StoredChunks;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The chunks of a persistent cache in its database.
 *
 * <p>The heads are a persistent table, so the journal holds back each answer, the lease keeps a second server out, and
 * the fence stops a deposed owner. The chunks are written out of place, as in shadow paging, under one invariant: <b>at
 * every instant, the database has all the chunks of every head that it has.</b> So a crash or a backup may come at any
 * instant. Two rules keep it.
 *
 * <ol>
 *   <li><b>Chunks go in before their head.</b> A saver stores them a megabyte to a transaction, and only then swaps the
 *       head. That needs no fence: a set is new to each save, so a deposed saver can only leave strays.
 *   <li><b>Chunks go out after their head.</b> The heap is ahead of the database, and a deposed server's is simply wrong.
 *       So a set is deleted only after a look at the heads has missed it, and the database has then confirmed that look;
 *       see {@link TableClient#confirmed}. A head that has gone for good never returns, so the delete may be as late as
 *       it likes.
 * </ol>
 *
 * <p>A save or delete does not wait for the second rule. It retires the old set, and the next sweep deletes many
 * at once. What a server had retired or half saved when it died, the others or its next life find as {@link Strays}.
 *
 * <p>The first rule also holds while a running cache gains {@code persist}. The change of sheet stores the chunks of every
 * head while swaps wait, just before it switches. A saver whose swap comes after the switch stores its own chunks first.
 *
 * <p>The heap keeps a copy of each chunk, so that a read needs no database. A copy that is missing, as after a restart or
 * the loss of two servers, is read from here again.
 */
final class DurableChunks {
    private static final int LOOKED_UP_AT_ONCE = 1000;

    private final StoredChunks rows;
    private final Strays strays;
    private final Queue<ChunkSet> retired = new ConcurrentLinkedQueue<>();

    DurableChunks(StoredChunks rows, Duration grace, Clock clock) {
        this.rows = rows;
        this.strays = new Strays(grace, clock);
    }

    void insert(long set, int first, List<byte[]> chunks) {
        rows.insert(set, first, chunks);
    }

    List<byte[]> read(long set, int first, int end) {
        return rows.read(set, first, end);
    }

    /** Returns how many chunks the database has of each set. */
    Map<Long, Integer> sets() {
        return rows.sets();
    }

    /** Takes sets that no head is thought to name, now or later. */
    void retire(List<ChunkSet> sets) {
        retired.addAll(sets);
    }

    /** Deletes the sets that have been retired so far. */
    void deleteRetired(TableClient heads) {
        for (int left = retired.size(); left > 0; left -= LOOKED_UP_AT_ONCE) {
            List<ChunkSet> batch = new ArrayList<>();
            for (ChunkSet set; batch.size() < LOOKED_UP_AT_ONCE && (set = retired.poll()) != null; ) {
                batch.add(set);
            }
            if (!batch.isEmpty()) {
                delete(batch, heads);
            }
        }
    }

    private void delete(List<ChunkSet> batch, TableClient heads) {
        try {
            rows.delete(heads.confirmed(() -> unnamed(batch, heads)));
        } catch (StoreException e) {
            retired.addAll(batch);
            throw e;
        }
    }

    private static Map<Long, Integer> unnamed(List<ChunkSet> sets, TableClient heads) {
        Map<Long, Integer> unnamed = new HashMap<>();
        sets.forEach(set -> unnamed.put(set.id(), set.count()));
        List<Step> lookups = IntStream.range(0, sets.size())
                .<Step>mapToObj(i -> new Step.Find(i, Entry.of(sets.get(i).key()), List.of()))
                .toList();
        heads.apply(new Request(lookups), null).rows().stream()
                .filter(row -> row.action() == Action.FOUND)
                .forEach(row -> unnamed.remove(DocumentHead.of(row.entry()).chunkSet()));
        return unnamed;
    }

    /**
     * Deletes the sets that have been suspected as strays for long enough.
     *
     * @param named gives the sets that heads name
     */
    void deleteStrays(TableClient heads, Supplier<Set<Long>> named) {
        rows.delete(strays.find(rows::sets, () -> heads.confirmed(named)));
    }
}
