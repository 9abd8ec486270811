package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.identity.Place;
import io.cacheport.engine.Claims;
import io.cacheport.sheet.Field;
import io.cacheport.sheet.FieldType;
import io.cacheport.sheet.Sheet;
import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.CamelContextAware;
import org.apache.camel.Exchange;
import org.apache.camel.Ordered;
import org.apache.camel.spi.IdempotentRepository;
import org.apache.camel.support.LRUCacheFactory;
import org.apache.camel.support.SynchronizationAdapter;
import org.apache.camel.support.service.ServiceSupport;
import org.jspecify.annotations.Nullable;

/**
 * Serves Camel's idempotent consumer from a table with one string key. The sheet's threshold and expiry say how long an id
 * is remembered, and the servers of a cluster share them.
 *
 * <p>{@code add} makes a claim, which {@code confirm} makes final. A claim lapses if its server dies.
 *
 * <pre>{@code
 * from("jms:orders").idempotentConsumer(header("orderId"), new CacheIdempotentRepository("seen"))
 * }</pre>
 */
public final class CacheIdempotentRepository extends ServiceSupport implements IdempotentRepository, CamelContextAware {
    private static final int MOST_ASKED_FOR = 100_000;

    /**
     * The ids that {@link #contains(String)} has reported absent. A consumer that is not eager, such as a file consumer
     * with {@code idempotentEager=false}, calls that method before its work. It adds the id afterwards, and never
     * confirms it.
     */
    private final Map<String, Boolean> askedFor = LRUCacheFactory.newLRUCache(MOST_ASKED_FOR);

    private @Nullable String cache;
    private @Nullable CamelContext context;

    /** Kept for as long as the cache runs. */
    private volatile @Nullable IdempotentIds checked;

    private final SheetUsers.User user = new SheetUsers.User() {
        @Override
        public boolean uses(String name) {
            return checked != null && name.equals(cache);
        }

        @Override
        public void check(Sheet sheet) {
            checkSuits(sheet);
        }

        @Override
        public String toString() {
            return "an idempotent repository";
        }
    };

    /** Makes a repository in the cache of this name. */
    public CacheIdempotentRepository(String cache) {
        this.cache = cache;
    }

    /** Makes a repository as a bean. {@link #setCache} must then name its cache. */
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
    protected void doStart() throws Exception {
        // A splitter starts its processors, and so this repository, before Camel starts the components.
        requireNonNull(context, "The repository is not in a route").addStartupListener((started, already) -> ids());
    }

    @Override
    protected void doStop() {
        checked = null;
    }

    private IdempotentIds ids() {
        CacheComponent component = component();
        Cache found = component.cache(requireNonNull(cache, "The repository names no cache"));
        IdempotentIds ids = checked;
        if (ids == null || !ids.areIn(found)) {
            ids = idsIn(found, component);
            checked = ids;
        }
        return ids;
    }

    private IdempotentIds idsIn(Cache found, CacheComponent component) {
        checkSuits(found.sheet());
        component.users().add(user);
        return new IdempotentIds((TableCache) found, component.running().claimsOn(found.sheet()));
    }

    private void checkSuits(Sheet sheet) {
        List<Field> key = sheet.keyFields();
        if (key.size() != 1
                || key.get(0).type() != FieldType.STRING
                || sheet.lookups().matching() != null
                || sheet.versioning() != null) {
            throw new IllegalArgumentException(
                    "An idempotent repository needs a table whose key is one string, matched exactly and with no version, which "
                            + cache + " is not");
        }
    }

    private CacheComponent component() {
        return requireNonNull(context, "The repository is not in a route").getComponent("cache", CacheComponent.class);
    }

    /**
     * Claims an id for a polling consumer. An id that is already claimed is refused at once, as the next poll asks
     * again. An id that {@link #contains(String)} has reported absent is taken to be done, and is stored. So to claim
     * an id, rely on this method's answer alone.
     */
    @Override
    public boolean add(String id) {
        IdempotentIds ids = ids();
        return askedFor.remove(id) != null ? ids.record(id) : ids.tryClaim(ids.read(id));
    }

    /** Claims an id for a message, and waits while another delivery has it. */
    @Override
    public boolean add(Exchange exchange, String id) {
        Object delivery = deliveryOf(exchange);
        IdempotentIds ids = ids();
        IdempotentIds.Id read = ids.read(id);
        if (delivery == null) {
            return ids.tryClaim(read);
        }
        Place step = Place.of(exchange);
        if (!ids.claim(read, new Claims.Attempt(delivery, () -> step != null && step.hasFailed()))) {
            return false;
        }
        // With removeOnFailure off, Camel neither confirms nor removes the id of a failed message. The id must stay.
        exchange.getExchangeExtension().addOnCompletion(new SynchronizationAdapter() {
            @Override
            public void onDone(Exchange done) {
                if (ids.isOpenFor(read, delivery)) {
                    ids.confirm(read);
                }
            }

            @Override
            public int getOrder() {
                return Ordered.LOWEST;
            }
        });
        return true;
    }

    /** Returns what stands for the delivery that an exchange is part of, or null if a consumer has yet to route it. */
    private static @Nullable Object deliveryOf(Exchange exchange) {
        Place place = Place.of(exchange);
        return place != null ? place.message() : exchange.getUnitOfWork();
    }

    @Override
    public boolean contains(String id) {
        IdempotentIds ids = ids();
        IdempotentIds.Id read = ids.read(id);
        boolean isKnown = ids.isClaimed(read) || ids.has(read);
        if (!isKnown) {
            askedFor.put(id, true);
        }
        return isKnown;
    }

    /** Another delivery's claim does not count, as that delivery may yet fail. */
    @Override
    public boolean contains(Exchange exchange, String id) {
        Object delivery = deliveryOf(exchange);
        IdempotentIds ids = ids();
        IdempotentIds.Id read = ids.read(id);
        return (delivery == null ? ids.isClaimed(read) : ids.isSettledFor(read, delivery)) || ids.has(read);
    }

    @Override
    public boolean remove(String id) {
        askedFor.remove(id);
        IdempotentIds ids = ids();
        return ids.remove(ids.read(id));
    }

    @Override
    public boolean confirm(String id) {
        IdempotentIds ids = ids();
        ids.confirm(ids.read(id));
        return true;
    }

    @Override
    public void clear() {
        ids().clear();
    }
}
