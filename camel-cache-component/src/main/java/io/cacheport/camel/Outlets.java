package io.cacheport.camel;

import io.cacheport.sheet.Sheet;
import io.cacheport.table.Row;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.MessageHelper;

/** The routes that start from one cache's ports. Each gets its own copy of a message, on the sender's thread. */
final class Outlets {
    private final List<CacheConsumer> consumers = new CopyOnWriteArrayList<>();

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

    /** Gives the rows of departed entries to each route on the {@code evicted} port. */
    void announce(Sheet sheet, List<Row> rows) {
        for (CacheConsumer consumer : consumers) {
            if (consumer.listensOn(Port.EVICTED)) {
                consumer.announce(sheet, rows);
            }
        }
    }
}
