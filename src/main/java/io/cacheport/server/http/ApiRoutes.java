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
    private final Messages messages;
    private final Entries entries;
    private final ErrorQueues errors;

    private final Meters meters;

    ApiRoutes(CamelContext camel, ProducerTemplate template, ConnectionFactory broker, Meters meters) {
        super(camel);
        this.caches = camel.getComponent("cache", CacheComponent.class);
        this.messages = new Messages(template);
        this.entries = new Entries(messages);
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
        Call call = requireNonNull(exchange.getProperty(ApiConsumer.CALL, Call.class));
        Answer answer;
        try {
            answer = answer(operation, call);
        } catch (Exception | OutOfMemoryError e) {
            answer = failed(e);
        } finally {
            call.upload().discard();
        }
        if (answer.body() instanceof InputStream stream) {
            // Camel closes only a stream that it has sent to the end.
            call.context().addEndHandler(ended -> IOHelper.close(stream));
        }
        answer.setOn(exchange.getMessage(), call.context().response());
    }

    private Answer answer(Operation operation, Call call) throws Exception {
        return switch (operation) {
            case LIST_CACHES -> Overview.of(caches.caches());
            case SHOW_CACHE -> Overview.of(call.cache());
            case CLEAR_CACHE -> messages.clear(call);
            case FIND_ENTRIES -> entries.find(call);
            case EXPORT_ENTRIES -> Entries.export(call);
            case READ_DOCUMENT -> messages.read(call);
            case SHOW_SHEET -> Sheets.show(call);
            case BROWSE_ERRORS -> errors.browse(call);
            case SEND_MESSAGE -> messages.post(call);
            case CHECK_SHEET -> Sheets.check(call);
            case SHOW_USER -> Overview.user(call);
            case HEALTH -> Health.of(getContext(), call);
            case METRICS -> meters.scrape();
            case OPENAPI -> Pages.openApi();
            case CONSOLE -> Pages.console();
            case CONSOLE_FILE -> Pages.consoleFile(call);
        };
    }

    /** Returns the answer to a failure. The words of an unforeseen one may hold anything, so only the log has them. */
    static Answer failed(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Refusal refusal) {
                return refusal.answer();
            }
            if (cause instanceof OutOfMemoryError) {
                LOG.warn("The heap had no room for an HTTP request; give Java more, as in JAVA_OPTS=-Xmx2g");
                return Answer.error(503, "The server has no room for this request now")
                        .with("Retry-After", "1");
            }
            if (cause instanceof StoreException) {
                return Answer.error(503, String.valueOf(cause.getMessage())).with("Retry-After", "1");
            }
        }
        LOG.warn("An HTTP request failed", failure);
        return Answer.error(500, "The request failed in the server, whose log says why");
    }
}
