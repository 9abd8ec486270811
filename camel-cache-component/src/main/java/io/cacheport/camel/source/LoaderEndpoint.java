package io.cacheport.camel.source;

import io.cacheport.camel.operation.TableMessage;
import io.cacheport.engine.LoadException;
import io.cacheport.engine.Loader;
import io.cacheport.format.common.FormatOptions;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Entry;
import io.cacheport.table.Key;
import io.cacheport.table.Rejection;
import io.cacheport.table.Step;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.stream.Collectors;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * Asks a Camel endpoint for entries. The request's body is a map of the key fields, or with a batch a list of those. The answer
 * is read as any message is.
 */
public record LoaderEndpoint(LoadContext loads, Sheet sheet, String uri) implements Loader.Backend {
    @Override
    public Map<String, Step.Write> load(List<Entry> keys) {
        boolean isBatch = sheet.loading().batch() > 0;
        Object body = isBatch
                ? keys.stream().map(key -> key.toMap(sheet)).collect(Collectors.toCollection(ArrayList::new))
                : keys.get(0).toMap(sheet);
        try {
            return new EndpointCall(loads, sheet, uri)
                    .ask(body, exchange -> isBatch ? batch(keys, read(exchange)) : single(keys, read(exchange)));
        } catch (EndpointCall.Failure e) {
            throw failure(keys, String.valueOf(e.getMessage()), e.getCause());
        } catch (Rejection | IOException e) {
            throw failure(keys, "its answer is no entry: " + e.getMessage(), null);
        }
    }

    @Override
    public ExecutorService threads() {
        return loads.threadsOf(sheet.name());
    }

    private List<Step.Write> read(Exchange exchange) throws IOException {
        try (Reservation reservation = loads.budget().newReservation()) {
            TableMessage answer = new TableMessage(loads.mappers(), sheet, null, exchange);
            return answer.isBlank()
                    ? List.of()
                    : answer
                            .read(new RequestBuilder(sheet, Intent.LOAD), FormatOptions.NONE, reservation)
                            .steps()
                            .stream()
                            .map(Step.Write.class::cast)
                            .toList();
        }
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
