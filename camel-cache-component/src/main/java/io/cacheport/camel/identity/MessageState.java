package io.cacheport.camel.identity;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.engine.RunningCache;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one delivery of a message has done so far. All its places share this, on any threads. */
final class MessageState {
    private static final long[] NO_SITES = {};

    @GuardedBy("this")
    private @Nullable Map<Long, PartSlots> slots;

    /** The sites at which it has made a write that was no repeat. */
    private volatile long[] freshSites = NO_SITES;

    private volatile List<RunningCache> deferred = List.of();

    /** The batch that it is a record of, which keeps what its records have deferred. */
    private final @Nullable MessageState batch;

    @GuardedBy("this")
    private @Nullable String name;

    MessageState(@Nullable MessageState batch) {
        this.batch = batch;
    }

    /** Returns a name that no other delivery has, not even one of the same message. */
    synchronized String name() {
        if (name == null) {
            name = UUID.randomUUID().toString();
        }
        return name;
    }

    /** Returns the name of the batch that it is a record of, or else its own. */
    String nameOfWhole() {
        return batch != null ? batch.name() : name();
    }

    /** Returns the slots of the parts that write the same keys at one site, by a hash of both. */
    synchronized PartSlots slots(long siteAndKeys) {
        if (slots == null) {
            slots = new HashMap<>();
        }
        return slots.computeIfAbsent(siteAndKeys, unused -> new PartSlots());
    }

    boolean hasWrittenAt(long site) {
        for (long fresh : freshSites) {
            if (fresh == site) {
                return true;
            }
        }
        return false;
    }

    synchronized void noteWriteAt(long site) {
        if (!hasWrittenAt(site)) {
            long[] more = Arrays.copyOf(freshSites, freshSites.length + 1);
            more[freshSites.length] = site;
            freshSites = more;
        }
    }

    /** Returns the caches that it has written without waiting for their database. */
    List<RunningCache> deferred() {
        return batch != null ? batch.deferred() : deferred;
    }

    synchronized void noteDeferred(RunningCache cache) {
        if (batch != null) {
            batch.noteDeferred(cache);
        } else if (!deferred.contains(cache)) {
            List<RunningCache> more = new ArrayList<>(deferred);
            more.add(cache);
            deferred = more;
        }
    }
}
