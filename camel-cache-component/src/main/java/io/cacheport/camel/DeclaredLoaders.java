package io.cacheport.camel;

import io.cacheport.camel.source.LoaderEndpoint;
import io.cacheport.engine.Loader;
import io.cacheport.sheet.Matching;
import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.Endpoint;
import org.jspecify.annotations.Nullable;

/** Which loader each cache of a component has: the one that an endpoint's option names, or else its sheet's. */
final class DeclaredLoaders {
    private final CacheComponent component;
    private final Map<String, String> urisByCache = new ConcurrentHashMap<>();

    DeclaredLoaders(CacheComponent component) {
        this.component = component;
    }

    Loader.@Nullable Backend of(Sheet sheet) {
        String uri = urisByCache.getOrDefault(sheet.name(), sheet.loader());
        return uri == null ? null : new LoaderEndpoint(component.running().loads(), sheet, uri);
    }

    /**
     * Takes the option of an endpoint. Only current endpoints can conflict. Camel drops those of a removed route, so a route
     * that is added again may name another loader.
     */
    void declare(String cache, String uri) {
        for (Endpoint endpoint : component.getCamelContext().getEndpoints()) {
            if (endpoint instanceof CacheEndpoint other
                    && component.equals(other.getComponent())
                    && other.getName().equals(cache)
                    && other.getLoader() != null
                    && !uri.equals(other.getLoader())) {
                throw new IllegalArgumentException(
                        "Two endpoints give cache " + cache + " different loaders; keep one");
            }
        }
        urisByCache.put(cache, uri);
    }

    /** Holds an endpoint's option to the rules for a sheet's loader, once the sheet is known, and drops it if it is faulty. */
    void checkOption(Sheet sheet, String uri) {
        try {
            if (sheet.lookups().matching() != null) {
                throw new IllegalArgumentException(
                        "Cache " + sheet.name() + " has \"match\", which " + Matching.TAKES_NO_LOADER);
            }
            new LoaderEndpoint(component.running().loads(), sheet, uri).check();
        } catch (IllegalArgumentException | SheetException e) {
            urisByCache.remove(sheet.name());
            throw e;
        }
    }
}
