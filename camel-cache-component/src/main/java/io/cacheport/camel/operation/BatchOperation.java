package io.cacheport.camel.operation;

import io.cacheport.camel.Port;
import io.cacheport.camel.identity.Delivery;
import io.cacheport.camel.identity.Identity;
import io.cacheport.camel.identity.Place;
import io.cacheport.camel.identity.RequestIds;
import io.cacheport.engine.RecordBatch;
import io.cacheport.engine.ReplyBudget;
import io.cacheport.engine.RunningTable;
import io.cacheport.memory.Reservation;
import io.cacheport.shard.LogCommand.RecordId;
import io.cacheport.sheet.SheetMigration;
import io.cacheport.table.Entry;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/**
 * A batch of records, as a list of exchanges. Each record is a message of its own, and the reply has the rows of all. After a
 * failure, {@link #answer} goes on with the records that are not settled.
 */
public final class BatchOperation implements CacheOperation {
    private static final Set<Port> PORTS = EnumSet.of(Port.INPUT, Port.LOOKUP, Port.PUT, Port.DELETE, Port.ENRICH);

    /**
     * A record that was rejected.
     *
     * @param exchange the record, which stands in its own place
     * @param origin where a person finds it, or null if the route has put it in the batch
     * @param faults as the record would have had them alone
     */
    public record Rejected(
            int index, Exchange exchange, @Nullable String origin, CacheOperation operation, List<Fault> faults) {
        /** Returns its first fault as one of the batch. */
        public Fault inBatch() {
            Fault first = faults.get(0);
            String place = "Record " + index + " of the batch" + (origin == null ? "" : " (" + origin + ")");
            return new Fault(index, first.code(), first.field(), place + ": " + first.reason(), first.missed());
        }
    }

    private RunningTable table;
    private final Port port;
    private final Exchange exchange;
    private final Place call;
    private final Delivery batch;
    private final List<Exchange> records;
    private TableMessage whole;
    private Function<Exchange, TableOperation> operations;

    private final List<Row> rows = new ArrayList<>();
    private final BitSet settled = new BitSet();
    private final SortedMap<Integer, List<Fault>> rejected = new TreeMap<>();
    private final Map<Long, String> partitions = new HashMap<>();
    private int repeats;

    /** The index of the record that was last put in its place. */
    private int placed = -1;

    private BatchOperation(
            TableOperation ofWhole,
            Place call,
            Delivery batch,
            List<Exchange> records,
            Function<Exchange, TableOperation> operations) {
        this.table = ofWhole.table();
        this.port = ofWhole.port();
        this.exchange = ofWhole.exchange();
        this.whole = ofWhole.message();
        this.call = call;
        this.batch = batch;
        this.records = records;
        this.operations = operations;
    }

    /**
     * Returns the operation of a message to a table, whether it is a batch or not.
     *
     * @param operations makes the operation of one exchange
     */
    public static CacheOperation of(Exchange exchange, Function<Exchange, TableOperation> operations) {
        if (exchange.getMessage().getBody() instanceof Exchange record && isRecord(Place.deliveryOf(exchange))) {
            // A split of a batch makes a record's exchange the body of its part.
            exchange.getMessage().getHeaders().putAll(record.getMessage().getHeaders());
            exchange.getMessage().setBody(record.getMessage().getBody());
        }
        TableOperation alone = operations.apply(exchange);
        if (!(exchange.getMessage().getBody() instanceof List<?> body) || !PORTS.contains(alone.port())) {
            return alone;
        }
        Place call = Place.of(exchange);
        Delivery batch = call == null ? null : call.delivery();
        if (call == null || batch == null || !batch.isBatch() || !body.stream().allMatch(Exchange.class::isInstance)) {
            return alone;
        }
        return new BatchOperation(
                alone, call, batch, body.stream().map(Exchange.class::cast).toList(), operations);
    }

    /** Has the records that are not settled go to the table as it now runs. The rows so far take its sheet's form. */
    public void goOnWith(Function<Exchange, TableOperation> next) {
        TableOperation ofWhole = next.apply(exchange);
        if (!ofWhole.table().equals(table)) {
            SheetMigration migration =
                    new SheetMigration(table.sheet(), ofWhole.table().sheet());
            rows.replaceAll(row -> new Row(
                    row.index(),
                    row.action(),
                    Entry.of(migration.convertWhatFits(row.entry())),
                    row.ignored(),
                    row.hint()));
            table = ofWhole.table();
            whole = ofWhole.message();
            operations = next;
        }
    }

    private static boolean isRecord(@Nullable Delivery delivery) {
        return delivery != null && delivery.isRecord();
    }

    @Override
    public Object answer(Reservation reservation) throws IOException {
        table.awaitSource();
        boolean syncsLater = RequestIds.beginBatch(exchange, call, table);
        RecordBatch together = new RecordBatch(table, new ReplyBudget(reservation, whole.rowMarkup()), new Outcomes());
        for (int index = settled.nextClearBit(0); index < records.size(); index = settled.nextClearBit(index + 1)) {
            try {
                if (!join(together, index, reservation)) {
                    together.flush();
                    sendAlone(index, reservation);
                }
            } catch (Rejection e) {
                reject(index, e.faults());
            }
        }
        together.flush();
        if (!syncsLater) {
            table.sync();
        }
        rows.sort(Comparator.comparingInt(Row::index));
        if (port == Port.ENRICH) {
            return records;
        }
        Object reply = whole.reply(rows);
        return reply instanceof CharSequence text ? text.toString() : reply;
    }

    /** Adds a record to the shared call, and returns false if it needs one of its own. */
    private boolean join(RecordBatch together, int index, Reservation reservation) throws IOException {
        Exchange record = records.get(index);
        Delivery delivery = batch.ofRecord(record);
        if (delivery == null || call.isEveryTime() || port == Port.ENRICH || RequestIds.mayUndo(call)) {
            return false;
        }
        TableOperation operation = operations.apply(record).ofRecord(delivery);
        if (operation.mayLoad()
                || (operation.message().hasOurHeaders() && RequestIds.given(record) != null)
                || !(delivery.identity() instanceof Identity.Numbered numbered)) {
            return false;
        }
        String partition =
                partitions.computeIfAbsent(numbered.stream(), unused -> RequestIds.partitionOf(numbered, call));
        RecordId id = new RecordId(index, partition, numbered.number());
        operation.readUser(exchange.getMessage());
        Request request = operation.request(reservation);
        boolean hasJoined = together.add(id, request);
        if (hasJoined && request.writes()) {
            RequestIds.noteInBatch(call, table, id);
        }
        return hasJoined;
    }

    private void sendAlone(int index, Reservation reservation) throws IOException {
        TableOperation operation = operationAt(index);
        operation.readUser(exchange.getMessage());
        Object reply = operation.answer(reservation);
        if (port == Port.ENRICH) {
            records.get(index).getMessage().setBody(reply);
        }
        for (Row row : operation.rows()) {
            rows.add(new Row(index, row.action(), row.entry(), row.ignored(), row.hint()));
        }
        settle(index, operation.isRepeat());
    }

    /** Puts a record in its own place, and returns its operation. */
    private TableOperation operationAt(int index) {
        Exchange record = records.get(index);
        if (index == placed) {
            return operations.apply(record); // a retry, which must have the id of the first try
        }
        placed = index;
        Delivery delivery = batch.ofRecord(record);
        if (delivery == null) {
            call.part(record, this, index); // the route has put this exchange in the list
        } else {
            call.record(record, delivery, null);
        }
        return operations.apply(record);
    }

    private void settle(int index, boolean isRepeat) {
        settled.set(index);
        repeats += isRepeat ? 1 : 0;
    }

    private void reject(int index, List<Fault> faults) {
        settled.set(index);
        rejected.put(index, faults);
    }

    private final class Outcomes implements RecordBatch.Outcomes {
        @Override
        public void answered(List<Row> answers) {
            rows.addAll(answers);
        }

        @Override
        public void rejected(int index, List<Fault> faults) {
            reject(index, faults);
        }

        @Override
        public void settled(int index, boolean isRepeat) {
            settle(index, isRepeat);
        }
    }

    /** Returns the records that were rejected, in order. */
    public List<Rejected> rejected() {
        List<Rejected> all = new ArrayList<>();
        rejected.forEach((index, faults) -> {
            Delivery delivery = batch.ofRecord(records.get(index));
            String origin = delivery == null ? null : delivery.origin();
            all.add(new Rejected(index, records.get(index), origin, operationAt(index), faults));
        });
        return all;
    }

    @Override
    public List<Row> rows() {
        return rows;
    }

    /** Whether all its records were repeats. */
    @Override
    public boolean isRepeat() {
        return repeats > 0 && repeats + rejected.size() == records.size();
    }

    @Override
    public Object rejection(List<Fault> faults) throws IOException {
        return whole.rejection(faults);
    }

    @Override
    public void describe(Message reply) {
        if (port != Port.ENRICH && whole.changesFormat()) {
            reply.setHeader(Exchange.CONTENT_TYPE, whole.formatOfReply().contentType());
        }
    }

    @Override
    public void report(Message reply) {
        TableOperation.report(reply, rows, 0);
    }
}
