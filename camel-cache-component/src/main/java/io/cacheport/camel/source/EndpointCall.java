package io.cacheport.camel.source;

import io.cacheport.camel.CacheConstants;
import io.cacheport.sheet.Sheet;
import java.io.IOException;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.spi.UnitOfWork;
import org.apache.camel.spi.UnitOfWorkFactory;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.UnitOfWorkHelper;
import org.jspecify.annotations.Nullable;

/** Asks a user's endpoint for entries, on behalf of a cache. */
record EndpointCall(LoadContext loads, Sheet sheet, String uri) {
    /** Reads an answer. */
    interface Reading<T> {
        T read(Exchange answer) throws IOException;
    }

    /** The endpoint has failed, or its route has made a failure look like an answer. */
    static final class Failure extends Exception {
        private static final long serialVersionUID = 1;

        Failure(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    <T> T ask(@Nullable Object body, Reading<T> reading) throws Failure, IOException {
        Exchange exchange = new DefaultExchange(loads.camel(), ExchangePattern.InOut);
        exchange.getMessage().setHeader(CacheConstants.NAME, sheet.name());
        exchange.getMessage().setBody(body);
        // Completing an exchange moves its file and closes its stream, so complete it only once the answer has been
        // read.
        UnitOfWorkFactory factory = PluginHelper.getUnitOfWorkFactory(loads.camel());
        factory.afterPropertiesConfigured(loads.camel()); // Camel does that only when it builds a route
        UnitOfWork work = factory.createUnitOfWork(exchange);
        exchange.getExchangeExtension().setUnitOfWork(work);
        try {
            send(exchange);
            if (exchange.getExchangeExtension().isErrorHandlerHandledSet()
                    && exchange.getExchangeExtension().isErrorHandlerHandled()) {
                throw failure(
                        "its route handled an exception",
                        exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Exception.class));
            }
            return reading.read(exchange);
        } catch (Failure | IOException | RuntimeException e) {
            exchange.setException(e);
            throw e;
        } finally {
            UnitOfWorkHelper.doneUow(work, exchange);
        }
    }

    private void send(Exchange exchange) throws Failure {
        try {
            loads.template().send(uri, exchange);
        } catch (RuntimeException e) {
            exchange.setException(e); // the URI names no endpoint
        }
        if (exchange.getException() != null) {
            throw failure(exchange.getException().toString(), exchange.getException());
        }
    }

    private Failure failure(String message, @Nullable Exception cause) {
        UriSecrets secrets = new UriSecrets(loads.camel(), uri);
        return new Failure(secrets.hideIn(message), cause == null ? null : secrets.hideIn(cause));
    }
}
