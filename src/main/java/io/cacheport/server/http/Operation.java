package io.cacheport.server.http;

import io.cacheport.server.access.Role;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Everything that the API answers. Each is one operation of the OpenAPI description. */
enum Operation {
    LIST_CACHES("GET", "/caches", Role.READ),
    SHOW_CACHE("GET", "/caches/{name}", Role.READ),
    CLEAR_CACHE("DELETE", "/caches/{name}", Role.ADMIN),
    FIND_ENTRIES("GET", "/caches/{name}/entries", Role.READ),
    EXPORT_ENTRIES("GET", "/caches/{name}/export", Role.READ),
    LIST_MISSES("GET", "/caches/{name}/misses", Role.WRITE),
    LIST_DOCUMENTS("GET", "/caches/{name}/documents", Role.READ),
    READ_DOCUMENT("GET", "/caches/{name}/documents/{key}", Role.READ),
    SHOW_SHEET("GET", "/caches/{name}/sheet", Role.READ),
    PUT_SHEET("PUT", "/caches/{name}/sheet", Role.ADMIN),
    BROWSE_ERRORS("GET", "/caches/{name}/errors", Role.WRITE),
    READ_ERROR("GET", "/caches/{name}/errors/{id}", Role.WRITE),
    /** The message's port decides the role. */
    RETRY_ERROR("POST", "/caches/{name}/errors/{id}/retry", Role.READ),
    DISCARD_ERROR("DELETE", "/caches/{name}/errors/{id}", Role.ADMIN),
    DISCARD_ERRORS("DELETE", "/caches/{name}/errors", Role.ADMIN),
    /** The port may ask for more than this role. */
    SEND_MESSAGE("POST", "/caches/{name}/{port}", Role.READ),
    CHECK_SHEET("POST", "/sheets/check", Role.READ),
    INFER_SHEET("POST", "/sheets/infer", Role.READ),
    LIST_SERVERS("GET", "/servers", Role.READ),
    RETIRE_SERVER("DELETE", "/servers/{id}", Role.ADMIN),
    SHOW_USER("GET", "/user", Role.READ),
    HEALTH("GET", "/health", null),
    METRICS("GET", "/metrics", Role.READ),
    OPENAPI("GET", "/openapi.json", Role.READ),
    CONSOLE("GET", "/", Role.READ),
    CONSOLE_FILE("GET", "/console/{file}", Role.READ);

    private static final String KEY = "{key}";

    private final String method;
    private final String path;
    private final @Nullable Role role;
    private final Pattern pattern;

    Operation(String method, String path, @Nullable Role role) {
        this.method = method;
        this.path = path;
        this.role = role;
        this.pattern =
                Pattern.compile(path.replace(".", "\\.").replace(KEY, ".+").replaceAll("\\{\\w+}", "[^/]+") + "/?");
    }

    String method() {
        return method;
    }

    String path() {
        return path;
    }

    /** Returns the least role that may ask, or null if it takes no login. */
    @Nullable
    Role role() {
        return role;
    }

    boolean matches(String requestPath) {
        return pattern.matcher(requestPath).matches();
    }

    /** Whether it is for a cache that must be running. */
    boolean isOfACache() {
        return namesACache() && this != PUT_SHEET;
    }

    /** Whether it goes by the user's role for one cache. */
    boolean namesACache() {
        return path.contains("{name}");
    }

    /** Whether it concerns every cache, so that no role for a single one allows it. */
    boolean isOfTheCluster() {
        return this == LIST_SERVERS || this == RETIRE_SERVER;
    }

    /** Returns the path as Vert.x writes it. A key is the whole rest of it, so that its slashes need no escape. */
    String routerPath() {
        return path.replace(KEY, "*").replaceAll("\\{(\\w+)}", ":$1");
    }
}
