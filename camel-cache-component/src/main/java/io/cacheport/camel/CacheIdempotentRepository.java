package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.engine.Counter;
import io.cacheport.engine.RunningTable;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Intent;
import io.cacheport.table.Rejection;
import io.cacheport.table.RequestBuilder;
import io.cacheport.table.Row;
import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.CamelContextAware;
import org.apache.camel.spi.IdempotentRepository;
import org.apache.camel.support.service.ServiceSupport;
import org.jspecify.annotations.Nullable;

/**
 * Serves Camel's idempotent consumer from a table with one string key. The sheet's threshold and expiry say how long an id
 * is remembered, and the servers of a cluster share them.
 *
 * <pre>{@code
 * from("jms:orders").idempotentConsumer(header("orderId"), new CacheIdempotentRepository("seen"))
 * }</pre>
 */
public final class CacheIdempotentRepository extends ServiceSupport implements IdempotentRepository, CamelContextAware {
    private @Nullable String cache;
    private @Nullable CamelContext context;

    /** Makes a repository in the cache of this name. */
    public CacheIdempotentRepository(String cache) {
        this.cache = cache;
    }

    /** Makes a repository as a bean, which {@link #setCache} then names the cache of. */
    public CacheIdempotentRepository() {}

    /** Names the cache. */
    public void setCache(String cache) {
        this.cache = cache;
    }

    @Override
    public void setCamelContext(CamelContext context) {
        this.context = context;
    }

    @Override
    @SuppressWarnings("NullAway") // Camel asks, to find out whether to set it
    public CamelContext getCamelContext() {
        return context;
    }

    @Override
    protected void doStart() {
        table();
    }

    private RunningTable table() {
        Cache found = requireNonNull(context, "The repository is not in a route")
                .getComponent("cache", CacheComponent.class)
                .cache(requireNonNull(cache, "The repository names no cache"));
        List<Field> key = found.sheet().keyFields();
        if (!(found instanceof TableCache table)
                || key.size() != 1
                || key.get(0).type() != FieldType.STRING
                || found.sheet().lookups().matching() != null
                || found.sheet().versioning() != null) {
            throw new IllegalArgumentException(
                    "An idempotent repository needs a table whose key is one string, matched exactly and with no version, which "
                            + cache + " is not");
        }
        return table.running();
    }

    /**
     * The call has no request id. Camel takes an id out when its delivery fails, and a redelivery that was answered as the first
     * delivery had been would not put it in again.
     */
    private Action send(Intent intent, String id) {
        RunningTable table = table();
        table.awaitSource();
        RequestBuilder request = new RequestBuilder(table.sheet(), intent);
        request.value(table.sheet().keyFields().get(0), id);
        if (intent == Intent.PUT) {
            request.onlyIf(false, Map.of());
        }
        request.endEntry();
        try {
            List<Row> rows = table.table().apply(request.build(), null).rows();
            Action action = rows.get(0).action();
            if (action == Action.MISSED) {
                table.count(Counter.MISSES, intent == Intent.DELETE ? 0 : 1); // and not logged, as every new id is one
            } else {
                table.tally(rows, 0, false);
            }
            return action;
        } catch (Rejection e) {
            if (e.code() == Fault.Code.CONFLICT) {
                return Action.FOUND;
            }
            throw new CacheRejectedException(table.sheet(), e);
        }
    }

    @Override
    public boolean add(String id) {
        return send(Intent.PUT, id) == Action.ADDED;
    }

    @Override
    public boolean contains(String id) {
        return send(Intent.LOOKUP, id) == Action.FOUND;
    }

    @Override
    public boolean remove(String id) {
        return send(Intent.DELETE, id) == Action.DELETED;
    }

    @Override
    public boolean confirm(String id) {
        return true;
    }

    @Override
    public void clear() {
        table().clear(null);
    }
}
