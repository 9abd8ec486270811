package io.cacheport.server.http;

import io.cacheport.server.access.Role;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpEngine;
import org.apache.camel.component.platform.http.vertx.VertxPlatformHttpRouter;

/** Serves a user's own {@code platform-http:} routes on the API's port, under the roles. */
final class UserRouteEngine extends VertxPlatformHttpEngine {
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

    @Override
    public int getServerPort() {
        return port;
    }

    String routerName() {
        return VertxPlatformHttpRouter.getRouterNameFromPort(port);
    }
}
