package io.cacheport.server.http;

import io.cacheport.camel.CacheComponent;
import io.cacheport.server.access.Role;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.component.platform.http.PlatformHttpEndpoint;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpConsumer;

/**
 * Starts an operation's route once the role is checked and the body is in. Camel's own consumer would make message
 * headers of a request's headers and query, send them back in the response, and take a body as a form or into the heap.
 */
final class ApiConsumer extends VertxPlatformHttpConsumer {
    static final String CALL = "cacheport.request";

    private final Operation operation;
    private final CacheComponent caches;

    ApiConsumer(Operation operation, PlatformHttpEndpoint endpoint, Processor route, String routerName) {
        super(endpoint, route, List.of(), routerName);
        this.operation = operation;
        this.caches = endpoint.getCamelContext().getComponent("cache", CacheComponent.class);
    }

    @Override
    protected void handleRequest(RoutingContext context) {
        Role role = operation.role();
        if (role != null) {
            AccessFilter.require(context, role);
        }
        ApiRequest request = new ApiRequest(context, caches);
        Future<Void> body = switch (operation) {
            case SEND_MESSAGE -> MessageOperations.receive(request);
            case CHECK_SHEET -> SheetOperations.receive(request);
            default -> Future.succeededFuture();
        };
        body.onComplete(received -> {
            if (received.failed() || isSuspended()) {
                request.body().discard();
                context.fail(received.failed() ? received.cause() : HttpApi.notReady());
            } else {
                super.handleRequest(context.put(CALL, request));
            }
        });
    }

    @Override
    protected Future<Void> processHttpRequest(Exchange exchange, RoutingContext context) {
        exchange.setProperty(CALL, context.get(CALL));
        return Future.succeededFuture();
    }
}
