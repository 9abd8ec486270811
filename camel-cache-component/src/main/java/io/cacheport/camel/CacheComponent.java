package io.cacheport.camel;

import static java.util.Objects.requireNonNullElse;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.camel.identity.PlaceTracker;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.LoneStore;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import io.cacheport.store.hazelcast.ClusterMember;
import io.cacheport.store.hazelcast.HazelcastStore;
import io.cacheport.store.roster.Retirement;
import io.cacheport.store.roster.ServerList;
import io.cacheport.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.StartupListener;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;
import org.apache.camel.util.PropertiesHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@code cache:} component. It knows the sheets, and holds the caches that all its endpoints share. */
@Component("cache")
public final class CacheComponent extends DefaultComponent {
    private static final Logger LOG = LoggerFactory.getLogger(CacheComponent.class);

    private record FeedOfCache(String cache, FeedKind kind) {}

    @Metadata(description = "Property sheets: files or folders, as file:... or classpath:..., with commas between.")
    private @Nullable String sheets;

    @Metadata(
            label = "advanced",
            autowired = true,
            description =
                    "The Hazelcast member or client that holds the caches. It is neither shut down"
                            + " nor cleared when the component stops. By default it is the one bean of that type. With none, entries are in the heap, and end with the component.")
    private @Nullable HazelcastInstance hazelcastInstance;

    @Metadata(
            label = "cluster",
            description =
                    "How the instances of this application share their caches. With database, they find each other in the dataSource, a PostgreSQL, which decides who serves. Or list the HOST:PORT of every instance, with commas between, of which a majority serves. It takes precedence over hazelcastInstance.")
    private @Nullable String join;

    @Metadata(
            label = "cluster",
            description =
                    "The address on which this instance listens for the others. By default its own in join, or with join=database loopback.")
    private @Nullable String clusterHost;

    @Metadata(
            label = "cluster",
            description =
                    "The port on which this instance listens for the others. By default 5701, or with join=database a free one.")
    private @Nullable Integer clusterPort;

    @Metadata(
            label = "advanced",
            description =
                    "What this server is called in the status of a clear and, with join, in its cluster. By default, its address in the cluster, or else local.")
    private @Nullable String serverId;

    @Metadata(
            autowired = true,
            description =
                    "The PostgreSQL or SQLite database that keeps the tables whose sheets have persist. By default it is the one bean of that type. A few of its connections are then held open.")
    private @Nullable DataSource dataSource;

    @Metadata(
            defaultValue = "true",
            description = "With false, every cache is kept in memory alone, whatever its sheet says. For unit tests.")
    private boolean persist = true;

    @Metadata(
            label = "advanced",
            defaultValue = "true",
            description =
                    "Whether messages are followed through the routes, so that a message that comes again counts once. Without it, only a given request id does, and not inside a split or loop.")
    private boolean tracking = true;

    private final MemoryBudget budget;
    private Clock clock = Clock.SYSTEM;
    private final DeclaredSheets declared = new DeclaredSheets(this);
    private final SheetUsers users = new SheetUsers(this);
    private final List<Consumer<Cache>> listeners = new CopyOnWriteArrayList<>();
    private final DeclaredLoaders loaders = new DeclaredLoaders(this);
    private final Map<String, PortRoutes> portRoutes = new ConcurrentHashMap<>();
    private final Map<FeedOfCache, FeedRoutes> feedRoutes = new ConcurrentHashMap<>();
    private volatile @Nullable PlaceTracker places;
    private volatile boolean defersSources;
    private volatile @Nullable ComponentRuntime runtime;

    /** Makes a component whose caches and messages share this JVM's heap with those of any other. */
    public CacheComponent() {
        this(MemoryBudget.ofJvm());
    }

    /** Makes a component that keeps to a budget. */
    public CacheComponent(MemoryBudget budget) {
        this.budget = budget;
    }

    /** Returns the budget that its messages reserve heap from. */
    public MemoryBudget budget() {
        return budget;
    }

    /**
     * Makes a cache known by a sheet that was built in Java. Once Camel has started, a new name starts its cache, and
     * another sheet of a running cache is put in force, on every server. The sheet that this component was last given
     * changes nothing, whatever other servers have done since.
     *
     * @throws SheetException if the change is refused. Nothing has changed then
     * @throws StoreException if the store can't be reached. The change is then whole or absent
     */
    public CacheComponent addSheet(Sheet sheet) {
        declared.add(sheet, false, true);
        return this;
    }

    /** Does as {@link #addSheet}, and also if the sheet is the one that was last given, and has been replaced since. */
    public void putInForce(Sheet sheet) {
        declared.add(sheet, true, true);
    }

    /**
     * Finds out what {@link #putInForce} would do, and changes nothing. That takes as long, and as much heap.
     *
     * @throws SheetException if it would be refused
     */
    public SheetPreview preview(Sheet sheet) {
        return declared.preview(sheet);
    }

    /**
     * Stops a cache on this server, and forgets its sheet. What it has in a database or a cluster stays.
     *
     * @throws SheetException if a route uses it, or it has entries that are kept nowhere else
     */
    public void removeCache(String name) {
        declared.remove(name);
    }

    /** Has a listener told, in the background, of each cache for which another sheet has come into force. */
    public void onSheetChange(Consumer<Cache> listener) {
        listeners.add(listener);
    }

    void announce(Cache changed) {
        listeners.forEach(listener -> listener.accept(changed));
    }

    DeclaredLoaders loaders() {
        return loaders;
    }

    SheetUsers users() {
        return users;
    }

    /** Returns every cache that has a sheet, by name, started if need be. */
    public List<Cache> caches() {
        List<Cache> caches = new ArrayList<>();
        for (String name : declared.names()) {
            try {
                caches.add(cache(name));
            } catch (SheetException e) {
                if (declared.names().contains(name)) { // or else it has just been removed
                    throw e;
                }
            }
        }
        return List.copyOf(caches);
    }

    /**
     * Returns a cache, started if need be.
     *
     * @throws SheetException if it has no sheet
     */
    public Cache cache(String name) {
        ComponentRuntime running = running();
        Cache cache = running.get(name);
        if (cache != null) {
            return cache;
        }
        // Only a name that has had a sheet gets a lock.
        return running.open(declared.of(name).name(), () -> declared.of(name));
    }

    /** Whether the Hazelcast member or client has shut down under the running caches. Only a restart mends that. */
    public boolean hasLostStore() {
        ComponentRuntime running = runtime;
        return running != null && running.hasLostStore();
    }

    /** Returns the servers that share the caches, with their agreed number. */
    public ServerList servers() {
        Store store = running().store();
        return store.servers(requireNonNullElse(serverId, store.defaultServerId()));
    }

    /**
     * Stops counting a server that has stopped for good, so that a majority is one of the rest.
     *
     * @throws StoreException if too few servers are present to agree on that
     */
    public Retirement retire(String id) {
        Store store = running().store();
        return store.retire(id, requireNonNullElse(serverId, store.defaultServerId()));
    }

    ComponentRuntime running() {
        ComponentRuntime running = runtime;
        if (running == null) {
            throw new StoreException(StoreException.Kind.UNAVAILABLE, "The cache component is not started");
        }
        return running;
    }

    PortRoutes portRoutes(String name) {
        return portRoutes.computeIfAbsent(name, unused -> new PortRoutes());
    }

    FeedRoutes feedRoutes(String name, FeedKind kind) {
        return feedRoutes.computeIfAbsent(new FeedOfCache(name, kind), unused -> new FeedRoutes(this, name, kind));
    }

    @Nullable
    ComponentRuntime runningOrNull() {
        return runtime;
    }

    PlaceTracker places() {
        PlaceTracker tracker = places;
        if (tracker == null) {
            tracker = tracks() ? PlaceTracker.of(getCamelContext(), true, this::tracks) : PlaceTracker.none();
            places = tracker;
        }
        return tracker;
    }

    private boolean tracks() {
        return tracking && CachePlugin.tracks(getCamelContext());
    }

    /** Leaves it to the caller to {@link #loadSources}, which otherwise is the last step of Camel's start. */
    public void deferSources() {
        defersSources = true;
    }

    /**
     * Loads each table that has a source, unless a message or another server has already caused the load, and keeps the
     * table fresh from now on.
     *
     * @throws RuntimeException if a table can't be loaded, and has no entries to go on with
     */
    public void loadSources() {
        running().loadSources();
    }

    @Override
    protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters) throws Exception {
        String[] path = remaining.split(":", 2);
        CacheEndpoint endpoint =
                new CacheEndpoint(uri, this, path[0], path.length == 1 ? Port.INPUT : Port.named(path[1]));
        endpoint.getTable().setKeyFields(PropertiesHelper.extractProperties(parameters, "key."));
        endpoint.getTable().setDataFields(PropertiesHelper.extractProperties(parameters, "data."));
        endpoint.getTable().setDefaultFields(PropertiesHelper.extractProperties(parameters, "default."));
        setProperties(endpoint, parameters);
        if (endpoint.getSheet() != null) {
            declare(endpoint.getName(), endpoint.getSheet());
        }
        String loader = endpoint.getLoader();
        if (loader != null) {
            loaders.declare(endpoint.getName(), loader);
        }
        return endpoint;
    }

    void declare(String name, String location) {
        declared.declare(name, location);
    }

    @Override
    protected void doInit() throws Exception {
        super.doInit();
        ComponentProperties.bind(this);
        if (tracks() && places().isLate()) {
            LOG.warn(
                    "Camel did not load {} before it built its routes, so redelivered messages may be applied again;"
                            + " keep META-INF/services in a merged jar, or call its load method first",
                    CachePlugin.class.getName());
        }
    }

    /** Camel autowires a component before it is initialised, and so before its properties are bound. */
    @Override
    public boolean isAutowiredEnabled() {
        return super.isAutowiredEnabled()
                && (getCamelContext() == null
                        || !"false".equalsIgnoreCase(ComponentProperties.get(getCamelContext(), "autowired-enabled")));
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        if (sheets != null) {
            SheetFiles.read(getCamelContext(), sheets).forEach(sheet -> declared.add(sheet, false, false));
        }
        declared.noteStart();
        if (!persist) {
            LOG.info("The option persist is false, so no cache is kept in a database");
        }
        runtime = new ComponentRuntime(this, this::openStore, serverId);
        running().check(declared.all());
        caches();
        getCamelContext().addStartupListener(new StartupListener() {
            @Override
            public void onCamelContextStarted(CamelContext context, boolean alreadyStarted) {
                ComponentRuntime running = runtime;
                if (running != null) {
                    running.startMeters();
                }
                if (alreadyStarted) {
                    onCamelContextFullyStarted(context, true);
                }
            }

            @Override
            public void onCamelContextFullyStarted(CamelContext context, boolean alreadyStarted) {
                if (!defersSources && runtime != null) {
                    loadSources();
                }
            }
        });
    }

    private Store openStore() {
        ClusterMember member = JoinSettings.start(this);
        if (member != null) {
            return HazelcastStore.on(member, budget, clock);
        }
        return hazelcastInstance == null
                ? new LoneStore(budget, clock)
                : HazelcastStore.on(hazelcastInstance, budget, clock);
    }

    Clock clock() {
        return clock;
    }

    /** Lets a test move the time. Call it before the component starts. */
    void useClock(Clock other) {
        clock = other;
    }

    @Override
    protected void doStop() throws Exception {
        ComponentRuntime running = runtime;
        runtime = null;
        declared.noteStop();
        if (running != null) {
            running.close();
        }
        super.doStop();
    }

    public @Nullable String getSheets() {
        return sheets;
    }

    public void setSheets(@Nullable String sheets) {
        this.sheets = sheets;
    }

    public @Nullable HazelcastInstance getHazelcastInstance() {
        return hazelcastInstance;
    }

    public void setHazelcastInstance(@Nullable HazelcastInstance hazelcastInstance) {
        this.hazelcastInstance = hazelcastInstance;
    }

    public @Nullable String getJoin() {
        return join;
    }

    public void setJoin(@Nullable String join) {
        this.join = join;
    }

    public @Nullable String getClusterHost() {
        return clusterHost;
    }

    public void setClusterHost(@Nullable String clusterHost) {
        this.clusterHost = clusterHost;
    }

    public @Nullable Integer getClusterPort() {
        return clusterPort;
    }

    public void setClusterPort(@Nullable Integer clusterPort) {
        this.clusterPort = clusterPort;
    }

    public boolean isTracking() {
        return tracking;
    }

    /** Set it before any route is built. */
    public void setTracking(boolean tracking) {
        this.tracking = tracking;
        places = null;
    }

    public boolean isPersist() {
        return persist;
    }

    /** Set it before the component starts. */
    public void setPersist(boolean persist) {
        this.persist = persist;
    }

    public @Nullable String getServerId() {
        return serverId;
    }

    public void setServerId(@Nullable String serverId) {
        this.serverId = serverId;
    }

    public @Nullable DataSource getDataSource() {
        return dataSource;
    }

    public void setDataSource(@Nullable DataSource dataSource) {
        this.dataSource = dataSource;
    }
}
