package io.cacheport.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.cacheport.shard.RequestId.Origin;
import io.cacheport.store.StoreException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has a cache forget the ids of files and rows that their consumers are done with.
 *
 * <p>By then the message has gone, so a release that fails can't fail the message. It stays owed, and is tried again at each
 * sweep. If an equal message comes first, its write settles the debt, or fails: it must neither pass for a repeat nor lose
 * its own ids to a late release.
 */
public final class Releases {
    private static final Logger LOG = LoggerFactory.getLogger(Releases.class);

    private final String cache;
    private final Map<Origin, Debt> owed = new ConcurrentHashMap<>();
    private final Consumer<Origin> store;

    Releases(String cache, Consumer<Origin> store) {
        this.cache = cache;
        this.store = store;
    }

    /** Releases the ids of a message, now or later. It never fails. */
    public void release(Origin message) {
        try {
            owed.computeIfAbsent(message, Debt::new).pay();
        } catch (RuntimeException e) {
            LOG.debug("Cache {} can't forget the ids of a message now, and will try again", cache, e);
        }
    }

    /**
     * Makes the release of an earlier message of this name, if that is still owed.
     *
     * @throws StoreException if it fails again
     */
    public void settle(Origin message) {
        Debt debt = owed.get(message);
        if (debt != null) {
            debt.pay();
        }
    }

    /**
     * Makes the releases that are owed.
     *
     * @throws StoreException at the first that fails again
     */
    void settleAll() {
        owed.values().forEach(Debt::pay);
    }

    /** Makes a last try, as the debts end with this server. */
    void close() {
        try {
            settleAll();
        } catch (RuntimeException e) {
            LOG.warn(
                    "Cache {} could not forget the ids of {} finished files or rows, so equal ones will pass for repeats: {}",
                    cache,
                    owed.size(),
                    e.getMessage());
        }
    }

    private final class Debt {
        private final Origin message;

        @GuardedBy("this")
        private boolean isPaid;

        Debt(Origin message) {
            this.message = message;
        }

        synchronized void pay() {
            if (!isPaid) {
                store.accept(message);
                isPaid = true;
                owed.remove(message, this);
            }
        }
    }
}
