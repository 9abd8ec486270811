package io.cacheport.server.jms;

import io.cacheport.camel.Cache;
import io.cacheport.server.port.PortClient;
import io.cacheport.server.port.PortResult;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides how long a {@link QueueReader} leaves its queue after a setback, and logs when the trouble begins and ends. */
final class QueueBackoff {
    private static final Logger LOG = LoggerFactory.getLogger(QueueBackoff.class);
    private static final int MOST_DOUBLINGS = 4;
    private static final int MISCONFIGURED_FACTOR = 50;

    private final PortClient client;
    private final Cache cache;
    private final String queue;
    private final Duration firstPause;
    private final AtomicBoolean complained = new AtomicBoolean();
    private final AtomicInteger setbacks = new AtomicInteger();
    private volatile boolean storeAway;
    private volatile boolean shardsAway;

    QueueBackoff(PortClient client, Cache cache, String queue, Duration firstPause) {
        this.client = client;
        this.cache = cache;
        this.queue = queue;
        this.firstPause = firstPause;
    }

    /**
     * After an outage, throws until the store answers again, as the queue is better left to another server. The store does answer
     * while only some shards are away. The message may not need those, so it is tried, after pauses that grow.
     */
    void checkStore() {
        if (storeAway) {
            shardsAway = cache.size().unavailableShards() > 0;
            storeAway = false;
        }
    }

    /** Reports a setback, once until the queue is served again, and returns how long to leave the queue. */
    Duration pauseAfter(Throwable cause) {
        LOG.debug("{} was let go", queue, cause);
        if (cause instanceof ReplySender.ReplyRefused) {
            return firstPause;
        }
        if (cause instanceof RequestProcessor.Postponed retry && retry.failed.cause() == PortResult.Cause.ROUTE) {
            return doubled(retry.failures - 1);
        }
        PortResult.Failed failed = client.classify(cause);
        if (!complained.getAndSet(true)) {
            LOG.warn("Messages on {} are waiting: {}", queue, failed.reason());
        }
        storeAway = failed.cause() == PortResult.Cause.OUTAGE;
        return switch (failed.cause()) {
            case OUTAGE -> shardsAway ? doubled(setbacks.getAndIncrement()) : firstPause;
            case MISCONFIGURATION -> firstPause.multipliedBy(MISCONFIGURED_FACTOR);
            case UNANSWERABLE, ROUTE -> doubled(setbacks.getAndIncrement());
        };
    }

    private Duration doubled(int earlierSetbacks) {
        return firstPause.multipliedBy(1L << Math.min(earlierSetbacks, MOST_DOUBLINGS));
    }

    /** Notes that the queue is served again. */
    void reset() {
        setbacks.set(0);
        if (complained.getAndSet(false)) {
            LOG.info("{} is served again", queue);
        }
    }
}
