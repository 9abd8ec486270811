package io.cacheport.camel.operation;

import io.cacheport.camel.Bodies;
import io.cacheport.camel.CacheConstants;
import io.cacheport.camel.CacheReply;
import io.cacheport.camel.LookupPage;
import io.cacheport.camel.MessageOption;
import io.cacheport.camel.Port;
import io.cacheport.camel.TransportContext;
import io.cacheport.camel.identity.Delivery;
import io.cacheport.camel.identity.Place;
import io.cacheport.camel.identity.RequestIds;
import io.cacheport.engine.DeliveryGroup;
import io.cacheport.engine.Loader;
import io.cacheport.engine.ReplyBudget;
import io.cacheport.engine.RunningTable;
import io.cacheport.engine.SourceRefresher;
import io.cacheport.format.common.LongText;
import io.cacheport.format.json.JsonRows;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Answer;
import io.cacheport.table.Action;
import io.cacheport.table.Fault;
import io.cacheport.table.Rejection;
import io.cacheport.table.Replaced;
import io.cacheport.table.Request;
import io.cacheport.table.Row;
import io.cacheport.table.request.EntryShapes;
import io.cacheport.table.request.Intent;
import io.cacheport.table.request.RequestBuilder;
import io.cacheport.value.ValueException;
import io.cacheport.value.Words;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;

/** A message to a table. */
public final class TableOperation implements CacheOperation {
    private static final int LONGEST_USER = 256;

    private final RunningTable table;
    private final Sheet sheet;
    private final Loader.@Nullable Backend loader;
    private final boolean hasPortRoutes;
    private final ObjectMappers mappers;
    private final TablePlan plan;
    private final Exchange exchange;
    private final TransportContext transport;
    private final TableMessage message;
    private TableOptions options;
    private boolean hasOwnOptions;
    private List<Row> rows = List.of();
    private int passedOver;
    private boolean isRepeat;
    private @Nullable Delivery delivery;
    private @Nullable String user;

    /**
     * Takes a message.
     *
     * @param loader what the cache asks for a key that misses, if anything
     * @param hasPortRoutes whether routes will get copies of the reply
     */
    public TableOperation(
            RunningTable table,
            TablePlan plan,
            Loader.@Nullable Backend loader,
            boolean hasPortRoutes,
            ObjectMappers mappers,
            Exchange exchange,
            TransportContext transport) {
        this.table = table;
        this.sheet = table.sheet();
        this.plan = plan;
        this.loader = loader;
        this.hasPortRoutes = hasPortRoutes;
        this.mappers = mappers;
        this.options = plan.options();
        this.exchange = exchange;
        this.transport = transport;
        this.message = new TableMessage(mappers, sheet, plan.endpoint(), exchange);
        this.delivery = Place.deliveryOf(exchange);
    }

    /** Says how a record of a batch was delivered, which has no place of its own, and returns this operation. */
    TableOperation ofRecord(Delivery record) {
        delivery = record;
        return this;
    }

    RunningTable table() {
        return table;
    }

    Port port() {
        return plan.port();
    }

    Exchange exchange() {
        return exchange;
    }

    TableMessage message() {
        return message;
    }

    /** Whether a key that misses would be loaded. */
    boolean mayLoad() {
        return loader != null && plan.port() != Port.LOOKUP;
    }

    /** Reads a message to input, lookup, put or delete, and leaves it to the caller to apply. */
    Request request(Reservation reservation) throws IOException {
        readOptions();
        return read(
                        switch (plan.port()) {
                            case LOOKUP -> Intent.LOOKUP;
                            case PUT -> Intent.PUT;
                            case DELETE -> Intent.DELETE;
                            default -> Intent.INPUT;
                        },
                        reservation)
                .by(user);
    }

    @SuppressWarnings("ReferenceEquality") // a message that gives no option has the endpoint's own
    private void readOptions() {
        hasOwnOptions = true; // so that the option headers are removed even if optionsFor rejects them
        options = message.hasOurHeaders() ? plan.optionsFor(exchange.getMessage()) : plan.options();
        hasOwnOptions = options.given() != plan.options().given();
        if (message.hasOurHeaders()) {
            readUser(exchange.getMessage());
        }
        message.readTab(options.given().get(MessageOption.TAB));
    }

    /** Takes the user that a message names, if any. A record's own takes the place of its batch's. */
    void readUser(Message from) {
        String name = from.getHeader(CacheConstants.USER, String.class);
        if (name != null && name.length() > LONGEST_USER) {
            throw new Rejection(
                    Fault.Code.INVALID_VALUE,
                    sheet.name() + ": the header " + CacheConstants.USER + " is " + Words.quote(name)
                            + "; give a name of up to " + LONGEST_USER + " characters");
        }
        user = name == null || name.isBlank() ? user : name;
    }

    @Override
    public @Nullable Object answer(Reservation reservation) throws IOException {
        readOptions();
        if (plan.port() != Port.REFRESH) {
            table.awaitSource();
        }
        return switch (plan.port()) {
            case CLEAR ->
                message.counts(Map.of(
                        "cleared",
                        take(RequestIds.send(exchange, table, id -> table.clear(id, options.forgetIds(), user)))));
            case EXPORT -> new ExportStream(table);
            case INPUT -> reply(Intent.INPUT, reservation);
            case LOOKUP -> reply(Intent.LOOKUP, reservation);
            case DELETE -> reply(Intent.DELETE, reservation);
            case PUT -> reply(Intent.PUT, reservation);
            case GET -> get(reservation);
            case ENRICH -> message.enriched(lookUp(reservation));
            case REPLACE -> isDryRun() ? previewReplace(reservation) : counts(replace(reservation));
            case REFRESH -> counts(refresh());
            case SAVE, READ, OUTPUT, ERROR, EVICTED, CHANGES ->
                throw new IllegalStateException("A table takes no messages on " + plan.port());
        };
    }

    /** Returns the result of get by the endpoint's options alone, as the message's headers are meant for a step. */
    public @Nullable Object result(Reservation reservation) throws IOException {
        table.awaitSource();
        return get(reservation);
    }

    /** Whether get finds any entry, by the endpoint's options alone. */
    public boolean finds(Reservation reservation) throws IOException {
        table.awaitSource();
        apply(Intent.ENRICH, reservation);
        return !rows.isEmpty() && rows.get(0).action() == Action.FOUND;
    }

    private @Nullable Object get(Reservation reservation) throws IOException {
        return plan.result(lookUp(reservation), options.search().matchesAll());
    }

    /** Returns the rows of get or enrich, with the defaults in them. */
    private List<Row> lookUp(Reservation reservation) throws IOException {
        Request request = apply(Intent.ENRICH, reservation);
        options.search().rejectSeveral(sheet, request, rows);
        return plan.defaults()
                .fill(rows, request.steps().size() + passedOver, options, exchange, mappers.javaObjects());
    }

    private @Nullable Object reply(Intent intent, Reservation reservation) throws IOException {
        apply(intent, reservation);
        if (plan.makesItsEntry()) {
            return plan.result(rows, false);
        }
        Object reply = message.reply(rows);
        return reply instanceof LongText && (!transport.takesLongText() || hasPortRoutes) ? reply.toString() : reply;
    }

    /** Reads the message and has the table answer it with rows. Returns what was read. */
    private Request apply(Intent intent, Reservation reservation) throws IOException {
        Request request = read(intent, reservation).by(user);
        ReplyBudget reply = new ReplyBudget(reservation, plan.makesItsEntry() ? 0 : message.rowMarkup());
        LookupPage page = transport.page();
        if (intent == Intent.LOOKUP && page != null) {
            rows = page.cut(table.browse(request, reply));
            return request;
        }
        Loader.Backend source = intent == Intent.LOOKUP ? null : loader;
        DeliveryGroup group = transport.group();
        rows = take(RequestIds.send(
                exchange,
                table,
                request,
                id -> group != null
                        ? group.apply(table, request, id, reply, source)
                        : table.apply(request, id, reply, source)));
        passedOver = request.passedOver();
        if (options.rejectsMisses()) {
            options.search().rejectMisses(sheet, request, rows);
        }
        return request;
    }

    private Request read(Intent intent, Reservation reservation) throws IOException {
        EntryShapes shapes = hasOwnOptions ? null : plan.shapes();
        if (plan.makesItsEntry() && plan.expressions().data() == null) {
            return plan.expressions().request(() -> builder(intent), shapes, exchange, mappers.javaObjects());
        }
        Object recordKey = delivery == null ? null : delivery.recordKey();
        boolean isJustItsBody = recordKey == null
                && intent != Intent.ENRICH
                && plan.expressions().isEmpty();
        EntryShapes.Candidate entry = shapes != null && isJustItsBody ? message.candidate(options, shapes) : null;
        Request known = entry == null ? null : entry.request();
        if (known != null) {
            return known;
        }
        Request read = readInto(builder(intent), recordKey, reservation);
        return entry == null ? read : entry.learn(read);
    }

    private RequestBuilder builder(Intent intent) {
        return new RequestBuilder(sheet, intent, options.search().names())
                .searchingBy(options.search().fields());
    }

    private Request readInto(RequestBuilder request, @Nullable Object recordKey, Reservation reservation)
            throws IOException {
        Expression data = plan.expressions().data();
        if (recordKey != null) {
            records().keyed(request, recordKey);
        }
        if (data != null) {
            return readData(data.evaluate(exchange, Object.class), request, reservation);
        }
        if (isTombstone()
                && RecordReader.usesKeys(request.intent())
                && exchange.getMessage().getBody() == null) {
            return RecordReader.tombstone(request);
        }
        if (options.rejectsMisses()) {
            request.insistingOnRecords();
        }
        if (!plan.expressions().isEmpty()) {
            request.fixing(plan.expressions().values(exchange, mappers.javaObjects()));
        }
        return message.read(request.notingIgnored(transport.ignored()), options.format(), reservation);
    }

    /** Reads the one entry of a put with the option {@code data}. */
    @SuppressWarnings("ReferenceEquality") // the body has a content type and a charset, and may be a stream
    private Request readData(@Nullable Object data, RequestBuilder request, Reservation reservation)
            throws IOException {
        Object body = exchange.getMessage().getBody();
        if (data == null && body == null && isTombstone()) {
            plan.expressions().giveKey(request, exchange, mappers.javaObjects());
            return RecordReader.tombstone(request);
        }
        if (data == null) {
            throw request.reject(Fault.Code.MISSING_DATA, "the option data gives null; to delete, use the delete port");
        }
        plan.expressions().start(request, exchange, mappers.javaObjects());
        Request read;
        try {
            read = data == body
                    ? message.read(request, options.format(), reservation)
                    : records().value(request, Bodies.plain(exchange, data));
        } catch (ValueException e) {
            throw request.reject(Fault.Code.INVALID_VALUE, "the option data " + e.getMessage());
        }
        if (read.steps().size() != 1) {
            throw request.reject(
                    Fault.Code.INVALID_VALUE,
                    "the option data must give one entry, but gives "
                            + read.steps().size() + "; split the message, or send it to put with no options");
        }
        return read;
    }

    private boolean isTombstone() {
        return delivery != null && delivery.isTombstone();
    }

    private RecordReader records() {
        return new RecordReader(sheet, mappers, plan.endpoint().format(), options.format());
    }

    private Answer<Replaced> replace(Reservation reservation) throws IOException {
        RunningTable.Reading entries = wholeTable(reservation);
        return RequestIds.send(
                exchange, table, id -> table.replace(entries, options.allowEmpty(), options.maxDeletes(), id, user));
    }

    private String previewReplace(Reservation reservation) throws IOException {
        return JsonRows.preview(
                sheet, table.previewReplace(wholeTable(reservation), options.allowEmpty(), options.maxDeletes()));
    }

    private RunningTable.Reading wholeTable(Reservation reservation) throws IOException {
        Bodies.spoolOneShotStream(exchange, sheet.name());
        return request -> message.read(request.notingIgnored(transport.ignored()), options.format(), reservation);
    }

    private Answer<Replaced> refresh() {
        SourceRefresher source = table.source();
        if (source == null) {
            throw new Rejection(
                    Fault.Code.MISSING_DATA,
                    sheet.name() + " has no \"source\" in its sheet to load; send the table to replace");
        }
        return RequestIds.send(exchange, table, source::refresh);
    }

    private <T> T take(Answer<T> answer) {
        isRepeat = answer.isRepeat();
        return answer.value();
    }

    private Object counts(Answer<Replaced> answer) {
        Replaced replaced = take(answer);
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
        return plan.makesItsEntry() ? CacheReply.ofFaults(sheet, faults) : message.rejection(faults);
    }

    @Override
    public boolean isRepeat() {
        return isRepeat;
    }

    @Override
    public boolean isDryRun() {
        return transport.isDryRun();
    }

    @Override
    public void report(Message reply) {
        report(reply, rows, passedOver);
    }

    /** Tells a message how many rows were found and missed. Records that lack their key count as missed. */
    static void report(Message reply, List<Row> rows, int passedOver) {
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
        if (!plan.makesItsEntry() && exchange.getMessage().hasHeaders() && message.changesFormat()) {
            reply.setHeader(Exchange.CONTENT_TYPE, message.formatOfReply().contentType());
        }
    }

    @Override
    public void useUpHeaders(Message reply) {
        if (hasOwnOptions) {
            plan.useUpOptions(reply);
        }
    }
}
