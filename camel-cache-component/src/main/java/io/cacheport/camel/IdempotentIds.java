package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.engine.Claims;
import io.cacheport.engine.Counter;
import io.cacheport.engine.RunningTable;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Condition;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.WriteOptions;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** The ids of an idempotent repository: those that are done in its table, and those under way in its {@link Claims}. */
final class IdempotentIds {
    private static final WriteOptions IF_ABSENT = new WriteOptions(new Condition(false, Entry.EMPTY, List.of()), 0);

    /**
     * An id that has been read.
     *
     * @param given the id as Camel gave it
     * @param stored the id as the key field stores it, which is what claims go by
     */
    record Id(String given, String stored) {}

    private final TableCache cache;
    private final Claims claims;

    IdempotentIds(TableCache cache, Claims claims) {
        this.cache = cache;
        this.claims = claims;
    }

    /** Whether they are kept in this cache, as it now runs. */
    boolean areIn(Cache found) {
        return found.equals(cache);
    }

    /** Reads an id by the rules for any key of the table. */
    Id read(String id) {
        Sheet sheet = cache.sheet();
        return new Id(
                id,
                requireNonNull(keyOf(sheet, id).text(sheet.keyFields().get(0).position())));
    }

    private static Entry keyOf(Sheet sheet, String id) {
        return request(sheet, Intent.LOOKUP, id).steps().get(0).entry();
    }

    /** Claims an id that is neither done nor claimed. */
    boolean tryClaim(Id id) {
        return claimUnlessDone(id, () -> claims.tryTake(id.stored));
    }

    /** Claims an id that is not done, once no other delivery has it. */
    boolean claim(Id id, Claims.Attempt attempt) {
        return claimUnlessDone(id, () -> claims.take(id.stored, attempt));
    }

    private boolean claimUnlessDone(Id id, BooleanSupplier take) {
        boolean isNew = false;
        try {
            if (!take.getAsBoolean()) {
                return false;
            }
        } catch (Rejection e) {
            throw new CacheRejectedException(cache.sheet(), e);
        }
        try {
            // A delete on the condition that the entry is absent changes nothing. It is used instead of a lookup, which
            // a replica might answer.
            isNew = delete(id, IF_ABSENT) == Action.MISSED;
            return isNew;
        } finally {
            if (!isNew) {
                claims.release(id.stored);
            }
        }
    }

    void confirm(Id id) {
        claims.finish(id.stored, () -> record(id.given));
    }

    /** Stores an id as done, and returns whether it was new. It is a whole write, as the sheet may have data fields. */
    boolean record(String id) {
        return send(sheet -> request(sheet, Intent.PUT, id)) == Action.ADDED;
    }

    boolean has(Id id) {
        boolean found = send(sheet -> Request.of(new Step.Find(0, keyOf(sheet, id.given), List.of()))) == Action.FOUND;
        cache.running().count(Counter.MISSES, found ? 0 : 1);
        return found;
    }

    boolean isClaimed(Id id) {
        return claims.isTaken(id.stored);
    }

    boolean isOpenFor(Id id, Object delivery) {
        return claims.isOpenFor(id.stored, delivery);
    }

    boolean isSettledFor(Id id, Object delivery) {
        return claims.isSettledFor(id.stored, delivery);
    }

    /** Releases this server's claim on an id. If there is no such claim, forgets that the id is done. */
    boolean remove(Id id) {
        return claims.release(id.stored) || delete(id, WriteOptions.NONE) == Action.DELETED;
    }

    void clear() {
        claims.clear();
        cache.run(table -> table.clear(null));
    }

    private Action delete(Id id, WriteOptions options) {
        return send(sheet -> Request.of(new Step.Delete(0, keyOf(sheet, id.given), List.of(), options)));
    }

    /** Returns the request of one id. A write is made only if the id is absent. */
    private static Request request(Sheet sheet, Intent intent, String id) {
        RequestBuilder request = new RequestBuilder(sheet, intent);
        request.value(sheet.keyFields().get(0), id);
        if (intent == Intent.PUT) {
            request.onlyIf(false, Map.of());
        }
        try {
            request.endEntry();
            return request.build();
        } catch (Rejection e) {
            throw new CacheRejectedException(sheet, e);
        }
    }

    /**
     * The call has no request id. Camel removes an id when its delivery fails, so the redelivery must store the id
     * again, rather than get the first delivery's answer from the request log.
     */
    private Action send(Function<Sheet, Request> request) {
        return cache.run(table -> send(table, request.apply(table.sheet())));
    }

    private static Action send(RunningTable table, Request request) {
        table.awaitSource();
        try {
            List<Row> rows = table.table().apply(request, null).rows();
            if (rows.get(0).action() != Action.MISSED) { // a miss would be logged, and every new id is a miss
                table.tally(rows, 0, false);
            }
            return rows.get(0).action();
        } catch (Rejection e) {
            if (e.code() == Fault.Code.CONFLICT) {
                return Action.FOUND;
            }
            throw new CacheRejectedException(table.sheet(), e);
        }
    }
}
