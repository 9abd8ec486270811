package io.cacheport.camel.source;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.camel.operation.ObjectMappers;
import io.cacheport.engine.Renames;
import io.cacheport.memory.MemoryBudget;
import io.cacheport.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.spi.ThreadPoolProfile;
import org.apache.camel.support.service.ServiceHelper;
import org.apache.camel.util.concurrent.ThreadPoolRejectedPolicy;
import org.jspecify.annotations.Nullable;

/** What the sources and loaders of a running component share. */
public final class LoadContext {
    public static final int THREADS = 64;

    private final CamelContext context;
    private final ObjectMappers mappers;
    private final MemoryBudget budget;
    private final Clock clock;
    private final Renames renames = new Renames();
    private final Map<String, ExecutorService> loads = new ConcurrentHashMap<>();

    @GuardedBy("this")
    private @Nullable ProducerTemplate template;

    public LoadContext(CamelContext context, ObjectMappers mappers, MemoryBudget budget, Clock clock) {
        this.context = context;
        this.mappers = mappers;
        this.budget = budget;
        this.clock = clock;
    }

    CamelContext camel() {
        return context;
    }

    ObjectMappers mappers() {
        return mappers;
    }

    MemoryBudget budget() {
        return budget;
    }

    Clock clock() {
        return clock;
    }

    Renames renames() {
        return renames;
    }

    private static ThreadPoolProfile loadingProfile() {
        ThreadPoolProfile profile = new ThreadPoolProfile("CacheLoader");
        profile.setPoolSize(THREADS);
        profile.setMaxPoolSize(THREADS);
        profile.setAllowCoreThreadTimeOut(true);
        // Each load that waits for a thread has a caller waiting for it, so the queue needs no bound of its own.
        profile.setMaxQueueSize(Integer.MAX_VALUE);
        profile.setRejectedPolicy(ThreadPoolRejectedPolicy.Abort);
        return profile;
    }

    /** Each cache has its own threads, as one cache's loader may hang, or wait for another's. */
    ExecutorService threadsOf(String cache) {
        return loads.computeIfAbsent(
                cache,
                unused -> context.getExecutorServiceManager().newThreadPool(this, "CacheLoader", loadingProfile()));
    }

    synchronized ProducerTemplate template() {
        if (template == null) {
            template = context.createProducerTemplate();
        }
        return template;
    }

    public synchronized void close() {
        loads.values().forEach(context.getExecutorServiceManager()::shutdownNow);
        renames.close();
        ServiceHelper.stopService(template);
    }
}
