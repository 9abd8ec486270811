package io.cacheport.documents;

import com.hazelcast.core.HazelcastException;
import io.cacheport.documents.Shelf.Change;
import io.cacheport.documents.Swap.Outcome;
import io.cacheport.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Frees what nobody can read: expired documents, old tombstones and stray chunks. Every server does, and none waits. */
final class Sweeper {
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);

    /** A sweep reads every key, so a large cache is swept less often, and sweeps take a twentieth of a thread. */
    private static final int REST_PER_WORK = 20;

    private static final Duration LONGEST_ABSENCE = Duration.ofDays(1);

    private final Store store;
    private final Shelf heads;
    private final Chunks chunks;
    private final List<String> maps;
    private final Duration grace;
    private final LongConsumer expired;
    private volatile boolean deletedSince;
    private long nextSweep = System.nanoTime();
    private long nextSearch = nextSweep;
    private long nextForRoom = nextSweep;
    private long lastShort;
    private long lastWhole = nextSweep;
    private int members;

    Sweeper(Store store, Shelf heads, Chunks chunks, List<String> maps, Duration grace, LongConsumer expired) {
        this.store = store;
        this.heads = heads;
        this.chunks = chunks;
        this.maps = maps;
        this.grace = grace;
        this.expired = expired;
        this.lastShort = nextSweep - grace.toNanos();
    }

    synchronized void sweepIfDue() {
        recount();
        long start = System.nanoTime();
        if (start - nextSweep >= 0) {
            removeDue(mayForgetDeletes(start) ? 0 : Long.MIN_VALUE);
            nextSweep = afterRest(start);
        }
        start = System.nanoTime();
        if (start - nextSearch >= 0) {
            chunks.removeStrays(
                    (key, stamp) -> Stamps.of(heads.look(key, Long.BYTES).value()) == stamp);
            nextSearch = afterRest(start) + grace.toNanos() / 2;
        }
    }

    void noteDelete() {
        deletedSince = true;
    }

    /** Frees what it can before a save is refused, young tombstones too, and returns whether it has tried. */
    synchronized boolean makeRoom() {
        long start = System.nanoTime();
        if (!deletedSince && start - nextForRoom < 0) {
            return false;
        }
        deletedSince = false;
        removeDue(Long.MAX_VALUE);
        recount();
        nextForRoom = afterRest(start);
        return true;
    }

    private static long afterRest(long start) {
        long end = System.nanoTime();
        return end + (end - start) * REST_PER_WORK;
    }

    /** A member that was cut off brings back every key that the others lack, so tombstones wait for its return. */
    private boolean mayForgetDeletes(long now) {
        int present = store.hazelcast().getCluster().getMembers().size();
        if (present >= members || now - lastWhole > LONGEST_ABSENCE.toNanos()) {
            members = present;
            lastWhole = now;
        } else {
            lastShort = now;
        }
        return now - lastShort >= grace.toNanos();
    }

    private void removeDue(long tombstonesWithin) {
        List<Head> due = new ArrayList<>();
        List<Change> removals = new ArrayList<>();
        heads.look(new Queries.Due(tombstonesWithin), Head.BYTES).forEach((key, sight) -> {
            due.add(Head.of(sight));
            removals.add(new Change(key, Stamps.of(sight.value()), null));
        });
        List<Outcome> outcomes = heads.swapAll(removals);
        for (int i = 0; i < due.size(); i++) {
            if (outcomes.get(i) == Outcome.DONE && due.get(i).form() != null) {
                expired.accept(1);
                chunks.discard(due.get(i));
            }
        }
    }

    private void recount() {
        if (store.isAlone()) {
            return;
        }
        try {
            for (Future<Boolean> recount : store.call(() -> store.hazelcast()
                    .getExecutorService("cacheport")
                    .submitToAllMembers(new Occupancy.Recount(maps))
                    .values())) {
                recount.get(2, TimeUnit.SECONDS);
            }
        } catch (ExecutionException | TimeoutException | HazelcastException e) {
            LOG.debug("A member has not recounted {}, and will be asked again", heads.name(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
