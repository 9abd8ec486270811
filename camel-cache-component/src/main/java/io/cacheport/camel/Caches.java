package io.cacheport.camel;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.hazelcast.core.HazelcastInstance;
import io.cacheport.format.objects.JavaObjects;
import io.cacheport.sheet.Sheet;
import io.cacheport.store.Store;
import io.cacheport.store.StoreException;
import java.net.InetSocketAddress;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAmount;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.component.jackson.JacksonDataFormat;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckRegistry;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/** What a component has from its start to its stop: the running caches, and what they share. Each is made on first use. */
final class Caches {
    private final CamelContext context;
    private final @Nullable HazelcastInstance given;
    private final @Nullable String serverId;
    private final ScheduledExecutorService timer;

    /** Sweeps read many documents or run users' evicted routes, which must not hold up the look for clear requests. */
    private final ScheduledExecutorService sweeps;

    private final Map<String, Cache> byName = new ConcurrentHashMap<>();
    private @Nullable Store store;
    private @Nullable HealthCheck healthCheck;
    private boolean closed;
    private volatile @Nullable ObjectMapper documentMapper;
    private volatile @Nullable JavaObjects javaObjects;
    private @Nullable ProducerTemplate template;

    Caches(CamelContext context, @Nullable HazelcastInstance given, @Nullable String serverId) {
        this.context = context;
        this.given = given;
        this.serverId = serverId;
        this.timer = context.getExecutorServiceManager().newScheduledThreadPool(this, "CacheTimer", 2);
        this.sweeps = context.getExecutorServiceManager().newScheduledThreadPool(this, "CacheSweeper", 4);
    }

    @Nullable
    Cache get(String name) {
        return byName.get(name);
    }

    synchronized Cache open(Sheet sheet, Outlets outlets) {
        if (closed) {
            throw new StoreException(StoreException.Kind.UNAVAILABLE, "The cache component has stopped");
        }
        Cache cache = byName.get(sheet.name());
        if (cache == null) {
            Store opened = store();
            String server = serverId != null ? serverId : address(opened);
            cache = sheet.kind() == Sheet.Kind.TABLE
                    ? new TableCache(sheet, outlets, opened, server, timer, sweeps)
                    : new DocumentCache(sheet, outlets, opened, server, timer, sweeps);
            byName.put(sheet.name(), cache);
        }
        return cache;
    }

    private Store store() {
        if (store == null) {
            store = given == null ? Store.onPrivateMember() : Store.on(given);
            HealthCheckRegistry checks = HealthCheckRegistry.get(context);
            if (checks != null) {
                healthCheck = new StoreHealthCheck("cache", store.hazelcast());
                checks.register(healthCheck);
            }
        }
        return store;
    }

    synchronized boolean hasLostStore() {
        return !closed
                && store != null
                && !store.hazelcast().getLifecycleService().isRunning();
    }

    private static String address(Store store) {
        return store.hazelcast().getLocalEndpoint().getSocketAddress() instanceof InetSocketAddress address
                ? address.getHostString() + ":" + address.getPort()
                : store.hazelcast().getName();
    }

    JavaObjects javaObjects() {
        JavaObjects reader = javaObjects;
        if (reader == null) {
            reader = new JavaObjects(applicationMapper());
            javaObjects = reader;
        }
        return reader;
    }

    /** Turns the records and beans of a document into maps, and its Java objects into JSON. */
    ObjectMapper documentMapper() {
        ObjectMapper mapper = documentMapper;
        if (mapper == null) {
            mapper = applicationMapper()
                    .copy()
                    .registerModule(new SimpleModule()
                            .addSerializer(Temporal.class, ToStringSerializer.instance)
                            .addSerializer(TemporalAmount.class, ToStringSerializer.instance))
                    .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
            documentMapper = mapper;
        }
        return mapper;
    }

    /** Returns the application's own mapper if it has one, as Camel Jackson finds it. */
    private ObjectMapper applicationMapper() {
        JacksonDataFormat jackson = new JacksonDataFormat();
        jackson.setCamelContext(context);
        jackson.setAutoDiscoverObjectMapper(true);
        ServiceHelper.startService(jackson);
        return jackson.getObjectMapper();
    }

    synchronized ProducerTemplate template() {
        if (template == null) {
            template = context.createProducerTemplate();
        }
        return template;
    }

    synchronized void close() {
        closed = true;
        HealthCheckRegistry checks = HealthCheckRegistry.get(context);
        if (checks != null && healthCheck != null) {
            checks.unregister(healthCheck);
        }
        byName.values().forEach(Cache::close);
        context.getExecutorServiceManager().shutdownNow(timer);
        context.getExecutorServiceManager().shutdownNow(sweeps);
        ServiceHelper.stopService(template);
        if (store != null) {
            store.close();
        }
    }
}
