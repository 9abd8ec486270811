package io.cacheport.camel;

import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.ShutdownRunningTask;
import org.apache.camel.Suspendable;
import org.apache.camel.spi.ShutdownAware;
import org.apache.camel.support.DefaultConsumer;
import org.apache.camel.support.service.ServiceHelper;

/** Starts a route from the {@code output} or {@code error} port. */
final class CacheConsumer extends DefaultConsumer implements ShutdownAware, Suspendable {

    private final CacheEndpoint endpoint;
    private final PortRoutes portRoutes;

    CacheConsumer(CacheEndpoint endpoint, Processor processor) {
        super(endpoint, processor);
        this.endpoint = endpoint;
        this.portRoutes = endpoint.getComponent().portRoutes(endpoint.getName());
        portRoutes.add(this);
    }

    /**
     * Camel prepares every route before it starts the first consumer, and a sender that starts early may send a message
     * at once. So a route that is about to start already counts as listening.
     */
    boolean listensOn(Port port) {
        return endpoint.getPort() == port && (isStarted() || isSuspendingOrSuspended() || isAboutToStart());
    }

    /** Whether its route is paused, as by a circuit breaker, and will want what it has missed. */
    boolean isSuspendedOn(Port port) {
        return endpoint.getPort() == port && isSuspendingOrSuspended();
    }

    String cacheName() {
        return endpoint.getName();
    }

    private boolean isAboutToStart() {
        return endpoint.getCamelContext().getStatus().isStarting()
                && endpoint.getCamelContext().isAutoStartup()
                && getRoute() != null
                && getRoute().isAutoStartup()
                && ServiceHelper.isStarted(getProcessor());
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        portRoutes.add(this);
        endpoint.open();
    }

    @Override
    protected void doStop() throws Exception {
        portRoutes.remove(this);
        super.doStop();
    }

    @Override
    protected void doShutdown() throws Exception {
        portRoutes.remove(this);
        super.doShutdown();
    }

    void take(Exchange exchange) throws Exception {
        exchange.getExchangeExtension().setFromEndpoint(endpoint);
        exchange.getExchangeExtension().setFromRouteId(getRouteId());
        if (endpoint.isTypedReply() && endpoint.getPort() == Port.OUTPUT && isMadeOfRows(exchange)) {
            exchange.getMessage().setBody(exchange.getProperty(CacheConstants.ROWS));
        }
        getProcessor().process(exchange);
    }

    private boolean isMadeOfRows(Exchange reply) {
        return endpoint.cache() instanceof TableCache
                && Stream.of(Port.values())
                        .filter(Port::answersWithCounts)
                        .noneMatch(port ->
                                port.toString().equals(reply.getMessage().getHeader(CacheConstants.PORT)));
    }

    /** Stops after the sending routes, as the messages that they are finishing may still reach this port. */
    @Override
    public boolean deferShutdown(ShutdownRunningTask task) {
        return true;
    }

    @Override
    public int getPendingExchangesSize() {
        return 0;
    }

    @Override
    public void prepareShutdown(boolean suspendOnly, boolean forced) {}
}
