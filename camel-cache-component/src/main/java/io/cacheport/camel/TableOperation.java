package io.cacheport.camel;

import io.cacheport.engine.Loader;
import io.cacheport.engine.ReplyBudget;
import io.cacheport.format.LongText;
import io.cacheport.memory.Reservation;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Request;
import io.cacheport.table.RequestBuilder.Intent;
import io.cacheport.table.Row;
import java.io.IOException;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.Message;

/** A message to a table. */
final class TableOperation implements CacheOperation {
    private final TableCache cache;
    private final CacheEndpoint endpoint;
    private final Exchange exchange;
    private final TableMessage message;
    private List<Row> rows = List.of();
    private int passedOver;

    TableOperation(TableCache cache, CacheEndpoint endpoint, Exchange exchange) {
        this.cache = cache;
        this.endpoint = endpoint;
        this.exchange = exchange;
        this.message = new TableMessage(endpoint.getComponent(), cache.sheet(), endpoint, exchange);
    }

    @Override
    public Object answer(Reservation reservation) throws IOException {
        return switch (endpoint.getPort()) {
            case CLEAR ->
                CacheOperation.count("cleared", cache.running().clear(RequestIds.of(exchange)), message.wantsObjects());
            case EXPORT -> cache.export();
            case INPUT -> reply(apply(Intent.INPUT, reservation));
            case LOOKUP -> reply(apply(Intent.LOOKUP, reservation));
            case DELETE -> reply(apply(Intent.DELETE, reservation));
            case ENRICH -> message.enriched(apply(Intent.ENRICH, reservation));
            case SAVE, READ, OUTPUT, ERROR, EVICTED ->
                throw new IllegalStateException("A table takes no messages on " + endpoint.getPort());
        };
    }

    private Object reply(List<Row> answered) throws IOException {
        Object reply = message.reply(answered);
        return reply instanceof LongText
                        && (exchange.getProperty(LongText.PROPERTY) == null
                                || cache.portRoutes().takeCopies())
                ? reply.toString()
                : reply;
    }

    private List<Row> apply(Intent intent, Reservation reservation) throws IOException {
        Request request = message.read(intent, reservation);
        Loader.Source source = intent == Intent.INPUT || intent == Intent.ENRICH
                ? endpoint.getComponent().loader(cache.sheet())
                : null;
        rows = cache.running()
                .apply(request, RequestIds.of(exchange), new ReplyBudget(reservation, message.rowMarkup()), source);
        passedOver = request.passedOver();
        return rows;
    }

    @Override
    public List<Row> rows() {
        return rows;
    }

    @Override
    public Object rejection(List<Fault> faults) throws IOException {
        return message.rejection(faults);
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
        if (exchange.getMessage().hasHeaders() && message.changesFormat()) {
            reply.setHeader(Exchange.CONTENT_TYPE, message.formatOfReply().contentType());
        }
    }
}
