package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.RequestId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The writes that an {@link Undo} may take back: those of a delivery, or of one of its parts, branches, rounds, tries or
 * sagas. A write is noted in every scope around it, and a scope goes when the last place in it has gone.
 */
final class WriteScope {
    /** The most writes to one cache that a scope keeps, which is a few megabytes. */
    static final int MOST_WRITES = 20_000;

    /** A message that circles for ever would otherwise hold a scope for each turn. */
    private static final int DEEPEST = 32;

    /** A write that was made or repeated, or whose outcome is unknown. */
    static final class Write {
        private final RequestId id;
        private final String key;
        private volatile boolean isTakenBack;

        /** Takes the write's id, and the identity of its one key, or an empty text if that is not known. */
        Write(RequestId id, String key) {
            this.id = id;
            this.key = key;
        }

        RequestId id() {
            return id;
        }

        void takenBack() {
            isTakenBack = true;
        }
    }

    /**
     * What there is to take back in a scope.
     *
     * @param writes those that no undo has taken back yet
     * @param run rises when an error handler has a write made again
     * @param isWhole false if there were too many writes to keep
     */
    record Standing(List<Write> writes, long run, boolean isWhole) {}

    private static final class Writes {
        final List<Write> standing = new ArrayList<>();
        final Set<String> keys = new HashSet<>();
        int count;
        long run;
    }

    private final @Nullable WriteScope outer;
    private final AtomicLong runs;
    private final int depth;

    /** Whether it is a part of a split, whose handler knows nothing of what the other parts have written. */
    private final boolean isPart;

    @GuardedBy("this")
    private @Nullable Map<String, Writes> byCache;

    /** Makes the scope of a whole delivery. */
    WriteScope() {
        this.outer = null;
        this.runs = new AtomicLong();
        this.depth = 0;
        this.isPart = false;
    }

    private WriteScope(WriteScope outer, boolean isPart) {
        this.isPart = isPart;
        this.outer = outer;
        this.runs = outer.runs;
        this.depth = outer.depth + 1;
    }

    /** Returns a new scope inside this one. */
    WriteScope inner() {
        return depth == DEEPEST ? this : new WriteScope(this, false);
    }

    /** Returns the scope of a part of a split inside this one. */
    WriteScope part() {
        return depth == DEEPEST ? this : new WriteScope(this, true);
    }

    /** Returns the name under which a scope also keeps the writes to a cache that none of its parts has made. */
    private static String outsideParts(String cache) {
        return cache + " outside parts";
    }

    /** Takes note of a write, which may be an error handler's retry of an earlier one. */
    void note(String cache, Write write, boolean isRetry) {
        long run = isRetry ? runs.incrementAndGet() : 0;
        boolean isOfPart = false;
        for (WriteScope scope = this; scope != null; scope = scope.outer) {
            scope.add(cache, write, run);
            if (!isOfPart) {
                scope.add(outsideParts(cache), write, run);
            }
            isOfPart |= scope.isPart;
        }
    }

    private synchronized void add(String cache, Write write, long run) {
        if (byCache == null) {
            byCache = new HashMap<>();
        }
        Writes writes = byCache.computeIfAbsent(cache, unused -> new Writes());
        writes.run = Math.max(writes.run, run);
        if (writes.count < MOST_WRITES) {
            writes.standing.add(write);
            writes.keys.add(write.key);
            writes.count++;
        } else if (writes.count == MOST_WRITES) {
            writes.standing.clear();
            writes.keys.clear();
            writes.count++;
        }
    }

    /**
     * Returns the writes of the innermost scope that has written to a cache, or null if none has. From inside a part of a
     * split, the writes of other parts do not count.
     *
     * @param key leaves out the writes that are known to be of another key, unless it is empty
     */
    @Nullable
    Standing innermost(String cache, String key) {
        String name = cache;
        for (WriteScope scope = this; scope != null; scope = scope.outer) {
            Standing standing = scope.standing(name, key);
            if (standing != null) {
                return standing;
            }
            name = scope.isPart ? outsideParts(cache) : name;
        }
        return null;
    }

    private synchronized @Nullable Standing standing(String cache, String key) {
        Writes writes = byCache == null ? null : byCache.get(cache);
        if (writes == null) {
            return null;
        }
        if (writes.count > MOST_WRITES) {
            return new Standing(List.of(), writes.run, false);
        }
        if (!key.isEmpty() && !writes.keys.contains(key) && !writes.keys.contains("")) {
            return null;
        }
        writes.standing.removeIf(write -> write.isTakenBack);
        return new Standing(
                writes.standing.stream()
                        .filter(write -> key.isEmpty() || write.key.isEmpty() || write.key.equals(key))
                        .toList(),
                writes.run,
                true);
    }

    /** Whether its delivery has written to any cache. */
    boolean hasDeliveryWritten() {
        if (outer != null) {
            return outer.hasDeliveryWritten();
        }
        synchronized (this) {
            return byCache != null;
        }
    }

    /** The scopes of the rounds of one loop, or of the branches of one multicast or recipient list. */
    static final class Siblings {
        private final WriteScope around;

        @GuardedBy("this")
        private final Map<String, WriteScope> branches = new HashMap<>();

        @GuardedBy("this")
        private WriteScope round;

        @GuardedBy("this")
        private int rounds;

        Siblings(WriteScope around) {
            this.around = around;
            this.round = around;
        }

        /** Returns the scope of the branch that the exchange with this id runs. */
        synchronized WriteScope branch(String exchangeId) {
            return branches.computeIfAbsent(exchangeId, unused -> around.inner());
        }

        /** Returns the scope of the latest round, which is a new one if no step has had this number yet. */
        synchronized WriteScope round(int number) {
            if (number > rounds) {
                rounds = number;
                round = around.inner();
            }
            return round;
        }
    }
}
