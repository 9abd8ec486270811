package io.cacheport.store.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.LifecycleListener;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Closes a member's connections that were accepted but never got the protocol's greeting, as happens with a frozen
 * peer. Such a connection makes its output thread spin, which starves the heartbeats of the thread's other connections;
 * and a member that is starting would wait minutes for its peer's vote.
 */
public final class GreetingWatch implements LifecycleListener, HazelcastInstanceAware {
    private static final Logger LOG = LoggerFactory.getLogger(GreetingWatch.class);
    private static final long LOOK_MILLIS = 250;

    /**
     * A live member greets at once, from its reading thread. This is well under the silence after which a majority
     * lapses.
     */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    /** One configuration may start several members, each of which is handed over before it starts. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the task handles its own failure
    public void setHazelcastInstance(HazelcastInstance member) {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
            Thread thread = new Thread(task, "CacheGreetingWatch");
            thread.setDaemon(true);
            return thread;
        });
        timer.scheduleWithFixedDelay(() -> look(member, timer), LOOK_MILLIS, LOOK_MILLIS, TimeUnit.MILLISECONDS);
        HazelcastMembership.registryOf(member); // so that it hears of every merge, also before the first call
    }

    private static void look(HazelcastInstance member, ScheduledExecutorService timer) {
        try {
            if (member.getLifecycleService().isRunning()) {
                HazelcastInternals.closeUngreeted(member, PATIENCE);
            } else {
                timer.shutdown();
            }
        } catch (RuntimeException e) {
            LOG.debug("The member's connections can't be looked at now", e);
        }
    }

    /** This class is a listener only because Hazelcast passes its instance to listeners. */
    @Override
    public void stateChanged(LifecycleEvent event) {}
}
