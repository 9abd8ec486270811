package io.cacheport.camel;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.camel.operation.ObjectMappers;
import io.cacheport.camel.source.LoadContext;
import io.cacheport.camel.source.LoaderEndpoint;
import io.cacheport.camel.source.SourceEndpoint;
import io.cacheport.engine.Claims;
import io.cacheport.engine.Engine;
import io.cacheport.engine.FeedDispatcher;
import io.cacheport.engine.OpenCache;
import io.cacheport.engine.RunningCache;
import io.cacheport.engine.RunningTable;
import io.cacheport.engine.SourceRefresher;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.SourceSettings;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import io.cacheport.time.PooledTasks;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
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

    private volatile @Nullable CacheMeters meters;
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

    /** Returns a cache, started if need be. Its sheet is asked for only now, as the cache may just have been removed. */
    Cache open(String name, Supplier<Sheet> sheet) {
        return underLockOf(name, () -> {
            Cache running = byName.get(name);
            return running != null ? running : start(sheet.get());
        });
    }

    private <T> T underLockOf(String name, Supplier<T> work) {
        lifetime.readLock().lock();
        try {
            synchronized (nameLocks.computeIfAbsent(name, unused -> new Object())) {
                if (closed) {
                    throw new StoreException(StoreException.Kind.UNAVAILABLE, "The cache component has stopped");
                }
                return work.get();
            }
        } finally {
            lifetime.readLock().unlock();
        }
    }

    private Cache start(Sheet sheet) {
        PortRoutes routes = component.portRoutes(sheet.name());
        checkSource(sheet);
        checkLoader(sheet);
        OpenCache opened = engine().open(sheet);
        Cache cache =
                sheet.kind() == Sheet.Kind.TABLE ? new TableCache(opened, routes) : new DocumentCache(opened, routes);
        opened.onChange(
                next -> giveSource(next, keepsSourcesFresh), () -> engine().soon(() -> component.announce(cache)));
        giveSource(opened.running(), false);
        byName.put(sheet.name(), cache);
        withMeters(found -> found.add(cache));
        Stream.of(FeedKind.values())
                .forEach(kind -> component.feedRoutes(sheet.name(), kind).follow());
        return cache;
    }

    /** Checks the sheets of a start. With none, the store is not needed yet. */
    void check(Collection<Sheet> sheets) {
        if (!sheets.isEmpty()) {
            sheets.forEach(this::checkSource);
            engine().check(sheets);
        }
    }

    /**
     * Puts another sheet in force for a cache, and returns what that has done, a line each.
     *
     * @param isDryRun whether only to find out what it would do
     */
    List<String> change(Sheet sheet, boolean isDryRun) {
        return underLockOf(sheet.name(), () -> {
            component.users().check(sheet);
            checkSource(sheet);
            checkLoader(sheet);
            Cache cache = byName.get(sheet.name());
            if (cache != null) {
                return cache.open().change(sheet, isDryRun);
            }
            if (isDryRun) {
                engine().preview(sheet);
            } else {
                start(sheet);
            }
            return List.of("the cache starts");
        });
    }

    /**
     * Stops a cache, if it is running.
     *
     * @param forget drops its sheet, before any message can start it again
     * @throws SheetException if a route uses it, or its entries would end with it
     */
    void remove(String name, Runnable forget) {
        underLockOf(name, () -> {
            component.users().checkUnused(name);
            Cache cache = byName.remove(name);
            try {
                // A source has its table's entries, and would refill it after a clear, so it could never be removed.
                long entries = cache == null || cache.sheet().source() != null
                        ? 0
                        : cache.open().entriesOfThisServer();
                if (entries > 0) {
                    throw new SheetException(List.of(name + " can't be removed, as its "
                            + (entries == 1 ? "entry is" : entries + " entries are")
                            + " kept nowhere else; clear it first"));
                }
            } catch (RuntimeException e) {
                byName.put(name, requireNonNull(cache));
                throw e;
            }
            forget.run();
            if (cache != null) {
                withMeters(found -> found.remove(name));
                engine().close(cache.open());
            }
            return true;
        });
    }

    /** Gives the caches meters from now on, if the application has Micrometer and a registry. */
    void startMeters() {
        if (meters == null && context.getClassResolver().resolveClass(CacheMeters.REGISTRY_CLASS) != null) {
            meters = CacheMeters.of(context);
            withMeters(found -> byName.values().forEach(found::add));
        }
    }

    private void withMeters(Consumer<CacheMeters> work) {
        CacheMeters found = meters;
        if (found != null) {
            work.accept(found);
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
        return engine().claimsOn(ids);
    }

    /** Throws if a sheet's source can't be made ready, before anything has been done with the sheet. */
    private void checkSource(Sheet sheet) {
        SourceSettings source = sheet.source();
        if (source != null) {
            new SourceEndpoint(loads, sheet, source, silenceOfSources);
        }
    }

    /** {@code goesOn} says that the cache has been taking messages under another sheet. */
    private void giveSource(RunningCache cache, boolean goesOn) {
        SourceSettings source = cache.sheet().source();
        if (source != null && cache instanceof RunningTable table) {
            engine().loadFrom(table, new SourceEndpoint(loads, table.sheet(), source, silenceOfSources));
            SourceRefresher refresher = requireNonNull(table.source());
            if (goesOn) {
                refresher.goOn();
            }
            if (keepsSourcesFresh) {
                refresher.keepFresh();
            }
        }
    }

    /** The loaders of a start are checked at its end, when the beans and components that they name are there. */
    private void checkLoader(Sheet sheet) {
        if (keepsSourcesFresh && component.loaders().of(sheet) instanceof LoaderEndpoint loader) {
            loader.check();
            loader.warnOfMissingRoute();
        }
    }

    /** Checks the loaders. Then loads the tables that have a source, and keeps them and any later ones fresh. */
    void loadSources() {
        keepsSourcesFresh = true;
        byName.values().forEach(cache -> checkLoader(cache.sheet()));
        for (Cache cache : byName.values()) {
            cache.open().run(running -> {
                SourceRefresher source = running instanceof RunningTable table ? table.source() : null;
                if (source != null) {
                    source.awaitFirstLoad();
                    source.keepFresh();
                }
                return true;
            });
        }
    }

    private Engine engine() {
        Engine started = engine;
        return started != null ? started : startEngine();
    }

    private synchronized Engine startEngine() {
        Engine started = engine;
        if (started == null) {
            started = new Engine(
                    store.get(),
                    serverId,
                    new PooledTasks(timer, workers, StoreException.class),
                    component.getDataSource(),
                    component.users()::check);
            engine = started;
            HealthCheckRegistry checks = HealthCheckRegistry.get(context);
            if (checks != null) {
                healthCheck = new StoreHealthCheck("cache", started);
                checks.register(healthCheck);
            }
        }
        return started;
    }

    Store store() {
        return engine().store();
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

        withMeters(found -> byName.keySet().forEach(found::remove));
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
