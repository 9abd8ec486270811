package io.cacheport.camel;

import io.cacheport.table.Fault;
import io.cacheport.table.Row;
import java.io.IOException;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.Message;

/** A message to a table. */
final class TableDialogue implements Dialogue {
    private final TableCache cache;
    private final Port port;
    private final Message request;
    private final Incoming incoming;
    private List<Row> rows = List.of();

    TableDialogue(TableCache cache, CacheEndpoint endpoint, Exchange exchange) {
        this.cache = cache;
        this.port = endpoint.getPort();
        this.request = exchange.getMessage();
        this.incoming = new Incoming(endpoint.getComponent(), cache.sheet(), endpoint, exchange);
    }

    @Override
    public Object answer() throws IOException {
        return port == Port.CLEAR
                ? Dialogue.count("cleared", cache.clear(incoming.requestId()), incoming.wantsObjects())
                : cache.answer(port, incoming, applied -> rows = applied);
    }

    @Override
    public List<Row> rows() {
        return rows;
    }

    @Override
    public Object rejection(List<Fault> faults) throws IOException {
        return incoming.rejection(faults);
    }

    @Override
    public void describe(Message reply) {
        if (request.hasHeaders() && incoming.changesFormat()) {
            reply.setHeader(Exchange.CONTENT_TYPE, incoming.formatOfReply().contentType());
        }
    }
}
