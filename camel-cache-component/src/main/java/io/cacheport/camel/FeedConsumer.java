package io.cacheport.camel;

import io.cacheport.format.Format;
import io.cacheport.format.common.Body;
import io.cacheport.shard.FeedKind;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.table.ChangeRow;
import java.io.IOException;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.ShutdownRunningTask;
import org.apache.camel.Suspendable;
import org.apache.camel.spi.ShutdownAware;
import org.apache.camel.support.DefaultConsumer;
import org.jspecify.annotations.Nullable;

/** Starts a route from the {@code changes} or {@code evicted} port. */
final class FeedConsumer extends DefaultConsumer implements ShutdownAware, Suspendable {
    /** The exchange property that names the cache whose rows a route is taking, on whichever thread. */
    private static final String FED_BY = "CamelCacheFedBy";

    private final CacheEndpoint endpoint;
    private final FeedRoutes routes;
    private volatile boolean isLeaving;

    FeedConsumer(CacheEndpoint endpoint, FeedKind kind, Processor processor) {
        super(endpoint, processor);
        this.endpoint = endpoint;
        this.routes = endpoint.getComponent().feedRoutes(endpoint.getName(), kind);
    }

    /**
     * If the exchange comes from a feed, attributes this thread's calls to the feed's route until the result is closed,
     * so that the route does not wait for itself. Otherwise returns null.
     */
    static FeedReaders.@Nullable Acting actFor(Exchange exchange, Cache cache) {
        if (!exchange.hasProperties()
                || !(exchange.getProperty(FED_BY) instanceof String feeder)
                || !(cache instanceof TableCache table)) {
            return null;
        }
        boolean isOwn = feeder.equals(cache.sheet().name());
        return table.running()
                .table()
                .feedReaders()
                .actAs(isOwn ? FeedReaders.Role.OWN_FEED : FeedReaders.Role.OTHER_FEED);
    }

    /**
     * Registers the route early: Camel prepares every route before it starts the first, and a sender that starts early
     * may write at once.
     */
    @Override
    public void setRouteId(String id) {
        super.setRouteId(id);
        if (getRoute() != null
                && getRoute().isAutoStartup()
                && endpoint.getCamelContext().isAutoStartup()) {
            routes.add(this);
        }
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        endpoint.open();
        isLeaving = false;
        routes.add(this);
    }

    @Override
    protected void doResume() throws Exception {
        super.doResume();
        isLeaving = false;
        routes.nudge();
    }

    /** Whether the route takes rows now. */
    boolean isReady() {
        return isStarted() && !isLeaving;
    }

    /** Takes no more rows if Camel is stopping, which must not wait for a route that fails. */
    void giveUpIfStopping() {
        if (endpoint.getCamelContext().isStopping()) {
            isLeaving = true;
        }
    }

    /** Whether the route has been removed, so that no rows need be kept for it. */
    boolean isRemoved() {
        CamelContext context = endpoint.getCamelContext();
        return !isStarted()
                && !isStarting()
                && context.isStarted()
                && (getRouteId() == null || context.getRoute(getRouteId()) == null);
    }

    /** Gives the route some rows, and returns whether it has taken them. */
    boolean take(Sheet sheet, int shard, List<ChangeRow> changes, boolean isFirstTry) {
        Exchange exchange = endpoint.createExchange();
        try {
            CacheReply rows = CacheReply.ofChanges(sheet, shard, changes);
            exchange.getExchangeExtension().setFromRouteId(getRouteId());
            exchange.setProperty(CacheConstants.ROWS, rows);
            exchange.setProperty(FED_BY, sheet.name());
            exchange.getMessage().setHeader(CacheConstants.NAME, sheet.name());
            exchange.getMessage().setHeader(CacheConstants.SHARD, shard);
            exchange.getMessage().setBody(endpoint.isTypedReply() ? rows : text(sheet, rows));
            getProcessor().process(exchange);
        } catch (Exception e) {
            exchange.setException(e);
        }
        if (exchange.getException() != null && isFirstTry) {
            getExceptionHandler()
                    .handleException(
                            "The " + endpoint.getPort() + " route of cache " + sheet.name()
                                    + " failed, and is given the same rows until it takes them",
                            exchange.getException());
        }
        return !exchange.isFailed() && !exchange.isRollbackOnly();
    }

    private String text(Sheet sheet, CacheReply rows) throws IOException {
        Format format = endpoint.getFormat();
        return format == null || format == Format.JSON
                ? rows.toString()
                : format.open(
                                sheet,
                                new Body.Text(""),
                                endpoint.plan(endpoint.cache().sheet())
                                        .options()
                                        .format())
                        .reply(rows.rows())
                        .toString();
    }

    /**
     * If undelivered rows would be lost with this server, the route stays until the sending routes have finished.
     * Otherwise it stops taking rows, and they wait in their shard.
     */
    @Override
    public boolean deferShutdown(ShutdownRunningTask task) {
        isLeaving = !endpoint.getCamelContext().isStopping() || !routes.endWithThisServer();
        return true;
    }

    @Override
    public int getPendingExchangesSize() {
        return routes.isDelivering() ? 1 : 0;
    }

    @Override
    public void prepareShutdown(boolean suspendOnly, boolean forced) {}
}
