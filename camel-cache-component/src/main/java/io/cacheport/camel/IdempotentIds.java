package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.engine.Claims;
import io.cacheport.engine.Counter;
import io.cacheport.engine.RunningTable;
import io.cacheport.sheet.Field;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The ids of an idempotent repository: those that are done in its table, and those under way in its {@link Claims}. */
final class IdempotentIds {
    private final RunningTable table;
    private final Claims claims;
    private final Field key;

    IdempotentIds(RunningTable table, Claims claims) {
        this.table = table;
        this.claims = claims;
        this.key = table.sheet().keyFields().get(0);
    }

    /** Claims an id that is neither done nor claimed. */
    boolean tryClaim(String id) {
        return claimUnlessDone(id, () -> claims.tryTake(asStored(id)));
    }

    /** Claims an id that is not done, once no other delivery has it. */
    boolean claim(String id, Claims.Attempt attempt) {
        return claimUnlessDone(id, () -> claims.take(asStored(id), attempt));
    }

    private boolean claimUnlessDone(String id, BooleanSupplier take) {
        boolean isNew = false;
        try {
            if (!take.getAsBoolean()) {
                return false;
            }
        } catch (Rejection e) {
            throw new CacheRejectedException(table.sheet(), e);
        }
        try {
            // A delete on the condition that the entry is absent changes nothing. It is used instead of a lookup, which
            // a replica might answer.
            isNew = send(request(Intent.DELETE, id, true)) == Action.MISSED;
            return isNew;
        } finally {
            if (!isNew) {
                claims.release(asStored(id));
            }
        }
    }

    void confirm(String id) {
        claims.finish(asStored(id), () -> record(id));
    }

    /** Stores an id as done, and returns whether it was new. */
    boolean record(String id) {
        return send(request(Intent.PUT, id, true)) == Action.ADDED;
    }

    boolean has(String id) {
        boolean found = send(request(Intent.LOOKUP, id, false)) == Action.FOUND;
        table.count(Counter.MISSES, found ? 0 : 1);
        return found;
    }

    boolean isClaimed(String id) {
        return claims.isTaken(asStored(id));
    }

    boolean isOpenFor(String id, Object delivery) {
        return claims.isOpenFor(asStored(id), delivery);
    }

    boolean isSettledFor(String id, Object delivery) {
        return claims.isSettledFor(asStored(id), delivery);
    }

    /** Releases this server's claim on an id. If there is no such claim, forgets that the id is done. */
    boolean remove(String id) {
        return claims.release(asStored(id)) || send(request(Intent.DELETE, id, false)) == Action.DELETED;
    }

    void clear() {
        claims.clear();
        table.clear(null);
    }

    /** Returns an id as the table's key field reads it. */
    private String asStored(String id) {
        return requireNonNull(
                request(Intent.LOOKUP, id, false).steps().get(0).entry().text(key.position()));
    }

    private Request request(Intent intent, String id, boolean onlyIfAbsent) {
        RequestBuilder request = new RequestBuilder(table.sheet(), intent);
        request.value(key, id);
        if (onlyIfAbsent) {
            request.onlyIf(false, Map.of());
        }
        try {
            request.endEntry();
            return request.build();
        } catch (Rejection e) {
            throw new CacheRejectedException(table.sheet(), e);
        }
    }

    /**
     * The call has no request id. Camel removes an id when its delivery fails, so the redelivery must store the id
     * again, rather than get the first delivery's answer from the request log.
     */
    private Action send(Request request) {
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
