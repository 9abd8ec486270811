package io.cacheport.server.http;

import io.cacheport.server.access.Role;
import io.cacheport.server.jms.ErrorQueues;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.port.PortResult;
import io.cacheport.server.sheets.FollowedSheets;
import io.cacheport.time.Clock;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the operations: checks the role, receives the body, runs the operation in its lane, and sends the reply. */
final class ApiHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ApiHandler.class);

    private final PortClient client;
    private final Bulkheads bulkheads;
    private final Clock clock;
    private final MessageOperations messages;
    private final EntryOperations entries;
    private final ErrorOperations errors;
    private final FollowedSheets sheets;
    private final Health health;
    private final Meters meters;
    private final Semaphore bodyBytes = new Semaphore(RequestBody.MOST_IN_HEAP_OF_ALL);

    ApiHandler(
            PortClient client,
            Bulkheads bulkheads,
            ErrorQueues errors,
            FollowedSheets sheets,
            Health health,
            Meters meters,
            Clock clock) {
        this.clock = clock;
        this.client = client;
        this.bulkheads = bulkheads;
        this.messages = new MessageOperations(client);
        this.entries = new EntryOperations(messages);
        this.errors = new ErrorOperations(errors);
        this.sheets = sheets;
        this.health = health;
        this.meters = meters;
    }

    void addTo(Router router) {
        for (Operation operation : Operation.values()) {
            var route = router.route(operation.routerPath()).method(HttpMethod.valueOf(operation.method()));
            if (operation.method().equals("GET")) {
                route.method(HttpMethod.HEAD);
            }
            route.handler(context -> accept(operation, context));
        }
    }

    /** Runs on the event loop. */
    private void accept(Operation operation, RoutingContext context) {
        RequestBody body = new RequestBody(context, bodyBytes, bulkheads.lane("request bodies"));
        ApiRequest request = new ApiRequest(context, client.caches(), body, client.newReservation());
        authorize(operation, request);
        String lane = lane(operation, request);
        if (bulkheads.isFull(lane)) {
            throw new HttpRefusal(HttpReply.tryAgain(503, "Too many such requests are waiting; try again"));
        }
        // Replies get their own lane, as the tasks in the request's lane may be waiting for the heap that a reply
        // holds.
        ReplyWriter writer = new ReplyWriter(context, request.reservation(), bulkheads.lane(lane + " replies"), clock);
        Future<Void> received = switch (operation) {
            case SEND_MESSAGE -> MessageOperations.receive(request);
            case CHECK_SHEET, PUT_SHEET -> SheetOperations.receive(request);
            case INFER_SHEET -> SheetOperations.receiveSample(request);
            default -> Future.succeededFuture();
        };
        received.onSuccess(done -> bulkheads.lane(lane).execute(() -> run(operation, request, writer)))
                .onFailure(failure -> {
                    body.discard();
                    context.fail(failure);
                });
    }

    private static void authorize(Operation operation, ApiRequest request) {
        Role role = operation.role();
        if (role == null) {
            return;
        }
        AccessFilter.requireAnywhere(request.context(), Role.READ);
        if (operation.isOfACache()) {
            request.cache(); // first, so that a hidden cache is answered as one that does not exist
        }
        if (operation.namesACache()) {
            request.require(role);
        } else if (operation.isOfTheCluster()) {
            AccessFilter.require(request.context(), role);
        } else {
            AccessFilter.requireAnywhere(request.context(), role);
        }
    }

    /** Each port of each cache has a lane, as on JMS it has a queue. */
    private static String lane(Operation operation, ApiRequest request) {
        return operation
                + (operation.isOfACache() ? " " + request.cache().sheet().name() : "")
                + (operation == Operation.SEND_MESSAGE ? " " + request.port() : "");
    }

    private void run(Operation operation, ApiRequest request, ReplyWriter writer) {
        HttpReply reply = HttpReply.UNFORESEEN;
        try {
            reply = answer(operation, request);
        } catch (HttpRefusal refusal) {
            reply = refusal.reply();
        } catch (IOException | RuntimeException e) {
            reply = failed(client.classify(e));
        } finally {
            request.body().discard();
            writer.send(reply);
        }
    }

    private HttpReply answer(Operation operation, ApiRequest request) throws IOException {
        return switch (operation) {
            case LIST_CACHES -> StatusOperations.list(client.caches(), sheets, request.user());
            case SHOW_CACHE -> StatusOperations.show(request.cache(), sheets, request.isAdmin());
            case CLEAR_CACHE -> messages.clear(request);
            case FIND_ENTRIES -> entries.find(request);
            case EXPORT_ENTRIES -> EntryOperations.export(request);
            case LIST_MISSES -> EntryOperations.misses(request);
            case LIST_DOCUMENTS -> EntryOperations.documents(request);
            case READ_DOCUMENT -> messages.read(request);
            case SHOW_SHEET -> SheetOperations.show(request);
            case PUT_SHEET -> SheetUpload.put(request, sheets);
            case BROWSE_ERRORS -> errors.browse(request);
            case READ_ERROR -> errors.download(request);
            case RETRY_ERROR -> errors.retry(request);
            case DISCARD_ERROR -> errors.discard(request);
            case DISCARD_ERRORS -> errors.discardAll(request);
            case SEND_MESSAGE -> messages.post(request);
            case CHECK_SHEET -> SheetOperations.check(request);
            case INFER_SHEET -> SheetOperations.infer(request);
            case LIST_SERVERS -> ServerOperations.list(client.caches());
            case RETIRE_SERVER -> ServerOperations.retire(client.caches(), request);
            case SHOW_USER -> StatusOperations.user(request);
            case HEALTH -> health.show(request);
            case METRICS -> meters.scrape(request.user());
            case OPENAPI -> StaticFiles.openApi();
            case CONSOLE -> StaticFiles.console();
            case CONSOLE_FILE -> StaticFiles.consoleFile(request);
        };
    }

    /** The message of a route's failure may hold anything, so only the log shows it. */
    static HttpReply failed(PortResult.Failed failed) {
        return switch (failed.cause()) {
            case OUTAGE -> HttpReply.tryAgain(503, failed.reason());
            case MISCONFIGURATION, UNANSWERABLE -> HttpReply.error(500, failed.reason());
            case ROUTE -> {
                LOG.warn("An HTTP request failed", failed.exception());
                yield HttpReply.UNFORESEEN;
            }
        };
    }
}
