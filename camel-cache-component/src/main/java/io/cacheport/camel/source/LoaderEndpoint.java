package io.cacheport.camel.source;

import io.cacheport.camel.operation.TableMessage;
import io.cacheport.engine.LoadException;
import io.cacheport.engine.Loader;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.sheet.UrlTemplate;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Rejection;
import io.cacheport.table.Step;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.ValueException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.stream.Collectors;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.support.CamelContextHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a {@link WebLoader} or a Camel endpoint for entries. An endpoint's request is a map of the key fields, or with a batch a
 * list of those. The answer is read as any message is.
 */
public record LoaderEndpoint(LoadContext loads, Sheet sheet, String uri) implements Loader.Backend {
    private static final Logger LOG = LoggerFactory.getLogger(LoaderEndpoint.class);

    /**
     * Checks the URI and the headers, and asks for no entry.
     *
     * @throws SheetException if they are faulty
     */
    public void check() {
        try {
            WebLoader web = web();
            if (web != null) {
                web.checkAddress();
            } else {
                CamelContextHelper.getMandatoryEndpoint(loads.camel(), uri);
            }
        } catch (IOException | RuntimeException e) {
            String fault = new UriSecrets(loads.camel(), uri).hideIn(String.valueOf(e.getMessage()));
            throw new SheetException(List.of(sheet.name() + ": the loader is faulty: " + fault));
        }
    }

    /** Warns if it names a {@code direct:} route that is missing. That is no fault, as the route may be added later. */
    public void warnOfMissingRoute() {
        if (uri.startsWith("direct:")) {
            String name = nameOf(loads.camel().getEndpoint(uri));
            if (loads.camel().getRoutes().stream().noneMatch(route -> name.equals(nameOf(route.getEndpoint())))) {
                LOG.warn(
                        "Cache {} has the loader {}, but no route is from that; its misses will fail",
                        sheet.name(),
                        name);
            }
        }
    }

    private static String nameOf(Endpoint endpoint) {
        return endpoint.getEndpointBaseUri().replace("://", ":");
    }

    /** Placeholders are resolved for each load, so that a secret can change. Returns null for a Camel endpoint. */
    private @Nullable WebLoader web() {
        String resolved = loads.camel().resolvePropertyPlaceholders(uri);
        return UrlTemplate.isWeb(resolved) ? new WebLoader(loads, sheet, resolved) : null;
    }

    @Override
    public Map<String, Step.Write> load(List<Entry> keys) {
        try (Reservation room = loads.budget().newReservation()) {
            Exchange answer = askWeb(keys, room);
            return answer != null ? single(keys, read(answer, room)) : askEndpoint(keys, room);
        } catch (EndpointCall.Failure e) {
            throw failure(keys, String.valueOf(e.getMessage()), e.getCause());
        } catch (Rejection | IOException e) {
            throw failure(keys, "its answer is no entry: " + e.getMessage(), null);
        }
    }

    /** Returns null if the loader is a Camel endpoint. */
    private @Nullable Exchange askWeb(List<Entry> keys, Reservation room) {
        try {
            WebLoader web = web();
            return web == null ? null : web.ask(keys.get(0), room);
        } catch (IOException | IllegalArgumentException | ValueException e) {
            Exception failure = new UriSecrets(loads.camel(), uri).hideIn(e);
            throw failure(keys, String.valueOf(failure.getMessage()), failure.getCause());
        }
    }

    private Map<String, Step.Write> askEndpoint(List<Entry> keys, Reservation room)
            throws EndpointCall.Failure, IOException {
        boolean isBatch = sheet.loading().batch() > 0;
        Object body = isBatch
                ? keys.stream().map(key -> key.toMap(sheet)).collect(Collectors.toCollection(ArrayList::new))
                : keys.get(0).toMap(sheet);
        return new EndpointCall(loads, sheet, uri)
                .ask(body, answer -> isBatch ? batch(keys, read(answer, room)) : single(keys, read(answer, room)));
    }

    @Override
    public ExecutorService threads() {
        return loads.threadsOf(sheet.name());
    }

    private List<Step.Write> read(Exchange exchange, Reservation room) throws IOException {
        TableMessage answer = new TableMessage(loads.mappers(), sheet, null, exchange);
        return answer.isBlank()
                ? List.of()
                : answer
                        .read(
                                new RequestBuilder(sheet, Intent.LOAD),
                                FormatOptions.at(sheet.loading().records()),
                                room)
                        .steps()
                        .stream()
                        .map(Step.Write.class::cast)
                        .toList();
    }

    /**
     * Many services answer a miss with the key alone, so treat that as a miss. A table with no data fields is the
     * exception: there the key is the whole entry.
     */
    private Map<String, Step.Write> single(List<Entry> keys, List<Step.Write> answer) {
        Key key = new Key(sheet);
        Entry wanted = keys.get(0);
        List<Step.Write> entries = answer.stream()
                .filter(write -> sheet.dataFields().isEmpty()
                        ? key.isIn(write.entry())
                        : !write.unset().isEmpty() || !key.of(write.entry()).equals(write.entry()))
                .toList();
        if (entries.size() > 1) {
            throw failure(keys, "it answered " + entries.size() + " entries, not one", null);
        }
        return batch(
                keys,
                entries.stream()
                        .map(write -> new Step.Write(0, write.entry().over(wanted), List.of(), write.options()))
                        .toList());
    }

    private Map<String, Step.Write> batch(List<Entry> keys, List<Step.Write> answer) {
        Key key = new Key(sheet);
        Set<String> wanted = keys.stream().map(key::identity).collect(Collectors.toSet());
        Map<String, Step.Write> entries = new HashMap<>();
        for (Step.Write write : answer) {
            if (!key.isIn(write.entry())) {
                throw failure(keys, "it answered an entry without its key, which a batch needs", null);
            }
            String identity = key.identity(write.entry());
            Step.Write twin = entries.put(identity, write);
            // A batch query that filters each key field separately also returns other combinations of their values.
            boolean isStray = !wanted.contains(identity)
                    && (sheet.loading().batch() == 0 || sheet.keyFields().size() == 1);
            if (isStray || (twin != null && !twin.entry().equals(write.entry()))) {
                throw failure(keys, "it answered " + key.describe(write.entry()) + (isStray ? "" : " twice"), null);
            }
        }
        return entries;
    }

    private LoadException failure(List<Entry> keys, String why, @Nullable Throwable cause) {
        String others = keys.size() == 1 ? "" : " and " + (keys.size() - 1) + " more";
        return new LoadException(
                sheet.name() + ": the loader failed for " + new Key(sheet).describe(keys.get(0)) + others + ": " + why,
                cause);
    }
}
