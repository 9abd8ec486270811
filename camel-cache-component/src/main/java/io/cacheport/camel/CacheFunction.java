package io.cacheport.camel;

import io.cacheport.camel.identity.Delivery;
import io.cacheport.camel.identity.DeliveryWait;
import io.cacheport.camel.identity.Place;
import io.cacheport.camel.identity.RequestIds;
import io.cacheport.camel.identity.StableHash;
import io.cacheport.engine.Loader;
import io.cacheport.engine.RunningTable;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Receipt;
import io.cacheport.table.Action;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.Step;
import io.cacheport.table.request.Intent;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.ExpressionAdapter;
import org.apache.camel.support.builder.ExpressionBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The {@code cache} function of the Java DSL, for a cache with one key field and one data field.
 *
 * <pre>{@code
 * .setHeader("visits", cache("hits", header("page"), simple("${sum(${variable._cacheValue}, 1)}")))
 * }</pre>
 */
public final class CacheFunction extends ExpressionAdapter {
    /** The variable that holds the stored value while the expressions run. It is null at first. */
    public static final String CACHE_VALUE = "_cacheValue";

    private final String name;
    private final long nameOfStep;
    private final Expression key;
    private final List<Expression> expressions;
    private @Nullable CacheComponent component;
    private volatile @Nullable String routeId;

    private final SheetUsers.User user = new SheetUsers.User() {
        @Override
        public boolean uses(String cache) {
            String route = routeId;
            return name.equals(cache)
                    && (route == null
                            || Objects.requireNonNull(component)
                                            .getCamelContext()
                                            .getRoute(route)
                                    != null);
        }

        @Override
        public void check(Sheet sheet) {
            checkSuits(sheet);
        }

        @Override
        public String toString() {
            return CacheFunction.this.toString();
        }
    };

    private CacheFunction(String name, Expression key, List<Expression> expressions) {
        this.name = name;
        this.nameOfStep = StableHash.of(name);
        this.key = key;
        this.expressions = expressions;
    }

    /**
     * Runs the expressions in turn, stores the last one's value under the key and returns it, all atomically for that
     * key. With no expression, returns the stored value. If another writer gets in between, the expressions run again,
     * so they should have no side effects.
     */
    public static Expression cache(String name, Expression key, Expression... expressions) {
        return new CacheFunction(name, key, List.of(expressions));
    }

    /** The same as {@link #cache(String, Expression, Expression...)}, for a key that never varies. */
    public static Expression cache(String name, String key, Expression... expressions) {
        return cache(name, ExpressionBuilder.constantExpression(key), expressions);
    }

    @Override
    public void init(CamelContext context) {
        component = context.getComponent("cache", CacheComponent.class);
        component.users().add(user);
        key.init(context);
        expressions.forEach(expression -> expression.init(context));
    }

    @Override
    public @Nullable Object evaluate(Exchange exchange) {
        if (component == null) {
            init(exchange.getContext());
        }
        CacheComponent caches = Objects.requireNonNull(component);
        checkSuits(caches.cache(name).sheet());
        TableCache cache = (TableCache) caches.cache(name);
        if (routeId == null) {
            routeId = ExchangeHelper.getAtRouteId(exchange);
        }
        Object keyValue = key.evaluate(exchange, Object.class);
        Place caller = expressions.isEmpty() ? null : caches.places().placeOfCaller(exchange, false);
        if (caller == null) {
            return evaluate(caches, cache, exchange, keyValue);
        }
        Place call = caller.enterCall(exchange, nameOfStep);
        Delivery delivery = Objects.requireNonNullElse(call.delivery(), Delivery.UNKNOWN);
        boolean failed = true;
        delivery.beginCall();
        try {
            Object value =
                    DeliveryWait.evaluate(call.delivery(), exchange, () -> evaluate(caches, cache, exchange, keyValue));
            failed = false;
            return value;
        } finally {
            delivery.endCall();
            caller.comeBack(exchange, call, failed);
        }
    }

    private @Nullable Object evaluate(
            CacheComponent caches, TableCache cache, Exchange exchange, @Nullable Object keyValue) {
        return cache.evaluate(exchange, table -> {
            checkSuits(table.sheet());
            table.awaitSource();
            return value(table.sheet(), new Evaluation(caches, table, exchange).run(keyValue));
        });
    }

    private void checkSuits(Sheet sheet) {
        if (sheet.fields().size() != 2
                || sheet.keyFields().size() != 1
                || !sheet.formulas().isEmpty()) {
            throw new IllegalArgumentException(
                    "The cache function needs a table with one key field and one data field that is not computed, which "
                            + name + " is not");
        }
    }

    private static @Nullable Object value(Sheet sheet, Row row) {
        Field data = sheet.dataFields().get(0);
        String stored = row.entry().text(data.position());
        return stored == null ? null : data.type().toJava(stored);
    }

    @Override
    public String toString() {
        return "cache(" + name + ", " + key + (expressions.isEmpty() ? "" : ", " + expressions) + ")";
    }

    /** One evaluation: read, compute, and compare-and-swap. A lock would stop the whole shard. */
    private final class Evaluation {
        private final CacheComponent caches;
        private final RunningTable cache;
        private final Sheet sheet;
        private final Exchange exchange;
        private final Map<String, @Nullable Object> fields = new HashMap<>();

        Evaluation(CacheComponent caches, RunningTable cache, Exchange exchange) {
            this.caches = caches;
            this.cache = cache;
            this.sheet = cache.sheet();
            this.exchange = exchange;
        }

        Row run(@Nullable Object keyValue) throws IOException {
            Request lookup = with(sheet.keyFields().get(0), keyValue);
            Row row = lookUp(lookup);
            if (expressions.isEmpty()) {
                Row loaded = orLoaded(row, false);
                cache.tally(List.of(loaded), loaded.action() == row.action() ? 0 : 1, false);
                return loaded;
            }
            String identity = cache.table().key().identity(lookup.steps().get(0).entry());
            return RequestIds.sendSwap(exchange, cache, identity, id -> write(lookup, row, id));
        }

        private Row write(Request lookup, Row found, @Nullable RequestId id) throws IOException {
            Row row = found;
            Place call = Place.of(exchange);
            while (!row.action().isWrite()) {
                Row base = orLoaded(row, true);
                if (base.action() != row.action()) {
                    row = lookUp(lookup); // a full cache has not kept what was loaded
                    base = row.action() == Action.FOUND ? row : base;
                }
                if (call != null) {
                    call.startOver(); // the expressions may call caches too
                }
                Entry next = with(sheet.dataFields().get(0), compute(value(sheet, base)))
                        .steps()
                        .get(0)
                        .entry();
                Receipt receipt = cache.table()
                        .swap(new Step.Swap(0, next, row.action() == Action.FOUND ? row.entry() : null), id);
                row = receipt.rows().get(0);
                if (receipt.isRepeat() && row.action().isWrite()) {
                    cache.countRepeats(1);
                    return row;
                }
            }
            cache.tally(List.of(row), 0, false);
            return row;
        }

        /** An evaluation that writes needs the entry with exactly its key, so a near match counts as a miss. */
        private Row lookUp(Request lookup) {
            Row row = cache.table().apply(lookup, null).rows().get(0);
            Entry wanted = lookup.steps().get(0).entry();
            boolean isNear = !expressions.isEmpty()
                    && sheet.lookups().matching() != null
                    && new Key(sheet).compare(row.entry(), wanted) != 0;
            return isNear ? new Row(0, Action.MISSED, wanted) : row;
        }

        private Row orLoaded(Row row, boolean toWrite) {
            Loader.Backend source = caches.loaders().of(sheet);
            return source == null ? row : cache.load(row, source, toWrite);
        }

        private Request with(Field field, @Nullable Object value) throws IOException {
            fields.put(field.name(), Bodies.plain(exchange, sheet, field, value));
            return caches.running().mappers().javaObjects().read(sheet, fields, Intent.INPUT);
        }

        private @Nullable Object compute(@Nullable Object stored) {
            Object outer = exchange.getVariable(CACHE_VALUE);
            exchange.setVariable(CACHE_VALUE, stored);
            try {
                Object result = null;
                for (Expression expression : expressions) {
                    result = expression.evaluate(exchange, Object.class);
                }
                return result;
            } finally {
                exchange.removeVariable(CACHE_VALUE);
                if (outer != null) {
                    exchange.setVariable(CACHE_VALUE, outer); // this call is an expression of another
                }
            }
        }
    }
}
