package io.cacheport.engine;

import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetBuilder;
import io.cacheport.sheet.SimpleFolding;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import io.cacheport.store.TableClient;
import io.cacheport.table.Action;
import io.cacheport.table.Condition;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.time.BackgroundTasks;
import io.cacheport.value.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ids that an idempotent repository's servers are working on. The repository's own table has only the ids whose
 * work is done, so a delivery that fails or dies never leaves an id there.
 *
 * <p>A claim is a lease: an entry with its holder's token, in an in-memory table whose entries expire. The holder's
 * server renews the claim five times in each lease. A claim that no server renews lapses, whether the server has died
 * or never learned that it got the claim. If claims lapse under a live holder, or their table is lost, a message may be
 * processed twice, but is not dropped.
 *
 * <p>An id is recorded as done before its claim is released. So whoever gets the claim next, and then looks the id up,
 * finds it.
 */
public final class Claims {
    private static final Logger LOG = LoggerFactory.getLogger(Claims.class);

    /**
     * Longer than the cluster takes to recover from a killed server, so that a live holder keeps its claims meanwhile.
     */
    static final Duration LEASE = Duration.ofSeconds(15);

    private static final int RENEWALS_IN_A_LEASE = 5;
    private static final int RENEWALS_IN_A_CALL = 1000;
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);

    /**
     * One try at the work on an id.
     *
     * @param delivery the same for all tries within one delivery, such as the retries of an error handler
     * @param hasFailed whether this try has ended in a failure
     */
    public record Attempt(Object delivery, BooleanSupplier hasFailed) {}

    /**
     * A claim that this server holds.
     *
     * @param recording records the id as done; null until the work is finished
     */
    private record Held(
            Entry claim,
            @Nullable Attempt attempt,
            @Nullable Runnable recording) {
        boolean isOpenFor(Object delivery) {
            return recording == null && attempt != null && attempt.delivery.equals(delivery);
        }

        boolean hasFailed() {
            return attempt != null && attempt.hasFailed.getAsBoolean();
        }
    }

    private final String cache;
    private final Duration patience;
    private final Key key;
    private final TableClient table;
    private final List<BackgroundTasks.Task> background;
    private final String server = UUID.randomUUID() + "/";
    private final AtomicLong tokens = new AtomicLong();

    /** Keyed by the identity of the id, which may ignore case. */
    private final Map<String, Held> held = new ConcurrentHashMap<>();

    /** Opens the claims on the ids of a table whose key is one string. */
    Claims(Sheet ids, Store store, BackgroundTasks tasks, Duration lease) {
        Sheet sheet = sheetFor(ids, lease);
        this.cache = ids.name();
        this.patience = lease.multipliedBy(2);
        this.key = new Key(sheet);
        this.table = store.openClaims(cache, sheet);
        Duration period = lease.dividedBy(RENEWALS_IN_A_LEASE);
        // Two tasks, so that a database that hangs holds up no renewal.
        this.background = List.of(tasks.every(period, this::renew), tasks.every(period, this::recordFinished));
    }

    private static Sheet sheetFor(Sheet ids, Duration lease) {
        SheetBuilder sheet = Sheet.named("idempotent-claims").key("id", FieldType.STRING);
        if (ids.keyFields().get(0).ignoresCase()) {
            sheet.ignoreCase();
        }
        if (ids.scope() == Sheet.Scope.NODE) {
            sheet.scope(Sheet.Scope.NODE);
        }
        Sheet claims = sheet.data("token", FieldType.STRING)
                .shards(ids.shards())
                .expireAfterWrite(lease)
                .build();
        return SimpleFolding.isIn(ids) ? SimpleFolding.of(claims) : claims;
    }

    /** Claims an id, unless it is claimed. */
    public boolean tryTake(String id) {
        return tryTake(id, null);
    }

    private boolean tryTake(String id, @Nullable Attempt attempt) {
        Entry claim = Entry.of(id, server + tokens.incrementAndGet());
        if (apply(new Step.Swap(0, claim, null)) != Action.ADDED) {
            return false;
        }
        held.put(key.identity(claim), new Held(claim, attempt, null));
        return true;
    }

    /**
     * Claims an id for a delivery, and waits while another delivery has it. Returns false if the id
     * {@link #isSettledFor} this delivery, unless the delivery's earlier try has failed.
     *
     * @throws StoreException if the other delivery still has the id after two leases
     */
    public boolean take(String id, Attempt attempt) {
        Held here = held.get(identity(id));
        if (here != null
                && here.isOpenFor(attempt.delivery)
                && here.hasFailed()
                && held.replace(identity(id), here, new Held(here.claim, attempt, null))) {
            return true;
        }
        long start = table.clock().nanos();
        while (true) {
            if (isSettledFor(id, attempt.delivery)) {
                return false;
            }
            if (tryTake(id, attempt)) {
                return true;
            }
            Duration waited = table.clock().since(start);
            if (waited.compareTo(patience) > 0 || Thread.currentThread().isInterrupted()) {
                throw new StoreException(
                        StoreException.Kind.BUSY,
                        cache + ": another delivery is still at work on the id " + Words.quote(id)
                                + ", and may yet fail; send this one again later");
            }
            table.clock().pause(waited.compareTo(LONGEST_PAUSE) < 0 ? waited : LONGEST_PAUSE);
        }
    }

    /** Whether a delivery has an id already, or the id's work is done here and about to be recorded. */
    public boolean isSettledFor(String id, Object delivery) {
        Held here = held.get(identity(id));
        return here != null && (here.recording != null || here.isOpenFor(delivery));
    }

    /** Whether any server has a claim on an id. */
    public boolean isTaken(String id) {
        return apply(new Step.Find(0, Entry.of(id), List.of())) == Action.FOUND;
    }

    /** Whether this server has a claim on an id for a delivery that is not finished. */
    public boolean isOpenFor(String id, Object delivery) {
        Held here = held.get(identity(id));
        return here != null && here.isOpenFor(delivery);
    }

    /**
     * Records an id as done, and releases this server's claim. If the store is out of reach, the claim stays, and both are done
     * in the background.
     */
    public void finish(String id, Runnable recording) {
        Held finished =
                held.computeIfPresent(identity(id), (unused, open) -> new Held(open.claim, open.attempt, recording));
        if (finished == null) {
            recording.run();
        } else {
            record(finished, recording);
        }
    }

    private boolean record(Held finished, Runnable recording) {
        try {
            recording.run();
        } catch (StoreException e) {
            LOG.debug("Cache {} can't record an id now, and will try again", cache, e);
            return false;
        } catch (RuntimeException e) {
            release(finished);
            throw e;
        }
        release(finished);
        return true;
    }

    /** Releases this server's claim on an id, and returns whether it had one whose work was not finished. */
    public boolean release(String id) {
        Held here = held.get(identity(id));
        if (here != null) {
            release(here);
        }
        return here != null && here.recording == null;
    }

    private void release(Held here) {
        held.remove(key.identity(here.claim), here);
        WriteOptions ifStillOurs = new WriteOptions(new Condition(true, here.claim, List.of()), 0);
        try {
            apply(new Step.Delete(0, key.of(here.claim), List.of(), ifStillOurs));
        } catch (Rejection | StoreException e) {
            LOG.debug("A claim of cache {} has lapsed, or soon will", cache, e);
        }
    }

    /** Drops the claims of all servers. */
    public void clear() {
        held.clear();
        table.clear(null);
    }

    private void renew() {
        List<Held> all = List.copyOf(held.values());
        for (int start = 0; start < all.size(); start += RENEWALS_IN_A_CALL) {
            List<Step> renewals = new ArrayList<>();
            for (Held here : all.subList(start, Math.min(start + RENEWALS_IN_A_CALL, all.size()))) {
                renewals.add(new Step.Swap(renewals.size(), here.claim, here.claim));
            }
            table.apply(new Request(renewals), null);
        }
    }

    private void recordFinished() {
        for (Held here : held.values()) {
            if (here.recording != null && !record(here, here.recording)) {
                return;
            }
        }
    }

    private String identity(String id) {
        return key.identity(Entry.of(id));
    }

    private Action apply(Step step) {
        return table.apply(Request.of(step), null).rows().get(0).action();
    }

    void close() {
        background.forEach(BackgroundTasks.Task::stop);
        table.close();
    }
}
