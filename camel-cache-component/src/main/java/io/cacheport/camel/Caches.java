package io.cacheport.camel;

import com.hazelcast.core.HazelcastInstance;
import io.cacheport.format.JavaObjects;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.component.jackson.JacksonDataFormat;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/** What a component has from its start to its stop: the running caches, and what they share. Each is made on first use. */
final class Caches {
    private final CamelContext context;
    private final @Nullable HazelcastInstance given;
    private final @Nullable String serverId;
    private final ScheduledExecutorService timer;
    private final Map<String, Cache> byName = new ConcurrentHashMap<>();
    private @Nullable Store store;
    private boolean closed;
    private volatile @Nullable JavaObjects javaObjects;
    private @Nullable ProducerTemplate template;

    Caches(CamelContext context, @Nullable HazelcastInstance given, @Nullable String serverId) {
        this.context = context;
        this.given = given;
        this.serverId = serverId;
        this.timer = context.getExecutorServiceManager().newScheduledThreadPool(this, "CacheTimer", 2);
    }

    @Nullable
    Cache get(String name) {
        return byName.get(name);
    }

    synchronized Cache open(Sheet sheet, Outlets outlets) {
        if (closed) {
            throw new StoreException("The cache component has stopped");
        }
        Cache cache = byName.get(sheet.name());
        if (cache == null) {
            if (store == null) {
                store = given == null ? Store.onPrivateMember() : Store.on(given);
            }
            cache = new TableCache(sheet, outlets, store, serverId != null ? serverId : address(store), timer);
            byName.put(sheet.name(), cache);
        }
        return cache;
    }

    private static String address(Store store) {
        return store.hazelcast().getLocalEndpoint().getSocketAddress() instanceof InetSocketAddress address
                ? address.getHostString() + ":" + address.getPort()
                : store.hazelcast().getName();
    }

    /** Reads Java objects with the application's own mapper if it has one, as Camel Jackson finds it. */
    JavaObjects javaObjects() {
        JavaObjects reader = javaObjects;
        if (reader == null) {
            JacksonDataFormat jackson = new JacksonDataFormat();
            jackson.setCamelContext(context);
            jackson.setAutoDiscoverObjectMapper(true);
            ServiceHelper.startService(jackson);
            reader = new JavaObjects(jackson.getObjectMapper());
            javaObjects = reader;
        }
        return reader;
    }

    synchronized ProducerTemplate template() {
        if (template == null) {
            template = context.createProducerTemplate();
        }
        return template;
    }

    synchronized void close() {
        closed = true;
        byName.values().forEach(Cache::close);
        context.getExecutorServiceManager().shutdownNow(timer);
        ServiceHelper.stopService(template);
        if (store != null) {
            store.close();
        }
    }
}
