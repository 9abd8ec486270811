package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cacheport.camel.Cache;
import io.cacheport.camel.CacheComponent;
import io.cacheport.camel.Port;
import io.cacheport.memory.Reservation;
import io.cacheport.server.access.Role;
import io.cacheport.server.access.User;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.store.StoreException;
import io.cacheport.value.Words;
import io.vertx.ext.web.RoutingContext;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request, as an operation reads it. Whatever is wrong with the part that is asked for is a {@link HttpRefusal}. */
final class ApiRequest {
    static final String LIMIT = "$limit";
    static final String CURSOR = "$cursor";

    /** The greatest that {@link #number} reads. */
    static final int GREATEST_NUMBER = 999_999_999;

    private static final Pattern DOCUMENT = Pattern.compile("/caches/[^/]+/documents/(.+)", Pattern.DOTALL);

    private final RoutingContext context;
    private final CacheComponent caches;
    private final RequestBody body;
    private final Reservation reservation;

    ApiRequest(RoutingContext context, CacheComponent caches, RequestBody body, Reservation reservation) {
        this.context = context;
        this.caches = caches;
        this.body = body;
        this.reservation = reservation;
    }

    RoutingContext context() {
        return context;
    }

    RequestBody body() {
        return body;
    }

    /** Returns the heap that the request and its reply may take. */
    Reservation reservation() {
        return reservation;
    }

    /**
     * Waits until the request may take this many bytes of heap in all.
     *
     * @throws StoreException if other messages go on holding them
     */
    void reserve(long bytes) {
        if (!reservation.growTo(bytes)) {
            throw StoreException.busy();
        }
    }

    /** Refuses a user who lacks a role for the cache that the path names. */
    void require(Role role) {
        AccessFilter.require(context, role, cacheName());
    }

    @Nullable
    String header(String name) {
        return context.request().getHeader(name);
    }

    String cacheName() {
        return requireNonNull(context.pathParam("name"));
    }

    Cache cache() {
        String name = cacheName();
        if (!user().sees(name)) {
            throw noCache(name);
        }
        try {
            return caches.cache(name);
        } catch (SheetException noSheet) {
            throw noCache(name);
        }
    }

    private HttpRefusal noCache(String name) {
        List<String> names = caches.caches().stream()
                .map(cache -> cache.sheet().name())
                .filter(user()::sees)
                .toList();
        return new HttpRefusal(
                404,
                "There is no cache " + Words.quote(name)
                        + (names.isEmpty() ? "" : "; " + Words.didYouMean(name, names)));
    }

    /** Returns the cache, for an operation that only one kind has. */
    Cache cache(Sheet.Kind kind) {
        Cache cache = cache();
        if (cache.sheet().kind() != kind) {
            String name = cache.sheet().name();
            throw new HttpRefusal(
                    404,
                    kind == Sheet.Kind.TABLE
                            ? name + " holds documents, not entries; ask for /caches/" + name + "/documents/KEY"
                            : name + " holds entries, not documents; ask for /caches/" + name + "/entries");
        }
        return cache;
    }

    Port port() {
        String name = requireNonNull(context.pathParam("port"));
        Sheet sheet = cache().sheet();
        List<Port> ports = Port.takingMessages(sheet.kind());
        for (Port port : ports) {
            if (port.toString().equals(name)) {
                return port;
            }
        }
        throw new HttpRefusal(
                404, sheet.name() + " takes no messages on " + Words.quote(name) + "; post to one of " + ports);
    }

    /** Reads the path as it was sent: the router's tidied one has lost a key's {@code //} and {@code /./}. */
    String documentKey() {
        Matcher path = DOCUMENT.matcher(requireNonNull(context.request().path()));
        if (!path.matches()) {
            throw new HttpRefusal(404, "The path names no document; ask for /caches/NAME/documents/KEY");
        }
        return decode(path.group(1).replace("+", "%2B"));
    }

    /** Returns the query's parameters in order. Vert.x would fold their letter case, and cut a value at a semicolon. */
    List<Map.Entry<String, String>> query() {
        String query = context.request().query();
        return Arrays.stream(query == null ? new String[0] : query.split("&"))
                .filter(parameter -> !parameter.isEmpty())
                .map(parameter -> parameter.split("=", 2))
                .map(parts -> Map.entry(decode(parts[0]), parts.length == 1 ? "" : decode(parts[1])))
                .toList();
    }

    @Nullable
    String parameter(String name) {
        if (context.request().query() == null) {
            return null;
        }
        List<String> values = query().stream()
                .filter(parameter -> parameter.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .toList();
        if (values.size() > 1) {
            throw new HttpRefusal(400, "The query gives " + name + " twice; keep one");
        }
        return values.isEmpty() ? null : values.get(0);
    }

    int number(String name, int least, int most, int otherwise) {
        String text = parameter(name);
        if (text == null) {
            return otherwise;
        }
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw new HttpRefusal(
                    400, name + " must be a number from " + least + " to " + most + ", but is " + Words.quote(text));
        }
        return Integer.parseInt(text);
    }

    /** Netty gives a URL as one character a byte, so letters that a client has left unescaped come out right too. */
    private static String decode(String text) {
        try {
            byte[] bytes = URLDecoder.decode(text, ISO_8859_1).getBytes(ISO_8859_1);
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (IllegalArgumentException | CharacterCodingException e) {
            throw malformedUrl();
        }
    }

    static HttpRefusal malformedUrl() {
        return new HttpRefusal(400, "The URL can't be read; percent-encode it in UTF-8, and write % itself as %25");
    }

    /** Returns who asks, for an operation that takes a login. */
    User user() {
        return requireNonNull(AccessFilter.user(context));
    }

    /** Whether the user is an admin of the cache that the path names. */
    boolean isAdmin() {
        return user().roleFor(cacheName()) == Role.ADMIN;
    }
}
