package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.camel.operation.ObjectMappers;
import io.cacheport.camel.source.LoadContext;
import io.cacheport.camel.source.SourceEndpoint;
import io.cacheport.engine.Claims;
import io.cacheport.engine.Engine;
import io.cacheport.engine.FeedDispatcher;
import io.cacheport.engine.RunningCache;
import io.cacheport.engine.RunningDocuments;
import io.cacheport.engine.RunningTable;
import io.cacheport.engine.SourceRefresher;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SourceSettings;
import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.Store;
import io.cacheport.time.PooledTasks;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckRegistry;
import org.apache.camel.spi.ThreadPoolProfile;
import org.apache.camel.util.concurrent.ThreadPoolRejectedPolicy;
import org.jspecify.annotations.Nullable;

/** What a component has from its start to its stop: the running caches, and what they share. Each is made on first use. */
final class ComponentRuntime {
    private final CacheComponent component;
    private final CamelContext context;
    private final Supplier<Store> store;
    private final @Nullable String serverId;
    private final ScheduledExecutorService timer;
    private final ExecutorService workers;
    private final ObjectMappers mappers;
    private final LoadContext loads;
    private final Map<String, Cache> byName = new ConcurrentHashMap<>();

    /** A cache is opened or changed under the lock of its name, so one that reads its database holds up no other. */
    private final Map<String, Object> nameLocks = new ConcurrentHashMap<>();

    /** Shared by all who open or change a cache. The close takes it alone, and so misses no cache. */
    private final ReadWriteLock lifetime = new ReentrantReadWriteLock();

    private volatile @Nullable Engine engine;

    @GuardedBy("this")
    private @Nullable HealthCheck healthCheck;

    private volatile Duration silenceOfSources = Duration.ofMinutes(10);
    private volatile boolean closed;
    private volatile boolean keepsSourcesFresh;

    ComponentRuntime(CacheComponent component, Supplier<Store> store, @Nullable String serverId) {
        this.component = component;
        this.context = component.getCamelContext();
        this.store = store;
        this.serverId = serverId;
        this.mappers = new ObjectMappers(context);
        this.loads = new LoadContext(context, mappers, component.budget(), component.clock());
        this.timer = context.getExecutorServiceManager().newScheduledThreadPool(this, "CacheTimer", timerProfile());
        this.workers = context.getExecutorServiceManager().newThreadPool(this, "CacheWorker", workerProfile());
    }

    /** Camel's default would refuse the 1,001st task, and every cache and persistent shard has some. */
    private static ThreadPoolProfile timerProfile() {
        ThreadPoolProfile profile = new ThreadPoolProfile("CacheTimer");
        profile.setPoolSize(1);
        profile.setMaxQueueSize(-1);
        profile.setRejectedPolicy(ThreadPoolRejectedPolicy.Abort);
        return profile;
    }

    /**
     * The pool is unbounded, as a background task may run a user's route that hangs, and no other task must wait for
     * its thread.
     */
    private static ThreadPoolProfile workerProfile() {
        ThreadPoolProfile profile = new ThreadPoolProfile("CacheWorker");
        profile.setPoolSize(1); // with a core size of 0, Camel would allow only one thread
        profile.setAllowCoreThreadTimeOut(true);
        profile.setMaxPoolSize(Integer.MAX_VALUE);
        profile.setMaxQueueSize(0);
        profile.setKeepAliveTime(5L);
        profile.setRejectedPolicy(ThreadPoolRejectedPolicy.Abort);
        return profile;
    }

    @Nullable
    Cache get(String name) {
        return byName.get(name);
    }

    Cache open(Sheet sheet, PortRoutes routes) {
        lifetime.readLock().lock();
        try {
            synchronized (lockOf(sheet)) {
                return openOnce(sheet, routes);
            }
        } finally {
            lifetime.readLock().unlock();
        }
    }

    private Object lockOf(Sheet sheet) {
        return nameLocks.computeIfAbsent(sheet.name(), unused -> new Object());
    }

    private Cache openOnce(Sheet sheet, PortRoutes routes) {
        if (closed) {
            throw new StoreException(StoreException.Kind.UNAVAILABLE, "The cache component has stopped");
        }
        Cache cache = byName.get(sheet.name());
        if (cache == null) {
            RunningCache running = engine().open(sheet);
            cache = running instanceof RunningTable table
                    ? new TableCache(withSource(table), routes)
                    : new DocumentCache((RunningDocuments) running, routes);
            byName.put(sheet.name(), cache);
            Stream.of(FeedKind.values())
                    .forEach(kind -> component.feedRoutes(sheet.name(), kind).follow());
        }
        return cache;
    }

    /** Checks the sheets of a start. With none, the store is not needed yet. */
    void check(Collection<Sheet> sheets) {
        if (!sheets.isEmpty()) {
            engine().check(sheets);
        }
    }

    /** Puts another sheet in force for a table, if that is running. */
    void change(Sheet sheet) {
        lifetime.readLock().lock();
        try {
            synchronized (lockOf(sheet)) {
                changeIfRunning(sheet);
            }
        } finally {
            lifetime.readLock().unlock();
        }
    }

    private void changeIfRunning(Sheet sheet) {
        if (byName.get(sheet.name()) instanceof TableCache before) {
            PortRoutes routes = before.portRoutes();
            TableCache after = new TableCache(withSource(engine().change(before.running(), sheet)), routes);
            LongConsumer meter = before.latency();
            if (meter != null) {
                after.timeWith(meter);
            }
            byName.put(sheet.name(), after);
        }
    }

    FeedDispatcher follow(TableCache table, FeedKind kind, FeedDispatcher.Routes routes) {
        return engine().follow(table.running(), kind, routes);
    }

    /** Sets how long a source may stay silent, for tables opened from now on. Tests can't wait ten minutes. */
    void limitSilenceOfSources(Duration longest) {
        silenceOfSources = longest;
    }

    Claims claimsOn(Sheet ids) {
        Engine started = engine;
        return (started != null ? started : engine()).claimsOn(ids);
    }

    private RunningTable withSource(RunningTable table) {
        SourceSettings source = table.sheet().source();
        if (source != null) {
            engine().loadFrom(table, new SourceEndpoint(loads, table.sheet(), source, silenceOfSources));
            if (keepsSourcesFresh) {
                requireNonNull(table.source()).keepFresh();
            }
        }
        return table;
    }

    /** Loads the tables that have a source, and keeps them and any later ones fresh. */
    void loadSources() {
        keepsSourcesFresh = true;
        for (Cache cache : byName.values()) {
            SourceRefresher source =
                    cache instanceof TableCache table ? table.running().source() : null;
            if (source != null) {
                source.awaitFirstLoad();
                source.keepFresh();
            }
        }
    }

    private synchronized Engine engine() {
        Engine started = engine;
        if (started == null) {
            started = new Engine(
                    store.get(),
                    serverId,
                    new PooledTasks(timer, workers, StoreException.class),
                    component.getDataSource());
            engine = started;
            HealthCheckRegistry checks = HealthCheckRegistry.get(context);
            if (checks != null) {
                healthCheck = new StoreHealthCheck("cache", started);
                checks.register(healthCheck);
            }
        }
        return started;
    }

    boolean hasLostStore() {
        Engine started = engine;
        return started != null && !started.store().isRunning() && !closed;
    }

    ObjectMappers mappers() {
        return mappers;
    }

    LoadContext loads() {
        return loads;
    }

    void close() {
        lifetime.writeLock().lock();
        try {
            closeAll();
        } finally {
            lifetime.writeLock().unlock();
        }
    }

    private synchronized void closeAll() {
        closed = true;
        HealthCheckRegistry checks = HealthCheckRegistry.get(context);
        if (checks != null && healthCheck != null) {
            checks.unregister(healthCheck);
        }

        context.getExecutorServiceManager().shutdownNow(timer);
        loads.close();
        Engine started = engine;
        try {
            if (started != null) {
                started.close();
            }
        } finally {
            context.getExecutorServiceManager().shutdownNow(workers);
        }
    }
}
