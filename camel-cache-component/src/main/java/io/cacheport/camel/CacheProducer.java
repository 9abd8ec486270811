package io.cacheport.camel;

import static io.cacheport.camel.operation.CacheOperation.takeProperty;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cacheport.camel.identity.Delivery;
import io.cacheport.camel.identity.DeliveryWait;
import io.cacheport.camel.identity.Place;
import io.cacheport.camel.identity.RejectionStop;
import io.cacheport.camel.identity.StableHash;
import io.cacheport.camel.operation.BatchOperation;
import io.cacheport.camel.operation.CacheOperation;
import io.cacheport.camel.operation.DocumentOperation;
import io.cacheport.camel.operation.TableOperation;
import io.cacheport.engine.Counter;
import io.cacheport.engine.OpenCache;
import io.cacheport.engine.RunningCache;
import io.cacheport.engine.RunningDocuments;
import io.cacheport.engine.RunningTable;
import io.cacheport.memory.Reservation;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.feed.FeedReaders;
import io.cacheport.table.Fault;
import io.cacheport.table.Limits;
import io.cacheport.table.Rejection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultProducer;
import org.apache.camel.support.ExchangeHelper;
import org.jspecify.annotations.Nullable;

/**
 * Sends a message to a port, and its outcome to the {@code output} or {@code error} routes. A failure anywhere leaves
 * the message as it came, request id and all, so that it can be tried again.
 */
final class CacheProducer extends DefaultProducer {
    /** Where a reply waits when an output route has failed, so that Camel's redelivery does not apply the message again. */
    private static final String UNDELIVERED = "CamelCacheUndelivered";

    private record Applied(
            CacheProducer by,
            Sheet sheet,
            CacheOperation operation,
            @Nullable Object reply) {}

    private final CacheEndpoint endpoint;
    private final long nameOfStep;

    CacheProducer(CacheEndpoint endpoint) {
        super(endpoint);
        this.endpoint = endpoint;
        this.nameOfStep = StableHash.of(endpoint.getName());
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        endpoint.open();
    }

    @Override
    public void process(Exchange exchange) throws Exception {
        Cache cache = endpoint.cache();
        FeedReaders.Acting acting = FeedConsumer.actFor(exchange, cache);
        try (acting) {
            sendFromItsPlace(cache, exchange);
        }
    }

    private void sendFromItsPlace(Cache cache, Exchange exchange) throws Exception {
        Place caller = endpoint.getComponent()
                .places()
                .placeOfCaller(exchange, cache.portRoutes().hasRoutes());
        if (caller == null) {
            sendWithReservation(cache, exchange);
            return;
        }
        Place call = caller.enterCall(exchange, nameOfStep, endpoint.getUndo());
        if (!endpoint.isOnce()) {
            call.applyEveryTime();
        }
        boolean failed = true;
        try {
            sendWithReservation(cache, exchange);
            failed = false;
        } finally {
            caller.comeBack(exchange, call, failed);
        }
    }

    /** A transport closes its own reservation. A route's message gets one that lasts for this step. */
    private void sendWithReservation(Cache cache, Exchange exchange) throws Exception {
        TransportContext given = TransportContext.takeFrom(exchange);
        TransportContext transport = given != null
                ? given
                : new TransportContext(endpoint.getComponent().budget().newReservation());
        Reservation reservation = transport.reservation();
        reservation.enter();
        try {
            send(cache, exchange, transport);
        } finally {
            reservation.leave();
            if (given == null) {
                reservation.close();
            }
        }
    }

    private void send(Cache cache, Exchange exchange, TransportContext transport) throws Exception {
        Sending sending = new Sending(cache, exchange, transport);
        try {
            if (!DeliveryWait.run(Place.deliveryOf(exchange), exchange, sending)) {
                return;
            }
        } catch (Rejection rejection) {
            reject(cache, requireNonNull(sending.operation), exchange, rejection.faults());
            return;
        }
        deliver(cache, exchange, requireNonNull(sending.applied));
    }

    /** Has the cache apply a message. A delivery that waits out a failure runs it again. */
    private final class Sending implements DeliveryWait.Attempt<IOException>, OpenCache.Work<Applied, IOException> {
        private final Cache cache;
        private final Exchange exchange;
        private final TransportContext transport;
        private @Nullable CacheOperation operation;
        private @Nullable Applied applied;

        Sending(Cache cache, Exchange exchange, TransportContext transport) {
            this.cache = cache;
            this.exchange = exchange;
            this.transport = transport;
        }

        @Override
        public void run() throws IOException {
            if (feedsOutput(cache)) {
                cache.portRoutes().checkNotSuspended(Port.OUTPUT);
            }
            if (takeProperty(exchange, UNDELIVERED) instanceof Applied earlier
                    && earlier.by.equals(CacheProducer.this)
                    && ExchangeHelper.isRedelivered(exchange)) {
                applied = earlier;
                return;
            }
            applied = cache.open().run(this);
        }

        @Override
        public Applied under(RunningCache running) throws IOException {
            if (operation instanceof BatchOperation batch) {
                batch.goOnWith(tableOperations(cache, (RunningTable) running, transport));
            } else {
                operation = operationOn(cache, running, exchange, transport);
            }
            if (transport.rejection() != null) {
                throw transport.rejection();
            }
            Delivery delivery = requireNonNullElse(Place.deliveryOf(exchange), Delivery.UNKNOWN);
            delivery.beginCall();
            try {
                return new Applied(
                        CacheProducer.this,
                        running.sheet(),
                        operation,
                        timed(cache, operation, transport.reservation()));
            } finally {
                delivery.endCall();
            }
        }
    }

    private CacheOperation operationOn(
            Cache cache, RunningCache running, Exchange exchange, TransportContext transport) {
        if (running instanceof RunningTable table && Place.deliveryOf(exchange) == null) {
            return tableOperation(cache, table, exchange, transport); // only a consumer makes batches
        }
        return running instanceof RunningTable table
                ? BatchOperation.of(exchange, tableOperations(cache, table, transport))
                : new DocumentOperation(
                        (RunningDocuments) running,
                        endpoint.options(),
                        endpoint.getComponent().running().mappers(),
                        exchange);
    }

    private Function<Exchange, TableOperation> tableOperations(
            Cache cache, RunningTable table, TransportContext transport) {
        return message -> tableOperation(cache, table, message, transport);
    }

    private TableOperation tableOperation(
            Cache cache, RunningTable table, Exchange message, TransportContext transport) {
        CacheComponent component = endpoint.getComponent();
        return new TableOperation(
                table,
                endpoint.plan(table.sheet()),
                component.loaders().of(table.sheet()),
                cache.portRoutes().hasRoutes(),
                component.running().mappers(),
                message,
                transport);
    }

    private boolean feedsOutput(Cache cache) {
        return cache.portRoutes().hasRoutes() && endpoint.getPort() != Port.EXPORT;
    }

    private void deliver(Cache cache, Exchange exchange, Applied applied) throws Exception {
        CacheOperation operation = applied.operation;
        List<Fault> untaken;
        try {
            if (feedsOutput(cache) && !operation.isDryRun()) {
                cache.portRoutes().pass(Port.OUTPUT, exchange, copy -> {
                    answer(operation, copy.getMessage(), applied.reply);
                    label(copy.getMessage());
                    copy.setProperty(CacheConstants.ROWS, CacheReply.ofRows(applied.sheet, operation.rows()));
                });
            }
            untaken = operation instanceof BatchOperation batch ? rejectRecords(cache, exchange, batch) : List.of();
        } catch (Exception e) {
            exchange.setProperty(UNDELIVERED, applied);
            throw e;
        }
        if (!untaken.isEmpty()) {
            CacheRejectedException rejected = CacheRejectedException.ofRecords(untaken, operation.rejection(untaken));
            blame(operation, exchange.getMessage(), rejected);
            throw rejected;
        }
        if (endpoint.getToVariable() == null && endpoint.getToHeader() == null) {
            answer(operation, exchange.getMessage(), applied.reply);
        } else {
            answerAside(operation, exchange, applied.reply);
        }
    }

    /** Sends the bad records of a batch to the error routes, and returns the faults of those that no route has taken. */
    private List<Fault> rejectRecords(Cache cache, Exchange exchange, BatchOperation batch) throws Exception {
        List<Fault> untaken = new ArrayList<>();
        for (BatchOperation.Rejected record : batch.rejected()) {
            CacheRejectedException rejected = rejection(record.operation(), record.faults());
            if (!offer(cache, record.operation(), record.exchange(), rejected, throwsRejections(exchange))
                    && untaken.size() < Limits.FAULTS) {
                untaken.add(record.inBatch());
            }
        }
        return untaken;
    }

    private void answerAside(CacheOperation operation, Exchange exchange, @Nullable Object reply) {
        Message message = exchange.getMessage();
        useUpHeaders(operation, message);
        report(operation, message);
        if (endpoint.getToVariable() != null) {
            ExchangeHelper.setVariable(exchange, endpoint.getToVariable(), reply);
        }
        if (endpoint.getToHeader() != null) {
            message.setHeader(endpoint.getToHeader(), reply);
        }
    }

    private @Nullable Object timed(Cache cache, CacheOperation operation, Reservation reservation) throws IOException {
        LongConsumer latency = cache.latency();
        long start = latency == null ? 0 : endpoint.getComponent().clock().nanos();
        long kept = 0;
        try {
            Object reply = operation.answer(reservation);
            kept = heapOf(reply, reservation);
            return reply;
        } finally {
            reservation.shrinkTo(kept);
            if (latency != null) {
                latency.accept(endpoint.getComponent().clock().nanos() - start);
            }
        }
    }

    /** Returns the heap that a reply keeps. A reply that is not bytes keeps at most half of what was reserved to build it. */
    private static long heapOf(@Nullable Object reply, Reservation madeIn) {
        if (reply instanceof byte[] bytes) {
            return bytes.length;
        }
        return Math.min(madeIn.bytes() / 2, reply instanceof CharSequence text ? 2L * text.length() : Long.MAX_VALUE);
    }

    private void reject(Cache cache, CacheOperation operation, Exchange exchange, List<Fault> faults) throws Exception {
        CacheRejectedException rejected = rejection(operation, faults);
        boolean taken = offer(cache, operation, exchange, rejected, throwsRejections(exchange));
        if (taken) {
            answer(operation, exchange.getMessage(), rejected.reply());
            RejectionStop.stop(exchange, guardOf(exchange), rejected);
        }
        blame(operation, exchange.getMessage(), rejected);
        if (!taken && !exchange.isRollbackOnly()) {
            throw rejected;
        }
    }

    private static CacheRejectedException rejection(CacheOperation operation, List<Fault> faults) throws IOException {
        return new CacheRejectedException(faults, operation.rejection(faults));
    }

    private static Place.Guard guardOf(Exchange exchange) {
        Place place = Place.of(exchange);
        return place == null ? Place.Guard.ERROR_HANDLER : place.guard();
    }

    private boolean throwsRejections(Exchange exchange) {
        return endpoint.getOnReject() == OnReject.THROW || guardOf(exchange) == Place.Guard.TRY;
    }

    /** Counts a rejection, and returns whether an error route has taken it. None is offered one that is to be thrown. */
    private boolean offer(
            Cache cache, CacheOperation operation, Exchange exchange, CacheRejectedException rejected, boolean isThrown)
            throws Exception {
        if (!isThrown
                && !DeliveryWait.run(
                        Place.deliveryOf(exchange),
                        exchange,
                        () -> cache.portRoutes().checkNotSuspended(Port.ERROR))) {
            return false;
        }
        cache.running().count(Counter.REJECTIONS, operation.isDryRun() ? 0 : 1);
        return !isThrown
                && cache.portRoutes().pass(Port.ERROR, exchange, copy -> {
                    blame(operation, copy.getMessage(), rejected);
                    copy.setProperty(ExchangePropertyKey.EXCEPTION_CAUGHT, rejected);
                });
    }

    /** Sets the headers that say what a message did. */
    private static void report(CacheOperation operation, Message message) {
        operation.report(message);
        if (operation.isRepeat()) {
            message.setHeader(CacheConstants.REPEAT, true);
        }
    }

    private static void answer(CacheOperation operation, Message message, @Nullable Object reply) {
        operation.describe(message);
        useUpHeaders(operation, message);
        report(operation, message);
        message.setBody(reply);
    }

    private void blame(CacheOperation operation, Message message, CacheRejectedException rejected) {
        useUpHeaders(operation, message);
        label(message);
        report(operation, message);
        message.setHeader(CacheConstants.ERROR_CODE, rejected.code().toString());
        message.setHeader(CacheConstants.ERROR, rejected.getMessage());
    }

    private void label(Message message) {
        message.setHeader(CacheConstants.NAME, endpoint.getName());
        message.setHeader(CacheConstants.PORT, endpoint.getPort().toString());
    }

    /** Removes the headers that were meant for this step, and the marks that an earlier one has left. */
    private static void useUpHeaders(CacheOperation operation, Message message) {
        if (MessageOption.hasOurHeaders(message)) {
            message.removeHeader(CacheConstants.REPEAT);
            message.removeHeader(CacheConstants.REPLY_FORMAT);
            message.removeHeader(CacheConstants.ERROR_CODE);
            message.removeHeader(CacheConstants.ERROR);
            operation.useUpHeaders(message);
        }
    }
}
