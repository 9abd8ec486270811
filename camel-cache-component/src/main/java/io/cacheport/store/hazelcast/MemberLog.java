package io.cacheport.store.hazelcast;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.logging.AbstractLogger;
import com.hazelcast.logging.ILogger;
import com.hazelcast.logging.LogEvent;
import com.hazelcast.logging.LoggerFactory;
import com.hazelcast.logging.Slf4jFactory;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.jspecify.annotations.Nullable;

/**
 * The log of a member that we start ourselves, whose user has never configured Hazelcast. It has the list of members and
 * real warnings. Hazelcast's banner, its other notes and its advice are at the level debug.
 */
public final class MemberLog implements LoggerFactory {
    private static final String FACTORY_PROPERTY = "hazelcast.logging.class";
    private static final String MEMBER_LIST = "Members {size:";

    /** Warnings of a healthy member. The last two come when another has stopped, which the list of members shows. */
    private static final List<String> HARMLESS = List.of(
            "Hazelcast is starting in a Java modular environment",
            "Removing connection to endpoint",
            "is suspected to be dead for reason: No connection");

    @GuardedBy("MemberLog.class")
    private static int starting;

    private final LoggerFactory slf4j = new Slf4jFactory();

    /** For Hazelcast, which makes it by its name. */
    public MemberLog() {}

    /**
     * Starts a member with this log, unless the user has named another. Hazelcast takes a log's class only from a system
     * property. That is set just for the start, so that the application's own members log as they did.
     */
    static HazelcastInstance start(Config config) {
        noteStarts(1);
        try {
            return Hazelcast.newHazelcastInstance(config);
        } finally {
            noteStarts(-1);
        }
    }

    private static synchronized void noteStarts(int more) {
        starting += more;
        if (starting > 0) {
            System.getProperties().putIfAbsent(FACTORY_PROPERTY, MemberLog.class.getName());
        } else {
            System.getProperties().remove(FACTORY_PROPERTY, MemberLog.class.getName());
        }
    }

    /** Returns the level at which a message of Hazelcast's is logged. */
    private static Level levelOf(Level given, String message) {
        boolean isNoise = given.equals(Level.WARNING)
                ? HARMLESS.stream().anyMatch(message::contains)
                : (given.equals(Level.INFO) || given.equals(Level.CONFIG)) && !message.contains(MEMBER_LIST);
        return isNoise ? Level.FINE : given;
    }

    @Override
    public ILogger getLogger(String name) {
        ILogger target = slf4j.getLogger(name);
        return new AbstractLogger() {
            @Override
            public void log(Level level, String message) {
                log(level, message, null);
            }

            @Override
            public void log(Level level, @Nullable String message, @Nullable Throwable thrown) {
                target.log(levelOf(level, String.valueOf(message)), message, thrown);
            }

            @Override
            @SuppressWarnings("removal") // the interface still demands it
            public void log(LogEvent event) {
                LogRecord record = event.getLogRecord();
                log(record.getLevel(), record.getMessage(), record.getThrown());
            }

            @Override
            public Level getLevel() {
                return target.getLevel();
            }

            @Override
            public boolean isLoggable(Level level) {
                return target.isLoggable(level);
            }
        };
    }
}
