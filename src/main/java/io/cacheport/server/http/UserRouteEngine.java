package io.cacheport.server.http;

import io.cacheport.memory.HeapEstimates;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.memory.Reservation;
import io.cacheport.server.access.Role;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpEngine;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpRouter;

/** Serves a user's own {@code platform-http:} routes on the API's port, under the roles. */
final class UserRouteEngine extends VertxPlatformHttpEngine {
    /** Vert.x refuses a larger body. */
    private static final long LARGEST_BODY = BodyHandler.DEFAULT_BODY_LIMIT;

    private final int port;

    UserRouteEngine(int port) {
        this.port = port;
        setHandlers(List.of(UserRouteEngine::requireRole));
    }

    private static void requireRole(RoutingContext context) {
        HttpMethod method = context.request().method();
        AccessFilter.require(
                context, method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD) ? Role.READ : Role.WRITE);
        context.request().headers().remove("Authorization"); // or a route would log it, or pass it on
        context.next();
    }

    /**
     * Holds heap for the body of a request that is not the API's. Camel gathers it on the event loop, which can't wait for
     * room, and before it calls any handler of an engine's.
     */
    static void reserveForBody(RoutingContext context, MemoryBudget budget) {
        String declared = context.request().getHeader("Content-Length");
        boolean isChunked = context.request().getHeader("Transfer-Encoding") != null;
        long size = declared != null ? Math.min(Long.parseLong(declared), LARGEST_BODY) : isChunked ? LARGEST_BODY : 0;
        Reservation reservation = budget.newReservation();
        if (size * HeapEstimates.PER_ROUTE_BODY_BYTE > reservation.bytes()
                && Stream.of(Operation.values()).noneMatch(operation -> operation.matches(context.normalizedPath()))) {
            if (!reservation.growTo(size * HeapEstimates.PER_ROUTE_BODY_BYTE, Duration.ZERO)) {
                throw new HttpRefusal(
                        HttpReply.tryAgain(503, "Other requests hold the heap that this body needs; try again"));
            }
            context.addEndHandler(ended -> reservation.close());
        }
        context.next();
    }

    @Override
    public int getServerPort() {
        return port;
    }

    String routerName() {
        return VertxPlatformHttpRouter.getRouterNameFromPort(port);
    }
}
