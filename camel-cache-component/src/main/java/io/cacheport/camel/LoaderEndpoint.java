package io.cacheport.camel;

import io.cacheport.engine.LoadException;
import io.cacheport.engine.Loader;
import io.cacheport.engine.MissLog;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Rejection;
import io.cacheport.table.RequestBuilder.Intent;
import io.cacheport.table.Step;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.spi.UnitOfWork;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.UnitOfWorkHelper;
import org.jspecify.annotations.Nullable;

/**
 * Asks a Camel endpoint for an entry. The request's body is a map of the key fields; the answer is read as any message
 * is.
 */
record LoaderEndpoint(CacheComponent component, Sheet sheet, String uri) implements Loader.Source {

    @Override
    public Optional<Entry> load(Entry wanted) {
        Exchange exchange = new DefaultExchange(component.getCamelContext(), ExchangePattern.InOut);
        exchange.getMessage().setHeader(CacheConstants.NAME, sheet.name());
        exchange.getMessage().setBody(wanted.toMap(sheet));
        // The end of an exchange moves its file and closes its stream, so it ends only once the answer has been read.
        UnitOfWork work =
                PluginHelper.getUnitOfWorkFactory(exchange.getContext()).createUnitOfWork(exchange);
        exchange.getExchangeExtension().setUnitOfWork(work);
        try {
            return answer(wanted, component.running().template().send(uri, exchange));
        } catch (RuntimeException e) {
            exchange.setException(e);
            throw e;
        } finally {
            UnitOfWorkHelper.doneUow(work, exchange);
        }
    }

    @Override
    public ExecutorService threads() {
        return component.running().loads(sheet.name());
    }

    @Override
    public Duration timeout() {
        return component.loadTimeout();
    }

    private Optional<Entry> answer(Entry wanted, Exchange exchange) {
        if (exchange.getException() != null) {
            throw failure(wanted, exchange.getException().toString(), exchange.getException());
        }
        if (exchange.getExchangeExtension().isErrorHandlerHandledSet()
                && exchange.getExchangeExtension().isErrorHandlerHandled()) {
            throw failure(
                    wanted,
                    "its route handled an exception",
                    exchange.getProperty(Exchange.EXCEPTION_CAUGHT, Throwable.class));
        }
        try (Reservation reservation = component.budget().newReservation()) {
            TableMessage answer = new TableMessage(component, sheet, null, exchange);
            return answer.isBlank()
                    ? Optional.empty()
                    : entry(wanted, answer.read(Intent.LOAD, reservation).steps());
        } catch (Rejection | IOException e) {
            throw failure(wanted, "its answer is no entry: " + e.getMessage(), null);
        }
    }

    private Optional<Entry> entry(Entry wanted, List<Step> steps) {
        if (steps.size() > 1) {
            throw failure(wanted, "it answered " + steps.size() + " entries, not one", null);
        }
        Optional<Entry> entry =
                steps.stream().findFirst().map(step -> step.entry().over(wanted));
        if (entry.isPresent() && new Key(sheet).compare(entry.get(), wanted) != 0) {
            throw failure(wanted, "it answered " + MissLog.describe(sheet, entry.get()), null);
        }
        return entry;
    }

    private LoadException failure(Entry wanted, String why, @Nullable Throwable cause) {
        return new LoadException(
                sheet.name() + ": the loader failed for " + MissLog.describe(sheet, wanted) + ": " + why, cause);
    }
}
