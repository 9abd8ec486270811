package io.cacheport.camel;

import io.cacheport.sheet.Sheet;
import io.cacheport.store.StoreException;
import io.cacheport.table.Row;
import io.cacheport.value.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.StartupListener;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.MessageHelper;

/** The routes that start from one cache's ports. Each gets its own copy of a message, on the sender's thread. */
final class PortRoutes implements StartupListener {
    private final CamelContext context;
    private final List<CacheConsumer> consumers = new CopyOnWriteArrayList<>();

    /** Announcements from before the routes had started, as when a sheet with a lower threshold takes over. */
    private final List<Runnable> early = new ArrayList<>();

    private boolean started;

    PortRoutes(CamelContext context) {
        this.context = context;
        try {
            context.addStartupListener(this);
        } catch (Exception e) {
            throw RuntimeCamelException.wrapRuntimeException(e);
        }
    }

    /**
     * Whether the routes have all started and none is stopping or suspended, so that an announcement will not be
     * missed.
     */
    boolean areSettled() {
        return context.isStarted() && consumers.stream().noneMatch(consumer -> consumer.isSuspendedOn(Port.EVICTED));
    }

    /** Whether any route gets copies of senders' exchanges. */
    boolean takeCopies() {
        for (CacheConsumer consumer : consumers) {
            if (consumer.takesCopies()) {
                return true;
            }
        }
        return false;
    }

    /**
     * Returns unless a route on a port is suspended. One that is suspended after this still gets the message.
     *
     * @throws StoreException if one is, which tells senders to try again later
     */
    void checkNotSuspended(Port port) {
        for (CacheConsumer consumer : consumers) {
            if (consumer.isSuspendedOn(port)) {
                throw new StoreException(
                        StoreException.Kind.UNAVAILABLE,
                        consumer.cacheName() + ": its " + port + " route " + Words.quote(consumer.getRouteId())
                                + " is suspended, so nothing was applied; send the message again when it has resumed");
            }
        }
    }

    void add(CacheConsumer consumer) {
        if (!consumers.contains(consumer)) {
            consumers.add(consumer);
        }
    }

    void remove(CacheConsumer consumer) {
        consumers.remove(consumer);
    }

    /**
     * Gives a copy of an exchange to each route on a port, and returns whether there was one.
     *
     * @throws Exception whatever a route failed with
     */
    boolean pass(Port port, Exchange exchange, Consumer<Exchange> prepare) throws Exception {
        boolean taken = false;
        for (CacheConsumer consumer : consumers) {
            if (consumer.listensOn(port)) {
                Exchange copy = ExchangeHelper.createCorrelatedCopy(exchange, false);
                copy.setPattern(ExchangePattern.InOnly);
                prepare.accept(copy);
                consumer.take(copy);
                MessageHelper.resetStreamCache(exchange.getMessage());
                if (copy.getException() != null) {
                    throw copy.getException();
                }
                taken = true;
            }
        }
        return taken;
    }

    /** Gives the rows of departed entries to each route on the {@code evicted} port, once Camel has started. */
    void announce(Sheet sheet, List<Row> rows) {
        synchronized (early) {
            if (!started && !context.isStarted()) {
                early.add(() -> announceNow(sheet, rows));
                return;
            }
        }
        announceNow(sheet, rows);
    }

    @Override
    public void onCamelContextStarted(CamelContext context, boolean alreadyStarted) {
        if (alreadyStarted) {
            onCamelContextFullyStarted(context, true);
        }
    }

    @Override
    public void onCamelContextFullyStarted(CamelContext unused, boolean alreadyStarted) {
        synchronized (early) {
            started = true;
        }
        early.forEach(Runnable::run);
        early.clear();
    }

    private void announceNow(Sheet sheet, List<Row> rows) {
        for (CacheConsumer consumer : consumers) {
            if (consumer.listensOn(Port.EVICTED)) {
                consumer.announce(sheet, rows);
            }
        }
    }
}
