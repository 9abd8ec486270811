package io.cacheport.camel;

import io.cacheport.engine.DeliveryGroup;
import io.cacheport.engine.Loader;
import io.cacheport.engine.ReplyBudget;
import io.cacheport.engine.SourceKeeper;
import io.cacheport.format.LongText;
import io.cacheport.memory.Reservation;
import io.cacheport.shard.RequestId;
import io.cacheport.sheet.Sheet;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Intent;
import io.cacheport.table.Key;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import io.cacheport.table.Replaced;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder;
import io.cacheport.table.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** A message to a table. */
final class TableOperation implements CacheOperation {
    private final TableCache cache;
    private final Sheet sheet;
    private final CacheEndpoint endpoint;
    private final TableStep step;
    private final Exchange exchange;
    private final TransportContext transport;
    private final TableMessage message;
    private TableOptions options;
    private boolean hasOwnOptions;
    private List<Row> rows = List.of();
    private int passedOver;

    TableOperation(TableCache cache, CacheEndpoint endpoint, Exchange exchange, TransportContext transport) {
        this.cache = cache;
        this.sheet = cache.sheet();
        this.endpoint = endpoint;
        this.step = endpoint.step(sheet);
        this.options = step.options();
        this.exchange = exchange;
        this.transport = transport;
        this.message = new TableMessage(endpoint.getComponent(), sheet, endpoint, exchange);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // a message that gives no option has the endpoint's own
    public @Nullable Object answer(Reservation reservation) throws IOException {
        hasOwnOptions = true; // so that the option headers are removed even if optionsFor rejects them
        options = step.optionsFor(exchange.getMessage());
        hasOwnOptions = options.given() != step.options().given();
        if (endpoint.getPort() != Port.REFRESH) {
            cache.running().awaitSource();
        }
        return switch (endpoint.getPort()) {
            case CLEAR -> message.counts(Map.of("cleared", cache.running().clear(RequestIds.of(exchange))));
            case EXPORT -> cache.export();
            case INPUT -> reply(Intent.INPUT, reservation);
            case LOOKUP -> reply(Intent.LOOKUP, reservation);
            case DELETE -> reply(Intent.DELETE, reservation);
            case PUT -> reply(Intent.PUT, reservation);
            case GET -> reply(Intent.ENRICH, reservation);
            case ENRICH -> message.enriched(apply(Intent.ENRICH, reservation));
            case REPLACE ->
                counts(cache.running()
                        .replace(
                                request -> message.read(request, options.format(), reservation),
                                options.allowEmpty(),
                                RequestIds.of(exchange)));
            case REFRESH -> counts(refresh());
            case SAVE, READ, OUTPUT, ERROR, EVICTED, CHANGES ->
                throw new IllegalStateException("A table takes no messages on " + endpoint.getPort());
        };
    }

    private @Nullable Object reply(Intent intent, Reservation reservation) throws IOException {
        apply(intent, reservation);
        if (step.makesItsEntry()) {
            return rows.isEmpty() ? null : step.result(rows.get(0));
        }
        Object reply = message.reply(rows);
        return reply instanceof LongText
                        && (!transport.takesLongText() || cache.portRoutes().hasRoutes())
                ? reply.toString()
                : reply;
    }

    private List<Row> apply(Intent intent, Reservation reservation) throws IOException {
        Request request = read(intent, reservation);
        ReplyBudget reply = new ReplyBudget(reservation, step.makesItsEntry() ? 0 : message.rowMarkup());
        LookupPage page = transport.page();
        if (intent == Intent.LOOKUP && page != null) {
            rows = page.cut(cache.running().browse(request, reply));
            return rows;
        }
        Loader.Source loader =
                intent == Intent.LOOKUP ? null : endpoint.getComponent().loader(sheet);
        RequestId id = RequestIds.of(exchange);
        DeliveryGroup group = transport.group();
        rows = group != null
                ? group.apply(cache.running(), request, id, reply, loader)
                : cache.running().apply(request, id, reply, loader);
        passedOver = request.passedOver();
        if (options.rejectsMisses()) {
            rejectMisses();
        }
        return rows;
    }

    private Request read(Intent intent, Reservation reservation) throws IOException {
        if (step.makesItsEntry()) {
            return step.expressions()
                    .request(exchange, intent, endpoint.getComponent().running().javaObjects());
        }
        RequestBuilder request = new RequestBuilder(sheet, intent, options.names());
        if (options.rejectsMisses()) {
            request.insistingOnRecords();
        }
        if (!step.expressions().isEmpty()) {
            request.fixing(step.expressions()
                    .values(exchange, endpoint.getComponent().running().javaObjects()));
        }
        return message.read(request, options.format(), reservation);
    }

    /** Each record has one row, or none if it lacks its key. */
    private void rejectMisses() {
        List<Fault> faults = new ArrayList<>();
        for (int index = 0, next = 0; index < rows.size() + passedOver && faults.size() < Limits.FAULTS; index++) {
            Row row = next < rows.size() && rows.get(next).index() == index ? rows.get(next++) : null;
            if (row == null || row.action() == Action.MISSED) {
                faults.add(Fault.of(
                        sheet,
                        index,
                        Fault.Code.NOT_FOUND,
                        null,
                        row == null
                                ? "the full key is not given"
                                : "there is no entry for " + Key.ofAll(sheet).describe(row.entry())));
            }
        }
        if (!faults.isEmpty()) {
            throw new Rejection(faults);
        }
    }

    private Replaced refresh() {
        SourceKeeper source = cache.running().source();
        if (source == null) {
            throw new Rejection(
                    Fault.Code.MISSING_DATA,
                    sheet.name() + " has no \"source\" in its sheet to load; send the table to replace");
        }
        return source.refresh(RequestIds.of(exchange));
    }

    private Object counts(Replaced replaced) {
        Map<String, Long> counts = new LinkedHashMap<>();
        counts.put("added", replaced.added());
        counts.put("updated", replaced.updated());
        counts.put("unchanged", replaced.unchanged());
        counts.put("deleted", replaced.deleted());
        return message.counts(counts);
    }

    @Override
    public List<Row> rows() {
        return rows;
    }

    @Override
    public Object rejection(List<Fault> faults) throws IOException {
        return step.makesItsEntry() ? CacheReply.ofFaults(sheet, faults) : message.rejection(faults);
    }

    @Override
    public void report(Message reply) {
        int hits = 0;
        int misses = passedOver;
        for (Row row : rows) {
            hits += row.action() == Action.FOUND ? 1 : 0;
            misses += row.action() == Action.MISSED ? 1 : 0;
        }
        reply.setHeader(CacheConstants.HITS, hits);
        reply.setHeader(CacheConstants.MISSES, misses);
    }

    @Override
    public void describe(Message reply) {
        if (!step.makesItsEntry() && exchange.getMessage().hasHeaders() && message.changesFormat()) {
            reply.setHeader(Exchange.CONTENT_TYPE, message.formatOfReply().contentType());
        }
    }

    @Override
    public void useUpHeaders(Message reply) {
        if (hasOwnOptions) {
            step.useUpOptions(reply);
        }
    }
}
