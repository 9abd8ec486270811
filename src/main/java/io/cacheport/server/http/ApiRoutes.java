package io.cacheport.server.http;

import static java.util.Objects.requireNonNull;

import io.cacheport.camel.CacheComponent;
import io.cacheport.store.StoreException;
import jakarta.jms.ConnectionFactory;
import java.io.InputStream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.util.IOHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Camel route for each operation. */
final class ApiRoutes extends RouteBuilder {
    private static final Logger LOG = LoggerFactory.getLogger(ApiRoutes.class);

    private final CacheComponent caches;
    private final MessageOperations messages;
    private final EntryOperations entries;
    private final ErrorQueues errors;

    private final Meters meters;

    ApiRoutes(CamelContext camel, ProducerTemplate template, ConnectionFactory broker, Meters meters) {
        super(camel);
        this.caches = camel.getComponent("cache", CacheComponent.class);
        this.messages = new MessageOperations(template);
        this.entries = new EntryOperations(messages);
        this.errors = new ErrorQueues(broker);

        this.meters = meters;
    }

    @Override
    public void configure() {
        for (Operation operation : Operation.values()) {
            from(operation.endpointUri())
                    .routeId(operation.routeId())
                    .streamCache(false)
                    .process(exchange -> run(operation, exchange));
        }
    }

    private void run(Operation operation, Exchange exchange) {
        ApiRequest request = requireNonNull(exchange.getProperty(ApiConsumer.CALL, ApiRequest.class));
        HttpReply answer;
        try {
            answer = answer(operation, request);
        } catch (Exception | OutOfMemoryError e) {
            answer = failed(e);
        } finally {
            request.body().discard();
        }
        if (answer.body() instanceof InputStream stream) {
            // Camel closes only a stream that it has sent to the end.
            request.context().addEndHandler(ended -> IOHelper.close(stream));
        }
        answer.setOn(exchange.getMessage(), request.context().response());
    }

    private HttpReply answer(Operation operation, ApiRequest request) throws Exception {
        return switch (operation) {
            case LIST_CACHES -> StatusOperations.of(caches.caches());
            case SHOW_CACHE -> StatusOperations.of(request.cache());
            case CLEAR_CACHE -> messages.clear(request);
            case FIND_ENTRIES -> entries.find(request);
            case EXPORT_ENTRIES -> EntryOperations.export(request);
            case READ_DOCUMENT -> messages.read(request);
            case SHOW_SHEET -> SheetOperations.show(request);
            case BROWSE_ERRORS -> errors.browse(request);
            case SEND_MESSAGE -> messages.post(request);
            case CHECK_SHEET -> SheetOperations.check(request);
            case SHOW_USER -> StatusOperations.user(request);
            case HEALTH -> Health.of(getContext(), request);
            case METRICS -> meters.scrape();
            case OPENAPI -> StaticFiles.openApi();
            case CONSOLE -> StaticFiles.console();
            case CONSOLE_FILE -> StaticFiles.consoleFile(request);
        };
    }

    /** Returns the answer to a failure. The words of an unforeseen one may hold anything, so only the log has them. */
    static HttpReply failed(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof HttpRefusal refusal) {
                return refusal.answer();
            }
            if (cause instanceof OutOfMemoryError) {
                LOG.warn("The heap had no room for an HTTP request; give Java more, as in JAVA_OPTS=-Xmx2g");
                return HttpReply.error(503, "The server has no room for this request now")
                        .with("Retry-After", "1");
            }
            if (cause instanceof StoreException) {
                return HttpReply.error(503, String.valueOf(cause.getMessage())).with("Retry-After", "1");
            }
        }
        LOG.warn("An HTTP request failed", failure);
        return HttpReply.error(500, "The request failed in the server, whose log says why");
    }
}
