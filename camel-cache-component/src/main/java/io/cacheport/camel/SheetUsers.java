package io.cacheport.camel;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.apache.camel.spi.EndpointRegistry;

/** What this application's routes need of the caches' sheets, so that a change that would break one is refused. */
final class SheetUsers {
    /** A part of a route that works only with some sheets. */
    interface User {
        /** Whether it is part of a route, and uses a cache. */
        boolean uses(String cache);

        /** Throws {@link IllegalArgumentException} if it can't work with a sheet. */
        void check(Sheet sheet);
    }

    private final CacheComponent component;

    @GuardedBy("this")
    private final Set<User> others = Collections.newSetFromMap(new WeakHashMap<>());

    SheetUsers(CacheComponent component) {
        this.component = component;
    }

    /** Takes note of a user that is no endpoint. */
    synchronized void add(User user) {
        others.add(user);
    }

    private synchronized List<User> others() {
        return List.copyOf(others);
    }

    /** An endpoint that {@code toD} or a template has made is kept for a while after its last use, and does not count. */
    private Stream<CacheEndpoint> endpointsOf(String cache) {
        EndpointRegistry registry = component.getCamelContext().getEndpointRegistry();
        return component.getCamelContext().getEndpoints().stream()
                .filter(CacheEndpoint.class::isInstance)
                .map(CacheEndpoint.class::cast)
                .filter(endpoint -> component.equals(endpoint.getComponent())
                        && endpoint.getName().equals(cache)
                        && registry.isStatic(endpoint.getEndpointUri()));
    }

    /**
     * Checks that every route would work with a sheet.
     *
     * @throws SheetException with those that would not
     */
    void check(Sheet sheet) {
        List<String> faults = new ArrayList<>();
        endpointsOf(sheet.name()).forEach(endpoint -> check(faults, endpoint.toString(), () -> endpoint.check(sheet)));
        others().stream()
                .filter(user -> user.uses(sheet.name()))
                .forEach(user -> check(faults, user.toString(), () -> user.check(sheet)));
        check(faults, "a failure handler", () -> component.places().handlers().check(sheet));
        if (!faults.isEmpty()) {
            throw new SheetException(faults.stream()
                    .map(fault -> sheet.name() + ": a route would break with this sheet, at " + fault)
                    .toList());
        }
    }

    private static void check(List<String> faults, String where, Runnable check) {
        try {
            check.run();
        } catch (IllegalArgumentException e) {
            faults.add(where + ": " + e.getMessage());
        }
    }

    /**
     * Checks that no route uses a cache.
     *
     * @throws SheetException if one does
     */
    void checkUnused(String cache) {
        Stream.concat(endpointsOf(cache), others().stream().filter(user -> user.uses(cache)))
                .findAny()
                .ifPresent(user -> {
                    throw new SheetException(List.of(
                            cache + " can't be removed, as a route uses it, at " + user + "; remove that first"));
                });
    }
}
